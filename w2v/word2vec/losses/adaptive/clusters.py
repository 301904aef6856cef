"""An adaptive softmax's head and clusters: their sizes, their cost and their matrices."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from w2v.word2vec.inputs.sides import Matrices, MatrixSpec, TargetSide
from w2v.word2vec.losses.adaptive.cutoffs import (
    choose_clusters,
    cluster_costs,
    extend_clusters,
    head_row_cost,
)
from w2v.word2vec.models.layouts import Clusters


class ClusterLayout:
    def __init__(self, side: TargetSide, batch: int, saved: Clusters | None) -> None:
        self._side = side
        part = self.part = extend_clusters(side, saved) if saved else choose_clusters(side, batch)
        self.starts = np.concatenate([[0], part.cutoffs, [side.words]])  # of the head, and of each
        layer_sizes = np.diff(self.starts)
        self.layer_of_word = np.repeat(np.arange(len(layer_sizes), dtype=np.int32), layer_sizes)
        self.head_words = int(layer_sizes[0])
        self.head_size = self.head_words + len(part.cutoffs)
        # Of each cluster:
        self.sizes, self.widths = part.sizes(side.words), part.widths(side.config.dim)
        self.frequencies = np.add.reduceat(side.frequencies, self.starts[:-1])[1:]
        costs = cluster_costs(side, batch, self.sizes, self.frequencies, part.projected)
        self.cost = self.head_words * head_row_cost(side) + float(costs.sum())

    def matrices(self) -> Matrices:
        dim = self._side.config.dim
        head, tail = np.split(self._side.frequencies, [self.head_words])
        matrices = {"head": MatrixSpec("output", dim, np.append(head, self.frequencies))}
        for width in np.unique(self.widths).tolist():
            has_width = np.repeat(self.widths == width, self.sizes)
            matrices[f"tail{width}"] = MatrixSpec("output", width, tail[has_width])
        if self.part.projected.any():
            updates = np.repeat(self.frequencies, self.part.projected)
            matrices["projections"] = MatrixSpec("output", dim, updates, decays=False)
        return matrices

    def clusters(self, weights: Mapping[str, Any]) -> list[tuple[Any, Any]]:
        """Each cluster's rows and its projection, or None, as views of the weights."""
        return self.part.split(weights, self._side.words, self._side.config.dim)

    def describe(self) -> str:
        if not len(self.sizes):
            return "Adaptive softmax: a head of all the words and no clusters, as they are so few"
        saving = self._side.words * self._side.config.dim / self.cost
        ranks = list(map(str, self.part.cutoffs))
        shown = ", ".join(ranks if len(ranks) < 8 else [*ranks[:3], "...", ranks[-1]])
        widths = ", ".join(map(str, dict.fromkeys(self.widths)))
        return (
            f"Adaptive softmax: a head of {self.head_words:,}, and {len(self.sizes):,} clusters "
            f"(cut-offs {shown}; widths {widths}); predicted saving {saving:.1f}x over the full "
            "softmax"
        )
