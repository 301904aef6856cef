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
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import float32, inlined, int64, kernel, method, routine, uint64
from w2v.kernels.hot_rows import HotRows, locate
from w2v.kernels.rows import (
    Rows,
    Scratch,
    add_scaled,
    address_of,
    clear,
    copy_scaled,
    prefetch_row,
    row,
    vectors,
)
from w2v.kernels.simd import FLOAT_BYTES
from w2v.runtime.arrays import Matrix, Weights
from w2v.vectors.subwords import Ngrams, hash_ngrams
from w2v.word2vec.inputs.embedding import Embedding
from w2v.word2vec.inputs.gathering import Composed
from w2v.word2vec.inputs.sides import Frequencies, InputSide, Matrices
from w2v.word2vec.models.parts import Parts

_MAX_LOAD = 1.5
_LOADS = 1 << 14  # kept by the low bits of a row's slot. A clash only adds a little load.
_FROZEN = _LOADS  # the place of one more load, which is infinite
_AHEAD = 12  # rows


class Subwords(NamedTuple):
    """A `RowComposer`. Word w has the rows in slots[starts[w]:starts[w + 1]].

    Most of its time is spent waiting for memory. So a batch's rows are first listed, and each is
    prefetched while an earlier one is added.
    """

    starts: NDArray[np.int64]
    slots: NDArray[np.int32]  # negative, as ~slot, for a row that is frozen
    closing: float  # one occurrence of a word closes 1 - e^-closing of its distance
    loads: NDArray[np.float32]  # this and the rest are scratch
    listed: NDArray[np.int64]  # the rows' addresses, bag after bag, after _AHEAD unused entries
    load_of: NDArray[np.int32]  # the place of each among the `loads`
    ends: NDArray[np.int64]  # the bag at a place runs from ends[place] to ends[place + 1]

    @method
    def compose(self, table: HotRows, composed: Composed, count: int) -> None:
        _list_bags(self, table, composed, count)
        size = table.shared.size
        for place in range(count):
            start, end, mean = self.ends[place], self.ends[place + 1], row(composed.rows, 2 * place)
            clear(mean, size)
            scale = float32(1) / float32(end - start)
            for index in range(start, end):
                source, upcoming = self.listed[uint64(index)], self.listed[uint64(index + _AHEAD)]
                _add_prefetching(mean, scale, source, size, upcoming)
            copy_scaled(row(composed.rows, 2 * place + 1), 1.0, mean, size)

    @method
    def pass_back(self, table: HotRows, composed: Composed, count: int) -> None:
        size = table.shared.size
        for place in range(count - 1, -1, -1):  # the last rows read may still be in the cache
            change = row(composed.rows, 2 * place)
            add_scaled(change, float32(-1), row(composed.rows, 2 * place + 1), size)
            for index in range(self.ends[place + 1] - 1, self.ends[place] - 1, -1):
                load = max(self.loads[uint64(self.load_of[uint64(index)])], float32(_MAX_LOAD))
                target, upcoming = self.listed[uint64(index)], self.listed[uint64(index - _AHEAD)]
                _add_prefetching(target, float32(_MAX_LOAD) / load, change, size, upcoming)


@routine
def _list_bags(bags: Subwords, table: HotRows, composed: Composed, count: int) -> None:
    clear(address_of(bags.loads), int64(_LOADS * FLOAT_BYTES))
    end = bags.ends[0]
    for place in range(count):
        _prefetch_later_bags(bags, composed.words, place, count - 1)
        word = int64(composed.words[uint64(place)])
        load = float32(-math.expm1(-bags.closing * composed.occurrences[uint64(place)]))
        for index in range(bags.starts[uint64(word)], bags.starts[uint64(word + 1)]):
            slot = int64(bags.slots[uint64(index)])
            load_at = _FROZEN if slot < 0 else slot & _LOADS - 1
            bags.listed[uint64(end)] = locate(table, max(slot, ~slot))
            bags.load_of[uint64(end)] = load_at
            bags.loads[uint64(load_at)] += load
            end += 1
        bags.ends[uint64(place + 1)] = end


@inlined
def _prefetch_later_bags(bags: Subwords, words: NDArray[np.int32], place: int, last: int) -> None:
    """First where a word's list is, and some words later the list."""
    far, near = words[uint64(min(place + 12, last))], words[uint64(min(place + 6, last))]
    simd.preread(address_of(bags.starts), bags.starts.itemsize * far)
    simd.preread(address_of(bags.slots) + bags.slots.itemsize * bags.starts[uint64(near)], (0, 64))


@inlined
def _add_prefetching(target: int, scale: float, source: int, size: int, upcoming: int) -> None:
    for at in vectors(size):
        simd.prefetch(upcoming, at)
        simd.accumulate_product(target, at, simd.splat(scale), simd.load(source, at))


