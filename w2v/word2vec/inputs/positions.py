"""CBOW with a learned vector p_d for each offset d from the centre (Mnih and Kavukcuoglu 2013).

    mean = sum over the context of p_d * x_d / n            (elementwise; each p_d starts at ones)

With c the mean's change, each row gets the whole gradient, as in plain CBOW:

    x_d += p_d * c          p_d += POSITION_LR_SCALE * x_d * c

Every window writes every p_d, so each thread trains its own copies of them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, method, routine
from w2v.kernels.hot_rows import HotRowPlan, HotRows, locate
from w2v.kernels.rows import Rows, Scratch, address_of, vectors
from w2v.kernels.simd import ADDRESS_BYTES, Addresses
from w2v.runtime.arrays import Weights
from w2v.word2vec.inputs.pooling import Context
from w2v.word2vec.inputs.sides import InputSide, MatrixSpec

POSITIONS = "positions"  # among the weights: the offsets -reach..-1, then 1..reach
POSITION_LR_SCALE = 0.02  # of the learning rate: every window trains them, so each does so gently

_FIVE = (0, 1, 2, 3, 4)  # rows that go through the registers together
_FIVE_ADDRESSES = len(_FIVE) * ADDRESS_BYTES


def position_matrix(side: InputSide) -> MatrixSpec:
    """Its updates are those of one example, each counted at its scaled learning rate."""
    updates = np.full(2 * side.reach, POSITION_LR_SCALE)
    return MatrixSpec("input", side.config.dim, updates, decays=False, sets_curvature=False)


class PositionWeights(NamedTuple):
    """A `pooling.Weighting`."""

    table: HotRows
    addresses: NDArray[np.int64]  # of each p_d, and then of a row of zeros as padding
    reach: int

    @classmethod
    def allocate(
        cls, side: InputSide, batch: int, weights: Weights, scratch: Scratch
    ) -> "PositionWeights":
        plan = HotRowPlan.of(position_matrix(side).updates * batch, side.sharers)
        table = HotRows.allocate(scratch, Rows.of(weights[POSITIONS]), plan)
        padding = [scratch.rows(1, side.config.dim).address] * len(_FIVE)
        addresses = [locate(table, row) for row in range(2 * side.reach)]
        return cls(table, np.array(addresses + padding, np.int64), side.reach)

    @method
    def take_mean(self, context: Context) -> None:
        _weighted_mean(context, _listed_from(self, context.first_weight))

    @method
    def spread(self, context: Context) -> None:
        _train(context, _listed_from(self, context.first_weight))


@inlined
def _listed_from(positions: PositionWeights, offset: int) -> int:
    return address_of(positions.addresses) + (positions.reach + offset) * ADDRESS_BYTES


@routine
def _weighted_mean(context: Context, positions: int) -> None:
    (listed, count), _, mean, spare, upcoming = context
    zeros, mean_and_copy = spare.address, (mean, mean + spare.stride)
    scale, so_far = simd.splat(1 / count), zeros
    for start in range(0, count, len(_FIVE)):
        xs = simd.pick_or(listed + start * ADDRESS_BYTES, _FIVE, count - start, zeros)
        ps = simd.pick(positions + start * ADDRESS_BYTES, _FIVE)
        for at in vectors(spare.size):
            simd.prefetch(upcoming, at)
            total = simd.add_up(simd.multiply(simd.load(xs, at), simd.load(ps, at)))
            simd.store(mean_and_copy, at, simd.fma(scale, total, simd.load(so_far, at)))
        so_far = mean


@inlined
def _train_rows(xs: Addresses, ps: Addresses, change: int, scaled_change: int, size: int) -> None:
    for at in vectors(size):
        x, p = simd.load(xs, at), simd.load(ps, at)
        simd.store(ps, at, simd.fma(x, simd.load(scaled_change, at), p))
        simd.accumulate_product(xs, at, p, simd.load(change, at))


@routine
def _train(context: Context, positions: int) -> None:
    """The mean and its copy are overwritten by c and by POSITION_LR_SCALE * c."""
    (listed, count), _, mean, spare, upcoming = context
    copy, size = mean + spare.stride, spare.size
    for at in vectors(size):
        simd.prefetch(upcoming, at)
        change = simd.subtract(simd.load(mean, at), simd.load(copy, at))
        simd.store(mean, at, change)
        simd.store(copy, at, simd.multiply(simd.splat(POSITION_LR_SCALE), change))
    while count >= len(_FIVE):
        _train_rows(simd.pick(listed, _FIVE), simd.pick(positions, _FIVE), mean, copy, size)
        listed += _FIVE_ADDRESSES
        positions += _FIVE_ADDRESSES
        count -= len(_FIVE)
    for index in range(count):
        _train_rows(simd.pick(listed, index), simd.pick(positions, index), mean, copy, size)
