"""The pieces of a word, as in fastText: the character n-grams of `<word>`, hashed into buckets.

With lengths 3-4, `cat` has the pieces <ca, cat, at>, <cat and cat>.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_FNV_OFFSET, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


class Pieces(NamedTuple):
    """Word w has the pieces buckets[starts[w]:starts[w + 1]]."""

    starts: NDArray[np.int64]
    buckets: NDArray[np.int32]


def hash_pieces(words: Sequence[str], lengths: tuple[int, int], buckets: int) -> Pieces:
    """Hash with 32-bit FNV-1a, growing the pieces that start at every character at once."""
    marked = [f"<{word}>" for word in words]
    text = np.frombuffer("".join(marked).encode(errors="replace"), np.int8)
    signed_bytes = text.astype(np.uint32)  # fastText sign-extends each byte
    first_byte = np.flatnonzero(text & -0x40 != -0x80)  # of each character
    byte_counts = np.diff(first_byte, append=len(text))
    sizes = np.fromiter(map(len, marked), np.int64, len(marked))
    ends = np.cumsum(sizes)
    remaining = np.repeat(ends, sizes) - np.arange(len(first_byte))

    shortest, longest = lengths
    table = np.full((len(first_byte), longest - shortest + 1), -1, np.int32)
    start, state = np.arange(len(first_byte)), np.full(len(first_byte), _FNV_OFFSET)
    for length in range(1, longest + 1):
        fits = remaining[start] >= length
        start, state = start[fits], state[fits]
        last = start + length - 1
        state = (state ^ signed_bytes[first_byte[last]]) * _FNV_PRIME
        for byte in range(1, 4):
            wide = np.flatnonzero(byte_counts[last] > byte)
            state[wide] = (state[wide] ^ signed_bytes[first_byte[last[wide]] + byte]) * _FNV_PRIME
        if length >= shortest:
            table[start, length - shortest] = state % np.uint32(buckets)
    if shortest == 1:
        table[ends - sizes, 0] = table[ends - 1, 0] = -1  # a mark alone is no piece
    starts = np.append(0, np.cumsum((table >= 0).sum(axis=1))[ends - 1])
    return Pieces(starts, table[table >= 0])
