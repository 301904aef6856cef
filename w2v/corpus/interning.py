"""Cutting UTF-8 text into tokens and numbering them, in a hash table that threads can share.

`look_up` only reads the table, so many blocks go through it at once. The few tokens that it does
not find are left for `insert`, which runs alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.bytes import blanks_among, load_eight, lowest_bit
from w2v.kernels.compiler.jit import inlined, int64, kernel, uint64
from w2v.kernels.rows import address_of

Bytes = NDArray[np.uint8]
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]

LINE_END = -1
TOO_LONG = -2
_NEW = -3  # _NEW - i stands for the new token that starts at byte i of the block

IN_TOKEN, ENDS_TOKEN, ENDS_LINE = 0, 1, 2  # the values of `roles`, which is indexed by byte
PADDING = 64  # bytes that must follow a text's last separator, and the last spelling
STRETCH = 4096  # bytes that are cut into tokens before those are looked up
_AHEAD = 8  # how many tokens ahead a hash slot is prefetched
_HASH_BITS = (1 << 31) - 1
_SPELLING_END = 0x1E
_MIXER = uint64(0x9E3779B97F4A7C15)  # 2^64 / the golden ratio


class Table(NamedTuple):
    slots: Int64s  # hash << 32 | id + 1, or 0; a power of two, at most half full
    spellings: Bytes  # each token followed by _SPELLING_END
    starts: Int64s  # by id, in `spellings`
    counts: Int64s


@inlined
def _last_bytes(text: int, at: int, end: int) -> uint64:
    """The one to eight bytes from `at` to `end`, as a number."""
    return load_eight(text, at) << uint64(8 * (8 - (end - at)))


@inlined
def _hash(text: int, start: int, end: int) -> int:
    """A 31-bit multiplicative hash of bytes start to end at the address `text`."""
    state = uint64(end - start)
    while end - start > 8:
        state = (state ^ load_eight(text, start)) * _MIXER
        state ^= state >> uint64(32)
        start += 8
    state ^= _last_bytes(text, start, end)
    return int64((state ^ state >> uint64(29)) * _MIXER >> uint64(33))


@inlined
def _matches(table: Table, token: int, text: int, start: int, end: int) -> bool:
    first = table.starts[uint64(token)]
    if table.starts[uint64(token + 1)] - first - 1 != end - start:
        return False
    known = address_of(table.spellings) + first - start
    while end - start > 8 and load_eight(known, start) == load_eight(text, start):
        start += 8
    return end - start <= 8 and _last_bytes(known, start, end) == _last_bytes(text, start, end)


@inlined
def _find(table: Table, text: int, start: int, end: int, code: int) -> int:
    """Linear probing: the slot that holds the token, or the empty one where it belongs."""
    mask = len(table.slots) - 1
    slot = code & mask
    while table.slots[uint64(slot)]:
        entry = table.slots[uint64(slot)]
        if entry >> 32 == code and _matches(table, (entry & 0xFFFFFFFF) - 1, text, start, end):
            break
        slot = (slot + 1) & mask
    return slot


@inlined
def _preread_slot(table: Table, code: int) -> None:
    simd.preread(address_of(table.slots), 8 * (code & len(table.slots) - 1))


@inlined
def id_of(table: Table, text: Bytes, start: int, end: int) -> int:
    """That of the token text[start:end], or -1."""
    address = address_of(text)
    slot = _find(table, address, start, end, _hash(address, start, end))
    return (table.slots[uint64(slot)] & 0xFFFFFFFF) - 1


@inlined
def _cut(text: Bytes, roles: Bytes, first: int, start: int, ends: Int64s) -> int:
    """Write `end << 31 | hash` for each token in a STRETCH of the text. Returns their number."""
    count, address = 0, address_of(text)
    for at in range(first, min(first + STRETCH, len(text) - PADDING), 64):
        blanks = blanks_among(address, at)
        while blanks:
            end = at + lowest_bit(blanks)
            blanks &= blanks - uint64(1)  # clears that bit
            if roles[text[uint64(end)]] != IN_TOKEN:
                ends[uint64(count)] = end << 31 | _hash(address, start, max(end, start + 1))
                count += 1
                start = end + 1
    return count


@kernel
def look_up(
    table: Table,
    text: Bytes,
    roles: Bytes,
    longest: int,
    ids: Int32s,
    misses: Int64s,
    own_counts: Int64s,
    ends: Int64s,
) -> tuple[int, int]:
    """Write the block's ids, and `index << 31 | hash` of each new one. Returns both lengths.

    Frequent tokens occur early and get low ids. They are counted in the thread's `own_counts`,
    so that no counter is contended. `ends` is scratch for a STRETCH of separators.
    """
    count, missed, start = 0, 0, int64(0)
    for first in range(0, len(text) - PADDING, STRETCH):
        found = _cut(text, roles, first, start, ends)
        for index in range(found):
            _preread_slot(table, ends[uint64(min(index + _AHEAD, found - 1))])
            end, code = ends[uint64(index)] >> 31, ends[uint64(index)] & _HASH_BITS
            token = TOO_LONG
            if start < end <= start + longest:
                slot = _find(table, address_of(text), start, end, code)
                token = (table.slots[uint64(slot)] & 0xFFFFFFFF) - 1
                if token < 0:
                    token = _NEW - start
                    misses[uint64(missed)] = count << 31 | code
                    missed += 1
                elif token < len(own_counts):
                    own_counts[uint64(token)] += 1
                else:
                    simd.increment_atomically(address_of(table.counts) + 8 * token)
            # To avoid branches, each id is always written, and kept only if `count` moves past it.
            ids[uint64(count)] = token
            count += end > start
            ids[uint64(count)] = LINE_END
            count += roles[text[uint64(end)]] == ENDS_LINE
            start = end + 1
    return count, missed


@kernel
def insert(table: Table, size: int, text: Bytes, roles: Bytes, ids: Int32s, misses: Int64s) -> int:
    """Give ids to what `look_up` missed, in a table with room for them. Returns its new size."""
    for miss in range(len(misses)):
        _preread_slot(table, misses[uint64(min(miss + _AHEAD, len(misses) - 1))])
        index, code = misses[miss] >> 31, misses[miss] & _HASH_BITS
        start = _NEW - ids[index]
        end = start + 1
        while roles[text[end]] == IN_TOKEN:
            end += 1
        slot = _find(table, address_of(text), start, end, code)
        if not table.slots[slot]:
            table.slots[slot] = code << 32 | size + 1
            shift = table.starts[size] - start
            for at in range(start, end):
                table.spellings[shift + at] = text[at]
            table.spellings[shift + end] = _SPELLING_END
            size += 1
            table.starts[size] = shift + end + 1
        token = (table.slots[slot] & 0xFFFFFFFF) - 1
        ids[index] = token
        table.counts[token] += 1
    return size


@kernel
def rehash(old: Int64s, new: Int64s) -> None:
    mask = len(new) - 1
    for index in range(len(old)):
        if old[index]:
            slot = old[index] >> 32 & mask
            while new[slot]:
                slot = (slot + 1) & mask
            new[slot] = old[index]


@kernel
def translate(ids: Int32s, starts: Int32s, replacements: Int32s, out: Int32s, squeeze: bool) -> int:
    """Replace id i by replacements[starts[i]:starts[i + 1]], and if `squeeze` drop empty lines.

    Returns the entries needed, which may be more than `out` had room for.
    """
    count, line_is_empty = 0, False
    for index in range(len(ids)):
        token = ids[uint64(index)]
        if token >= 0:
            for at in range(starts[uint64(token)], starts[uint64(token + 1)]):
                out[uint64(min(count, len(out) - 1))] = replacements[uint64(at)]
                count, line_is_empty = count + 1, False
        elif token == LINE_END and not line_is_empty:
            out[min(count, len(out) - 1)] = LINE_END
            count, line_is_empty = count + 1, squeeze
    return count
