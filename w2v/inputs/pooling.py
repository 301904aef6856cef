"""The rows that an example predicts from: its own inputs, or their mean.

Each input gets the whole change to the mean and not 1/n of it, as in every other word2vec, so that
the mean itself moves by that change.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from w2v.examples.batch import MAX_REPEATS, Examples, input_count
from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, int64, method, routine, uint64
from w2v.kernels.hot_rows import HotRows
from w2v.kernels.rows import RowList, Rows, Scratch, address_of, row, vectors
from w2v.kernels.simd import ADDRESS_BYTES
from w2v.kernels.sums import Summing, spread_change, sum_rows


class Weighting(Protocol):
    """How the `count` rows that `summing` lists make a mean. Its methods are compiled."""

    @property
    def table(self) -> HotRows:
        """Its own weights, if it has any."""

    def take_mean(self, summing: Summing, count: int, first_offset: int, mean: int) -> None:
        """Fill the row at `mean`, and the next with a copy."""

    def spread(self, summing: Summing, count: int, first_offset: int, mean: int) -> None:
        """Pass the difference between those two rows back to the inputs."""


class EqualWeights(NamedTuple):
    """The `Weighting` of plain CBOW."""

    table: HotRows  # empty
    ones: NDArray[np.float32]

    @method
    def take_mean(self, summing: Summing, count: int, first_offset: int, mean: int) -> None:
        sum_rows(summing, count, 1 / count, mean)

    @method
    def spread(self, summing: Summing, count: int, first_offset: int, mean: int) -> None:
        spread_change(summing, count, address_of(self.ones), mean)


class Pooling(NamedTuple):
    """One thread's scratch."""

    means: Rows  # two rows for each slot: a mean as it is, and as it was
    summing: Summing
    weighting: Weighting

    @classmethod
    def allocate(
        cls, scratch: Scratch, dim: int, slots: int, most_inputs: int, weighting: Weighting
    ) -> "Pooling":
        summing = Summing.allocate(scratch, dim, most_inputs)
        return cls(scratch.rows(2 * slots, dim), summing, weighting)


@inlined
def _list_inputs(pooling: Pooling, examples: Examples, example: int) -> int:
    start, count = examples.input_starts[uint64(example)], input_count(examples, example)
    for index in range(count):
        pooling.summing.listed[uint64(index)] = examples.inputs[uint64(start + index)]
    return count


@inlined
def open_example(pooling: Pooling, examples: Examples, example: int, slot: int) -> RowList:
    """The rows that predict the targets. The list lasts until the next example is opened."""
    if not examples.is_pooled:
        start = address_of(examples.inputs) + examples.input_starts[uint64(example)] * ADDRESS_BYTES
        return RowList(start, input_count(examples, example))
    count, mean = _list_inputs(pooling, examples, example), row(pooling.means, 2 * slot)
    first_offset = int64(examples.first_offsets[uint64(example)])
    pooling.weighting.take_mean(pooling.summing, count, first_offset, mean)
    pooling.summing.listed[0] = mean
    return RowList(address_of(pooling.summing.listed), int64(1))


@inlined
def close_example(pooling: Pooling, examples: Examples, example: int, slot: int) -> None:
    """Pass a mean's change back to its inputs."""
    if not examples.is_pooled:
        return
    count, mean = _list_inputs(pooling, examples, example), row(pooling.means, 2 * slot)
    # A row that is m times among the inputs gets the change m times, and weighs m in the mean. So
    # the mean would move sum(m^2) / n, or `repeats`, times as far as was asked.
    if examples.repeats[uint64(example)] > MAX_REPEATS:
        _scale_change(pooling.means, slot, MAX_REPEATS / examples.repeats[uint64(example)])
    first_offset = int64(examples.first_offsets[uint64(example)])
    pooling.weighting.spread(pooling.summing, count, first_offset, mean)


@routine
def _scale_change(means: Rows, slot: int, scale: float) -> None:
    changed, original = row(means, 2 * slot), row(means, 2 * slot + 1)
    for at in vectors(means.size):
        before = simd.load(original, at)
        change = simd.subtract(simd.load(changed, at), before)
        simd.store(changed, at, simd.fma(simd.splat(scale), change, before))
