"""An adaptive softmax's head and clusters: where they are cut, their widths and their cost."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Config
from w2v.word2vec.inputs.bands import DECADES, PAPER_DIV, given_cutoffs, narrowed
from w2v.word2vec.inputs.sides import Frequencies, Matrices, MatrixSpec, TargetSide
from w2v.word2vec.losses.adaptive.subsampling import head_row_cost
from w2v.word2vec.models.layouts import Clusters, Ranks

# The cost model counts multiply-adds, and two overheads in the same unit.
_IDLE_EXAMPLES = 6  # fetching a cluster, and its half-empty last register, cost as many examples
_ROWS_PER_EXAMPLE = 8  # copying an example in and out costs as much as scoring this many rows
_CANDIDATE_CUTS = 2_500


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


def choose_clusters(side: TargetSide, batch: int) -> Clusters:
    is_auto = side.config.cutoffs == "auto"
    cutoffs = cheapest_cutoffs(side, batch) if is_auto else given_cutoffs(side.config, side.words)
    return Clusters(cutoffs, _projected_widths(side.config, cutoffs))


def extend_clusters(side: TargetSide, saved: Clusters) -> Clusters:
    """Any new words fill the last cluster, and then new ones of the full width."""
    if side.config.cutoffs != "auto":
        return saved
    size, first = math.isqrt(side.words), side.known_words
    if len(saved.cutoffs):
        size = max(size, side.known_words - saved.cutoffs[-1])
        first = saved.cutoffs[-1] + size
    added = np.arange(first, side.words, size)
    return Clusters(np.append(saved.cutoffs, added), np.pad(saved.projected, (0, len(added))))


def _projected_widths(config: Config, starts: Ranks) -> Ranks:
    """The width that each cluster's input is projected to; 0 where it is used as it is."""
    if config.cutoffs != "auto":
        return narrowed(config.dim, config.div or PAPER_DIV, np.arange(1, len(starts) + 1))
    widths = narrowed(config.dim, config.div or 1.0, np.searchsorted(DECADES, starts, "right"))
    return np.where(widths < config.dim, widths, 0)


def cluster_costs(
    side: TargetSide, batch: int, sizes: Ranks, frequencies: Frequencies, projected: Ranks
) -> NDArray[np.float64]:
    """The expected multiply-adds that each cluster adds to an example, with its row in the head."""
    dim = side.config.dim
    per_visit = np.where(projected, projected * (sizes + dim), dim * sizes)
    visits = 1 - np.maximum(1 - frequencies, 0) ** side.pairs  # the chance of having a target in it
    idle = _IDLE_EXAMPLES * -np.expm1(-visits * batch) / batch
    return head_row_cost(side) + per_visit * (visits + idle) + _ROWS_PER_EXAMPLE * dim * visits


def cheapest_cutoffs(side: TargetSide, batch: int) -> Ranks:
    """The cut-offs of least expected cost, by dynamic programming over candidate ranks."""
    ranks = np.unique(np.rint(np.geomspace(1, side.words, _CANDIDATE_CUTS))).astype(np.int64)
    frequency_below = np.append(0, np.cumsum(side.frequencies))[ranks]
    projected = _projected_widths(side.config, ranks)
    # The least cost of the words below each rank, and the last cut there. At first all is head.
    least = ranks * head_row_cost(side)
    last_cut = np.full(len(ranks), -1)
    for end in range(1, len(ranks)):
        sizes = ranks[end] - ranks[:end]
        frequencies = frequency_below[end] - frequency_below[:end]
        costs = least[:end] + cluster_costs(side, batch, sizes, frequencies, projected[:end])
        if costs.min() < least[end]:
            least[end], last_cut[end] = costs.min(), costs.argmin()
    cuts, cut = [], last_cut[-1]
    while cut >= 0:
        cuts.append(cut)
        cut = last_cut[cut]
    return ranks[cuts[::-1]]
