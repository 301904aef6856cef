"""The full softmax: the exact model that the other losses approximate.

    loss = -log P(target | x)        P(word | x) = e^(w_word . x) / sum over all v of e^(w_v . x)

Every example reads and writes all V output rows, so it is practical only for small vocabularies.
"""

import math
from typing import NamedTuple

import numpy as np

from w2v.kernels.hot_rows import Heat, HotRows
from w2v.kernels.inputs import Inputs
from w2v.kernels.jit import method, signed
from w2v.kernels.layers import MINIBATCH, Layer, Workspace, train_layer
from w2v.kernels.pairs import Pairs, close_batch, open_batch
from w2v.kernels.rows import Rows, Scratch, Weights
from w2v.kernels.windows import Step, Windows
from w2v.losses.base import Loss, Shares, Structure, Task


class OneLayer(NamedTuple):
    layer: Layer
    pairs: Pairs
    work: Workspace
    outputs: HotRows
    batch: int

    @method
    def turns(self, windows: Windows, inputs: Inputs) -> int:
        return 1

    @method
    def learn(
        self, windows: Windows, inputs: Inputs, first: int, last: int, step: Step
    ) -> tuple[float, int]:
        count = open_batch(self.pairs, windows, inputs, first, last)
        loss = train_layer(self.work, self.layer, self.pairs, signed(0), count, step.rate)
        close_batch(windows, inputs, first, last, step.rate > 0)
        return loss, count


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

    def bind(self, weights: Weights, scratch: Scratch) -> OneLayer:
        task, output = self.task, Rows.of(weights["output"])
        work = Workspace.allocate(scratch, task.config.dim, len(task.counts), self.batch)
        none = HotRows.allocate(scratch, output, Heat.of(np.zeros(0), 1))
        return OneLayer(
            Layer(output, output._replace(height=0)),
            Pairs.allocate(self.batch, task.reach),
            work,
            none,
            self.batch,
        )
