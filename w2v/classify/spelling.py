"""A word's character n-grams, which count towards that word.

While a classifier is trained, a word stands for its own row and those of its n-grams:

    the word's vector = sum of share * row        the shares go by idf, and their squares add to 1

So a long word weighs no more than a short one. Afterwards that sum becomes the word's row, and
only an unknown word is cut into n-grams when a text is classified.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.classify.features import Bag, sum_repeats
from w2v.kernels.compiler.jit import inlined, int64, kernel, uint64
from w2v.kernels.rows import Rows, add_scaled, copy_scaled, row
from w2v.runtime.arrays import Matrix

# Of a bag, whose length is 1 unless its words share n-grams. A step grows with its square, so a
# list of like codes would overshoot.
_LONGEST = 1.5


class Spellings(NamedTuple):
    """The part that a checkpoint has. Word i has the entries starts[i]..starts[i + 1]-1."""

    spelling_starts: NDArray[np.int64]
    spelling_rows: NDArray[np.int32]  # the word's own comes first
    spelling_shares: Matrix

    @classmethod
    def of(
        cls, words: int, owners: NDArray[np.int64], rows: NDArray[np.int64], idf: Matrix
    ) -> tuple["Spellings", Matrix]:
        """Word owners[i] has the n-gram in rows[i]. Also returns each word's weight in a bag."""
        pairs = np.sort(np.append(np.arange(words) << 32 | np.arange(words), owners << 32 | rows))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]  # `hahaha` has `hah` once
        owners, rows = pairs >> 32, pairs & 0xFFFFFFFF
        lengths = np.sqrt(np.bincount(owners, idf[rows] ** 2, words)).astype(np.float32)
        starts = np.searchsorted(owners, np.arange(words + 1))
        return cls(starts, rows.astype(np.int32), idf[rows] / lengths[owners]), lengths

    def keeping(self, is_kept: NDArray[np.bool_]) -> "Spellings":
        """Those of the words that are kept, with the rows that are kept, numbered anew."""
        starts, rows, shares = self
        words = is_kept[: len(starts) - 1]
        stays = np.repeat(words, np.diff(starts)) & is_kept[rows]
        firsts = np.append(0, np.cumsum(stays))[starts[np.append(words, True)]]
        return Spellings(
            firsts, (np.cumsum(is_kept, dtype=np.int32) - 1)[rows[stays]], shares[stays]
        )

    def sum_into_words(self, inputs: Matrix) -> None:
        """Make each word's row its whole vector, in a matrix from `new_matrix`."""
        starts, rows, shares = map(np.array, self)  # a mapped file's are of another type to Numba
        _sum_rows(starts, rows, shares, Rows.of(inputs))


NO_SPELLINGS = Spellings(np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))


@inlined
def spell_bag(words: Spellings, bag: Bag, count: int, spelt: Bag) -> int:
    """Fill `spelt` with the bag's rows, and those that its words stand for. Returns how many."""
    listed, (starts, rows, shares) = int64(0), words
    for index in range(count):
        own, weight = int64(bag.rows[uint64(index)]), bag.weights[uint64(index)]
        if own + 1 < len(starts):
            for entry in range(starts[uint64(own)], starts[uint64(own + 1)]):
                spelt.rows[uint64(listed)] = rows[uint64(entry)]
                spelt.weights[uint64(listed)] = weight * shares[uint64(entry)]
                listed += 1
        else:
            spelt.rows[uint64(listed)], spelt.weights[uint64(listed)] = own, weight
            listed += 1
    if listed > count:
        listed = sum_repeats(spelt, listed)
    squares = 0.0
    for index in range(listed):
        squares += spelt.weights[uint64(index)] ** 2
    if squares > _LONGEST**2:
        for index in range(listed):
            spelt.weights[uint64(index)] *= _LONGEST / math.sqrt(squares)
    return listed


@kernel
def _sum_rows(
    starts: NDArray[np.int64], rows: NDArray[np.int32], shares: Matrix, inputs: Rows
) -> None:
    for word in range(len(starts) - 1):
        total = row(inputs, word)
        copy_scaled(total, shares[starts[word]], total, inputs.size)
        for entry in range(starts[word] + 1, starts[word + 1]):
            add_scaled(total, shares[entry], row(inputs, int64(rows[entry])), inputs.size)
