"""Drawing negatives cheaply: each is used several times, and fewer at a low learning rate."""

import numpy as np
from numpy.typing import NDArray

from w2v.inputs.sides import Frequencies, TargetSide
from w2v.kernels.compiler.jit import inlined, int64, uint64
from w2v.kernels.random import draw, prepare_draw, random_bits

# Fetching a row from memory costs more than its arithmetic. So each word drawn is a negative for
# USES examples, GAP apart: near enough for its row to stay in the cache, and far enough for their
# windows to share no input.
USES, GAP = 5, 13
_NO_REUSE = 1 << 24  # a gap beyond any chunk makes every draw new
# Reuse needs a run long enough to train the negatives. Where the median one is drawn fewer times
# than this, it costs a third of the similarity scores.
_MIN_DRAWS = 500
# Sampling adds variance of lr^2 / draws, so at a low learning rate fewer draws do nearly as well.
# At twice this one they would cost almost a point of analogies.
LOW_LR = 0.0125


def low_lr_draws(side: TargetSide) -> int:
    """Odd, so that with the target the rows go in twos. One pooled input would gain no time."""
    k = side.config.negative
    return k if side.is_pooled or k < 5 else int(0.6 * k) | 1


def reuse_gap(side: TargetSide, noise: Frequencies) -> int:
    config = side.config
    # A common n-gram adds up the pushes of all the examples that share a negative, so its steps
    # would be several times as noisy. That costs 5 points of analogies.
    if config.subwords:
        return _NO_REUSE
    rising = np.sort(noise)
    median = rising[np.searchsorted(np.cumsum(rising), 0.5)]
    draws = median * side.counts.sum(dtype=np.float64) * config.epochs * config.negative
    return GAP if draws >= _MIN_DRAWS else _NO_REUSE


@inlined
def draw_negative(table: NDArray[np.uint32], gap: int, key: int, example: int, k: int) -> int:
    """An example's k-th negative. Each USES-th is new, and the others were new in earlier ones."""
    series, age = divmod(uint64(k), uint64(USES))
    number = int64(series << uint64(32)) + example - int64(age) * gap
    if age == 0:
        prepare_draw(table, random_bits(key, number + GAP))
    return draw(table, random_bits(key, number))
