"""Adaptive softmax (Grave et al., arXiv 1609.04309): a small softmax, then one more if need be.

The head scores the commonest words, and one entry for each cluster of rarer ones:

    P(word | x) = P_head(word | x)                                    for a word of the head
    P(word | x) = P_head(cluster | x) * P_cluster(word | U_cluster x)  for any other

Each factor is an exact softmax, so the probabilities add to 1. The projection U narrows x for rare
words, or is left out. A batch's pairs are sorted by cluster, so each cluster is a matrix product.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import inlined, int64, method
from w2v.kernels.rows import Scratch, fill_orthonormal, pack_pairs, pair_at
from w2v.runtime.arrays import Weights
from w2v.word2vec.batches.batch import BatchStep
from w2v.word2vec.inputs.sides import Frequencies, Matrices, TargetSide
from w2v.word2vec.losses.adaptive.clusters import ClusterLayout
from w2v.word2vec.losses.adaptive.subsampling import HeadSampling, draw_part
from w2v.word2vec.losses.base import Loss
from w2v.word2vec.losses.drivers.softmax_layer import Layer, Pairs, Workspace, log_odds, train_layer
from w2v.word2vec.losses.drivers.softmax_learner import SoftmaxLearner
from w2v.word2vec.models.layouts import Clusters
from w2v.word2vec.models.parts import Parts, part_in

_MAX_BATCH, _MAX_PAIRS = 1 << 14, 1 << 20


class HeadAndClusters(NamedTuple):
    """Layer 0 is the head, and layer i the i-th cluster."""

    matrices: NDArray[np.int64]  # for each layer: the pair of its classes' rows and its projection
    starts: NDArray[np.int64]  # its first word
    layer_of_word: NDArray[np.int32]
    ends: NDArray[np.int64]  # scratch: where its pairs end in `tail`
    tail: Pairs  # scratch: the pairs whose targets are in clusters
    sampling: HeadSampling

    @method
    def train_pairs(self, work: Workspace, pairs: Pairs, count: int, step: BatchStep) -> float:
        _sort_by_cluster(self, pairs, count)
        start, end, parts = draw_part(self.sampling, count, step)
        head = Layer(*pair_at(self.matrices, int64(0)))
        # A step `parts` times as long would be unbiased, but its noise costs more than this bias.
        loss = parts * train_layer(work, head, pairs, start, end, math.sqrt(parts) * step.lr)
        for number in range(1, len(self.matrices)):
            cluster = Layer(*pair_at(self.matrices, number))
            start, end = self.ends[number - 1], self.ends[number]
            loss += train_layer(work, cluster, self.tail, start, end, step.lr)
        return loss


@inlined
def _sort_by_cluster(layers: HeadAndClusters, pairs: Pairs, count: int) -> None:
    """Counting-sort the clusters' pairs into `tail`. In the head, their target is their cluster."""
    places = layers.ends  # first where each layer's pairs start, and at last where they end
    for index in range(len(places)):
        places[index] = 0
    for pair in range(count):
        layer = layers.layer_of_word[pairs.targets[pair]]
        places[layer + 1] += layer > 0
    for index in range(1, len(places)):
        places[index] += places[index - 1]
    for pair in range(count):
        word = pairs.targets[pair]
        layer = layers.layer_of_word[word]
        if layer > 0:
            layers.tail.inputs[places[layer]] = pairs.inputs[pair]
            layers.tail.targets[places[layer]] = word - layers.starts[layer]
            places[layer] += 1
            pairs.targets[pair] = layers.starts[1] + layer - 1


class AdaptiveSoftmax(Loss):
    def __init__(self, side: TargetSide, saved: Parts) -> None:
        super().__init__(side, saved)
        # A longer batch fills the clusters better, but means and composed inputs grow stale in it.
        repeats = 8 if side.is_pooled or side.has_composed_inputs else 32  # of the commonest word
        limits = _MAX_BATCH, _MAX_PAIRS // side.most_pairs, side.words
        self.batch = min(int(repeats / side.frequencies.max()), *limits)
        layout = self.layout = ClusterLayout(side, self.batch, part_in(saved, Clusters))
        self.chance = math.log(layout.head_size) + float(layout.frequencies @ np.log(layout.sizes))
        self.cost = layout.cost

    def matrices(self) -> Matrices:
        return self.layout.matrices()

    def parts(self) -> Parts:
        return self.layout.part._asdict()

    def describe(self) -> str:
        return self.layout.describe()

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        # If a projection and its cluster both began at zero, neither would ever move.
        for _, projection in self.layout.clusters(weights):
            if projection is not None:
                fill_orthonormal(projection, generator)

    def unigram_scores(self) -> dict[str, Frequencies]:
        """A cluster that sees only a projection of the input is left uniform."""
        scores = {name: matrix.updates.copy() for name, matrix in self.matrices().items()}
        for words, projection in self.layout.clusters(scores):
            words[:] = log_odds(words) if projection is None else 0
        scores.pop("projections", None)
        return scores | {"head": log_odds(scores["head"])}

    def inherit(self, weights: Weights, earlier: Weights) -> None:
        """Only the differences within a layer count, so a new row starts at its layer's mean."""
        super().inherit(weights, earlier)
        layers = [weights["head"], *(rows for rows, _ in self.layout.clusters(weights))]
        old_sizes = [len(earlier["head"]), *(self.side.known_words - self.layout.part.cutoffs)]
        for rows, size in zip(layers, old_sizes, strict=True):
            if 0 < size < len(rows):
                rows[size:] = rows[:size].mean(axis=0)

    def bind(self, weights: Weights, scratch: Scratch) -> SoftmaxLearner:
        layout = self.layout
        matrices = [(weights["head"], None), *layout.clusters(weights)]
        layers = HeadAndClusters(
            matrices=pack_pairs(matrices),
            starts=layout.starts,
            layer_of_word=layout.layer_of_word,
            ends=np.zeros(len(matrices) + 1, np.int64),
            tail=Pairs.allocate(self.batch * self.side.most_pairs),
            sampling=HeadSampling.of(self.side),
        )
        largest = max(len(rows) for rows, _ in matrices)
        return SoftmaxLearner.allocate(layers, self.side, self.batch, largest, scratch)
