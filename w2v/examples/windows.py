"""From a chunk of word ids to windows: subsample the tokens, then give each one its context."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.examples.repeats import Repeats, find_triples, has_triple
from w2v.kernels.compiler.jit import inlined, int64, routine, uint64
from w2v.kernels.random import below, low_half, random_bits

LOOKAHEAD = 16  # positions past its windows at which `words` may be read, to fetch ahead


class Windows(NamedTuple):
    """The context of position p is words[left[p]:right[p]], less p itself.

    Positions first..last-1 are this chunk's centres. The rest are there as their context.
    """

    words: NDArray[np.int32]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    repeats: Repeats
    first: int
    last: int
    length: int  # the positions in use
    reach: int  # no context lies further from its centre
    widest: int  # the most words in a context
    tokens: int  # the chunk's own, before subsampling


class Reader(NamedTuple):
    """One thread's way from the corpus to windows."""

    ids: NDArray[np.int32]  # the whole corpus
    keep_below: NDArray[np.uint32]  # by word, out of 2^32; the last is for the rest, and line ends
    margin: int  # ids read beside a chunk, for context
    reach: int
    shrinks: bool  # whether a window draws its radius from 1..reach, to weight near words more
    sides: tuple[int, int]  # whether a context lies to the left, and to the right: 0 or 1
    samples: bool  # whether a context is any `reach` other words of the line
    words: NDArray[np.int32]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    repeats: Repeats


class Step(NamedTuple):
    """How to go over a chunk."""

    rate: float  # 0 only measures the loss
    key: int  # for the loss's own random draws
    measure_every: int  # a loss may measure only one window in this many
    turn: int = 0  # for a loss that goes over wide windows more than once


@inlined
def word_at(windows: Windows, position: int) -> int:
    return int64(windows.words[uint64(position)])


@inlined
def context_size(windows: Windows, centre: int) -> int:
    return windows.right[uint64(centre)] - windows.left[uint64(centre)] - 1


@inlined
def is_repetitive(windows: Windows, centre: int) -> bool:
    """Whether the window has one word three times or more."""
    left, right = windows.left[uint64(centre)], windows.right[uint64(centre)]
    return has_triple(windows.repeats, left, right)


@routine
def _subsample(reader: Reader, start: int, stop: int, key: int, count: int) -> tuple[int, int]:
    """Append line ends and the tokens that survive to `count` words, with no branch to mispredict.

    Returns the new count, and the line ends that were added.
    """
    line_ends, last = 0, uint64(len(reader.keep_below) - 1)
    for place in range(start, stop):
        word = reader.words[uint64(count)] = reader.ids[uint64(place)]
        chance = reader.keep_below[min(uint64(word), last)]
        count += low_half(random_bits(key, place)) <= chance
        line_ends += word < 0
    return count, line_ends


@inlined
def _shuffle(words: NDArray[np.int32], start: int, stop: int, key: int) -> None:
    for place in range(start, stop - 1):
        here, there = (uint64(place), uint64(place + below(random_bits(key, place), stop - place)))
        words[here], words[there] = words[there], words[here]


@routine
def form_windows(
    reader: Reader, start: int, stop: int, subsampling_key: int, key: int, shrink: bool
) -> Windows:
    """The windows of ids[start:stop], each bounded by its radius and by its line."""
    stop, words, reach = min(stop, len(reader.ids)), reader.words, reader.reach
    before, after = max(0, start - reader.margin), min(len(reader.ids), stop + reader.margin)
    entries, ends_before = _subsample(reader, before, start, subsampling_key, int64(0))
    first = entries - ends_before
    entries, own_ends = _subsample(reader, start, stop, subsampling_key, entries)
    last = entries - ends_before - own_ends
    entries, _ = _subsample(reader, stop, after, subsampling_key, entries)

    count = line_start = widest = 0
    for index in range(entries + 1):
        if index < entries and words[uint64(index)] >= 0:  # squeeze the line ends out
            words[uint64(count)] = words[uint64(index)]
            count += 1
            continue
        if reader.samples and count - line_start > reach + 1:
            _shuffle(words, line_start, count, key)
        for centre in range(line_start, count):
            bits = random_bits(key, centre)
            radius = 1 + below(bits, reach) if shrink and reader.shrinks else reach
            left = max(line_start, centre - radius * reader.sides[0])
            right = min(count, centre + radius * reader.sides[1] + 1)
            if reader.samples:
                left = max(line_start, min(centre - reach // 2, count - reach - 1))
                right = min(count, left + reach + 1)
            reader.left[uint64(centre)], reader.right[uint64(centre)] = left, right
            widest = max(widest, right - left - 1)
        line_start = count
    find_triples(reader.repeats, words, count)
    tokens = stop - start - own_ends
    return Windows(
        words, reader.left, reader.right, reader.repeats, first, last, count, reach, widest, tokens
    )


@inlined
def context_position(windows: Windows, centre: int, index: int) -> int:
    position = windows.left[uint64(centre)] + index
    return position + (position >= centre)
