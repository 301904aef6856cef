"""Training on yes-or-no decisions, the form that negative sampling and the tree both take.

For a window's centre, a loss asks some output rows w, each with a weight a: above zero for yes, and
below for no. Each input x of the window (skip-gram's context rows, or CBOW's mean) then descends

    -sum |a| log sigmoid(sign(a) w . x)

A batch of windows is listed before any is trained, so that their rows can be fetched in time.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.examples.windows import Step, Windows
from w2v.inputs import pooling
from w2v.inputs.gathering import Inputs
from w2v.inputs.sides import Frequencies, Task
from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, method, routine, uint64
from w2v.kernels.fetching import Fetches, catch_up
from w2v.kernels.hot_rows import HotRowPlan, HotRows, locate
from w2v.kernels.rows import RowList, Rows, Scratch, Weights, address_of, dot
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, LANES
from w2v.kernels.staleness import LEAST_CURVATURE
from w2v.kernels.tiles import MAX_INPUTS, MAX_OUTPUTS, STEP_FLOATS, logistic_update
from w2v.losses.base import Loss

BATCH = 256  # windows listed ahead: enough to fetch from, few enough to stay in cache
_WINDOWS_AHEAD = 4  # whose rows are being fetched
_ALWAYS_NEAR = 32  # the first output rows are used so often that they stay in the cache
_ASKED, _WANTED = range(2)


class Terms(NamedTuple):
    """What a loss has asked for the windows of a batch."""

    table: HotRows
    rows: NDArray[np.int64]
    weights: NDArray[np.float32]
    wanted: NDArray[np.int64]  # the rows to fetch, in order
    counts: NDArray[np.int64]  # of those asked, and of those wanted


@inlined
def ask(decisions: Terms, row: int, weight: float) -> None:
    """Have every input of the window answer for this output row: yes if `weight` > 0, else no."""
    asked, wanted = decisions.counts[_ASKED], decisions.counts[_WANTED]
    address = locate(decisions.table, row)
    decisions.rows[uint64(asked)] = decisions.wanted[uint64(wanted)] = address
    decisions.weights[uint64(asked)] = weight
    decisions.counts[_ASKED], decisions.counts[_WANTED] = asked + 1, wanted + (row >= _ALWAYS_NEAR)


class LogisticLearner(NamedTuple):
    """One thread's learner. Window i of a batch has the decisions starts[i]..starts[i + 1]-1."""

    loss: Any  # has `decide(windows, centre, step, decisions)`
    outputs: HotRows
    decisions: Terms
    starts: NDArray[np.int64]
    wanted_by: NDArray[np.int64]  # how many rows the windows up to each one want
    blank: int  # a row of zeros, which pads a list with weight 0
    steps: int
    batch: int = BATCH

    @method
    def turns(self, windows: Windows, inputs: Inputs) -> int:
        return pooling.turns_for(inputs, windows.widest)

    @method
    def learn(
        self, windows: Windows, inputs: Inputs, first: int, last: int, step: Step
    ) -> tuple[float, int]:
        """Train the centres first..last-1. Returns the loss of the pairs measured, and those."""
        _list(self, windows, inputs, first, last, step)
        return _train(self, windows, inputs, first, last, step)


