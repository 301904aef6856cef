"""The input side of every loss: which row stands for a token, and for a window.

A loss sees only row addresses, and changes those rows in place. A plain word's row is the model's
own. Any other word (the mean of its pieces, a narrow row projected up, a frozen row) is gathered
into a scratch row once for a batch of windows, and its change is scattered back afterwards.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.hot_rows import HotRows, locate
from w2v.kernels.jit import inlined, kernel, routine, signed, single, unsigned
from w2v.kernels.rows import (
    RowList,
    Rows,
    add_scaled,
    address_of,
    clear,
    copy_scaled,
    dot,
    prefetch_row,
    row,
)
from w2v.kernels.simd import FLOAT_BYTES
from w2v.kernels.sums import spread_change, sum_rows
from w2v.kernels.windows import Windows, context_size


class Bags(NamedTuple):
    """Word w is the mean of the rows pieces[starts[w]:starts[w + 1]]."""

    starts: NDArray[np.int64]
    pieces: NDArray[np.int32]


class Inputs(NamedTuple):
    table: HotRows
    cbow: bool
    plain_words: int  # words below this id are their own row of `table`
    bags: Bags
    gains: NDArray[np.float32]  # the share of a scattered change that each piece takes; 0 freezes
    bands: NDArray[np.int64]  # adaptive input: first word, rows, their stride, width, projection
    addresses: NDArray[np.int64]  # by position: the row that stands for the token
    gathered: Rows  # two rows a word of the batch: as it is, and as it was gathered
    gathered_words: NDArray[np.int32]
    place_of: NDArray[np.int32]  # by word: 1 + its place among those, or 0
    means: Rows  # two rows a CBOW window of the batch, likewise
    listed: NDArray[np.int64]  # the rows of one sum
    ones: NDArray[np.float32]
    spare: Rows  # two rows that pad a list: zeros to read, and one to write


@inlined
def _band_of(bands: NDArray[np.int64], word: int) -> tuple[int, int, int, int]:
    """The word's narrow row, its width, the projection that widens it, and its band."""
    band = len(bands) - 1
    while word < bands[band, 0]:
        band -= 1
    narrow = bands[band, 1] + (word - bands[band, 0]) * bands[band, 2]
    return narrow, bands[band, 3], bands[band, 4], band


@inlined
def _list_bag(inputs: Inputs, word: int, padding: int) -> RowList:
    start = inputs.bags.starts[unsigned(word)]
    length = inputs.bags.starts[unsigned(word + 1)] - start
    for piece in range(length):
        slot = signed(inputs.bags.pieces[unsigned(start + piece)])
        inputs.listed[unsigned(piece)] = locate(inputs.table, slot)
    inputs.listed[unsigned(length)] = padding
    return RowList(address_of(inputs.listed), length)


@inlined
def _fetch_bags(inputs: Inputs, place: int, last: int) -> None:
    """For three later words of the batch: where its list is, the list, and the rows on it."""
    bags, words = inputs.bags, inputs.gathered_words
    simd.preread(address_of(bags.starts), 8 * words[unsigned(min(place + 6, last))])
    later = 4 * bags.starts[unsigned(words[unsigned(min(place + 3, last))])]
    simd.preread((address_of(bags.pieces) + later, address_of(inputs.gains) + later), ((0,), (64,)))
    soon = words[unsigned(min(place + 1, last))]
    for piece in range(bags.starts[unsigned(soon)], bags.starts[unsigned(soon + 1)]):
        prefetch_row(
            locate(inputs.table, signed(bags.pieces[unsigned(piece)])), inputs.gathered.size
        )


@routine
def gather(inputs: Inputs, windows: Windows, first: int, last: int) -> int:
    """Give a row to each token in the windows of centres first..last-1. Returns those gathered."""
    count, start, stop = 0, first, last
    for centre in range(first, last):
        start, stop = (
            min(start, windows.left[unsigned(centre)]),
            max(stop, windows.right[unsigned(centre)]),
        )
    for position in range(start, stop):
        word = signed(windows.words[unsigned(position)])
        if word < inputs.plain_words:
            inputs.addresses[unsigned(position)] = locate(inputs.table, word)
            continue
        if inputs.place_of[unsigned(word)] == 0:
            inputs.gathered_words[unsigned(count)] = word
            count = inputs.place_of[unsigned(word)] = count + 1
        inputs.addresses[unsigned(position)] = row(
            inputs.gathered, 2 * inputs.place_of[unsigned(word)] - 2
        )
    size, stride, zeros = inputs.gathered.size, inputs.gathered.stride, inputs.spare.address
    for place in range(count):
        target = row(inputs.gathered, 2 * place)
        if len(inputs.bands):
            _widen(inputs.bands, signed(inputs.gathered_words[place]), target, stride, size)
        else:
            _fetch_bags(inputs, place, count - 1)
            pieces = _list_bag(inputs, signed(inputs.gathered_words[place]), zeros)
            sum_rows((target, target + stride), pieces, 1 / pieces.length, zeros, size)
    return count


