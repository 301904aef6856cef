"""An adaptive softmax's head and clusters, and where their rows lie among the weights."""

import numpy as np

from w2v.inputs.sides import Frequencies, Task
from w2v.kernels.rows import Matrix, Weights
from w2v.losses.adaptive import cutoffs
from w2v.models.parts import Clusters, Parts


class Layout:
    """The clusters of one width lie in one matrix, `tail<width>`, and all U in `projections`."""

    def __init__(self, task: Task, batch: int, saved: Parts) -> None:
        config, words = task.config, len(task.counts)
        if saved.clusters:
            earlier, projected = saved.clusters
            self.cutoffs = cutoffs.extended(config, earlier, task.known_words, words)
            self.projected = np.pad(projected, (0, len(self.cutoffs) - len(earlier)))
        else:
            self.cutoffs = cutoffs.choose_cutoffs(task, batch)
            self.projected = cutoffs.projection_rows(config, self.cutoffs)
        self.part = Clusters(self.cutoffs, self.projected)
        self._task, self.starts = task, np.concatenate([[0], self.cutoffs, [words]])
        layer_sizes = np.diff(self.starts)
        self.layer_of_word = np.repeat(np.arange(len(layer_sizes), dtype=np.int32), layer_sizes)
        self.head_words, self.sizes = int(layer_sizes[0]), layer_sizes[1:]
        self.head_size = self.head_words + len(self.sizes)
        self.widths = self.part.widths(config.dim)
        self.shares = np.add.reduceat(task.shares, self.starts[:-1])[1:]
        costs = cutoffs.cluster_costs(task, batch, self.sizes, self.shares, self.projected)
        self.cost = self.head_words * config.dim + float(costs.sum())

    def shapes(self) -> dict[str, tuple[int, int]]:
        dim = self._task.config.dim
        shapes = {"head": (self.head_size, dim)}
        for width in np.unique(self.widths).tolist():
            shapes[f"tail{width}"] = (int(self.sizes[self.widths == width].sum()), width)
        if self.projected.any():
            shapes["projections"] = (int(self.projected.sum()), dim)
        return shapes

    def visits(self) -> dict[str, Frequencies]:
        head, tail = np.split(self._task.shares, [self.head_words])
        visits = {"head": np.append(head, self.shares)}
        for width in np.unique(self.widths).tolist():
            visits[f"tail{width}"] = tail[np.repeat(self.widths == width, self.sizes)]
        if self.projected.any():
            visits["projections"] = np.repeat(self.shares, self.projected)
        return visits

    def clusters(self, weights: Weights) -> list[tuple[Matrix, Matrix | None]]:
        """Each cluster's word rows and its projection, as views of the weights."""
        return self.part.split(weights, self._task.words, self._task.config.dim)

    def describe(self) -> str:
        if not len(self.sizes):
            return "Adaptive softmax: a head of all the words and no clusters, as they are so few"
        saving = len(self._task.counts) * self._task.config.dim / self.cost
        ranks = list(map(str, self.cutoffs))
        shown = ", ".join(ranks if len(ranks) < 8 else [*ranks[:3], "...", ranks[-1]])
        widths = ", ".join(map(str, dict.fromkeys(self.widths)))
        return (
            f"Adaptive softmax: a head of {self.head_words:,} word(s) and {len(self.sizes):,} "
            f"clusters (cut-offs {shown}; widths {widths}); predicted saving {saving:.1f}x over "
            "the full softmax"
        )
