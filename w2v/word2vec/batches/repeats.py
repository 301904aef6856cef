"""Finding words that repeat within a window or a batch.

The steps of a window or a batch are computed together and then added up. A word that is there m
times takes m steps, none of which has seen the others, and a large m overshoots. Subsampling keeps
m small in text, but not in a skewed log or in a run of one token.

Words are told apart by their low bits. A clash only makes a step more careful than it need be.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import inlined, routine, uint64

_SLOTS = 1 << 10


class Repeats(NamedTuple):
    """One thread's scratch."""

    # By position: the latest start of a stretch that ends here or before, and has a word 3 times.
    triple_starts: NDArray[np.int32]
    last_two: NDArray[np.int32]  # by slot: the last two positions of its word
    counts: NDArray[np.int32]  # by slot; all zero between calls

    @classmethod
    def allocate(cls, positions: int) -> "Repeats":
        last_two, counts = np.zeros((_SLOTS, 2), np.int32), np.zeros(_SLOTS, np.int32)
        return cls(np.zeros(positions, np.int32), last_two, counts)


@inlined
def _slot(words: NDArray[np.int32], position: int) -> int:
    return uint64(words[uint64(position)] & _SLOTS - 1)


@routine
def find_triples(repeats: Repeats, words: NDArray[np.int32], length: int) -> None:
    """Prepare `has_triple` for words[:length]."""
    last_two, latest = repeats.last_two, -1
    for slot in range(_SLOTS):
        last_two[slot, 0] = last_two[slot, 1] = -1
    for position in range(length):
        slot = _slot(words, position)
        latest = max(latest, last_two[slot, 0])
        last_two[slot, 0], last_two[slot, 1] = last_two[slot, 1], position
        repeats.triple_starts[uint64(position)] = latest


@inlined
def has_triple(repeats: Repeats, start: int, stop: int) -> bool:
    """Whether some word is three times or more among the positions start..stop-1."""
    return repeats.triple_starts[uint64(stop - 1)] >= start


@routine
def mean_repeats(
    repeats: Repeats, words: NDArray[np.int32], start: int, stop: int, skipped: int
) -> float:
    """How often a token's word is in words[start:stop], on average, less the position `skipped`."""
    squares = 0
    for position in range(start, stop):
        if position != skipped:
            squares += 2 * repeats.counts[_slot(words, position)] + 1  # (m + 1)^2 - m^2
            repeats.counts[_slot(words, position)] += 1
    _clear(repeats, words, start, stop)
    return squares / (stop - start - 1)


@routine
def until_repeated(
    repeats: Repeats, words: NDArray[np.int32], start: int, stop: int, most: int
) -> int:
    """The first position at which a word occurs over `most` times since `start`; else `stop`."""
    end = start
    while end < stop and repeats.counts[_slot(words, end)] < most:
        repeats.counts[_slot(words, end)] += 1
        end += 1
    _clear(repeats, words, start, end)
    return end


@inlined
def _clear(repeats: Repeats, words: NDArray[np.int32], start: int, stop: int) -> None:
    for position in range(start, stop):
        repeats.counts[_slot(words, position)] = 0
