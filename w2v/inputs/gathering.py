"""Which row stands for a token.

A loss sees only row addresses, and changes those rows in place. A plain word's row is the model's
own. Any other word is composed into a scratch row once for a batch of windows, and its change is
passed back afterwards. How is up to a composer, such as `bags.Subwords`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.examples.windows import Windows
from w2v.kernels.compiler.jit import int64, method, routine, uint64
from w2v.kernels.hot_rows import HotRows, locate
from w2v.kernels.rows import Rows, row


class Inputs(NamedTuple):
    """One thread's view of the input side."""

    table: HotRows
    plain_words: int  # words below this id are their own row of `table`
    composer: Any  # of the others: it has the methods of `Plain`
    contexts: Any  # an `architectures.Contexts`
    addresses: NDArray[np.int64]  # by position: the row that stands for the token
    gathered: Rows  # two rows for each composed word of the batch: as it is, and as it was
    gathered_words: NDArray[np.int32]
    occurrences: NDArray[np.int32]  # of each of those in the batch
    place_of: NDArray[np.int32]  # by word: 1 + its place among those, or 0


class Plain(NamedTuple):
    """The composer of a model that has no composed words."""

    unused: int = 0

    @method
    def compose(self, inputs: Inputs, place: int, count: int) -> None:
        """Fill both rows of the word at `place`, of `count`, among those gathered."""

    @method
    def pass_back(self, inputs: Inputs, place: int) -> None:
        """Apply the difference between those two rows to what the word was composed of."""


@routine
def gather(inputs: Inputs, windows: Windows, first: int, last: int) -> int:
    """Give a row to each token in the windows of centres first..last-1. Returns those composed."""
    count, start, stop = 0, first, last
    for centre in range(first, last):
        start = min(start, windows.left[uint64(centre)])
        stop = max(stop, windows.right[uint64(centre)])
    for position in range(start, stop):
        word = int64(windows.words[uint64(position)])
        if word < inputs.plain_words:
            inputs.addresses[uint64(position)] = locate(inputs.table, word)
            continue
        if inputs.place_of[uint64(word)] == 0:
            inputs.gathered_words[uint64(count)], inputs.occurrences[uint64(count)] = word, 0
            count = inputs.place_of[uint64(word)] = count + 1
        place = inputs.place_of[uint64(word)] - 1
        inputs.occurrences[uint64(place)] += 1
        inputs.addresses[uint64(position)] = row(inputs.gathered, 2 * place)
    for place in range(count):
        inputs.composer.compose(inputs, place, count)
    return count


@routine
def scatter(inputs: Inputs, count: int, learning: bool) -> None:
    for place in range(count):
        inputs.place_of[inputs.gathered_words[place]] = 0
        if learning:
            inputs.composer.pass_back(inputs, place)
