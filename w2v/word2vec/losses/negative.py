"""Negative sampling: tell the target from a few random words, the negative samples.

    loss = -log sigmoid(w_target . x) - sum over k negatives of log sigmoid(-w_negative . x)

The derivative of -log sigmoid(z) is -sigmoid(-z). So the target is pulled in, by how unlikely it
still seems, and each negative is pushed away, by how likely it seems. With the learning rate lr:

    g_target = lr * sigmoid(-w_target . x)          g_negative = -lr * sigmoid(w_negative . x)
    x += sum of g w                                 each w += g x

Negatives are drawn from the noise distribution, in proportion to count^0.75. The inputs of an
example share one draw, which makes it a small matrix product (Ji et al., arXiv 1611.06172). It
costs k + 1 rows whatever the vocabulary, but its scores are not probabilities.
"""

from typing import NamedTuple

import numpy as np

from w2v.kernels.compiler.jit import float32, inlined, int64, method, uint64
from w2v.kernels.random import build_alias_table
from w2v.word2vec.batches.batch import BatchStep, Examples
from w2v.word2vec.inputs.sides import TargetSide
from w2v.word2vec.losses.drivers.logistic import LogisticLoss
from w2v.word2vec.losses.drivers.terms import Terms, set_term
from w2v.word2vec.losses.noise import (
    LOW_LR,
    Negatives,
    draw_batch,
    low_lr_draws,
    negative_of,
    new_negatives,
    uses_of_a_draw,
)
from w2v.word2vec.models.parts import Parts


class NoiseTerms(NamedTuple):
    negatives: Negatives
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
        for draw in range(draws):  # each -log sigmoid(-w_negative . x)
            word = negative_of(self.negatives, index, draw)
            set_term(terms, at + 1 + draw, word, float32(0) if word == target else -weight)
        return 1 + draws, 1 + new_negatives(self.negatives)


@inlined
def _draws(formula: NoiseTerms, step: BatchStep) -> int:
    return formula.low_lr_draws if 0 < step.lr <= LOW_LR else formula.k


class NegativeSampling(LogisticLoss):
    def __init__(self, side: TargetSide, saved: Parts) -> None:
        counts, k = side.counts, side.config.negative
        weights = np.where(counts > 0, np.maximum(counts, 1.0) ** side.config.ns_exponent, 0)
        noise = weights / weights.sum()
        self.noise, self.uses = build_alias_table(noise), uses_of_a_draw(side, noise)
        # However many negatives there are, their pushes add up to about the target's one pull.
        super().__init__(side, updates=side.frequencies + noise, usual=1 + k, most=1 + k)

    def formula(self) -> NoiseTerms:
        k, targets = self.side.config.negative, self.batch * self.side.most_targets
        negatives = Negatives.allocate(self.noise, self.uses, k, targets)
        return NoiseTerms(negatives, k, low_lr_draws(self.side))
