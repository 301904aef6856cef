"""Subwords, as in fastText: the character n-grams of `<word>`, hashed into buckets.

With lengths 3-4, `cat` has the n-grams <ca, cat, at>, <cat and cat>.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.files.container import Stored
from w2v.runtime.arrays import Matrix
from w2v.vectors.search import group_means, mean_row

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
    return hash_keys(as_keys(words), lengths, buckets)


def as_keys(words: Sequence[str]) -> list[bytes]:
    return [word.encode(errors="replace") for word in words]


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


@dataclass(frozen=True, eq=False)
class SubwordTable:
    """The rows of n-grams. A word's vector is the mean of those and of its own row, if it has one.

    An n-gram whose bucket has no row counts as zeros, which is what fastText computes from the same
    rows; or it is left out, if the table `skips_missing`. That changes only the vector's length.

    Any n-gram may hash to a bucket that is in use, so a word gets no vector unless it shares an
    n-gram with the `vocabulary`. Other tools' models skip that check, and answer for every word.
    """

    lengths: tuple[int, int]
    buckets: int
    used: NDArray[np.int32]  # the buckets that have a row, in order
    table: Stored  # ends with those rows
    offset: Matrix  # which is subtracted from each
    vocabulary: bytes | None = None  # every `<word>`, as `marked` joins them
    skips_missing: bool = False

    @property
    def rows(self) -> Matrix:
        """The n-grams' rows, one for each of `used`."""
        table = self.table.checked()
        return table[len(table) - len(self.used) :]

    def places(self, buckets: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Each bucket's place among `rows`, and whether it has one."""
        places = np.searchsorted(self.used, buckets)
        return places, places < np.searchsorted(self.used, buckets, "right")

    def __call__(self, word: str) -> Matrix | None:
        """The vector of an out-of-vocabulary word."""
        if self.vocabulary and not shares_an_ngram(word, self.vocabulary, self.lengths[0]):
            return None
        places, has_row = self.places(hash_ngrams([word], self.lengths, self.buckets).buckets)
        if not has_row.any():
            return None
        mean = mean_row(self.rows[places[has_row]]) - self.offset
        return mean if self.skips_missing else mean * np.float32(has_row.mean())

    def word_vectors(self, keys: Sequence[bytes], first: int) -> Matrix:
        """Those of the words whose own rows are in `table`, from `first` on."""
        table, (starts, buckets) = self.table.checked(), hash_keys(keys, self.lengths, self.buckets)
        ngram_rows = self.places(buckets)[0] + len(table) - len(self.used)
        members = np.insert(ngram_rows, starts[:-1], first + np.arange(len(keys)))
        return group_means(table, members, np.diff(starts) + 1)

    def own_rows(
        self, keys: Sequence[bytes], vectors: Matrix, rows_of: Callable[[Any], Matrix] | None = None
    ) -> Matrix:
        """The inverse: the own rows that give these words these vectors.

        `rows_of` gives other rows for the buckets than the table's, as after an alignment.
        """
        starts, buckets = hash_keys(keys, self.lengths, self.buckets)
        distinct, members = np.unique(buckets, return_inverse=True)
        means = group_means((rows_of or self.rows_of)(distinct), members, sizes := np.diff(starts))
        return ((sizes[:, None] + 1.0) * vectors - sizes[:, None] * means).astype(np.float32)

    def rows_of(self, buckets: NDArray[np.int32]) -> Matrix:
        """A row for each of these buckets: zeros, if it has none."""
        places, has_row = self.places(buckets)
        return np.where(has_row[:, None], self.rows[places * has_row] - self.offset, np.float32(0))
