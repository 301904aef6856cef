"""A word as the mean of a bag of rows: its own, and with --subwords those of its pieces.

    x = (row of the word + sum of the rows of its pieces) / (1 + pieces)

As in fastText, each row gets the whole change to x, so that their mean moves by that change. A
frozen word is a bag whose rows take none of it.

An n-gram takes a step from each word of a batch that has it, and those steps never saw each other.
Each is expected to close some share of its word's gap to the optimum. The sum of those shares is
the n-gram's load, and past _MOST_LOAD its steps are scaled down, or they would overshoot.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.inputs.embedding import Embedding
from w2v.inputs.gathering import Inputs
from w2v.inputs.sides import Frequencies, Task
from w2v.kernels import simd
from w2v.kernels.compiler.jit import float32, inlined, int64, kernel, method, uint64
from w2v.kernels.hot_rows import locate
from w2v.kernels.rows import (
    Matrix,
    Rows,
    Scratch,
    Weights,
    add_scaled,
    address_of,
    clear,
    new_matrix,
    prefetch_row,
    row,
)
from w2v.kernels.sums import Summing, spread_change, sum_rows
from w2v.models.parts import Parts
from w2v.tokens.ngrams import Ngrams, hash_ngrams

_MOST_LOAD = 1.5
_LOADS = 1 << 14  # kept by the low bits of a row's slot. A clash only adds a little load.


class Subwords(NamedTuple):
    """Word w has the rows in slots[starts[w]:starts[w + 1]]."""

    starts: NDArray[np.int64]
    slots: NDArray[np.int32]
    learns: NDArray[np.bool_]  # whether each of those may change
    closing: float  # a word's occurrence closes 1 - e^-closing of its gap
    loads: NDArray[np.float32]  # this and the rest are scratch
    gains: NDArray[np.float32]  # the share of the change that each row of one bag takes
    summing: Summing

    @method
    def compose(self, inputs: Inputs, place: int, count: int) -> None:
        _fetch_later(self, inputs, place, count - 1)
        if place == 0:
            clear(address_of(self.loads), self.loads.nbytes)
        word = int64(inputs.gathered_words[place])
        size = _list_bag(self, inputs, word)
        sum_rows(self.summing, size, 1 / size, row(inputs.gathered, 2 * place))
        load = float32(-math.expm1(-self.closing * inputs.occurrences[place]))
        for index in range(self.starts[word], self.starts[word + 1]):
            self.loads[_load_of(self, index)] += load

    @method
    def pass_back(self, inputs: Inputs, place: int) -> None:
        word = int64(inputs.gathered_words[place])
        start, size = self.starts[word], _list_bag(self, inputs, word)
        for index in range(size):
            load = max(self.loads[_load_of(self, start + index)], float32(_MOST_LOAD))
            learns = self.learns[uint64(start + index)]
            self.gains[uint64(index)] = float32(_MOST_LOAD) / load if learns else float32(0)
        spread_change(self.summing, size, address_of(self.gains), row(inputs.gathered, 2 * place))


@inlined
def _load_of(bags: Subwords, index: int) -> int:
    return uint64(bags.slots[uint64(index)] & _LOADS - 1)


@inlined
def _list_bag(bags: Subwords, inputs: Inputs, word: int) -> int:
    start = bags.starts[uint64(word)]
    size = bags.starts[uint64(word + 1)] - start
    for index in range(size):
        slot = int64(bags.slots[uint64(start + index)])
        bags.summing.listed[uint64(index)] = locate(inputs.table, slot)
    return size


@inlined
def _fetch_later(bags: Subwords, inputs: Inputs, place: int, last: int) -> None:
    """For three later words of the batch: where its list is, the list, and the rows on it."""
    words = inputs.gathered_words
    simd.preread(address_of(bags.starts), 8 * words[uint64(min(place + 6, last))])
    later = bags.starts[uint64(words[uint64(min(place + 3, last))])]
    simd.preread(address_of(bags.slots) + 4 * later, (0, 64))
    simd.preread(address_of(bags.learns), later)
    soon = words[uint64(min(place + 1, last))]
    for index in range(bags.starts[uint64(soon)], bags.starts[uint64(soon + 1)]):
        prefetch_row(locate(inputs.table, int64(bags.slots[uint64(index)])), inputs.gathered.size)


@kernel
def _compose_all(
    table: Rows, starts: NDArray[np.int64], rows: NDArray[np.int32], means: Rows
) -> None:
    for word in range(means.height):
        share = 1 / (starts[word + 1] - starts[word])
        for index in range(starts[word], starts[word + 1]):
            prefetch_row(row(table, rows[min(index + 8, len(rows) - 1)]), table.size)
            add_scaled(row(means, word), share, row(table, rows[index]), table.size)


class SubwordEmbedding(Embedding):
    """A bucket that no word uses has no row. The first `frozen` words' rows do not learn."""

    def __init__(
        self,
        task: Task,
        batch: int,
        keeps_hot_rows: bool,
        words: Sequence[str],
        frozen: int,
        curvature: float,
    ) -> None:
        super().__init__(task, batch, keeps_hot_rows)
        config, own = task.config, np.arange(task.words)
        pieces = Ngrams(np.zeros(task.words + 1, np.int64), np.zeros(0, np.int32))
        if config.subwords:
            pieces = hash_ngrams(words, config.subwords, config.buckets)
        self.buckets, piece_rows = np.unique(pieces.buckets, return_inverse=True)
        self.height, self.plain_words = task.words + len(self.buckets), 0
        self.starts = pieces.starts + np.arange(task.words + 1)
        self.rows = np.insert(task.words + piece_rows, pieces.starts[:-1], own).astype(np.int32)
        self._frozen_rows = self.rows[: self.starts[frozen]]
        self._curvature = curvature

    def visits(self, shares: Frequencies) -> dict[str, Frequencies]:
        by_member = np.repeat(shares, np.diff(self.starts))
        return {"input": np.bincount(self.rows, by_member).astype(np.float64)}

    def has_trained_rows(self, is_trained: NDArray[np.bool_]) -> NDArray[np.bool_]:
        is_visited = self.visits(is_trained.astype(np.float64))["input"] > 0
        return np.logical_or.reduceat(is_visited[self.rows], self.starts[:-1])

    def record(self, parts: Parts) -> Parts:
        return replace(parts, buckets=self.buckets) if self.task.config.subwords else parts

    def composed(self, weights: Weights) -> Matrix | None:
        if not self.task.config.subwords:
            return None
        means = new_matrix(self.task.words, self.task.config.dim)
        _compose_all(Rows.of(weights["input"]), self.starts, self.rows, Rows.of(means))
        return means

    def set_vectors(self, weights: Weights, vectors: Matrix) -> None:
        """Other words share a word's n-grams, so its own row makes up the whole difference."""
        composed, count = self.composed(weights), len(vectors)
        if composed is None:
            return super().set_vectors(weights, vectors)
        sizes = np.diff(self.starts[: count + 1]).astype(np.float32)
        weights["input"][:count] += sizes[:, None] * (vectors - composed[:count])

    @cached_property
    def _slots_and_learners(self) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        learns = np.ones(self.height, np.bool_)
        learns[self._frozen_rows] = False
        return self.heat.slots(self.height)[self.rows], learns[self.rows]

    def composer(self, weights: Weights, scratch: Scratch) -> Subwords:
        config, largest = self.task.config, int(np.diff(self.starts).max())
        return Subwords(
            self.starts,
            *self._slots_and_learners,
            closing=self._curvature * config.lr * self.task.contexts,
            loads=np.zeros(_LOADS, np.float32),
            gains=np.zeros(largest + 1, np.float32),  # an odd list is padded
            summing=Summing.allocate(scratch, config.dim, largest),
        )
