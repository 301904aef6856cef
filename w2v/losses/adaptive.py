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

from w2v.kernels.hot_rows import Heat, HotRows
from w2v.kernels.inputs import Inputs
from w2v.kernels.jit import inlined, method
from w2v.kernels.layers import Layer, Workspace, train_layer
from w2v.kernels.pairs import Pairs, close_batch, open_batch, put_pair
from w2v.kernels.rows import Rows, Scratch, Weights, fill_orthonormal, rows_at
from w2v.kernels.windows import Step, Windows
from w2v.losses.base import Loss, Shares, Structure, Task
from w2v.losses.layout import Layout
from w2v.losses.softmax import minibatch_size

_MAX_BATCH, _MAX_PAIRS = 1 << 14, 1 << 20


class Layers(NamedTuple):
    """Layer 0 is the head, and layer i the i-th cluster."""

    table: NDArray[np.int64]  # for each: the Rows of its classes, and of its projection
    starts: NDArray[np.int64]  # its first word
    of_word: NDArray[np.int32]
    places: NDArray[np.int64]  # scratch: where its next pair goes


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


class TwoLevels(NamedTuple):
    layers: Layers
    pairs: Pairs
    tail: Pairs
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
        layers, loss = self.layers, 0.0
        count = open_batch(self.pairs, windows, inputs, first, last)
        _sort_by_cluster(layers, self.pairs, count, self.tail)
        for layer in range(len(layers.table)):
            start, end = (layers.places[layer - 1], layers.places[layer]) if layer else (0, count)
            listed = self.tail if layer else self.pairs
            loss += train_layer(
                self.work,
                Layer(rows_at(layers.table, layer, 0), rows_at(layers.table, layer, 1)),
                listed,
                start,
                end,
                step.rate,
            )
        close_batch(windows, inputs, first, last, step.rate > 0)
        return loss, count


class AdaptiveSoftmax(Loss):
    def __init__(self, task: Task, structure: Structure | None = None) -> None:
        super().__init__(task)
        # A longer batch fills the clusters better, but gathered inputs grow stale in it.
        config = task.config
        is_gathered = config.arch == "cbow" or config.subwords or config.adaptive_input
        repeats = 8 if is_gathered or config.freeze else 32  # of the commonest word, in a batch
        limits = _MAX_BATCH, _MAX_PAIRS // (2 * task.reach), len(task.counts)
        self.batch = min(int(repeats / task.shares.max()), *limits)
        layout = self.layout = Layout(task, self.batch, structure)
        self.structure = {"cutoffs": layout.cutoffs, "projected": layout.projected}
        self.chance = math.log(layout.head_size) + float(layout.shares @ np.log(layout.sizes))
        self.cost = layout.cost

    def shapes(self) -> dict[str, tuple[int, int]]:
        return self.layout.shapes()

    def visits(self) -> dict[str, Shares]:
        return self.layout.visits()

    def describe(self) -> str:
        return self.layout.describe()

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        # If a projection and its cluster both began at zero, neither would ever move.
        for _, projection in self.layout.clusters(weights):
            if projection is not None:
                fill_orthonormal(projection, generator)

    def bind(self, weights: Weights, scratch: Scratch) -> TwoLevels:
        task, layout = self.task, self.layout
        views = [(weights["head"], None), *layout.clusters(weights)]
        table = [
            (Rows.of(rows), Rows(0, 0, 0, 0, 0) if u is None else Rows.of(u)) for rows, u in views
        ]
        places = np.zeros(len(views) + 1, np.int64)
        layers = Layers(np.array(table), layout.starts, layout.layer_of_word, places)
        largest = max(len(rows) for rows, _ in views)
        work = Workspace.allocate(scratch, task.config.dim, largest, minibatch_size(task))
        pairs, tail = (Pairs.allocate(self.batch, task.reach) for _ in range(2))
        none = HotRows.allocate(scratch, Rows.of(weights["head"]), Heat.of(np.zeros(0), 1))
        return TwoLevels(layers, pairs, tail, work, none, self.batch)
