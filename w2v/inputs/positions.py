"""CBOW with a learned vector p_d for each offset d from the centre (Mnih and Kavukcuoglu 2013).

    mean = sum over the context of p_d * x_d / n            (elementwise; each p_d starts at ones)

With c the mean's change, each row gets the whole gradient, as in plain CBOW:

    x_d += p_d * c          p_d += POSITION_LR_SCALE * x_d * c

Every window writes every p_d, so each thread trains its own copies of them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.examples.windows import Windows
from w2v.inputs.sides import Frequencies, Task
from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, method, routine, uint64
from w2v.kernels.hot_rows import HotRowPlan, HotRows, locate, publish, take_copies
from w2v.kernels.rows import Rows, Scratch, Weights, address_of, vectors
from w2v.kernels.simd import ADDRESS_BYTES
from w2v.kernels.sums import Summing, spread_change, sum_rows

POSITIONS = "positions"  # among the weights: the offsets -reach..-1, then 1..reach
POSITION_LR_SCALE = 0.02  # every window trains them, so each does so gently

_FIVE = (0, 1, 2, 3, 4)  # rows that go through the registers together


class Even(NamedTuple):
    """Plain CBOW. In both kinds, `summing` lists the `count` rows of a centre's context."""

    ones: NDArray[np.float32]

    @method
    def take_mean(self, summing: Summing, count: int, first_offset: int, mean: int) -> None:
        sum_rows(summing, count, 1 / count, mean)

    @method
    def spread(self, summing: Summing, count: int, first_offset: int, mean: int) -> None:
        spread_change(summing, count, address_of(self.ones), mean)

    @method
    def take_own(self) -> None:
        """Start from what the other threads have learned."""

    @method
    def exchange(self, batches: int, everything: bool, per_update: float) -> None:
        """Pass on what this one has, as `hot_rows.publish` does."""


class ByPosition(NamedTuple):
    table: HotRows
    addresses: NDArray[np.int64]  # of each p_d
    reach: int

    @method
    def take_mean(self, summing: Summing, count: int, first_offset: int, mean: int) -> None:
        _weigh(summing, count, _listed_from(self, first_offset), mean)

    @method
    def spread(self, summing: Summing, count: int, first_offset: int, mean: int) -> None:
        _train(summing, count, _listed_from(self, first_offset), mean)

    @method
    def take_own(self) -> None:
        take_copies(self.table)
        for row in range(2 * self.reach):
            self.addresses[row] = locate(self.table, row)

    @method
    def exchange(self, batches: int, everything: bool, per_update: float) -> None:
        publish(self.table, batches, everything, per_update)


@inlined
def first_offset_of(windows: Windows, centre: int) -> int:
    return windows.left[uint64(centre)] - centre


@inlined
def _listed_from(positions: ByPosition, offset: int) -> int:
    return address_of(positions.addresses) + (positions.reach + offset) * ADDRESS_BYTES


@routine
def _weigh(summing: Summing, count: int, positions: int, mean: int) -> None:
    zeros, stride, size = summing.spare[:3]
    share, so_far = simd.splat(1 / count), zeros
    for index in range(count, count + len(_FIVE) - 1):
        summing.listed[uint64(index)] = zeros
    for start in range(0, count * ADDRESS_BYTES, len(_FIVE) * ADDRESS_BYTES):
        xs, ps = (
            simd.pick(address_of(summing.listed) + start, _FIVE),
            simd.pick(positions + start, _FIVE),
        )
        for at in vectors(size):
            total = simd.add_up(simd.multiply(simd.load(xs, at), simd.load(ps, at)))
            simd.store((mean, mean + stride), at, simd.fma(share, total, simd.load(so_far, at)))
        so_far = mean


@inlined
def _train_rows(xs: Any, ps: Any, change: int, gently: int, size: int) -> None:
    for at in vectors(size):
        x, p = simd.load(xs, at), simd.load(ps, at)
        simd.store(ps, at, simd.fma(x, simd.load(gently, at), p))
        simd.accumulate_product(xs, at, p, simd.load(change, at))


@routine
def _train(summing: Summing, count: int, positions: int, mean: int) -> None:
    """The mean's two rows become c, and POSITION_LR_SCALE * c."""
    _, stride, size = summing.spare[:3]
    for at in vectors(size):
        change = simd.subtract(simd.load(mean, at), simd.load(mean + stride, at))
        simd.store(mean, at, change)
        simd.store(mean + stride, at, simd.multiply(simd.splat(POSITION_LR_SCALE), change))
    listed = address_of(summing.listed)
    while count >= len(_FIVE):
        _train_rows(
            simd.pick(listed, _FIVE), simd.pick(positions, _FIVE), mean, mean + stride, size
        )
        step = len(_FIVE) * ADDRESS_BYTES
        listed, positions, count = listed + step, positions + step, count - len(_FIVE)
    for index in range(count):
        _train_rows(
            simd.pick(listed, index), simd.pick(positions, index), mean, mean + stride, size
        )


def position_visits(task: Task) -> dict[str, Frequencies]:
    """The updates of each p_d in one window, counted at their gentle rate; or nothing, if plain."""
    return {POSITIONS: np.full(2 * task.reach, POSITION_LR_SCALE)} if task.config.positions else {}


def bind_weighing(task: Task, batch: int, weights: Weights, scratch: Scratch) -> Even | ByPosition:
    if not task.config.positions:
        return Even(np.ones(2 * task.reach + 1, np.float32))
    heat = HotRowPlan.of(position_visits(task)[POSITIONS] * batch, task.sharers)
    table = HotRows.allocate(scratch, Rows.of(weights[POSITIONS]), heat)
    blank = scratch.rows(1, task.config.dim).address  # what a list's padding reads
    return ByPosition(table, np.full(2 * task.reach + len(_FIVE), blank), task.reach)
