"""Where the adaptive softmax cuts the vocabulary, and how wide each cluster is."""

import math

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Config
from w2v.inputs.bands import DECADES, PAPER_DIV, Ranks, given_cutoffs, narrowed
from w2v.inputs.sides import Task

# The cost model counts multiply-adds, and two overheads in the same unit.
_IDLE_EXAMPLES = 6  # fetching a cluster, and its half-empty last register, cost as many examples
_ROWS_PER_EXAMPLE = 8  # copying an example in and out costs as much as scoring this many rows
_CANDIDATE_CUTS = 2_500


def choose_cutoffs(task: Task, batch: int) -> Ranks:
    if task.config.cutoffs == "auto":
        return cheapest_cutoffs(task, batch)
    return given_cutoffs(task.config, len(task.counts))


def extended(config: Config, cutoffs: Ranks, known: int, words: int) -> Ranks:
    """The cut-offs of `known` words, for more: they fill the last cluster, and then new ones."""
    if config.cutoffs != "auto":
        return cutoffs
    size = max(math.isqrt(words), known - cutoffs[-1] if len(cutoffs) else 0)
    first = cutoffs[-1] + size if len(cutoffs) else known
    return np.append(cutoffs, np.arange(first, words, size))


def projection_rows(config: Config, starts: Ranks) -> Ranks:
    """The width that each cluster's input is projected to; 0 where it is used as it is."""
    if config.cutoffs != "auto":
        return narrowed(config.dim, config.div or PAPER_DIV, np.arange(1, len(starts) + 1))
    widths = narrowed(config.dim, config.div or 1.0, np.searchsorted(DECADES, starts, "right"))
    return np.where(widths < config.dim, widths, 0)


def cluster_costs(
    task: Task, batch: int, sizes: Ranks, shares: NDArray[np.float64], projected: Ranks
) -> NDArray[np.float64]:
    """The expected multiply-adds that each cluster adds to a window, with its row in the head."""
    dim = task.config.dim
    per_example = np.where(projected, projected * (sizes + dim), dim * sizes)
    examples = 1 - np.maximum(1 - shares, 0) ** task.pairs
    idle = _IDLE_EXAMPLES * -np.expm1(-examples * batch) / batch
    return dim + per_example * (examples + idle) + _ROWS_PER_EXAMPLE * dim * examples


def cheapest_cutoffs(task: Task, batch: int) -> Ranks:
    """The cut-offs of least expected cost, by dynamic programming over candidate ranks."""
    ranks = np.unique(np.rint(np.geomspace(1, len(task.counts), _CANDIDATE_CUTS))).astype(np.int64)
    share_below = np.append(0, np.cumsum(task.shares))[ranks]
    projected = projection_rows(task.config, ranks)
    least = ranks * float(
        task.config.dim
    )  # of the words below each rank; at first, all in the head
    last_cut = np.full(len(ranks), -1)
    for end in range(1, len(ranks)):
        sizes, shares = ranks[end] - ranks[:end], share_below[end] - share_below[:end]
        costs = least[:end] + cluster_costs(task, batch, sizes, shares, projected[:end])
        if costs.min() < least[end]:
            least[end], last_cut[end] = costs.min(), costs.argmin()
    cuts = [len(ranks) - 1]
    while last_cut[cuts[-1]] >= 0:
        cuts.append(last_cut[cuts[-1]])
    return ranks[cuts[:0:-1]]
