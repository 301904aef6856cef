"""The full softmax: the exact model that the other losses approximate.

    loss = -log P(target | x)        P(word | x) = e^(w_word . x) / sum over all v of e^(w_v . x)

Every word has a step, g = rate * ([word is the target] - P(word | x)), with x += g w and w += g x.
So an example reads and writes all V output rows, and it is practical only for small vocabularies.
"""

import math
from typing import NamedTuple

from w2v.inputs.pooling import Pairs
from w2v.inputs.sides import Frequencies, Task
from w2v.kernels.compiler.jit import int64, method
from w2v.kernels.rows import Rows, Scratch, Weights
from w2v.losses.base import Loss
from w2v.losses.drivers.layered import SoftmaxLearner, minibatch_size
from w2v.losses.drivers.layers import NO_PROJECTION, Layer, Workspace, log_odds, train_layer
from w2v.models.parts import Parts


class OneLayer(NamedTuple):
    layer: Layer

    @method
    def predict(self, work: Workspace, pairs: Pairs, count: int, rate: float) -> float:
        return train_layer(work, self.layer, pairs, int64(0), count, rate)


class FullSoftmax(Loss):
    def __init__(self, task: Task, saved: Parts) -> None:
        super().__init__(task, saved)
        self.batch = minibatch_size(task)
        self.chance, self.cost = math.log(task.words), task.words * task.config.dim

    def shapes(self) -> dict[str, tuple[int, int]]:
        return {"output": (self.task.words, self.task.config.dim)}

    def visits(self) -> dict[str, Frequencies]:
        return {"output": self.task.shares}  # every row moves, but only in step with its share

    def unigram_scores(self) -> dict[str, Frequencies]:
        return {"output": log_odds(self.task.shares)}

    def inherit(self, weights: Weights, earlier: Weights) -> None:
        """Only the differences between rows count, so a new word starts at their mean."""
        super().inherit(weights, earlier)
        weights["output"][len(earlier["output"]) :] = earlier["output"].mean(axis=0)

    def bind(self, weights: Weights, scratch: Scratch) -> SoftmaxLearner:
        layer = Layer(Rows.of(weights["output"]), NO_PROJECTION)
        return SoftmaxLearner.allocate(
            OneLayer(layer), self.task, self.batch, self.task.words, scratch
        )
