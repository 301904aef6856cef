"""From a chunk of word ids to windows: subsample the tokens, then give each one its context."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.jit import inlined, kernel
from w2v.kernels.random import below, low_half, random_bits


class Windows(NamedTuple):
    """The context of position p is words[left[p]:right[p]], less p itself.

    Positions first..last-1 are this chunk's centres. The rest are there as their context.
    """

    words: NDArray[np.int32]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    first: int
    last: int
    reach: int  # no context lies further from its centre


class Step(NamedTuple):
    """How to go over a chunk."""

    rate: float  # 0 only measures the loss
    key: int  # for the loss's own random draws
    measure_every: int  # a loss may measure only one window in this many
    turn: int = 0  # for a loss that goes over wide windows more than once


@inlined
def context_size(windows: Windows, centre: int) -> int:
    return windows.right[centre] - windows.left[centre] - 1


@kernel
def subsample(
    ids: NDArray[np.int32],
    place: int,
    keep_below: NDArray[np.uint32],
    key: int,
    kept: NDArray[np.int32],
) -> tuple[int, int]:
    """Copy line ends and the tokens that survive; `place` is where `ids` starts in the corpus.

    Returns the entries written, and the line ends among them. It has no branch to mispredict.
    """
    count = line_ends = 0
    for index in range(len(ids)):
        word = ids[index]
        kept[count] = word
        count += (word < 0) | (
            low_half(random_bits(key, place + index)) <= keep_below[max(word, 0)]
        )
        line_ends += word < 0
    return count, line_ends


@kernel
def form_windows(
    words: NDArray[np.int32],
    reach: int,
    shrink: bool,
    key: int,
    left: NDArray[np.int32],
    right: NDArray[np.int32],
) -> None:
    """Squeeze the line ends out of `words`, and bound each window by its radius and its line.

    A shrinking window draws its radius from 1..reach, which weights near words more.
    """
    count = line_start = 0
    for index in range(len(words) + 1):
        if index < len(words) and words[index] >= 0:
            words[count] = words[index]
            count += 1
            continue
        for centre in range(line_start, count):
            radius = 1 + below(random_bits(key, centre), reach) if shrink else reach
            left[centre] = max(line_start, centre - radius)
            right[centre] = min(count, centre + radius + 1)
        line_start = count
