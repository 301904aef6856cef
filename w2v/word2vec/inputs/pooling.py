"""The rows that an example predicts from: its own inputs, or their mean.

Each input gets the whole change to the mean and not 1/n of it, as in every other word2vec, so that
the mean itself moves by that change.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import float32, inlined, int64, method, routine, uint64
from w2v.kernels.hot_rows import HotRows
from w2v.kernels.rows import LIST_PADDING, RowList, Rows, Scratch, address_of, row, vectors
from w2v.kernels.simd import ADDRESS_BYTES
from w2v.kernels.sums import spread_change, sum_rows
from w2v.word2vec.batches.batch import MAX_REPEATS, Examples, inputs_of


class Context(NamedTuple):
    """The inputs of one example, and all that goes with them."""

    rows: RowList
    first_weight: int
    mean: int  # the address of a row, which another follows
    spare: Rows  # as in `kernels.sums`
    upcoming: int  # a row to prefetch


class Weighting(Protocol):
    """How a context's rows make a mean. Its methods are compiled."""

    @property
    def table(self) -> HotRows:
        """Its own weights, if it has any."""

    def take_mean(self, context: Context) -> None:
        """Fill the mean's row, and the next with a copy."""

    def spread(self, context: Context) -> None:
        """Pass the difference between those two rows back to the inputs."""


class EqualWeights(NamedTuple):
    """The `Weighting` of plain CBOW."""

    table: HotRows  # empty

    @method
    def take_mean(self, context: Context) -> None:
        scale = float32(1) / float32(context.rows.length)
        sum_rows(context.rows, scale, context.mean, context.spare, context.upcoming)

    @method
    def spread(self, context: Context) -> None:
        spread_change(context.rows, None, context.mean, context.spare, context.upcoming)


class Pooling(NamedTuple):
    """One thread's scratch."""

    means: Rows  # two rows for each slot: a mean as it is, and as it was
    listed: NDArray[np.int64]  # the address of each slot's mean
    spare: Rows
    weighting: Weighting

    @classmethod
    def allocate(cls, scratch: Scratch, dim: int, slots: int, weighting: Weighting) -> "Pooling":
        means = scratch.rows(2 * slots, dim)
        listed = means.address + 2 * means.stride * np.arange(slots + LIST_PADDING)
        return cls(means, listed, scratch.rows(2, dim), weighting)


@inlined
def _context(pooling: Pooling, examples: Examples, example: int, slot: int, ahead: int) -> Context:
    first_weight, mean = examples.first_weights[uint64(example)], row(pooling.means, 2 * slot)
    return Context(inputs_of(examples, example), first_weight, mean, pooling.spare, ahead)


@inlined
def take_mean(
    pooling: Pooling, examples: Examples, example: int, slot: int, upcoming: int
) -> RowList:
    """Put the example's mean in this slot."""
    pooling.weighting.take_mean(_context(pooling, examples, example, slot, upcoming))
    return mean_of(pooling, slot)


@inlined
def mean_of(pooling: Pooling, slot: int) -> RowList:
    """As a list of one row."""
    return RowList(address_of(pooling.listed) + slot * ADDRESS_BYTES, int64(1))


@inlined
def spread_mean(
    pooling: Pooling, examples: Examples, example: int, slot: int, upcoming: int
) -> None:
    """Pass a mean's change back to its inputs."""
    # A row that is m times among the inputs gets the change m times, and weighs m in the mean. So
    # the mean would move sum(m^2) / n, or `repeats`, times as far as was asked.
    if examples.repeats[uint64(example)] > MAX_REPEATS:
        _scale_change(pooling.means, slot, MAX_REPEATS / examples.repeats[uint64(example)])
    pooling.weighting.spread(_context(pooling, examples, example, slot, upcoming))


@routine
def _scale_change(means: Rows, slot: int, scale: float) -> None:
    changed, original = row(means, 2 * slot), row(means, 2 * slot + 1)
    for at in vectors(means.size):
        before = simd.load(original, at)
        change = simd.subtract(simd.load(changed, at), before)
        simd.store(changed, at, simd.fma(simd.splat(scale), change, before))
