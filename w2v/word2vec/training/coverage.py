"""Which words a corpus trains: those that stand beside some other word."""

import numpy as np
from numpy.typing import NDArray

from w2v.corpus.idfile import Ids
from w2v.corpus.reader import Corpus
from w2v.kernels.compiler.jit import kernel, uint64

Mask = NDArray[np.bool_]


def trained_words(corpus: Corpus, direction: str) -> Mask:
    """Whether each word's input vector has another word to predict. Forward, one must follow it."""
    has_next, has_previous = np.zeros((2, len(corpus.vocabulary)), np.bool_)
    for _, ids in corpus.ids.overlapping_blocks():
        _mark_neighbours(ids, has_next, has_previous)
    return has_next if direction == "forward" else has_next | has_previous


@kernel
def _mark_neighbours(ids: Ids, has_next: Mask, has_previous: Mask) -> None:
    for place in range(1, len(ids)):
        first, second = ids[uint64(place - 1)], ids[uint64(place)]
        if first != second and min(first, second) >= 0:  # a line's end is negative
            has_next[uint64(first)] = has_previous[uint64(second)] = True
