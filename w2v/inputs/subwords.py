"""A word as the mean of a bag of rows: its own, and with --subwords those of its n-grams.

    x = (row of the word + sum of the rows of its n-grams) / (1 + n-grams)

As in fastText, each row gets the whole change to x, so that their mean moves by that change. A
frozen word is a bag whose rows take none of it.

An n-gram takes a step from each word of a batch that has it, and those steps never saw each other.
Each is expected to close some fraction of its word's distance to the optimum. The sum of those
fractions is the n-gram's load. Past _MAX_LOAD its steps are scaled down, or they would overshoot.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.inputs.embedding import Embedding
from w2v.inputs.gathering import Composed
from w2v.inputs.sides import Frequencies, InputSide, Matrices
from w2v.kernels import simd
from w2v.kernels.compiler.jit import float32, inlined, int64, kernel, method, uint64
from w2v.kernels.hot_rows import HotRows, locate
from w2v.kernels.rows import (
    RowList,
    Rows,
    Scratch,
    add_scaled,
    address_of,
    clear,
    new_matrix,
    prefetch_row,
    row,
)
from w2v.kernels.sums import spread_change, sum_rows
from w2v.models.parts import Parts
from w2v.runtime.arrays import Matrix, Weights
from w2v.tokens.ngrams import Ngrams, hash_ngrams

_MAX_LOAD = 1.5
_LOADS = 1 << 14  # kept by the low bits of a row's slot. A clash only adds a little load.


class Subwords(NamedTuple):
    """A `Composer`. Word w has the rows in slots[starts[w]:starts[w + 1]]."""

    starts: NDArray[np.int64]
    slots: NDArray[np.int32]
    learns: NDArray[np.bool_]  # whether each of those may change
    closing: float  # one occurrence of a word closes 1 - e^-closing of its distance
    loads: NDArray[np.float32]  # this and the rest are scratch
    gains: NDArray[np.float32]  # the fraction of the change that each row of one bag takes
    listed: NDArray[np.int64]  # the addresses of one bag's rows
    spare: Rows

    @method
    def compose(self, table: HotRows, composed: Composed, place: int, count: int) -> None:
        _prefetch_later_bags(self, table, composed.words, place, count - 1)
        if place == 0:
            clear(address_of(self.loads), self.loads.nbytes)
        word = int64(composed.words[place])
        bag, mean = _list_bag(self, table, word), row(composed.rows, 2 * place)
        sum_rows(bag, 1 / bag.length, mean, self.spare, mean)
        load = float32(-math.expm1(-self.closing * composed.occurrences[place]))
        for index in range(self.starts[word], self.starts[word + 1]):
            self.loads[_load_of(self, index)] += load

    @method
    def pass_back(self, table: HotRows, composed: Composed, place: int) -> None:
        word = int64(composed.words[place])
        start, bag = self.starts[word], _list_bag(self, table, word)
        for index in range(bag.length):
            load = max(self.loads[_load_of(self, start + index)], float32(_MAX_LOAD))
            learns = self.learns[uint64(start + index)]
            self.gains[uint64(index)] = float32(_MAX_LOAD) / load if learns else float32(0)
        moved = row(composed.rows, 2 * place)
        spread_change(bag, address_of(self.gains), moved, self.spare, moved)


@inlined
def _load_of(bags: Subwords, index: int) -> int:
    return uint64(bags.slots[uint64(index)] & _LOADS - 1)


@inlined
def _list_bag(bags: Subwords, table: HotRows, word: int) -> RowList:
    start = bags.starts[uint64(word)]
    size = bags.starts[uint64(word + 1)] - start
    for index in range(size):
        bags.listed[uint64(index)] = locate(table, int64(bags.slots[uint64(start + index)]))
    return RowList(address_of(bags.listed), size)


@inlined
def _prefetch_later_bags(
    bags: Subwords, table: HotRows, words: NDArray[np.int32], place: int, last: int
) -> None:
    """Each fetch needs the one before: where a word's list is, then the list, then its rows."""
    sixth, third = words[uint64(min(place + 6, last))], words[uint64(min(place + 3, last))]
    following = words[uint64(min(place + 1, last))]
    simd.preread(address_of(bags.starts), bags.starts.itemsize * sixth)
    simd.preread(address_of(bags.slots) + bags.slots.itemsize * bags.starts[uint64(third)], (0, 64))
    simd.preread(address_of(bags.learns), bags.starts[uint64(third)])
    for index in range(bags.starts[uint64(following)], bags.starts[uint64(following + 1)]):
        prefetch_row(locate(table, int64(bags.slots[uint64(index)])), table.shared.size)


