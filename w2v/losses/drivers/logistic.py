"""Training on binary logistic terms, the form that negative sampling and the tree both take.

For a target, a loss lists some output rows w, each with a weight a: above zero if the answer is
yes, and below if it is no. Each input x of the example then descends

    -sum |a| log sigmoid(sign(a) w . x)

A batch's terms are all listed before any is trained, so that their rows can be prefetched in time.
"""

import math
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from w2v.examples.batch import MAX_REPEATS, Examples, Step, input_count, target_count
from w2v.inputs.pooling import Pooling, close_example, open_example
from w2v.inputs.sides import Frequencies, Matrices, MatrixSpec, TargetSide
from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, int64, method, routine, uint64
from w2v.kernels.fetching import Fetches, catch_up
from w2v.kernels.hot_rows import HotRowPlan, HotRows, locate
from w2v.kernels.rows import RowList, Rows, Scratch, address_of, dot
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, LANES
from w2v.kernels.staleness import MIN_CURVATURE
from w2v.kernels.tiles import MAX_INPUTS, MAX_OUTPUTS, STEP_FLOATS, logistic_update
from w2v.losses.base import Loss
from w2v.runtime.arrays import Weights

BATCH = 256  # examples listed ahead: enough to prefetch from, few enough to stay in the cache
_EXAMPLES_AHEAD = 4  # whose rows are being prefetched
_ALWAYS_CACHED = 32  # the first output rows are used so often that they need no prefetch
_TERMS, _PREFETCHES = range(2)  # the entries of `Terms.counts`


class Terms(NamedTuple):
    """The terms of a batch's loss. Example i has those from starts[i] up to starts[i + 1]."""

    table: HotRows
    rows: NDArray[np.int64]
    weights: NDArray[np.float32]
    starts: NDArray[np.int64]
    prefetches: NDArray[np.int64]  # rows to prefetch, in order
    prefetch_ends: NDArray[np.int64]  # how many of them the examples up to each one have
    counts: NDArray[np.int64]  # of both lists so far


@inlined
def add_term(terms: Terms, row: int, weight: float) -> None:
    """Have every input of the example answer for this output row: yes if `weight` > 0, else no."""
    term, prefetch = terms.counts[_TERMS], terms.counts[_PREFETCHES]
    terms.rows[uint64(term)] = terms.prefetches[uint64(prefetch)] = locate(terms.table, row)
    terms.weights[uint64(term)] = weight
    terms.counts[_TERMS] = term + 1
    terms.counts[_PREFETCHES] = prefetch + (row >= _ALWAYS_CACHED)


class Formula(Protocol):
    """A loss as its terms. The method is compiled."""

    def list_terms(
        self, targets: NDArray[np.int32], index: int, step: Step, is_measured: bool, terms: Terms
    ) -> None:
        """Call `add_term` for each term of the loss of targets[index].

        Unless the example `is_measured`, a random sample of the terms will do.
        """


class LogisticLearner(NamedTuple):
    """A `Learner`."""

    formula: Formula
    outputs: HotRows
    terms: Terms
    zeros: int  # a row that pads a list of terms, with weight 0
    gradients: int  # scratch for `logistic_update`

    @method
    def learn(
        self, examples: Examples, count: int, pooling: Pooling, step: Step
    ) -> tuple[float, int]:
        _list_terms(self, examples, count, step)
        return _train(self, examples, count, pooling, step)


