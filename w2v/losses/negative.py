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
from numpy.typing import NDArray

from w2v.examples.batch import Step
from w2v.inputs.sides import TargetSide
from w2v.kernels.compiler.jit import float32, int64, method, uint64
from w2v.kernels.random import build_alias_table
from w2v.losses.drivers.logistic import LogisticLoss, Terms, add_term
from w2v.losses.noise import LOW_LR, draw_negative, low_lr_draws, reuse_gap
from w2v.models.parts import Parts


class NoiseTerms(NamedTuple):
    noise: NDArray[np.uint32]  # an alias table
    gap: int
    k: int
    low_lr_draws: int

    @method
    def list_terms(
        self, targets: NDArray[np.int32], index: int, step: Step, is_measured: bool, terms: Terms
    ) -> None:
        target = int64(targets[uint64(index)])
        add_term(terms, target, float32(1))  # -log sigmoid(w_target . x)
        draws = self.low_lr_draws if 0 < step.lr <= LOW_LR else self.k
        weight = float32(self.k / draws)  # so that they count as k words, however many they are
        for draw in range(draws):
            word = draw_negative(self.noise, self.gap, step.key, step.first + index, draw)
            add_term(terms, word, -weight * (word != target))  # -log sigmoid(-w_negative . x)


class NegativeSampling(LogisticLoss):
    def __init__(self, side: TargetSide, saved: Parts) -> None:
        counts, k = side.counts, side.config.negative
        weights = np.where(counts > 0, np.maximum(counts, 1.0) ** side.config.ns_exponent, 0)
        noise = weights / weights.sum()
        self.noise, self.gap = build_alias_table(noise), reuse_gap(side, noise)
        # However many negatives there are, their pushes add up to about the target's one pull.
        updates = side.frequencies + noise
        formula = NoiseTerms(self.noise, self.gap, k, low_lr_draws(side))
        super().__init__(side, formula, updates, usual=1 + k, most=1 + k)
