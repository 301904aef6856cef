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
from w2v.kernels.jit import inlined, kernel, routine, signed, unsigned
from w2v.kernels.rows import Rows, add_scaled, clear, copy_scaled, dot, prefetch_row, row, vectors
from w2v.kernels.simd import FLOAT_BYTES
from w2v.kernels.windows import Windows, context_size

LOOKAHEAD = 2  # tokens between prefetching a row and using it


class Inputs(NamedTuple):
    table: Rows
    cbow: bool
    plain_words: int  # words below this id are their own row of `table`
    bag_starts: NDArray[np.int64]  # word w is the mean of bag_rows[bag_starts[w]:bag_starts[w + 1]]
    bag_rows: NDArray[np.int32]
    gains: NDArray[np.float32]  # the share of a scattered change that each row takes; 0 freezes
    bands: NDArray[np.int64]  # adaptive input: first word, rows, their stride, width, projection
    addresses: NDArray[np.int64]  # by position: the row that stands for the token
    live: NDArray[np.int64]  # positions live[0]..live[1]-1 are gathered
    ring: Rows  # two rows a live position: as it is, and as it was gathered
    means: Rows  # two rows a CBOW window of the batch, likewise


@inlined
def _ring_row(inputs: Inputs, position: int) -> int:
    return row(inputs.ring, 2 * position & (inputs.ring.height - 1))


@inlined
def _band_of(inputs: Inputs, word: int) -> tuple[int, int, int, int]:
    """The word's narrow row, its width, the projection that widens it, and its band."""
    bands = inputs.bands
    band = len(bands) - 1
    while word < bands[band, 0]:
        band -= 1
    narrow = bands[band, 1] + (word - bands[band, 0]) * bands[band, 2]
    return narrow, bands[band, 3], bands[band, 4], band


@inlined
def _mean_of_bag(
    table: Rows,
    starts: NDArray[np.int64],
    rows: NDArray[np.int32],
    word: int,
    upcoming: int,
    target: int,
) -> None:
    """Add the mean to `target`, fetching the pieces of a later word on the way."""
    count, later = starts[word + 1] - starts[word], starts[upcoming]
    share, last_later = simd.splat(1 / count), starts[upcoming + 1] - 1
    for piece in range(count):
        source = row(table, rows[unsigned(starts[word] + piece)])
        ahead = row(table, rows[unsigned(min(later + piece, last_later))])
        for at in vectors(table.size):
            simd.prefetch(ahead, at)
            simd.store(target, at, simd.fma_loading(source, at, share, simd.load(target, at)))
    for piece in range(later + count, last_later + 1):
        prefetch_row(row(table, rows[piece]), table.size)


@kernel
def compose_bags(
    table: Rows, starts: NDArray[np.int64], rows: NDArray[np.int32], means: Rows
) -> None:
    for word in range(means.height):
        _mean_of_bag(table, starts, rows, word, word, row(means, word))


@routine
def _gather(inputs: Inputs, word: int, upcoming: int, target: int) -> None:
    table, starts = inputs.table, inputs.bag_starts
    clear(target, table.size)
    if len(inputs.bands):
        narrow, width, projection, _ = _band_of(inputs, word)
        for k in range(width):
            weight = simd.read(narrow, k * FLOAT_BYTES)
            add_scaled(target, weight, projection + k * table.stride, table.size)
    else:
        _mean_of_bag(table, starts, inputs.bag_rows, word, upcoming, target)
    copy_scaled(target + table.stride, 1.0, target, table.size)


@routine
def _scatter(inputs: Inputs, word: int, change: int) -> None:
    table = inputs.table
    add_scaled(change, -1.0, change + table.stride, table.size)
    if len(inputs.bands):
        narrow, width, projection, band = _band_of(inputs, word)
        gain, projection_gain = inputs.gains[word], inputs.gains[band - len(inputs.bands)]
        for k in range(width):
            weight, direction = simd.read(narrow, k * FLOAT_BYTES), projection + k * table.stride
            simd.write(narrow, k * FLOAT_BYTES, weight + gain * dot(direction, change, table.size))
            add_scaled(direction, projection_gain * weight, change, table.size)
    else:
        # As in fastText, each piece gets the whole change, so their mean moves by that change.
        for piece in range(inputs.bag_starts[word], inputs.bag_starts[word + 1]):
            index = unsigned(inputs.bag_rows[unsigned(piece)])
            if inputs.gains[index] > 0:
                add_scaled(row(table, signed(index)), inputs.gains[index], change, table.size)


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
def context_row(inputs: Inputs, windows: Windows, centre: int, index: int) -> int:
    return inputs.addresses[unsigned(context_position(windows, centre, index))]


@inlined
def gather_mean(inputs: Inputs, windows: Windows, centre: int, slot: int) -> int:
    """CBOW's input: the mean of the context's rows, of which there must be some."""
    mean, count, size = (
        row(inputs.means, 2 * slot),
        context_size(windows, centre),
        inputs.table.size,
    )
    share, copy = 1 / count, mean + inputs.means.stride
    copy_scaled(mean, share, context_row(inputs, windows, centre, 0), size)
    for index in range(1, count):
        add_scaled(mean, share, context_row(inputs, windows, centre, index), size)
    copy_scaled(copy, 1.0, mean, size)
    return mean


@inlined
def scatter_mean(inputs: Inputs, windows: Windows, centre: int, slot: int) -> None:
    """Each context row gets the mean's whole change, not 1/n of it, as in every other word2vec."""
    change, size = row(inputs.means, 2 * slot), inputs.table.size
    add_scaled(change, -1.0, change + inputs.means.stride, size)
    for index in range(context_size(windows, centre)):
        add_scaled(context_row(inputs, windows, centre, index), 1.0, change, size)
