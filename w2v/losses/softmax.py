"""The full softmax: the exact model that the other losses approximate.

    loss = -log P(target | x)        P(word | x) = e^(w_word . x) / sum over all v of e^(w_v . x)

Every example reads and writes all V output rows, so it is practical only for small vocabularies.
"""

import math
from functools import partial

import numpy as np

from w2v.kernels.inputs import Inputs, begin, finish
from w2v.kernels.jit import kernel, signed
from w2v.kernels.layers import MINIBATCH, Workspace, train_layer
from w2v.kernels.pairs import Pairs, close_batch, open_batch
from w2v.kernels.rows import Rows, Scratch, Weights
from w2v.kernels.windows import Step, Windows
from w2v.losses.base import Loop, Loss, Shares, Structure, Task

_NO_PROJECTION = signed(0)


@kernel
def _train(
    output: Rows, pairs: Pairs, work: Workspace, windows: Windows, inputs: Inputs, step: Step
) -> tuple[float, int]:
    loss, total, learning = 0.0, 0, step.rate > 0
    begin(inputs, windows)
    for first in range(windows.first, windows.last, work.capacity):
        last = min(first + work.capacity, windows.last)
        count = open_batch(pairs, windows, inputs, first, last, learning)
        loss += train_layer(work, output, _NO_PROJECTION, pairs, signed(0), count, step.rate)
        close_batch(windows, inputs, first, last, learning)
        total += count
    finish(inputs, windows, learning)
    return loss, total


def minibatch_size(task: Task) -> int:
    """As many examples as hold the commonest word about twice: their steps are summed."""
    return int(np.clip(2 / task.shares.max(), 4, MINIBATCH))


class FullSoftmax(Loss):
    def __init__(self, task: Task, structure: Structure | None = None) -> None:
        super().__init__(task, structure)
        self.batch = minibatch_size(task)
        self.chance = math.log(len(task.counts))
        self.cost = len(task.counts) * task.config.dim

    def shapes(self) -> dict[str, tuple[int, int]]:
        return {"output": (len(self.task.counts), self.task.config.dim)}

    def visits(self) -> dict[str, Shares]:
        return {"output": self.task.shares}  # every row moves, but only in step with its share

    def bind(self, weights: Weights, scratch: Scratch) -> Loop:
        task = self.task
        work = Workspace.allocate(scratch, task.config.dim, len(task.counts), self.batch)
        return partial(
            _train, Rows.of(weights["output"]), Pairs.allocate(self.batch, task.reach), work
        )
