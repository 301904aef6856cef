"""Counting which words share a window, one word at a time, so that no V x V table is needed."""

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.jit import inlined, kernel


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
def count_companions(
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
