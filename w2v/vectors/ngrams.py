"""Subwords, as in fastText: the character n-grams of `<word>`, hashed into buckets.

With lengths 3-4, `cat` has the n-grams <ca, cat, at>, <cat and cat>.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_FNV_OFFSET, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


class Ngrams(NamedTuple):
    """Word w has the n-grams buckets[starts[w]:starts[w + 1]]."""

    starts: NDArray[np.int64]
    buckets: NDArray[np.int32]


def marked(words: Sequence[str]) -> bytes:
    """The words as one text, in which every n-gram of theirs can be found."""
    return f"<{'> <'.join(words)}>".encode(errors="replace")


def shares_an_ngram(word: str, vocabulary: bytes, shortest: int) -> bool:
    """Whether a word shares an n-gram with a `marked` vocabulary. The shortest ones suffice."""
    text = f"<{word}>"
    ngrams = (text[start : start + shortest] for start in range(len(text) - shortest + 1))
    return any(g.encode(errors="replace") in vocabulary for g in ngrams if g not in ("<", ">"))


def hash_ngrams(words: Sequence[str], lengths: tuple[int, int], buckets: int) -> Ngrams:
    return hash_keys([word.encode(errors="replace") for word in words], lengths, buckets)


def hash_keys(keys: Sequence[bytes], lengths: tuple[int, int], buckets: int) -> Ngrams:
    """Hash with 32-bit FNV-1a, extending the n-grams at all start positions together.

    A character is any byte and the UTF-8 continuation bytes after it, so a key need not be valid.
    """
    text = np.frombuffer(b"<" + b"><".join(keys) + b">", np.int8)
    signed_bytes = text.astype(np.uint32)  # fastText sign-extends each byte
    first_byte = np.flatnonzero(text & -0x40 != -0x80)  # of each character
    byte_counts = np.diff(first_byte, append=len(text))
    byte_ends = np.cumsum(np.fromiter(map(len, keys), np.int64, len(keys)) + 2)
    ends = np.searchsorted(first_byte, byte_ends)
    sizes = np.diff(ends, prepend=0)
    remaining = np.repeat(ends, sizes) - np.arange(len(first_byte))  # characters left in the word

    shortest, longest = lengths[0], min(lengths[1], int(sizes.max()))  # none outgrows its word
    table = np.full((len(first_byte), max(1, longest - shortest + 1)), -1, np.int32)
    start = np.arange(len(first_byte))
    state = np.full(len(first_byte), _FNV_OFFSET)  # the hash so far of the n-gram at each start
    for length in range(1, longest + 1):
        fits = remaining[start] >= length
        start, state = start[fits], state[fits]
        last = start + length - 1
        state = (state ^ signed_bytes[first_byte[last]]) * _FNV_PRIME
        for byte in range(1, byte_counts.max()):
            wide = np.flatnonzero(byte_counts[last] > byte)
            state[wide] = (state[wide] ^ signed_bytes[first_byte[last[wide]] + byte]) * _FNV_PRIME
        if length >= shortest:
            table[start, length - shortest] = state % np.uint32(buckets)
    if shortest == 1:
        table[ends - sizes, 0] = table[ends - 1, 0] = -1  # < or > alone is not an n-gram
    starts = np.append(0, np.cumsum((table >= 0).sum(axis=1))[ends - 1])
    return Ngrams(starts, table[table >= 0])
