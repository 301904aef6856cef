"""Negative sampling: tell the target from a few random words, the negative samples.

    loss = -log sigmoid(w_target . x) - sum over k negatives of log sigmoid(-w_negative . x)

The derivative of -log sigmoid(z) is -sigmoid(-z). So the target is pulled in, by how unlikely it
still seems, and each negative is pushed away, by how likely it seems. With the learning rate lr:

    g_target = lr * sigmoid(-w_target . x)          g_negative = -lr * sigmoid(w_negative . x)
    x += sum of g w                                 each w += g x

Negatives are drawn from the noise distribution, in proportion to count^0.75. The inputs of an
example share one draw, which makes it a small matrix product (Ji et al., arXiv 1611.06172). In CBOW
an example has one input, so four examples share a draw. The cost is k + 1 rows whatever the
vocabulary, but the scores are not probabilities.

The second half of this file only makes the draws cheap: each is used several times, and there are
fewer at a low learning rate.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import float32, inlined, int64, method, routine, uint64
from w2v.kernels.hot_rows import HotRows
from w2v.kernels.random import build_alias_table, draw, random_bits
from w2v.kernels.rows import Scratch
from w2v.word2vec.batches.batch import BatchStep, Examples
from w2v.word2vec.inputs.sides import Frequencies, TargetSide
from w2v.word2vec.losses.drivers.logistic import LogisticLoss
from w2v.word2vec.losses.drivers.shared_terms import STREAMS, Sharing
from w2v.word2vec.losses.drivers.terms import Terms, set_term
from w2v.word2vec.models.parts import Parts

# Fetching a row from memory costs more than its arithmetic. So each word drawn is a negative for
# USES examples, GAP apart: near enough for its row to stay in the cache, and far enough for their
# windows to share no input.
USES, GAP = 5, 13
# Reuse needs a run long enough to train the negatives. Where the median one is drawn fewer times
# than this for each use, it costs a third of the similarity scores.
_DRAWS_FOR_A_USE = 100
# Sampling adds variance of lr^2 / draws, so at a low learning rate fewer draws do nearly as well.
# At twice this one they would cost almost a point of analogies.
LOW_LR = 0.0125


class NoiseTerms(NamedTuple):
    negatives: "Negatives"
    k: int
    low_lr_draws: int

    @method
    def begin_batch(self, targets: int, step: BatchStep) -> None:
        draw_batch(self.negatives, step, targets, _draws(self, step))

    @method
    def list_terms(
        self,
        examples: Examples,
        index: int,
        step: BatchStep,
        is_measured: bool,
        terms: Terms,
        at: int,
    ) -> tuple[int, int]:
        target, draws = int64(examples.targets[uint64(index)]), _draws(self, step)
        set_term(terms, at, target, float32(1))  # -log sigmoid(w_target . x)
        weight = float32(self.k) / float32(draws)  # so that they count as k words
        for n in range(draws):  # each -log sigmoid(-w_negative . x)
            word = negative_of(self.negatives, index, n)
            set_term(terms, at + 1 + n, word, float32(0) if word == target else -weight)
        return 1 + draws, 1 + new_negatives(self.negatives)


@inlined
def _draws(formula: NoiseTerms, step: BatchStep) -> int:
    return formula.low_lr_draws if 0 < step.lr <= LOW_LR else formula.k


class SharedNoiseTerms(NamedTuple):
    """The same terms, where examples share their negatives."""

    negatives: "Negatives"
    k: int

    @method
    def begin_batch(self, targets: int, step: BatchStep) -> None:
        draw_batch(self.negatives, step, targets, self.k)

    @method
    def list_own_term(self, target: int, terms: Terms, at: int) -> None:
        set_term(terms, at, target, float32(1))

    @method
    def list_shared_term(self, turn: int, number: int, terms: Terms, at: int) -> None:
        set_term(terms, at, negative_of(self.negatives, turn, number), float32(-1))


class NegativeSampling(LogisticLoss):
    def __init__(self, side: TargetSide, saved: Parts) -> None:
        counts, k = side.counts, side.config.negative
        weights = np.where(counts > 0, np.maximum(counts, 1.0) ** side.config.ns_exponent, 0)
        noise = weights / weights.sum()
        self.noise, most_uses = build_alias_table(noise), uses_of_a_draw(side, noise)
        self.shares = side.is_pooled and most_uses >= STREAMS
        self.uses = USES if most_uses >= USES * (STREAMS if self.shares else 1) else 1
        # However many negatives there are, their pushes add up to about the target's one pull.
        super().__init__(side, updates=side.frequencies + noise, usual=1 + k, most=1 + k)

    def formula(self) -> NoiseTerms:
        k, targets = self.side.config.negative, self.batch * self.side.most_targets
        negatives = Negatives.allocate(self.noise, self.uses, k, targets)
        return NoiseTerms(negatives, k, low_lr_draws(self.side))

    def sharing(self, outputs: HotRows, scratch: Scratch) -> Sharing:
        k = self.side.config.negative
        formula = SharedNoiseTerms(Negatives.allocate(self.noise, self.uses, k, self.batch), k)
        return Sharing.allocate(formula, k * self.shares, outputs, scratch, self.batch)


def low_lr_draws(side: TargetSide) -> int:
    """Odd, so that with the target the rows go in twos. One pooled input would gain no time."""
    k = side.config.negative
    return k if side.is_pooled or k < 5 else int(0.6 * k) | 1


def uses_of_a_draw(side: TargetSide, noise: Frequencies) -> float:
    """How many examples one draw may serve."""
    config = side.config
    # A common n-gram adds up the pushes of all the examples that share a negative, so its steps
    # would be several times as noisy. That costs 5 points of analogies.
    if config.subwords:
        return 1
    rising = np.sort(noise)
    median = rising[np.searchsorted(np.cumsum(rising), 0.5)]
    draws = median * side.counts.sum(dtype=np.float64) * config.epochs * config.negative
    # Items are recommended by their very scores. Twenty uses blur those, and cost 2% of the hits.
    return float(min(draws / _DRAWS_FOR_A_USE, USES if config.has_items else math.inf))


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
