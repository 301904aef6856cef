"""Negative sampling: tell the true word from a few random ones.

    loss = -log sigmoid(w_centre . x) - sum over k noise words of log sigmoid(-w_noise . x)

Noise words are drawn in proportion to count^0.75. The inputs of a window share one draw, which
makes the window a small matrix product (Ji et al., arXiv 1611.06172). It costs k + 1 rows
whatever the vocabulary, but its scores are not probabilities.
"""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.decisions import BATCH, Decisions, ask, decide, end_window, in_turns, takes_part
from w2v.kernels.hot_rows import HotRows, hot_or_shared, publish, refresh
from w2v.kernels.inputs import Inputs, begin, finish
from w2v.kernels.jit import kernel, signed
from w2v.kernels.random import build_alias_table, draw, random_bits
from w2v.kernels.rows import Rows, Scratch, Weights
from w2v.kernels.windows import Step, Windows
from w2v.losses.base import Loop, Loss, Shares, Structure, Task


@kernel
def _train(
    output: HotRows,
    noise: NDArray[np.uint32],
    negatives: int,
    decisions: Decisions,
    windows: Windows,
    inputs: Inputs,
    step: Step,
) -> tuple[float, int]:
    loss, pairs = 0.0, 0
    begin(inputs, windows)
    refresh(output)
    for first in range(windows.first, windows.last, BATCH):
        last, index = min(first + BATCH, windows.last), signed(0)
        for centre in range(first, last):
            if takes_part(windows, centre, step):
                target = windows.words[centre]
                index = ask(decisions, index, hot_or_shared(output, target), +1)
                for k in range(negatives):
                    word = draw(noise, random_bits(step.key, centre * negatives + k))
                    sign = 0 if word == target else -1
                    index = ask(decisions, index, hot_or_shared(output, word), sign)
            index = end_window(decisions, centre - first, index)
        batch_loss, batch_pairs = decide(decisions, windows, inputs, first, last, step)
        loss, pairs = loss + batch_loss, pairs + batch_pairs
        publish(output, last - first, last == windows.last, step.rate)
    finish(inputs, windows, step.rate > 0)
    return loss, pairs


class NegativeSampling(Loss):
    is_normalised = False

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

    def bind(self, weights: Weights, scratch: Scratch) -> Loop:
        config = self.task.config
        decisions = Decisions.allocate(scratch, config.dim, 1 + config.negative)
        visits = self.visits()["output"] * self.task.pairs
        output = HotRows.allocate(scratch, Rows.of(weights["output"]), visits, self.task.sharers)
        return partial(in_turns, partial(_train, output, self.noise, config.negative, decisions))
