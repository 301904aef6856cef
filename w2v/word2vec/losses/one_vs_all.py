"""One-vs-all: a yes or no for each label, so that a document may have any number of them.

    loss = -sum over its labels of log sigmoid(w . x) - sum over the others of log sigmoid(-w . x)

With the learning rate lr, every label has a step g = lr * ([the document has it] - sigmoid(w . x)),
and x += g w, w += g x. Each probability stands alone, and they do not add to 1.
"""

import numpy as np

from w2v.kernels.rows import NO_ROWS, Rows, Scratch
from w2v.runtime.arrays import Weights
from w2v.word2vec.inputs.sides import Frequencies, TargetSide
from w2v.word2vec.losses.drivers.softmax_layer import Layer
from w2v.word2vec.losses.drivers.softmax_learner import SoftmaxLearner
from w2v.word2vec.losses.softmax import FullSoftmax, OneLayer
from w2v.word2vec.models.parts import Parts

_MOST_LIKELY = 0.99  # so that a label which every document has gets a finite score


class OneVsAll(FullSoftmax):
    def __init__(self, side: TargetSide, saved: Parts) -> None:
        super().__init__(side, saved)
        has = self._having = np.minimum(side.frequencies * side.pairs, _MOST_LIKELY)
        self.chance = -float((has * np.log(has) + (1 - has) * np.log1p(-has)).sum()) / side.pairs

    def unigram_scores(self) -> dict[str, Frequencies]:
        return {"output": np.log(self._having / (1 - self._having))}

    def bind(self, weights: Weights, scratch: Scratch) -> SoftmaxLearner:
        layers, side = OneLayer(Layer(Rows.of(weights["output"]), NO_ROWS)), self.side
        return SoftmaxLearner.allocate(layers, side, self.batch, side.words, scratch, True)
