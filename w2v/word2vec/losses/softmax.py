"""The full softmax: the exact model that the other losses approximate.

    loss = -log P(target | x)        P(word | x) = e^(w_word . x) / sum over all v of e^(w_v . x)

With the learning rate lr, every word has a step g = lr * ([word is the target] - P(word | x)), and
x += g w, w += g x. So an example reads and writes all V output rows, and it is practical only for
small vocabularies.
"""

import math
from typing import NamedTuple

from w2v.kernels.compiler.jit import int64, method
from w2v.kernels.rows import NO_ROWS, Rows, Scratch
from w2v.runtime.arrays import Weights
from w2v.word2vec.batches.batch import BatchStep
from w2v.word2vec.inputs.sides import Frequencies, Matrices, MatrixSpec, TargetSide
from w2v.word2vec.losses.base import Loss
from w2v.word2vec.losses.drivers.softmax_layer import Layer, Pairs, Workspace, log_odds, train_layer
from w2v.word2vec.losses.drivers.softmax_learner import SoftmaxLearner, minibatch_size
from w2v.word2vec.models.parts import Parts


class OneLayer(NamedTuple):
    layer: Layer

    @method
    def train_pairs(self, work: Workspace, pairs: Pairs, count: int, step: BatchStep) -> float:
        return train_layer(work, self.layer, pairs, int64(0), count, step.lr)


class FullSoftmax(Loss):
    def __init__(self, side: TargetSide, saved: Parts) -> None:
        super().__init__(side, saved)
        self.batch = minibatch_size(side)
        self.chance = math.log(side.words)
        self.cost = side.words * side.config.dim

    def matrices(self) -> Matrices:
        # Every row moves for every pair, but only in proportion to its probability.
        return {"output": MatrixSpec("output", self.side.config.dim, self.side.frequencies)}

    def unigram_scores(self) -> dict[str, Frequencies]:
        return {"output": log_odds(self.side.frequencies)}

    def inherit(self, weights: Weights, earlier: Weights) -> None:
        """Only the differences between rows count, so a new word starts at their mean."""
        super().inherit(weights, earlier)
        weights["output"][len(earlier["output"]) :] = earlier["output"].mean(axis=0)

    def bind(self, weights: Weights, scratch: Scratch) -> SoftmaxLearner:
        layers = OneLayer(Layer(Rows.of(weights["output"]), NO_ROWS))
        return SoftmaxLearner.allocate(layers, self.side, self.batch, self.side.words, scratch)
