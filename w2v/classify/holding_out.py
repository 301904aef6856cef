"""Which documents calibrate a classifier: those that a run was not trained on, nor on a copy of."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from w2v.classify.bags import Bags, Places
from w2v.corpus.idfile import Ids
from w2v.kernels.compiler.jit import int64, kernel, uint64
from w2v.kernels.random import random_bits

ENOUGH = 1_000  # documents
SPARE = 50  # a corpus of so many times those does not miss them, and never trains on them
_FOLDS = 5


def spare_documents(bags: Bags) -> tuple[Bags, Bags | None]:
    """All but the last documents; and of those, the ones with no copy, if they are not too few."""
    kept = bags.lines - ENOUGH
    firsts = np.unique(_fingerprints(bags), return_index=True)[1]
    fresh = np.sort(firsts[firsts >= kept])
    return bags.part(0, kept), bags.select(fresh) if 2 * len(fresh) >= ENOUGH else None


def folds(bags: Bags, most: int) -> tuple[int, Iterator[tuple[Bags, Bags]]]:
    """How many folds hold enough documents; and for each, those to train on and those to score.

    Copies stay on one side, and are scored once. A label's first document is always trained on.
    """
    bags = bags.part(0, SPARE * ENOUGH)
    _, firsts, group_of = np.unique(_fingerprints(bags), return_index=True, return_inverse=True)
    first_uses = np.unique(bags.labels[: bags.label_starts[-1]], return_index=True)[1]
    needed = group_of[np.searchsorted(bags.label_starts, first_uses, "right") - 1]
    free = np.setdiff1d(np.arange(len(firsts)), needed)  # in their hashes' order, which is random
    if not len(free):
        return 0, iter(())
    size = min(math.ceil(len(free) / _FOLDS), ENOUGH)
    groups = [free[start : start + size] for start in range(0, len(free), size)]
    groups = groups[: min(most, math.ceil(ENOUGH / size))]
    return len(groups), (
        (bags.select(np.flatnonzero(~np.isin(group_of, held))), bags.select(firsts[held]))
        for held in groups
    )


def _fingerprints(bags: Bags) -> NDArray[np.int64]:
    """A hash of each document's features, which its copies share."""
    hashes = np.zeros(bags.lines, np.int64)
    _add_hashes(bags.ids.mapped(), bags.starts, hashes)
    return hashes


@kernel
def _add_hashes(rows: Ids, starts: Places, hashes: NDArray[np.int64]) -> None:
    for document in range(len(hashes)):
        for place in range(starts[document], starts[document + 1]):
            hashes[document] += int64(random_bits(0, rows[uint64(place)]))