class LogisticLoss(Loss):
    """The base of a loss that is a sum of decisions on the rows of one matrix."""

    batch, is_sampled, keeps_hot_rows = BATCH, True, True
    curvature = LEAST_CURVATURE
    matrix = "output"  # its name among the weights

    def __init__(
        self, task: Task, formula: Any, visits: Frequencies, usual: float, most: int
    ) -> None:
        """`formula.decide` asks `usual` rows for a window, and never over `most`.

        `visits` has the expected updates of each row of the matrix, for one pair.
        """
        self.task, self._formula, self._visits, self._most = task, formula, visits, most
        self.chance, self.cost = usual * math.log(2), task.pairs * usual * task.config.dim

    def shapes(self) -> dict[str, tuple[int, int]]:
        return {self.matrix: (len(self._visits), self.task.config.dim)}

    def visits(self) -> dict[str, Frequencies]:
        return {self.matrix: self._visits}

    @cached_property
    def _heat(self) -> HotRowPlan:
        return HotRowPlan.of(self._visits * self.task.pairs * BATCH, self.task.sharers)

    def bind(self, weights: Weights, scratch: Scratch) -> LogisticLearner:
        outputs = HotRows.allocate(scratch, Rows.of(weights[self.matrix]), self._heat)
        length = BATCH * (self._most + 1) + LANES
        rows, wanted = np.zeros(length, np.int64), np.zeros(length + BATCH, np.int64)
        counts = np.zeros(LANES, np.int64)  # a cache line of its own
        return LogisticLearner(
            self._formula,
            outputs,
            Terms(outputs, rows, np.zeros(length, np.float32), wanted, counts),
            np.zeros(BATCH + 1, np.int64),
            np.zeros(BATCH, np.int64),
            scratch.rows(1, self.task.config.dim).address,
            scratch.rows(1, MAX_INPUTS // 2 * STEP_FLOATS).address,
        )


@routine
def _list(
    self: LogisticLearner, windows: Windows, inputs: Inputs, first: int, last: int, step: Step
) -> None:
    decisions, counts = self.decisions, self.decisions.counts
    counts[_ASKED] = counts[_WANTED] = 0
    for centre in range(first, last):
        if pooling.takes_part(windows, centre, step.turn):
            self.loss.decide(windows, centre, step, decisions)
        wanted, entering = counts[_WANTED] + 1, centre + windows.reach
        decisions.wanted[uint64(wanted - 1)] = inputs.addresses[uint64(entering)]
        counts[_WANTED] = wanted
        asked = counts[_ASKED]
        decisions.rows[uint64(asked)], decisions.weights[uint64(asked)] = self.blank, 0
        counts[_ASKED] = self.starts[uint64(centre - first + 1)] = asked + (asked & 1)
        self.wanted_by[uint64(centre - first)] = wanted


@routine
def _train(
    self: LogisticLearner, windows: Windows, inputs: Inputs, first: int, last: int, step: Step
) -> tuple[float, int]:
    decisions, size, learning = self.decisions, self.outputs.shared.size, step.rate > 0
    loss, pairs, count = 0.0, 0, last - first
    wanted = address_of(decisions.wanted)
    fetches, next_measured = Fetches(wanted, wanted), (step.key - first) % step.measure_every
    for place in range(count):
        centre, measured = first + place, place == next_measured
        next_measured += measured * step.measure_every
        start, end = self.starts[uint64(place)], self.starts[uint64(place + 1)]
        if start == end:
            continue
        rows = pooling.open_window(inputs, windows, centre, step.turn)
        if measured:
            loss, pairs = loss + _measure(decisions, rows, start, end, size), pairs + rows.length
        if not learning:
            continue
        overdue = wanted + self.wanted_by[uint64(min(place + 1, count - 1))] * ADDRESS_BYTES
        due = (
            wanted + self.wanted_by[uint64(min(place + _WINDOWS_AHEAD, count - 1))] * ADDRESS_BYTES
        )
        fetches = Fetches(catch_up(fetches.start, overdue, size), due)
        most = pooling.inputs_per_step(windows, centre)
        while rows.length > 0:
            some = RowList(rows.address, min(most, rows.length))
            rows = RowList(rows.address + most * ADDRESS_BYTES, rows.length - most)
            for part in range(start, end, MAX_OUTPUTS):
                listed = address_of(decisions.rows) + part * ADDRESS_BYTES
                outputs = RowList(listed, min(MAX_OUTPUTS, end - part))
                weights = address_of(decisions.weights) + part * FLOAT_BYTES
                fetches = logistic_update(
                    some, outputs, weights, step.rate, self.steps, size, fetches
                )
        pooling.close_window(inputs, windows, centre)
    return loss, pairs


@routine
def _measure(decisions: Terms, inputs: RowList, start: int, end: int, size: int) -> float:
    loss = 0.0
    for index in range(start, end):
        weight = decisions.weights[index]
        for i in range(inputs.length if weight else 0):
            score = dot(simd.pick(inputs.address, i), decisions.rows[index], size)
            margin = score if weight > 0 else -score
            loss += abs(weight) * (math.log1p(math.exp(-abs(margin))) + (abs(margin) - margin) / 2)
    return loss