@kernel
def _compose_all(
    table: Rows, starts: NDArray[np.int64], rows: NDArray[np.int32], means: Rows
) -> None:
    for word in range(means.height):
        scale = 1 / (starts[word + 1] - starts[word])
        for index in range(starts[word], starts[word + 1]):
            prefetch_row(row(table, rows[min(index + 8, len(rows) - 1)]), table.size)
            add_scaled(row(means, word), scale, row(table, rows[index]), table.size)


class SubwordEmbedding(Embedding):
    """`input` has the words' rows, and then one for each hash bucket that some word uses."""

    def __init__(
        self,
        side: InputSide,
        batch: int,
        keeps_hot_rows: bool,
        words: Sequence[str],
        frozen_words: int,
        curvature: float,
    ) -> None:
        super().__init__(side, batch, keeps_hot_rows)
        self.plain_words, self._curvature = 0, curvature
        ngrams = Ngrams(np.zeros(side.words + 1, np.int64), np.zeros(0, np.int32))
        if side.config.subwords:
            ngrams = hash_ngrams(words, side.config.subwords, side.config.buckets)
        self.buckets, places = np.unique(ngrams.buckets, return_inverse=True)
        # Word w has rows[starts[w]:starts[w + 1]], its own first.
        own_rows, ngram_rows = np.arange(side.words), side.words + places
        self.starts = ngrams.starts + np.arange(side.words + 1)
        self.rows = np.insert(ngram_rows, ngrams.starts[:-1], own_rows).astype(np.int32)
        self._frozen_rows = self.rows[: self.starts[frozen_words]]

    def matrices(self, frequencies: Frequencies) -> Matrices:
        by_row = np.bincount(self.rows, np.repeat(frequencies, np.diff(self.starts)))
        return super().matrices(by_row.astype(np.float64))

    def has_trained_rows(self, is_trained: NDArray[np.bool_]) -> NDArray[np.bool_]:
        is_updated = self.matrices(is_trained.astype(np.float64))["input"].updates > 0
        return np.logical_or.reduceat(is_updated[self.rows], self.starts[:-1])

    def record(self, parts: Parts) -> Parts:
        return replace(parts, buckets=self.buckets) if self.side.config.subwords else parts

    def word_vectors(self, weights: Weights) -> Matrix | None:
        if not self.side.config.subwords:
            return None
        means = new_matrix(self.side.words, self.side.config.dim)
        _compose_all(Rows.of(weights["input"]), self.starts, self.rows, Rows.of(means))
        return means

    def set_vectors(self, weights: Weights, vectors: Matrix) -> None:
        """Other words share a word's n-grams, so its own row makes up the whole difference."""
        composed, count = self.word_vectors(weights), len(vectors)
        if composed is None:
            return super().set_vectors(weights, vectors)
        sizes = np.diff(self.starts[: count + 1]).astype(np.float32)
        weights["input"][:count] += sizes[:, None] * (vectors - composed[:count])

    @cached_property
    def _slots_and_learns(self) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        learns = np.ones(self.side.words + len(self.buckets), np.bool_)
        learns[self._frozen_rows] = False
        return self.hot_row_plan.slots(len(learns))[self.rows], learns[self.rows]

    def composer(self, weights: Weights, scratch: Scratch) -> Subwords:
        config, largest = self.side.config, int(np.diff(self.starts).max())
        return Subwords(
            self.starts,
            *self._slots_and_learns,
            closing=self._curvature * config.lr * self.side.rows,
            loads=np.zeros(_LOADS, np.float32),
            gains=np.zeros(largest + 1, np.float32),  # an odd list is padded
            listed=np.zeros(largest + 1, np.int64),
            spare=scratch.rows(2, config.dim),
        )
