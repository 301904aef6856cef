"""Negative sampling: tell the true word from a few random ones.

    loss = -log sigmoid(w_centre . x) - sum over k noise words of log sigmoid(-w_noise . x)

Noise words are drawn in proportion to count^0.75. The inputs of a window share one draw, which
makes the window a small matrix product (Ji et al., arXiv 1611.06172). It costs k + 1 rows
whatever the vocabulary, but its scores are not probabilities.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.decisions import BATCH, Decider, Decisions, ask
from w2v.kernels.hot_rows import Heat, HotRows
from w2v.kernels.jit import inlined, method, signed, single, unsigned
from w2v.kernels.random import build_alias_table, draw, prepare_draw, random_bits
from w2v.kernels.rows import Rows, Scratch, Weights
from w2v.kernels.windows import Step, Windows
from w2v.losses.base import Loss, Shares, Structure, Task

# A row from memory costs more than its arithmetic. So each word drawn is noise for several windows,
# near enough for its row to stay in the cache, and far enough apart to share no input.
USES, GAP = 5, 13
# Sampling noise adds variance of rate^2 / draws. At lower rates than this, fewer draws do as well.
CALM_RATE = 0.025


@inlined
def noise_word(table: NDArray[np.uint32], key: int, centre: int, k: int) -> int:
    """A window's k-th noise word. Each USES-th is new, and the others were new in earlier ones."""
    series, age = divmod(unsigned(k), unsigned(USES))
    number = signed(series << unsigned(32)) + centre - signed(age) * GAP
    if age == 0:
        prepare_draw(table, random_bits(key, number + GAP))
    return draw(table, random_bits(key, number))


class Noise(NamedTuple):
    table: NDArray[np.uint32]
    negative: int
    calm_draws: int

    @method
    def decide(self, windows: Windows, centre: int, step: Step, decisions: Decisions) -> None:
        target = signed(windows.words[unsigned(centre)])
        ask(decisions, target, single(1))
        draws = self.calm_draws if 0 < step.rate <= CALM_RATE else self.negative
        weight = single(-self.negative / draws)
        for k in range(draws):
            word = noise_word(self.table, step.key, centre, k)
            ask(decisions, word, weight if word != target else single(0))


class NegativeSampling(Loss):
    batch, keeps_hot_rows, is_normalised = BATCH, True, False

    def __init__(self, task: Task, structure: Structure | None = None) -> None:
        super().__init__(task, structure)
        config, counts = task.config, task.counts
        weights = np.where(counts > 0, np.maximum(counts, 1.0) ** config.ns_exponent, 0)
        self.noise_shares = weights / weights.sum()
        self.noise = build_alias_table(self.noise_shares)
        self.chance = (1 + config.negative) * math.log(2)
        self.cost = task.pairs * (1 + config.negative) * config.dim

    def shapes(self) -> dict[str, tuple[int, int]]:
        return {"output": (len(self.task.counts), self.task.config.dim)}

    def visits(self) -> dict[str, Shares]:
        # However many noise words there are, their pulls add up to about the true word's one.
        return {"output": self.task.shares + self.noise_shares}

    @cached_property
    def _heat(self) -> Heat:
        return Heat.of(self.visits()["output"] * self.task.pairs * BATCH, self.task.sharers)

    def bind(self, weights: Weights, scratch: Scratch) -> Decider:
        config, k = self.task.config, self.task.config.negative
        # Odd, since the outputs go in twos. CBOW gains no time: it has only one input a window.
        calm_draws = k if config.arch == "cbow" or k < 5 else int(0.6 * k) | 1
        output = HotRows.allocate(scratch, Rows.of(weights["output"]), self._heat)
        return Decider.allocate(Noise(self.noise, k, calm_draws), output, scratch, 1 + k)