@routine
def scatter(inputs: Inputs, count: int, learning: bool) -> None:
    size, stride = inputs.gathered.size, inputs.gathered.stride
    for place in range(count):
        word, moved = signed(inputs.gathered_words[place]), row(inputs.gathered, 2 * place)
        inputs.place_of[word] = 0
        if learning and len(inputs.bands):
            _narrow(inputs.bands, inputs.gains, word, moved, stride, size)
        elif learning:
            # As in fastText, each piece gets the whole change, so their mean moves by that change.
            gains = address_of(inputs.gains) + inputs.bags.starts[word] * FLOAT_BYTES
            pieces = _list_bag(inputs, word, row(inputs.spare, signed(1)))
            spread_change(pieces, gains, (moved, moved + stride), size)


@inlined
def _widen(bands: NDArray[np.int64], word: int, target: int, stride: int, size: int) -> None:
    narrow, width, projection, _ = _band_of(bands, word)
    clear(target, size)
    for k in range(width):
        add_scaled(target, simd.read(narrow, k * FLOAT_BYTES), projection + k * stride, size)
    copy_scaled(target + stride, 1.0, target, size)


@inlined
def _narrow(
    bands: NDArray[np.int64],
    gains: NDArray[np.float32],
    word: int,
    change: int,
    stride: int,
    size: int,
) -> None:
    add_scaled(change, single(-1), change + stride, size)
    narrow, width, projection, band = _band_of(bands, word)
    for k in range(width):
        weight, direction = simd.read(narrow, k * FLOAT_BYTES), projection + k * stride
        simd.write(narrow, k * FLOAT_BYTES, weight + dot(direction, change, size))
        add_scaled(direction, gains[band] * weight, change, size)


@kernel
def compose_bags(table: Rows, bags: Bags, means: Rows) -> None:
    for word in range(means.height):
        start, stop = bags.starts[word], bags.starts[word + 1]
        for piece in range(start, stop):
            prefetch_row(row(table, bags.pieces[min(piece + 8, len(bags.pieces) - 1)]), table.size)
            add_scaled(
                row(means, word), 1 / (stop - start), row(table, bags.pieces[piece]), table.size
            )


@inlined
def context_position(windows: Windows, centre: int, index: int) -> int:
    position = windows.left[unsigned(centre)] + index
    return position + (position >= centre)


@inlined
def _list_context(inputs: Inputs, windows: Windows, centre: int, padding: int) -> RowList:
    count = context_size(windows, centre)
    for index in range(count):
        position = context_position(windows, centre, index)
        inputs.listed[unsigned(index)] = inputs.addresses[unsigned(position)]
    inputs.listed[unsigned(count)] = padding
    return RowList(address_of(inputs.listed), count)


@inlined
def gather_mean(inputs: Inputs, windows: Windows, centre: int, slot: int) -> int:
    """CBOW's input: the mean of the context's rows. With none, the row is left as it was."""
    mean, zeros = row(inputs.means, 2 * slot), inputs.spare.address
    context = _list_context(inputs, windows, centre, zeros)
    sum_rows(
        (mean, mean + inputs.means.stride), context, 1 / context.length, zeros, inputs.means.size
    )
    return mean


@inlined
def scatter_mean(inputs: Inputs, windows: Windows, centre: int, slot: int) -> None:
    """Each context row gets the mean's whole change, not 1/n of it, as in every other word2vec."""
    mean = row(inputs.means, 2 * slot)
    context = _list_context(inputs, windows, centre, row(inputs.spare, signed(1)))
    moved = mean, mean + inputs.means.stride
    spread_change(context, address_of(inputs.ones), moved, inputs.means.size)


@inlined
def turns_for(inputs: Inputs, context: int, most: int) -> int:
    """A window with more than `most` inputs trains a few on each of several turns over the chunk.

    All at once they would drag the same few outputs far off, and would share one draw of noise.
    """
    return 1 if inputs.cbow or context <= most else (context + most - 1) // most


@inlined
def takes_part(inputs: Inputs, windows: Windows, centre: int, turn: int, most: int) -> bool:
    return context_size(windows, centre) > turn * most


@inlined
def open_window(inputs: Inputs, windows: Windows, centre: int, turn: int, most: int) -> RowList:
    """The rows that predict the centre: CBOW's mean, or this turn's share of the context."""
    count, size = 0, context_size(windows, centre)
    if inputs.cbow:
        count, inputs.listed[0] = 1, gather_mean(inputs, windows, centre, signed(0))
    else:
        index, turns = turn, turns_for(inputs, size, most)
        while index < size:
            position = context_position(windows, centre, index)
            inputs.listed[unsigned(count)] = inputs.addresses[unsigned(position)]
            index, count = index + turns, count + 1
    return RowList(address_of(inputs.listed), count)


@inlined
def close_window(inputs: Inputs, windows: Windows, centre: int) -> None:
    if inputs.cbow:
        scatter_mean(inputs, windows, centre, signed(0))