class LogisticLoss(Loss):
    """The base of a loss that is a sum of logistic terms on the rows of one matrix."""

    takes_many_inputs = is_sampled = keeps_hot_rows = True
    batch, curvature = BATCH, MIN_CURVATURE
    matrix = "output"  # its name among the weights

    def __init__(
        self, side: TargetSide, formula: Formula, updates: Frequencies, usual: float, most: int
    ) -> None:
        """The formula lists `usual` terms for a target, and never over `most`.

        `updates` are those that one pair is expected to give each row of the matrix.
        """
        self.side, self._formula, self._updates, self._most = side, formula, updates, most
        self.chance = usual * math.log(2)
        self.cost = side.pairs * usual * side.config.dim

    def matrices(self) -> Matrices:
        return {self.matrix: MatrixSpec("output", self.side.config.dim, self._updates)}

    @cached_property
    def _hot_row_plan(self) -> HotRowPlan:
        return HotRowPlan.of(self._updates * self.side.pairs * BATCH, self.side.sharers)

    def bind(self, weights: Weights, scratch: Scratch) -> LogisticLearner:
        outputs = HotRows.allocate(scratch, Rows.of(weights[self.matrix]), self._hot_row_plan)
        length = BATCH * (self._most * self.side.most_targets + 1) + LANES
        terms = Terms(
            table=outputs,
            rows=np.zeros(length, np.int64),
            weights=np.zeros(length, np.float32),
            starts=np.zeros(BATCH + 1, np.int64),
            prefetches=np.zeros(length + BATCH, np.int64),
            prefetch_ends=np.zeros(BATCH, np.int64),
            counts=np.zeros(LANES, np.int64),  # padded, so that it shares no cache line
        )
        zeros = scratch.rows(1, self.side.config.dim).address
        gradients = scratch.rows(1, MAX_INPUTS // 2 * STEP_FLOATS).address
        return LogisticLearner(self._formula, outputs, terms, zeros, gradients)


@inlined
def _first_measured(step: Step) -> int:
    return (step.key - step.first) % step.measure_every


@routine
def _list_terms(self: LogisticLearner, examples: Examples, count: int, step: Step) -> None:
    terms, counts = self.terms, self.terms.counts
    counts[_TERMS] = counts[_PREFETCHES] = 0
    next_measured = _first_measured(step)
    for example in range(count):
        is_measured = example == next_measured
        if is_measured:
            next_measured += step.measure_every
        if input_count(examples, example):
            starts = examples.target_starts
            for index in range(starts[uint64(example)], starts[uint64(example + 1)]):
                self.formula.list_terms(examples.targets, index, step, is_measured, terms)
        terms.prefetches[uint64(counts[_PREFETCHES])] = examples.upcoming[uint64(example)]
        counts[_PREFETCHES] += 1
        terms.prefetch_ends[uint64(example)] = counts[_PREFETCHES]
        # The update takes output rows in twos, so an odd list gets a term that does nothing.
        end = counts[_TERMS]
        terms.rows[uint64(end)], terms.weights[uint64(end)] = self.zeros, 0
        counts[_TERMS] = terms.starts[uint64(example + 1)] = end + (end & 1)


@inlined
def _prefetches_through(terms: Terms, example: int, count: int) -> int:
    """The address, in the list of prefetches, where those of this example end."""
    listed = terms.prefetch_ends[uint64(min(example, count - 1))]
    return address_of(terms.prefetches) + listed * ADDRESS_BYTES


@routine
def _train(
    self: LogisticLearner, examples: Examples, count: int, pooling: Pooling, step: Step
) -> tuple[float, int]:
    terms, size = self.terms, self.outputs.shared.size
    fetches = Fetches(address_of(terms.prefetches), address_of(terms.prefetches))
    loss, pairs = 0.0, 0
    next_measured = _first_measured(step)
    for example in range(count):
        is_measured = example == next_measured
        if is_measured:
            next_measured += step.measure_every
        start, end = terms.starts[uint64(example)], terms.starts[uint64(example + 1)]
        if start == end:
            continue
        inputs = open_example(pooling, examples, example, int64(0))
        if is_measured:
            loss += _measure(terms, inputs, start, end, size)
            pairs += inputs.length * target_count(examples, example)
        if step.lr == 0:
            continue
        caught_up = catch_up(fetches.start, _prefetches_through(terms, example + 1, count), size)
        fetches = Fetches(caught_up, _prefetches_through(terms, example + _EXAMPLES_AHEAD, count))
        # An example that repeats a row is trained a few inputs at a time, each step scored afresh.
        at_once = MAX_REPEATS if examples.repeats[uint64(example)] > MAX_REPEATS else MAX_INPUTS
        while inputs.length > 0:
            some = RowList(inputs.address, min(at_once, inputs.length))
            fetches = _update(self, some, start, end, step.lr, fetches)
            inputs = RowList(inputs.address + at_once * ADDRESS_BYTES, inputs.length - at_once)
        close_example(pooling, examples, example, int64(0))
    return loss, pairs


@inlined
def _update(
    self: LogisticLearner, inputs: RowList, start: int, end: int, lr: float, fetches: Fetches
) -> Fetches:
    terms, size = self.terms, self.outputs.shared.size
    for part in range(start, end, MAX_OUTPUTS):
        count = min(MAX_OUTPUTS, end - part)
        outputs = RowList(address_of(terms.rows) + part * ADDRESS_BYTES, count)
        weights = address_of(terms.weights) + part * FLOAT_BYTES
        fetches = logistic_update(inputs, outputs, weights, lr, self.gradients, size, fetches)
    return fetches


@routine
def _measure(terms: Terms, inputs: RowList, start: int, end: int, size: int) -> float:
    loss = 0.0
    for index in range(start, end):
        weight = terms.weights[index]
        for i in range(inputs.length if weight else 0):
            score = dot(simd.pick(inputs.address, i), terms.rows[index], size)
            margin = score if weight > 0 else -score
            # -log sigmoid(margin), in a form that cannot overflow
            loss += abs(weight) * (math.log1p(math.exp(-abs(margin))) + (abs(margin) - margin) / 2)
    return loss