@kernel
def _compose_all(
    table: Rows,
    starts: NDArray[np.int64],
    rows: NDArray[np.int32],
    total: NDArray[np.float64],
    means: Matrix,
) -> None:
    """Sums are taken in float64, so that the same rows give the same vector in every reader."""
    for word in range(len(means)):
        for index in range(starts[word], starts[word + 1]):
            prefetch_row(row(table, rows[min(index + 8, len(rows) - 1)]), table.size)
            source = row(table, rows[index])
            for column in range(len(total)):
                total[uint64(column)] += simd.read(source, column * FLOAT_BYTES)
        for column in range(len(total)):
            means[word, uint64(column)] = total[uint64(column)] / (starts[word + 1] - starts[word])
            total[uint64(column)] = 0


class SubwordEmbedding(Embedding):
    """`input` has the words' rows, and then one for each hash bucket that some word uses."""

    def __init__(
        self,
        side: InputSide,
        batch: int,
        keeps_hot_rows: bool,
        words: Sequence[str],
        frozen: NDArray[np.int64],
        curvature: float,
        kept_buckets: NDArray[np.int32] | None,
    ) -> None:
        """An earlier model's `kept_buckets` have rows even if no word uses them."""
        super().__init__(side, batch, keeps_hot_rows)
        self.plain_words, self._curvature = 0, curvature
        ngrams = Ngrams(np.zeros(side.words + 1, np.int64), np.zeros(0, np.int32))
        if side.config.subwords:
            ngrams = hash_ngrams(words, side.config.subwords, side.config.buckets)
        self.buckets, places = np.unique(ngrams.buckets, return_inverse=True)
        if kept_buckets is not None:
            used, self.buckets = self.buckets, np.union1d(self.buckets, kept_buckets)
            places = np.searchsorted(self.buckets, used)[places]
        # Word w has rows[starts[w]:starts[w + 1]], its own first.
        own_rows, ngram_rows = np.arange(side.words), side.words + places
        self.starts = ngrams.starts + np.arange(side.words + 1)
        self.rows = np.insert(ngram_rows, ngrams.starts[:-1], own_rows).astype(np.int32)
        is_frozen = np.isin(np.arange(side.words), frozen)
        self._frozen_rows = self.rows[np.repeat(is_frozen, np.diff(self.starts))]

    def matrices(self, frequencies: Frequencies) -> Matrices:
        by_row = np.bincount(
            self.rows,
            np.repeat(frequencies, np.diff(self.starts)),
            self.side.words + len(self.buckets),
        )
        return super().matrices(by_row.astype(np.float64))

    def has_trained_rows(self, is_trained: NDArray[np.bool_]) -> NDArray[np.bool_]:
        is_updated = self.matrices(is_trained.astype(np.float64))["input"].updates > 0
        return np.logical_or.reduceat(is_updated[self.rows], self.starts[:-1])

    def parts(self) -> Parts:
        return {"buckets": self.buckets} if self.side.config.subwords else {}

    def word_vectors(self, weights: Weights) -> Matrix | None:
        if not self.side.config.subwords:
            return None
        dim = self.side.config.dim
        means = np.empty((self.side.words, dim), np.float32)
        _compose_all(Rows.of(weights["input"]), self.starts, self.rows, np.zeros(dim), means)
        return means

    def set_vectors(self, weights: Weights, vectors: Matrix) -> None:
        """Other words share a word's n-grams, so its own row makes up the whole difference."""
        composed, count = self.word_vectors(weights), len(vectors)
        if composed is None:
            return super().set_vectors(weights, vectors)
        sizes = np.diff(self.starts[: count + 1]).astype(np.float32)
        weights["input"][:count] += sizes[:, None] * (vectors - composed[:count])

    @cached_property
    def _slots(self) -> NDArray[np.int32]:
        slots = self.hot_row_plan.slots(self.side.words + len(self.buckets))
        slots[self._frozen_rows] = ~slots[self._frozen_rows]
        return slots[self.rows]

    def composer(self, weights: Weights, scratch: Scratch) -> Subwords:
        most_rows = np.sort(np.diff(self.starts))[-self.most_composed :].sum() + 2 * _AHEAD
        return Subwords(
            self.starts,
            self._slots,
            closing=self._curvature * self.side.config.lr * self.side.rows,
            loads=np.full(_LOADS + 1, np.inf, np.float32),
            listed=np.zeros(most_rows, np.int64),
            load_of=np.zeros(most_rows, np.int32),
            ends=np.full(self.most_composed + 1, _AHEAD, np.int64),
        )
