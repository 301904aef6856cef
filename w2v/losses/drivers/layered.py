"""Training a batch of windows through softmax layers, the form of the full and adaptive softmax."""

from typing import Any, NamedTuple

import numpy as np

from w2v.examples.windows import Step, Windows
from w2v.inputs.gathering import Inputs
from w2v.inputs.pooling import Pairs, batch_end, close_batch, open_batch
from w2v.inputs.sides import Task
from w2v.kernels.compiler.jit import method
from w2v.kernels.hot_rows import HotRowPlan, HotRows
from w2v.kernels.rows import Scratch
from w2v.losses.drivers.layers import MINIBATCH, NO_PROJECTION, Workspace


def minibatch_size(task: Task) -> int:
    """As many examples as hold the commonest word about twice: their steps are summed."""
    return int(np.clip(2 / task.shares.max(), 4, MINIBATCH))


class SoftmaxLearner(NamedTuple):
    """One thread's learner."""

    loss: Any  # has `predict(work, pairs, count, rate)`, which trains pairs and returns their loss
    pairs: Pairs
    work: Workspace
    outputs: HotRows  # of none: a layer writes all its rows at once
    batch: int

    @classmethod
    def allocate(
        cls, loss: Any, task: Task, batch: int, classes: int, scratch: Scratch
    ) -> "SoftmaxLearner":
        """No layer has more than so many `classes`."""
        work = Workspace.allocate(scratch, task.config.dim, classes, minibatch_size(task))
        none = HotRows.allocate(scratch, NO_PROJECTION, HotRowPlan.of(np.zeros(0), 1))
        return cls(loss, Pairs.allocate(batch, task.reach), work, none, batch)

    @method
    def turns(self, windows: Windows, inputs: Inputs) -> int:
        return 1

    @method
    def learn(
        self, windows: Windows, inputs: Inputs, first: int, last: int, step: Step
    ) -> tuple[float, int]:
        """Train the centres first..last-1. Returns the loss of their pairs, and those."""
        loss, pairs = 0.0, 0
        while first < last:
            end = batch_end(windows, inputs, first, last)
            count = open_batch(self.pairs, windows, inputs, first, end)
            loss += self.loss.predict(self.work, self.pairs, count, step.rate)
            if step.rate > 0:
                close_batch(windows, inputs, first, end)
            first, pairs = end, pairs + count
        return loss, pairs
