"""Adaptive softmax (Grave et al., arXiv 1609.04309): a small softmax, then one more if need be.

The head scores the commonest words, and one entry for each cluster of rarer ones:

    P(word | x) = P_head(word | x)                                    for a word of the head
    P(word | x) = P_head(cluster | x) * P_cluster(word | U_cluster x)  for any other

Each factor is an exact softmax, so the probabilities add to 1. The projection U narrows x for rare
words, or is left out. A batch's pairs are sorted by cluster, so each cluster is a matrix product.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.inputs import Inputs, begin, finish
from w2v.kernels.jit import inlined, kernel
from w2v.kernels.layers import Workspace, train_layer
from w2v.kernels.pairs import Pairs, close_batch, open_batch, put_pair
from w2v.kernels.rows import Rows, Scratch, Weights, orthonormal_rows
from w2v.kernels.windows import Step, Windows
from w2v.losses import layout
from w2v.losses.base import Loop, Loss, Shares, Structure, Task
from w2v.losses.softmax import minibatch_size

_MAX_BATCH, _MAX_PAIRS = 4096, 1 << 20


class Layers(NamedTuple):
    """Layer 0 is the head, and layer i the i-th cluster."""

    table: NDArray[np.int64]  # for each: its Rows, then its projection's address or 0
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


@kernel
def _train(
    layers: Layers,
    batch: int,
    pairs: Pairs,
    tail: Pairs,
    work: Workspace,
    windows: Windows,
    inputs: Inputs,
    step: Step,
) -> tuple[float, int]:
    loss, total, learning = 0.0, 0, step.rate > 0
    begin(inputs, windows)
    for first in range(windows.first, windows.last, batch):
        last = min(first + batch, windows.last)
        count = open_batch(pairs, windows, inputs, first, last, learning)
        _sort_by_cluster(layers, pairs, count, tail)
        for layer in range(len(layers.table)):
            address, stride, size, height, width, projection = layers.table[layer]
            classes = Rows(address, stride, size, height, width)
            start, end = (layers.places[layer - 1], layers.places[layer]) if layer else (0, count)
            loss += train_layer(
                work, classes, projection, tail if layer else pairs, start, end, step.rate
            )
        close_batch(windows, inputs, first, last, learning)
        total += count
    finish(inputs, windows, learning)
    return loss, total


class AdaptiveSoftmax(Loss):
    """The clusters of one width lie in one matrix, `tail<width>`, and all U in `projections`."""

    def __init__(self, task: Task, structure: Structure | None = None) -> None:
        config, words = task.config, len(task.counts)
        # A longer batch fills the clusters better, but CBOW's means grow stale in it.
        self.batch = int(min(8 / task.shares.max(), words, _MAX_BATCH, _MAX_PAIRS // (2 * task.reach)))
        if not structure:
            is_auto = config.cutoffs == "auto"
            cutoffs = (
                layout.cheapest_cutoffs(task, self.batch)
                if is_auto
                else layout.given_cutoffs(config, words)
            )
            structure = {"cutoffs": cutoffs, "projected": layout.projection_rows(config, cutoffs)}
        super().__init__(task)
        self.structure = {name: structure[name] for name in ("cutoffs", "projected")}
        self.projected = structure["projected"]
        self.widths = np.where(self.projected, self.projected, config.dim)
        self.starts = np.concatenate([[0], structure["cutoffs"], [words]])
        self.head_words, self.sizes = int(self.starts[1]), np.diff(self.starts)[1:]
        self.layer_of_word = np.repeat(
            np.arange(len(self.sizes) + 1, dtype=np.int32), np.diff(self.starts)
        )
        self.cluster_shares = np.bincount(self.layer_of_word, task.shares)[1:]
        self.chance = float(
            np.log(self.head_words + len(self.sizes)) + self.cluster_shares @ np.log(self.sizes)
        )
        costs = layout.cluster_costs(
            task, self.batch, self.sizes, self.cluster_shares, self.projected
        )
        self.cost = self.head_words * config.dim + float(costs.sum())

    def shapes(self) -> dict[str, tuple[int, int]]:
        dim = self.task.config.dim
        shapes = {"head": (self.head_words + len(self.sizes), dim)}
        for width in np.unique(self.widths).tolist():
            shapes[f"tail{width}"] = (int(self.sizes[self.widths == width].sum()), width)
        if self.projected.any():
            shapes["projections"] = (int(self.projected.sum()), dim)
        return shapes

    def visits(self) -> dict[str, Shares]:
        head, tail = np.split(self.task.shares, [self.head_words])
        visits = {"head": np.append(head, self.cluster_shares)}
        for width in np.unique(self.widths).tolist():
            visits[f"tail{width}"] = tail[np.repeat(self.widths == width, self.sizes)]
        if self.projected.any():
            visits["projections"] = np.repeat(self.cluster_shares, self.projected)
        return visits

    def clusters(
        self, weights: Weights
    ) -> list[tuple[NDArray[np.float32], NDArray[np.float32] | None]]:
        """Each cluster's word rows and its projection, as views of the weights."""
        views, used = [], dict.fromkeys(self.shapes(), 0)

        def take(name: str, count: int) -> NDArray[np.float32]:
            used[name] += count
            return weights[name][used[name] - count : used[name]]

        for size, width, projected in zip(self.sizes, self.widths, self.projected, strict=True):
            views.append(
                (take(f"tail{width}", size), take("projections", width) if projected else None)
            )
        return views

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        # If a projection and its cluster both began at zero, neither would ever move.
        for _, projection in self.clusters(weights):
            if projection is not None:
                projection[:] = orthonormal_rows(*projection.shape, generator)

    def bind(self, weights: Weights, scratch: Scratch) -> Loop:
        task, views = self.task, [(weights["head"], None), *self.clusters(weights)]
        table = np.array(
            [(*Rows.of(rows), 0 if u is None else Rows.of(u).address) for rows, u in views]
        )
        layers = Layers(table, self.starts, self.layer_of_word, np.zeros(len(views) + 1, np.int64))
        largest = max(len(rows) for rows, _ in views)
        work = Workspace.allocate(scratch, task.config.dim, largest, minibatch_size(task))
        pairs, tail = (Pairs.allocate(self.batch, task.reach) for _ in range(2))
        return partial(_train, layers, self.batch, pairs, tail, work)

    def describe(self) -> str:
        if not len(self.sizes):
            return "Adaptive softmax: a head of all the words and no clusters, as they are so few"
        saving = len(self.task.counts) * self.task.config.dim / self.cost
        cutoffs = [f"{cutoff}" for cutoff in self.starts[1:-1]]
        shown = cutoffs if len(cutoffs) < 8 else [*cutoffs[:3], "...", cutoffs[-1]]
        return (
            f"Adaptive softmax: a head of {self.head_words:,} word(s) and {len(self.sizes):,} "
            f"clusters (cut-offs {', '.join(shown)}; widths "
            f"{', '.join(map(str, dict.fromkeys(self.widths)))}); predicted saving "
            f"{saving:.1f}x over the full softmax"
        )
