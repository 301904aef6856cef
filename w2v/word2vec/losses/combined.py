"""Hierarchical softmax and negative sampling at once, as word2vec.c's `-hs 1` trains them.

    loss = the tree's loss + the negatives' loss

They share the input rows, and each has output rows of its own. A batch is trained by one and then
by the other, while its input rows are still in the cache.
"""

from typing import NamedTuple

from w2v.kernels.compiler.jit import method
from w2v.kernels.hot_rows import HotRows
from w2v.kernels.rows import Scratch
from w2v.runtime.arrays import Weights
from w2v.word2vec.batches.batch import BatchStep, Examples
from w2v.word2vec.inputs.pooling import Pooling
from w2v.word2vec.inputs.sides import Frequencies, Matrices, TargetSide
from w2v.word2vec.losses.base import Loss
from w2v.word2vec.losses.drivers.logistic import LogisticLearner, LogisticLoss
from w2v.word2vec.losses.hierarchical.loss import HierarchicalSoftmax
from w2v.word2vec.losses.negative import NegativeSampling
from w2v.word2vec.models.parts import Parts


class BothLearners(NamedTuple):
    """A `Learner`."""

    tree: LogisticLearner
    negatives: LogisticLearner
    outputs: tuple[HotRows, ...]

    @method
    def learn(
        self, examples: Examples, count: int, pooling: Pooling, step: BatchStep
    ) -> tuple[float, int]:
        tree_loss, pairs = self.tree.learn(examples, count, pooling, step)
        negatives_loss, _ = self.negatives.learn(examples, count, pooling, step)  # the same pairs
        return tree_loss + negatives_loss, pairs


class TreeAndNegatives(Loss):
    takes_many_inputs = is_sampled = keeps_hot_rows = True
    batch, curvature = LogisticLoss.batch, 2 * LogisticLoss.curvature

    def __init__(self, side: TargetSide, saved: Parts) -> None:
        self.side = side
        self.hs, self.ns = HierarchicalSoftmax(side, saved), NegativeSampling(side, saved)
        self.chance, self.cost = self.hs.chance + self.ns.chance, self.hs.cost + self.ns.cost

    def matrices(self) -> Matrices:
        return self.hs.matrices() | self.ns.matrices()

    def bind(self, weights: Weights, scratch: Scratch) -> BothLearners:
        tree, negatives = self.hs.bind(weights, scratch), self.ns.bind(weights, scratch)
        return BothLearners(tree, negatives, tree.outputs + negatives.outputs)

    def unigram_scores(self) -> dict[str, Frequencies]:
        return self.hs.unigram_scores()

    def parts(self) -> Parts:
        return self.hs.parts()
