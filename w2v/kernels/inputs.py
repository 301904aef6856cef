"""The input side of every loss: which row stands for a token, and for a window.

A loss sees only row addresses, and changes those rows in place. A plain word's row is the
model's own. Any other (the mean of a word's pieces, a narrow row projected up, a frozen row, a
CBOW context) is gathered into a scratch row first, and its change is scattered back afterwards.
A token is gathered once, as the window reaches it, and scattered once, as the window leaves it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.jit import inlined, kernel, routine
from w2v.kernels.rows import Rows, add_scaled, clear, copy_scaled, dot, prefetch_row, row, vectors
from w2v.kernels.simd import FLOAT_BYTES
from w2v.kernels.windows import Windows, context_size

LOOKAHEAD = 3  # tokens between prefetching a row and using it
PROJECTION_RATE = 0.01  # a band's words all train its projection, so each does so gently


class Inputs(NamedTuple):
    table: Rows
    cbow: bool
    plain_words: int  # words below this id are their own row of `table`
    bag_starts: NDArray[np.int64]  # word w is the mean of bag_rows[bag_starts[w]:bag_starts[w + 1]]
    bag_rows: NDArray[np.int32]
    frozen: NDArray[np.bool_]  # by row of `table`; empty if none is
    bands: NDArray[np.int64]  # adaptive input: first word, rows, their stride, width, projection
    addresses: NDArray[np.int64]  # by position: the row that stands for the token
    live: NDArray[np.int64]  # positions live[0]..live[1]-1 are gathered
    ring: Rows  # two rows a live position: as it is, and as it was gathered
    means: Rows  # two rows a CBOW window of the batch, likewise


@inlined
def _ring_row(inputs: Inputs, position: int) -> int:
    return row(inputs.ring, 2 * position & (inputs.ring.height - 1))


@inlined
def _band_of(inputs: Inputs, word: int) -> tuple[int, int, int]:
    """The word's narrow row, its width, and the projection that widens it."""
    bands = inputs.bands
    band = len(bands) - 1
    while word < bands[band, 0]:
        band -= 1
    return bands[band, 1] + (word - bands[band, 0]) * bands[band, 2], bands[band, 3], bands[band, 4]


@inlined
def _mean_of_bag(
    table: Rows, starts: NDArray[np.int64], rows: NDArray[np.int32], word: int, target: int
) -> None:
    share = 1 / (starts[word + 1] - starts[word])
    for piece in range(starts[word], starts[word + 1]):
        add_scaled(target, share, row(table, rows[piece]), table.size)


@kernel
def compose_bags(
    table: Rows, starts: NDArray[np.int64], rows: NDArray[np.int32], means: Rows
) -> None:
    for word in range(means.height):
        _mean_of_bag(table, starts, rows, word, row(means, word))


@routine
def _gather(inputs: Inputs, word: int, upcoming: int, target: int) -> None:
    table, starts = inputs.table, inputs.bag_starts
    clear(target, table.size)
    if len(inputs.bands):
        narrow, width, projection = _band_of(inputs, word)
        for k in range(width):
            weight = simd.read(narrow, k * FLOAT_BYTES)
            add_scaled(target, weight, projection + k * table.stride, table.size)
    else:
        _mean_of_bag(table, starts, inputs.bag_rows, word, target)
        for piece in range(starts[upcoming], starts[upcoming + 1]):
            prefetch_row(row(table, inputs.bag_rows[piece]), table.size)
    copy_scaled(target + table.stride, 1.0, target, table.size)


@routine
def _scatter(inputs: Inputs, word: int, change: int) -> None:
    table = inputs.table
    add_scaled(change, -1.0, change + table.stride, table.size)
    if len(inputs.bands):
        narrow, width, projection = _band_of(inputs, word)
        for k in range(width):
            weight, direction = simd.read(narrow, k * FLOAT_BYTES), projection + k * table.stride
            simd.write(narrow, k * FLOAT_BYTES, weight + dot(direction, change, table.size))
            add_scaled(direction, PROJECTION_RATE * weight, change, table.size)
    else:
        # As in fastText, each piece gets the whole change, so their mean moves by that change.
        for piece in range(inputs.bag_starts[word], inputs.bag_starts[word + 1]):
            index = inputs.bag_rows[piece]
            if not (len(inputs.frozen) and inputs.frozen[index]):
                add_scaled(row(table, index), 1.0, change, table.size)


@inlined
def slide(inputs: Inputs, windows: Windows, first: int, last: int, learning: bool) -> None:
    """Make `addresses` good for the windows of centres first..last-1, and release those before."""
    words, live = windows.words, inputs.live
    while live[0] < min(first - windows.reach, live[1]):
        if learning and words[live[0]] >= inputs.plain_words:
            _scatter(inputs, words[live[0]], inputs.addresses[live[0]])
        live[0] += 1
    while live[1] < min(last + windows.reach, len(words)):
        position = live[1]
        upcoming = words[min(position + LOOKAHEAD, len(words) - 1)]
        if words[position] < inputs.plain_words:
            inputs.addresses[position] = row(inputs.table, words[position])
            prefetch_row(row(inputs.table, upcoming), inputs.table.size)
        else:
            inputs.addresses[position] = _ring_row(inputs, position)
            _gather(inputs, words[position], upcoming, inputs.addresses[position])
        live[1] += 1


@inlined
def begin(inputs: Inputs, windows: Windows) -> None:
    inputs.live[0] = inputs.live[1] = max(0, windows.first - windows.reach)


@inlined
def finish(inputs: Inputs, windows: Windows, learning: bool) -> None:
    slide(inputs, windows, len(windows.words) + windows.reach, -windows.reach, learning)


@inlined
def context_position(windows: Windows, centre: int, index: int) -> int:
    position = windows.left[centre] + index
    return position + (position >= centre)


@inlined
def gather_mean(inputs: Inputs, windows: Windows, centre: int, slot: int) -> int:
    """CBOW's input: the mean of the context's rows."""
    mean, count = row(inputs.means, 2 * slot), context_size(windows, centre)
    share = simd.splat(1 / count)
    for at in vectors(inputs.table.size):
        total = simd.zeros(0)
        for index in range(count):
            address = inputs.addresses[context_position(windows, centre, index)]
            total = simd.add(total, simd.load(address, at))
        simd.store((mean, mean + inputs.means.stride), at, simd.multiply(total, share))
    return mean


@inlined
def scatter_mean(inputs: Inputs, windows: Windows, centre: int, slot: int) -> None:
    """Each context row gets the mean's whole change, not 1/n of it, as in every other word2vec."""
    mean = row(inputs.means, 2 * slot)
    for at in vectors(inputs.table.size):
        change = simd.subtract(simd.load(mean, at), simd.load(mean + inputs.means.stride, at))
        for index in range(context_size(windows, centre)):
            simd.accumulate(inputs.addresses[context_position(windows, centre, index)], at, change)
