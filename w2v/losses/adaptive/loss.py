"""Adaptive softmax (Grave et al., arXiv 1609.04309): a small softmax, then one more if need be.

The head scores the commonest words, and one entry for each cluster of rarer ones:

    P(word | x) = P_head(word | x)                                    for a word of the head
    P(word | x) = P_head(cluster | x) * P_cluster(word | U_cluster x)  for any other

Each factor is an exact softmax, so the probabilities add to 1. The projection U narrows x for rare
words, or is left out. A batch's pairs are sorted by cluster, so each cluster is a matrix product.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.inputs.pooling import Pairs, put_pair
from w2v.inputs.sides import Frequencies, Task
from w2v.kernels.compiler.jit import inlined, method
from w2v.kernels.rows import Rows, Scratch, Weights, fill_orthonormal, rows_at
from w2v.losses.adaptive.clusters import Layout
from w2v.losses.base import Loss
from w2v.losses.drivers.layered import SoftmaxLearner
from w2v.losses.drivers.layers import NO_PROJECTION, Layer, Workspace, log_odds, train_layer
from w2v.models.parts import Parts

_MAX_BATCH, _MAX_PAIRS = 1 << 14, 1 << 20


class Layers(NamedTuple):
    """Layer 0 is the head, and layer i the i-th cluster."""

    table: NDArray[np.int64]  # for each: the Rows of its classes, and of its projection
    starts: NDArray[np.int64]  # its first word
    of_word: NDArray[np.int32]
    places: NDArray[np.int64]  # scratch: where its next pair goes
    tail: Pairs  # scratch: the pairs of clustered words

    @method
    def predict(self, work: Workspace, pairs: Pairs, count: int, rate: float) -> float:
        _sort_by_cluster(self, pairs, count, self.tail)
        loss = 0.0
        for number in range(len(self.table)):
            classes, projection = rows_at(self.table, number)
            start, end = (self.places[number - 1], self.places[number]) if number else (0, count)
            listed = self.tail if number else pairs  # the head predicts for every pair
            loss += train_layer(work, Layer(classes, projection), listed, start, end, rate)
        return loss


@inlined
def _sort_by_cluster(layers: Layers, pairs: Pairs, count: int, tail: Pairs) -> None:
    """Copy the pairs of clustered words to `tail`, and aim them at their cluster in the head."""
    places = layers.places
    for index in range(len(places)):
        places[index] = 0
    for pair in range(count):
        layer = layers.of_word[pairs.targets[pair]]
        places[layer + 1] += layer > 0
    for index in range(1, len(places)):
        places[index] += places[index - 1]
    for pair in range(count):
        word = pairs.targets[pair]
        layer = layers.of_word[word]
        if layer > 0:
            member = word - layers.starts[layer]
            places[layer] = put_pair(tail, places[layer], pairs.inputs[pair], member)
            pairs.targets[pair] = layers.starts[1] + layer - 1


class AdaptiveSoftmax(Loss):
    def __init__(self, task: Task, saved: Parts) -> None:
        super().__init__(task, saved)
        # A longer batch fills the clusters better, but gathered inputs grow stale in it.
        config = task.config
        is_gathered = config.arch == "cbow" or config.subwords or config.adaptive_input
        repeats = 8 if is_gathered or config.freeze else 32  # of the commonest word, in a batch
        limits = _MAX_BATCH, _MAX_PAIRS // (2 * task.reach), task.words
        self.batch = min(int(repeats / task.shares.max()), *limits)
        layout = self.layout = Layout(task, self.batch, saved)
        self.chance = math.log(layout.head_size) + float(layout.shares @ np.log(layout.sizes))
        self.cost = layout.cost

    def shapes(self) -> dict[str, tuple[int, int]]:
        return self.layout.shapes()

    def visits(self) -> dict[str, Frequencies]:
        return self.layout.visits()

    def record(self, parts: Parts) -> Parts:
        return replace(parts, clusters=self.layout.part)

    def describe(self) -> str:
        return self.layout.describe()

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        # If a projection and its cluster both began at zero, neither would ever move.
        for _, projection in self.layout.clusters(weights):
            if projection is not None:
                fill_orthonormal(projection, generator)

    def unigram_scores(self) -> dict[str, Frequencies]:
        """A cluster that sees only a projection of the input is left uniform."""
        shares = {name: visits.copy() for name, visits in self.visits().items()}
        for words, projection in self.layout.clusters(shares):  # type: ignore[arg-type]
            words[:] = log_odds(words) if projection is None else 0  # type: ignore[arg-type]
        shares.pop("projections", None)
        return shares | {"head": log_odds(shares["head"])}

    def inherit(self, weights: Weights, earlier: Weights) -> None:
        """Only the differences within a layer count, so a new row starts at its layer's mean."""
        super().inherit(weights, earlier)
        layers = [weights["head"], *(rows for rows, _ in self.layout.clusters(weights))]
        old_sizes = [len(earlier["head"]), *(self.task.known_words - self.layout.cutoffs)]
        for rows, size in zip(layers, old_sizes, strict=True):
            if 0 < size < len(rows):
                rows[size:] = rows[:size].mean(axis=0)

    def bind(self, weights: Weights, scratch: Scratch) -> SoftmaxLearner:
        layout, tail = self.layout, Pairs.allocate(self.batch, self.task.reach)
        views = [(weights["head"], None), *layout.clusters(weights)]
        table = [(Rows.of(rows), NO_PROJECTION if u is None else Rows.of(u)) for rows, u in views]
        places, largest = np.zeros(len(views) + 1, np.int64), max(len(rows) for rows, _ in views)
        layers = Layers(np.array(table), layout.starts, layout.layer_of_word, places, tail)
        return SoftmaxLearner.allocate(layers, self.task, self.batch, largest, scratch)
