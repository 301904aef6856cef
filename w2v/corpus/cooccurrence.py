"""Each item's commonest companions: the plain baseline that item vectors have to beat.

They are counted one word at a time, so that no V x V table is needed.
"""

import numpy as np
from numpy.typing import NDArray

from w2v.config import MAX_WINDOW
from w2v.corpus.reader import Corpus
from w2v.kernels.jit import inlined, kernel
from w2v.machine import usable_cores
from w2v.threads import map_in_order

COMPANIONS = 100
_MOST_TOKENS = 1 << 25  # counted from the start of the corpus, which bounds memory


def companions(corpus: Corpus, window: int | str | None) -> NDArray[np.int32]:
    """For each word, the words most often in its window, commonest first; -1 where they run out."""
    ids, words = corpus.ids.read(0, _MOST_TOKENS), len(corpus.vocabulary)
    places = np.argsort(ids, kind="stable")
    starts = np.searchsorted(ids[places], np.arange(words + 1))
    table = np.full((words, COMPANIONS), -1, np.int32)
    reach, threads = window if isinstance(window, int) else MAX_WINDOW, usable_cores()

    def count(first: int) -> None:
        tally, met = np.zeros((2, words), np.int64)
        _count(ids, places, starts, reach, first, threads, tally, met, table)

    list(map_in_order(count, range(threads)))
    return table


@inlined
def _rank(best: NDArray[np.int32], tally: NDArray[np.int64], word: int) -> None:
    """Insert the word in `best`, which is ordered by tally and then by id."""
    place = len(best)
    while place > 0 and (
        best[place - 1] < 0 or (tally[word], best[place - 1]) > (tally[best[place - 1]], word)
    ):
        if place < len(best):
            best[place] = best[place - 1]
        place -= 1
    if place < len(best):
        best[place] = word


@kernel
def _count(
    ids: NDArray[np.int32],
    places: NDArray[np.intp],
    starts: NDArray[np.intp],
    reach: int,
    first: int,
    step: int,
    tally: NDArray[np.int64],
    met: NDArray[np.int64],
    table: NDArray[np.int32],
) -> None:
    """Fill every `step`-th row of `table`. Word w occurs at places[starts[w]:starts[w + 1]]."""
    for word in range(first, len(table), step):
        count = 0
        for index in range(starts[word], starts[word + 1]):
            for side in (-1, 1):
                at = places[index] + side
                while 0 <= at < len(ids) and ids[at] >= 0 and abs(at - places[index]) <= reach:
                    if ids[at] != word:
                        if tally[ids[at]] == 0:
                            met[count], count = ids[at], count + 1
                        tally[ids[at]] += 1
                    at += side
        for index in range(count):
            _rank(table[word], tally, met[index])
        for index in range(count):
            tally[met[index]] = 0
