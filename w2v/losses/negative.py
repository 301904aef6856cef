"""Negative sampling: tell the true word from a few random ones.

    loss = -log sigmoid(w_centre . x) - sum over k noise words of log sigmoid(-w_noise . x)

The derivative of -log sigmoid(z) is -sigmoid(-z). So the true word is pulled in, by how unlikely
it still seems, and each noise word is pushed away, by how likely it seems:

    g_centre = rate * sigmoid(-w_centre . x)        g_noise = -rate * sigmoid(w_noise . x)
    x += sum of g w                                 each w += g x

Noise words are drawn in proportion to count^0.75. The inputs of a window share one draw, which
makes the window a small matrix product (Ji et al., arXiv 1611.06172). It costs k + 1 rows
whatever the vocabulary, but its scores are not probabilities.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.examples.windows import Step, Windows, word_at
from w2v.inputs.sides import Task
from w2v.kernels.compiler.jit import float32, method
from w2v.kernels.random import build_alias_table
from w2v.losses.drivers.logistic import LogisticLoss, Terms, ask
from w2v.losses.noise import LOW_LR, low_lr_draws, noise_word, reuse_gap
from w2v.models.parts import Parts


class NoiseTerms(NamedTuple):
    noise: NDArray[np.uint32]
    gap: int
    k: int
    low_lr_draws: int

    @method
    def decide(self, windows: Windows, centre: int, step: Step, decisions: Terms) -> None:
        target = word_at(windows, centre)
        ask(decisions, target, float32(1))  # -log sigmoid(w_centre . x)
        draws = self.low_lr_draws if 0 < step.rate <= LOW_LR else self.k
        weight = float32(self.k / draws)  # so that they count as k words, however many they are
        for number in range(draws):
            word = noise_word(self.noise, self.gap, step.key, centre, number)
            ask(decisions, word, -weight * (word != target))  # -log sigmoid(-w_noise . x)


class NegativeSampling(LogisticLoss):
    def __init__(self, task: Task, saved: Parts) -> None:
        counts, k = task.counts, task.config.negative
        weights = np.where(counts > 0, np.maximum(counts, 1.0) ** task.config.ns_exponent, 0)
        noise_shares = weights / weights.sum()
        self.noise, self.gap = build_alias_table(noise_shares), reuse_gap(task, noise_shares)
        # However many noise words there are, their pulls add up to about the true word's one.
        visits = task.shares + noise_shares
        contrast = NoiseTerms(self.noise, self.gap, k, low_lr_draws(task.config))
        super().__init__(task, contrast, visits, 1 + k, 1 + k)
