"""The items most often met with each item, and after it: the baselines that vectors have to beat.

They are counted one item at a time, so that no V x V table is needed.
"""

import numpy as np
from numpy.typing import NDArray

from w2v.corpus.idfile import IdFile, Ids
from w2v.corpus.interning import LINE_END
from w2v.kernels.compiler.jit import inlined, kernel
from w2v.runtime.arrays import Matrix
from w2v.runtime.machine import usable_cores
from w2v.runtime.threads import map_in_order

Table = tuple[Ids, Matrix]  # each item's others, commonest first, and their counts

MOST_TOKENS = 1 << 25  # that are counted, which bounds memory
_STRETCH = 1 << 12  # tokens, of a sample
_COMPANIONS, _FOLLOWERS = 100, 50
_WHOLE_LINE = 2_000  # positions to each side: beyond, the cost would grow as the square
_USUAL_REACH = 5


def sample_of(file: IdFile) -> tuple[Ids, float]:
    """All the ids, or MOST_TOKENS in evenly spaced stretches; and how many each stands for."""
    if file.length <= MOST_TOKENS:
        return file.read(0, file.length), 1.0
    stretches = np.full((MOST_TOKENS // _STRETCH, _STRETCH + 1), LINE_END, np.int32)
    starts = np.linspace(0, file.length - _STRETCH, len(stretches), dtype=np.int64)
    for stretch, start in zip(stretches, starts.tolist(), strict=True):
        stretch[:-1] = file.read(start, start + _STRETCH)
    return stretches.reshape(-1), file.length / MOST_TOKENS


class Occurrences:
    """Where each item is: w is at places[starts[w]:starts[w + 1]]."""

    def __init__(self, ids: Ids, items: int, window: int | str | None) -> None:
        places = np.argsort(ids, kind="stable")
        self._index = ids, places, np.searchsorted(ids[places], np.arange(items + 1))
        self._items, self._reach = items, window if isinstance(window, int) else None

    def companions(self) -> Table:
        """Counted within the window, on both sides."""
        return self._table(_COMPANIONS, self._reach or _WHOLE_LINE, False)

    def followers(self) -> Table:
        """Counted within the window after the item, each as 1 / its distance."""
        return self._table(_FOLLOWERS, self._reach or _USUAL_REACH, True)

    def _table(self, width: int, reach: int, forward: bool) -> Table:
        threads, shape = usable_cores(), (self._items, width)
        table = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)

        def count(first: int) -> None:
            scratch = np.zeros(self._items), np.zeros(self._items, np.int32)
            _count(*self._index, reach, forward, first, threads, *scratch, *table)

        list(map_in_order(count, range(threads)))
        return table


def add_earlier(table: Table, earlier: Table) -> None:
    """Add the counts of an earlier log, whose items are the first of these."""
    items, others, counts = len(table[0]), np.array(earlier[0]), np.array(earlier[1])
    _add(*table, others, counts, np.zeros(items), np.zeros(items, np.int32))


@inlined
def _meet(tally: NDArray[np.float64], met: Ids, count: int, other: int, weight: float) -> int:
    if tally[other] == 0:
        met[count], count = other, count + 1
    tally[other] += weight
    return count


@inlined
def _keep_best(best: Ids, counts: Matrix, tally: NDArray[np.float64], met: Ids) -> None:
    """Fill a row by tally and then by id, and clear the tally."""
    filled = 0
    for other in met:
        place, filled = filled, min(filled + 1, len(best))
        while place > 0 and (tally[other], best[place - 1]) > (tally[best[place - 1]], other):
            if place < len(best):
                best[place] = best[place - 1]
            place -= 1
        if place < len(best):
            best[place] = other
    for place in range(filled):
        counts[place] = tally[best[place]]
    for other in met:
        tally[other] = 0


@kernel
def _count(
    ids: Ids,
    places: NDArray[np.intp],
    starts: NDArray[np.intp],
    reach: int,
    forward: bool,
    first: int,
    step: int,
    tally: NDArray[np.float64],
    met: Ids,
    others: Ids,
    counts: Matrix,
) -> None:
    """Fill every `step`-th row."""
    for item in range(first, len(others), step):
        count = 0
        for place in places[starts[item] : starts[item + 1]]:
            for side in range(1 if forward else -1, 2, 2):
                at = place + side
                while 0 <= at < len(ids) and ids[at] >= 0 and abs(at - place) <= reach:
                    if ids[at] != item:
                        count = _meet(
                            tally, met, count, ids[at], 1 / (at - place if forward else 1)
                        )
                    at += side
        _keep_best(others[item], counts[item], tally, met[:count])


@kernel
def _add(
    others: Ids,
    counts: Matrix,
    old_others: Ids,
    old_counts: Matrix,
    tally: NDArray[np.float64],
    met: Ids,
) -> None:
    for item in range(len(old_others)):
        count = 0
        for row, weights in ((others[item], counts[item]), (old_others[item], old_counts[item])):
            for place in range(len(row)):
                if 0 <= row[place] < len(tally) and weights[place] > 0:
                    count = _meet(tally, met, count, row[place], weights[place])
        _keep_best(others[item], counts[item], tally, met[:count])
