"""Which row stands for a token.

A loss sees only row addresses, and changes those rows in place. A plain word's row is the model's
own. Any other word, such as one with subwords, is composed into a scratch row once for a batch, and
its change is passed back afterwards.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import int64, method, routine, uint64
from w2v.kernels.hot_rows import HotRows, locate
from w2v.kernels.rows import Rows, row
from w2v.word2vec.inputs.pooling import Pooling


class Composed(NamedTuple):
    """The composed words of a batch, each in its own place."""

    rows: Rows  # two for each: as it is, and as it was
    words: NDArray[np.int32]
    occurrences: NDArray[np.int32]  # of each in the batch
    place_of: NDArray[np.int32]  # by word: 1 + its place, or 0


class RowComposer(Protocol):
    """How a word's vector is made from the input weights, `table`. Its methods are compiled."""

    def compose(self, table: HotRows, composed: Composed, count: int) -> None:
        """Fill both rows of each of the first `count` words."""

    def pass_back(self, table: HotRows, composed: Composed, count: int) -> None:
        """Apply the difference between those two rows to what each word was composed of."""


class NoComposer(NamedTuple):
    """The `RowComposer` of a model that has only plain words."""

    unused: int = 0  # Numba cannot tell one empty tuple's class from another's

    @method
    def compose(self, table: HotRows, composed: Composed, count: int) -> None:
        pass

    @method
    def pass_back(self, table: HotRows, composed: Composed, count: int) -> None:
        pass


class Inputs(NamedTuple):
    """One thread's view of the input side."""

    table: HotRows
    plain_words: int  # words below this id are their own row of `table`
    composer: RowComposer  # of the others
    composed: Composed
    pooling: Pooling
    addresses: NDArray[np.int64]  # by position: the row that stands for the token


@routine
def gather(inputs: Inputs, words: NDArray[np.int32], start: int, stop: int) -> int:
    """Give a row to each of words[start:stop]. Returns how many words were composed."""
    composed, count = inputs.composed, 0
    for position in range(start, stop):
        word = int64(words[uint64(position)])
        if word < inputs.plain_words:
            inputs.addresses[uint64(position)] = locate(inputs.table, word)
            continue
        if composed.place_of[uint64(word)] == 0:
            composed.words[uint64(count)] = word
            composed.occurrences[uint64(count)] = 0
            count += 1
            composed.place_of[uint64(word)] = count
        place = composed.place_of[uint64(word)] - 1
        composed.occurrences[uint64(place)] += 1
        inputs.addresses[uint64(position)] = row(composed.rows, 2 * place)
    inputs.composer.compose(inputs.table, composed, count)
    return count


@routine
def scatter(inputs: Inputs, count: int, is_training: bool) -> None:
    """End a batch in which `count` words were composed."""
    for place in range(count):
        inputs.composed.place_of[inputs.composed.words[place]] = 0
    if is_training:
        inputs.composer.pass_back(inputs.table, inputs.composed, count)
