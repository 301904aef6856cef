"""Training on binary logistic terms, the form that negative sampling and the tree both take."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import NamedTuple

from w2v.kernels.compiler.jit import NO, YES, inlined, int64, method, routine, uint64
from w2v.kernels.hot_rows import MIN_CURVATURE, HotRowPlan, HotRows
from w2v.kernels.rows import RowList, Rows, Scratch, address_of
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES
from w2v.kernels.tiles import (
    MAX_INPUTS,
    MAX_OUTPUTS,
    STEP_FLOATS,
    Fetches,
    catch_up,
    logistic_update,
    next_row,
    single_update,
)
from w2v.runtime.arrays import Weights
from w2v.word2vec.batches.batch import MAX_REPEATS, BatchStep, Examples, inputs_of, target_count
from w2v.word2vec.inputs.pooling import Pooling, spread_mean, take_mean
from w2v.word2vec.inputs.sides import Frequencies, Matrices, MatrixSpec, TargetSide
from w2v.word2vec.losses.base import Loss
from w2v.word2vec.losses.drivers.shared_terms import Sharing, learn_sharing
from w2v.word2vec.losses.drivers.terms import Formula, Terms, first_measured, list_batch, measure

BATCH = 256  # examples listed ahead: enough to prefetch from, few enough to stay in the cache
# Whose rows are being prefetched. A mean needs more rows of its own in the cache meanwhile.
_EXAMPLES_AHEAD, _POOLED_AHEAD = 4, 2


class LogisticLearner(NamedTuple):
    """A `Learner`."""

    formula: Formula
    outputs: tuple[HotRows, ...]
    terms: Terms
    gradients: int  # scratch for `logistic_update`
    sharing: Sharing | None

    @method
    def learn(
        self, examples: Examples, count: int, pooling: Pooling, step: BatchStep
    ) -> tuple[float, int]:
        return _learn(self, self.sharing, examples, count, pooling, step)


@inlined
def _learn(
    learner: LogisticLearner,
    sharing: Sharing | None,
    examples: Examples,
    count: int,
    pooling: Pooling,
    step: BatchStep,
) -> tuple[float, int]:
    """Numba leaves out the code for an argument that is None, though not for a field."""
    if sharing is not None:  # noqa: SIM102
        if sharing.shared:
            return learn_sharing(sharing, examples, count, pooling, step)
    list_batch(learner.formula, learner.terms, examples, count, step)
    return _train(learner.terms, learner.gradients, examples, count, pooling, step)


class LogisticLoss(Loss):
    """The base of a loss that is a sum of logistic terms on the rows of one matrix."""

    takes_many_inputs = is_sampled = keeps_hot_rows = True
    batch, curvature = BATCH, MIN_CURVATURE
    matrix = "output"  # its name among the weights
    has_offsets = False  # whether the formula gives `set_term` any

    def __init__(self, side: TargetSide, updates: Frequencies, usual: float, most: int) -> None:
        """The formula lists `usual` terms for a target, and never over `most`.

        `updates` are those that one pair is expected to give each row of the matrix.
        """
        self.side, self._updates, self._most = side, updates, most
        self.chance = usual * math.log(2)
        self.cost = side.pairs * usual * side.config.dim

    @abstractmethod
    def formula(self) -> Formula:
        """For one thread."""

    def sharing(self, outputs: HotRows, scratch: Scratch) -> Sharing | None:
        """For one thread, if pooled examples may share terms."""
        return None

    def matrices(self) -> Matrices:
        return {self.matrix: MatrixSpec("output", self.side.config.dim, self._updates)}

    @cached_property
    def _hot_row_plan(self) -> HotRowPlan:
        return HotRowPlan.of(self._updates * self.side.pairs * BATCH, self.side.sharers)

    def bind(self, weights: Weights, scratch: Scratch) -> LogisticLearner:
        outputs = HotRows.allocate(scratch, Rows.of(weights[self.matrix]), self._hot_row_plan)
        most = self._most * self.side.most_targets
        terms = Terms.allocate(outputs, scratch, BATCH, most, self.has_offsets)
        gradients = scratch.rows(1, MAX_INPUTS // 2 * STEP_FLOATS).address
        return LogisticLearner(
            self.formula(), (outputs,), terms, gradients, self.sharing(outputs, scratch)
        )


@routine
def _train(
    terms: Terms, gradients: int, examples: Examples, count: int, pooling: Pooling, step: BatchStep
) -> tuple[float, int]:
    fetches = Fetches(address_of(terms.prefetches), address_of(terms.prefetches))
    ahead = _POOLED_AHEAD if examples.is_pooled else _EXAMPLES_AHEAD
    loss, pairs, next_measured = 0.0, 0, first_measured(step)
    for example in range(count):
        is_measured = example == next_measured
        if is_measured:
            next_measured += step.measure_every
        start, end = terms.starts[uint64(example)], terms.starts[uint64(example + 1)]
        if start == end:
            continue
        fetches = _fetches_for(terms, example, ahead, count, fetches.start)
        inputs = inputs_of(examples, example)
        if examples.is_pooled:
            upcoming, fetches = next_row(fetches)
            inputs = take_mean(pooling, examples, example, int64(0), upcoming)
        if is_measured:
            loss += measure(terms, inputs, start, end)
            pairs += inputs.length * target_count(examples, example)
        if step.lr == 0:
            continue
        if examples.is_pooled:
            upcoming, fetches = next_row(
                _update(YES, terms, gradients, inputs, start, end, step, fetches)
            )
            spread_mean(pooling, examples, example, int64(0), upcoming)
            continue
        # An example that repeats a row is trained a few inputs at a time, each step scored afresh.
        at_once = MAX_REPEATS if examples.repeats[uint64(example)] > MAX_REPEATS else MAX_INPUTS
        while inputs.length > 0:
            some = RowList(inputs.address, min(at_once, inputs.length))
            fetches = _update(NO, terms, gradients, some, start, end, step, fetches)
            inputs = RowList(inputs.address + at_once * ADDRESS_BYTES, inputs.length - at_once)
    return loss, pairs


@inlined
def _fetches_for(terms: Terms, example: int, ahead: int, count: int, start: int) -> Fetches:
    """The rows to prefetch while this example is trained. The next one's are fetched at once."""
    overdue = terms.prefetch_ends[uint64(min(example + 1, count - 1))]
    stop = terms.prefetch_ends[uint64(min(example + ahead, count - 1))]
    return Fetches(catch_up(start, overdue, terms.table.shared.size), stop)


@inlined
def _update(
    is_single: bool,
    terms: Terms,
    gradients: int,
    inputs: RowList,
    start: int,
    end: int,
    step: BatchStep,
    fetches: Fetches,
) -> Fetches:
    size, to_offset = terms.table.shared.size, terms.to_offset
    while start < end:
        count = min(MAX_OUTPUTS, end - start)
        outputs = RowList(address_of(terms.rows) + start * ADDRESS_BYTES, count)
        weights = address_of(terms.weights) + start * FLOAT_BYTES
        if is_single:
            fetches = single_update(
                inputs, outputs, weights, to_offset, step.lr, gradients, size, fetches
            )
        else:
            fetches = logistic_update(
                inputs, outputs, weights, to_offset, step.lr, gradients, size, fetches
            )
        start += MAX_OUTPUTS
    return fetches
