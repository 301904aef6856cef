"""Drawing negatives cheaply: each is used several times, and fewer at a low learning rate."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import inlined, int64, routine, uint64
from w2v.kernels.random import draw, random_bits
from w2v.word2vec.batches.batch import BatchStep
from w2v.word2vec.inputs.sides import Frequencies, TargetSide

# Fetching a row from memory costs more than its arithmetic. So each word drawn is a negative for
# USES examples, GAP apart: near enough for its row to stay in the cache, and far enough for their
# windows to share no input.
USES, GAP = 5, 13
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


def uses_of_a_draw(side: TargetSide, noise: Frequencies) -> int:
    config = side.config
    # A common n-gram adds up the pushes of all the examples that share a negative, so its steps
    # would be several times as noisy. That costs 5 points of analogies.
    if config.subwords:
        return 1
    rising = np.sort(noise)
    median = rising[np.searchsorted(np.cumsum(rising), 0.5)]
    draws = median * side.counts.sum(dtype=np.float64) * config.epochs * config.negative
    return USES if draws >= _MIN_DRAWS else 1


class Negatives(NamedTuple):
    """One thread's negatives for a batch.

    There are a few series of draws. Each gives target i its i-th draw, which is new, and also those
    that were new GAP, 2 GAP... targets earlier.
    """

    table: NDArray[np.uint32]  # an alias table
    uses: int
    drawn: NDArray[np.int32]  # one series after another
    places: NDArray[np.int64]  # where each negative of target 0 is in `drawn`; the new ones first
    series: NDArray[np.int64]  # how many there are in this batch

    @classmethod
    def allocate(cls, table: NDArray[np.uint32], uses: int, k: int, targets: int) -> "Negatives":
        drawn = np.zeros(math.ceil(k / uses) * (targets + (uses - 1) * GAP), np.int32)
        return cls(table, uses, drawn, np.zeros(k, np.int64), np.zeros(1, np.int64))


@routine
def draw_batch(negatives: Negatives, step: BatchStep, targets: int, draws: int) -> None:
    """Give each of so many targets so many `draws`."""
    series = negatives.series[0] = (draws + negatives.uses - 1) // negatives.uses
    earlier = (draws - 1) // series * GAP  # targets before the batch whose draws it uses
    length = earlier + targets
    for number in range(series):
        first = (number << 32) + step.first - earlier
        for i in range(length):
            word = draw(negatives.table, random_bits(step.key, first + i))
            negatives.drawn[uint64(number * length + i)] = word
    for k in range(draws):
        age, number = divmod(k, series)
        negatives.places[uint64(k)] = number * length + earlier - age * GAP


@inlined
def negative_of(negatives: Negatives, target: int, k: int) -> int:
    return int64(negatives.drawn[uint64(negatives.places[uint64(k)] + target)])


@inlined
def new_negatives(negatives: Negatives) -> int:
    """Of each target. The rows of the others are still in the cache."""
    return negatives.series[0]
