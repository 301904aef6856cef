"""Where the adaptive softmax cuts the vocabulary, and how wide each cluster is."""

import math

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Config
from w2v.word2vec.inputs.bands import DECADES, PAPER_DIV, given_cutoffs, narrowed
from w2v.word2vec.inputs.sides import Frequencies, TargetSide
from w2v.word2vec.losses.adaptive.subsampling import HeadSampling
from w2v.word2vec.models.layouts import Clusters, Ranks

# The cost model counts multiply-adds, and two overheads in the same unit.
_IDLE_EXAMPLES = 6  # fetching a cluster, and its half-empty last register, cost as many examples
_ROWS_PER_EXAMPLE = 8  # copying an example in and out costs as much as scoring this many rows
_CANDIDATE_CUTS = 2_500


def head_row_cost(side: TargetSide) -> float:
    return side.config.dim / HeadSampling.of(side).parts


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
