"""Where adaptive softmax and adaptive input cut the vocabulary, and how wide each part is."""

import numpy as np
from numpy.typing import NDArray

from w2v.config import Config
from w2v.errors import W2VError
from w2v.losses.base import Task

Ranks = NDArray[np.int64]

PAPER_DIV = 4.0  # with cut-offs that the user gives
DECADES = (2_000, 20_000, 200_000, 2_000_000)  # with automatic ones, rows narrow at these ranks

# The cost model counts multiply-adds, and two overheads in the same unit.
_IDLE_EXAMPLES = 6  # fetching a cluster, and its half-empty last register, cost as many examples
_ROWS_PER_EXAMPLE = 8  # copying an example in and out costs as much as scoring this many rows
_CANDIDATE_CUTS = 2_500


def choose_cutoffs(task: Task, batch: int) -> Ranks:
    if task.config.cutoffs == "auto":
        return cheapest_cutoffs(task, batch)
    return given_cutoffs(task.config, len(task.counts))


def given_cutoffs(config: Config, words: int) -> Ranks:
    cutoffs = np.array(config.cutoffs, np.int64)
    if cutoffs[-1] >= words:
        raise W2VError(
            f"the cut-off {cutoffs[-1]:,} is beyond the vocabulary of {words:,} words. "
            "Give lower --cutoffs, or leave them to auto."
        )
    return cutoffs


def narrowed(dim: int, div: float, times: Ranks) -> Ranks:
    """dim / div^times, rounded down as PyTorch does, but at least 1."""
    with np.errstate(over="ignore"):
        return np.maximum(1, dim // div ** times.astype(np.float64)).astype(np.int64)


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
