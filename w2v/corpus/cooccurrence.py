"""Each item's commonest companions: the plain baseline that item vectors have to beat."""

import numpy as np
from numpy.typing import NDArray

from w2v.config import MAX_WINDOW
from w2v.corpus.reader import Corpus
from w2v.kernels.companions import count_companions
from w2v.machine import usable_cores
from w2v.parallel import map_in_order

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
        count_companions(ids, places, starts, reach, first, threads, tally, met, table)

    list(map_in_order(count, range(threads)))
    return table
