"""A document's vector: the sum of its features' rows, each times its weight.

    x = sum of weight * row          row += INPUT_LR_SCALE * weight * (the change to x)

Unlike in CBOW, each row gets only its own share of the gradient. The first number of x is always 1,
and no row's, so the first number of each output row is a bias.
"""

from typing import NamedTuple

import numpy as np

from w2v.kernels import simd
from w2v.kernels.compiler.jit import method, routine
from w2v.kernels.hot_rows import NO_HOT_ROWS, HotRows
from w2v.kernels.rows import Scratch, clear, vectors
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES
from w2v.kernels.sums import spread_change
from w2v.runtime.arrays import Weights
from w2v.word2vec.inputs.embedding import Embedding
from w2v.word2vec.inputs.pooling import Context, Weighting

# Most features occur in few documents, and must learn from those. An output row sees them all.
INPUT_LR_SCALE = 128.0

_SIX = (0, 1, 2, 3, 4, 5)  # rows that go through the registers together


class FeatureWeights(NamedTuple):
    """A `pooling.Weighting`. A context's `first_weight` is the address of its weights."""

    table: HotRows  # empty

    @method
    def take_mean(self, context: Context) -> None:
        _weighted_sum(context)

    @method
    def spread(self, context: Context) -> None:
        _spread(context)


@routine
def _weighted_sum(context: Context) -> None:
    (listed, count), weights, total, spare, _ = context
    clear(total, spare.size)
    while count > 0:
        rows = simd.pick_or(listed, _SIX, count, spare.address)
        upcoming = simd.pick(listed + len(_SIX) * ADDRESS_BYTES, _SIX)  # perhaps the next example's
        shares = simd.splat(simd.read(simd.offset(weights, _SIX, FLOAT_BYTES), 0))
        for at in vectors(spare.size):
            simd.prefetch(upcoming, at)
            simd.accumulate(total, at, simd.add_up(simd.multiply(shares, simd.load(rows, at))))
        listed += len(_SIX) * ADDRESS_BYTES
        weights += len(_SIX) * FLOAT_BYTES
        count -= len(_SIX)
    simd.write(total, 0, 1.0)
    for at in vectors(spare.size):
        simd.store(total + spare.stride, at, simd.load(total, at))


@routine
def _spread(context: Context) -> None:
    rows, weights, moved, spare, upcoming = context
    simd.write(moved, 0, 1.0)
    for at in vectors(spare.size):
        before = simd.load(moved + spare.stride, at)
        change = simd.subtract(simd.load(moved, at), before)
        simd.store(moved, at, simd.fma(simd.splat(INPUT_LR_SCALE), change, before))
    spread_change(rows, weights, moved, spare, upcoming)


class WeightedEmbedding(Embedding):
    """A row for each feature."""

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        """They stay at zero, so that a rare feature adds no noise. The output rows are random."""

    def weighting(self, weights: Weights, scratch: Scratch) -> Weighting:
        return FeatureWeights(NO_HOT_ROWS)
