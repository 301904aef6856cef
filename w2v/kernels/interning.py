"""Cutting UTF-8 text into tokens and numbering them, in a hash table that threads can share.

`look_up` only reads the table, so many blocks go through it at once. The few tokens that it does
not find are left for `insert`, which runs alone.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.jit import inlined, kernel, signed

Bytes = NDArray[np.uint8]

LINE_END = -1
TOO_LONG = -2
_NEW = -3  # _NEW - i stands for the new token that starts at byte i of the block

IN_TOKEN, ENDS_TOKEN, ENDS_LINE = 0, 1, 2  # what a byte does
_SPELLING_END = 0x1E


class Table(NamedTuple):
    slots: NDArray[np.int64]  # hash << 32 | id + 1, or 0; a power of two, at most half full
    spellings: Bytes  # each token followed by _SPELLING_END
    starts: NDArray[np.int64]  # by id, in `spellings`
    counts: NDArray[np.int64]


@inlined
def _scan(text: Bytes, roles: Bytes, start: int) -> tuple[int, int]:
    """The end of the token at `start`, and its 31-bit hash. `text` must end with a separator."""
    end, state = uint64(start), uint64(0xCBF29CE484222325)
    while roles[text[end]] == IN_TOKEN:
        state = (state ^ uint64(text[end])) * uint64(0x100000001B3)
        end += uint64(1)
    return signed(end), signed(state * uint64(0x9E3779B97F4A7C15) >> uint64(33))


@inlined
def _find(table: Table, text: Bytes, start: int, end: int, code: int) -> int:
    """The slot that holds the token, or the empty one where it belongs."""
    mask = len(table.slots) - 1
    slot = code & mask
    while table.slots[slot]:
        if table.slots[slot] >> 32 == code:
            known = uint64(table.starts[(table.slots[slot] & 0xFFFFFFFF) - 1])
            at = uint64(start)
            while at < uint64(end) and table.spellings[known] == text[at]:
                known, at = known + uint64(1), at + uint64(1)
            if at == uint64(end) and table.spellings[known] == _SPELLING_END:
                break
        slot = (slot + 1) & mask
    return slot


@kernel
def look_up(
    table: Table,
    text: Bytes,
    roles: Bytes,
    longest: int,
    ids: NDArray[np.int32],
    misses: NDArray[np.int32],
    own_counts: NDArray[np.int64],
) -> tuple[int, int]:
    """Write the block's ids, and in `misses` the indices of the new ones. Returns both lengths.

    Common tokens are met early and get low ids. Those are counted in the thread's `own_counts`,
    so that no counter is contended.
    """
    count = missed = start = 0
    while start < len(text):
        end, code = _scan(text, roles, start)
        if end - start > longest:
            ids[count] = TOO_LONG
        elif end > start:
            token = (table.slots[_find(table, text, start, end, code)] & 0xFFFFFFFF) - 1
            ids[count] = token
            if token < 0:
                ids[count], misses[missed] = _NEW - start, count
                missed += 1
            elif token < len(own_counts):
                own_counts[token] += 1
            else:
                simd.increment_atomically(signed(table.counts.ctypes.data) + 8 * token)
        count += end > start
        ids[count] = LINE_END
        count += roles[text[end]] == ENDS_LINE
        start = end + 1
    return count, missed


@kernel
def insert(
    table: Table,
    size: int,
    text: Bytes,
    roles: Bytes,
    ids: NDArray[np.int32],
    misses: NDArray[np.int32],
) -> int:
    """Give ids to what `look_up` missed, in a table with room for them. Returns its new size."""
    for miss in range(len(misses)):
        start = _NEW - ids[misses[miss]]
        end, code = _scan(text, roles, start)
        slot = _find(table, text, start, end, code)
        if not table.slots[slot]:
            table.slots[slot] = code << 32 | size + 1
            shift = table.starts[size] - start
            for at in range(start, end):
                table.spellings[shift + at] = text[at]
            table.spellings[shift + end] = _SPELLING_END
            size += 1
            table.starts[size] = shift + end + 1
        token = (table.slots[slot] & 0xFFFFFFFF) - 1
        ids[misses[miss]] = token
        table.counts[token] += 1
    return size


@kernel
def rehash(old: NDArray[np.int64], new: NDArray[np.int64]) -> None:
    mask = len(new) - 1
    for index in range(len(old)):
        if old[index]:
            slot = old[index] >> 32 & mask
            while new[slot]:
                slot = (slot + 1) & mask
            new[slot] = old[index]


@kernel
def translate(
    ids: NDArray[np.int32],
    starts: NDArray[np.int32],
    replacements: NDArray[np.int32],
    out: NDArray[np.int32],
) -> int:
    """Replace id i by replacements[starts[i]:starts[i + 1]], and leave out empty lines.

    Returns the entries needed, which may be more than `out` had room for.
    """
    count, line_is_empty = 0, False
    for index in range(len(ids)):
        token = ids[index]
        if token >= 0:
            for at in range(starts[token], starts[token + 1]):
                out[min(count, len(out) - 1)] = replacements[at]
                count, line_is_empty = count + 1, False
        elif token == LINE_END and not line_is_empty:
            out[min(count, len(out) - 1)] = LINE_END
            count, line_is_empty = count + 1, True
    return count
