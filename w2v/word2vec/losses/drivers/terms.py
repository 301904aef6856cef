"""A batch's loss as a list of binary logistic terms.

For a target, a loss lists some output rows w, each with a weight a: above zero if the answer is
yes, and below if it is no. A term may also have an offset b, a fixed number that is added to its
score. Each input x of the example then descends

    -sum |a| log sigmoid(sign(a) (w . x + b))

A batch's terms are all listed before any is trained, so that their rows can be prefetched in time.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.intrinsics import LANES
from w2v.kernels.compiler.jit import float32, inlined, int64, routine, uint64
from w2v.kernels.hot_rows import HotRows, locate
from w2v.kernels.rows import LIST_PADDING, RowList, Scratch, address_of, copy_list, dot
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES
from w2v.word2vec.batches.batch import BatchStep, Examples, input_count


class Terms(NamedTuple):
    """Example i has the terms from starts[i] up to starts[i + 1]."""

    table: HotRows
    zeros: int  # a row that pads a list of terms, with weight 0
    rows: NDArray[np.int64]
    weights: NDArray[np.float32]
    to_offset: int | None  # bytes from a term's weight to its offset; None compiles no code for it
    starts: NDArray[np.int64]
    cold: NDArray[np.int64]  # how many of each example's first rows may not be in the cache
    prefetches: NDArray[np.int64]  # rows to prefetch, in order
    prefetch_ends: NDArray[np.int64]  # the address in that list at which each example's end

    @classmethod
    def allocate(
        cls, table: HotRows, scratch: Scratch, batch: int, most: int, has_offsets: bool = False
    ) -> "Terms":
        """For `batch` examples, of up to `most` terms each."""
        length = batch * (most + 1) + max(LANES, LIST_PADDING)
        return cls(
            table,
            zeros=scratch.rows(1, table.shared.width).address,
            rows=np.zeros(length, np.int64),
            weights=np.zeros(length * (1 + has_offsets), np.float32),
            to_offset=length * FLOAT_BYTES if has_offsets else None,
            starts=np.zeros(batch + 1, np.int64),
            cold=np.zeros(batch, np.int64),
            prefetches=np.zeros(length, np.int64),
            prefetch_ends=np.zeros(batch, np.int64),
        )


@inlined
def set_term(
    terms: Terms, place: int, row: int, weight: float, offset: float | None = None
) -> None:
    """Have every input of the example answer for this output row: yes if `weight` > 0, else no."""
    terms.rows[uint64(place)], terms.weights[uint64(place)] = locate(terms.table, row), weight
    _set_offset(address_of(terms.weights) + place * FLOAT_BYTES, terms.to_offset, offset)


# Numba leaves out the code for an argument that is None, though not for a field.


@inlined
def _set_offset(weight_at: int, to_offset: int | None, offset: float | None) -> None:
    if offset is not None:
        simd.write(weight_at, to_offset, offset)  # this needs a loss with `has_offsets = True`
    elif to_offset is not None:
        simd.write(weight_at, to_offset, 0.0)


@inlined
def _offset_of(weight_at: int, to_offset: int | None) -> float:
    return float32(0) if to_offset is None else simd.read(weight_at, to_offset)


class Formula(Protocol):
    """A loss as its terms. Its methods are compiled."""

    def begin_batch(self, targets: int, step: BatchStep) -> None:
        """Do whatever is quicker for so many targets at once."""

    def list_terms(
        self,
        examples: Examples,
        index: int,
        step: BatchStep,
        is_measured: bool,
        terms: Terms,
        at: int,
    ) -> tuple[int, int]:
        """Call `set_term` for each term of examples.targets[index], from the place `at` on.

        Returns their number, and how many of the first have rows that may not be in the cache.
        Unless the example `is_measured`, a random sample of the terms will do.
        """


@inlined
def first_measured(step: BatchStep) -> int:
    return (step.key - step.first) % step.measure_every


@routine
def list_batch(
    formula: Formula, terms: Terms, examples: Examples, count: int, step: BatchStep
) -> None:
    starts = examples.target_starts
    formula.begin_batch(starts[uint64(count)], step)
    end, next_measured = int64(0), first_measured(step)
    for example in range(count):
        is_measured = example == next_measured
        if is_measured:
            next_measured += step.measure_every
        index, cold = starts[uint64(example)], int64(0)
        while index < starts[uint64(example + 1)] and input_count(examples, example):
            listed, own_cold = formula.list_terms(examples, index, step, is_measured, terms, end)
            cold = end - terms.starts[uint64(example)] + own_cold
            end, index = end + listed, index + 1
        terms.cold[uint64(example)] = cold
        # The update takes output rows in twos, so an odd list gets a term that does nothing.
        terms.rows[uint64(end)], terms.weights[uint64(end)] = terms.zeros, 0
        end = terms.starts[uint64(example + 1)] = end + (end & 1)
    # In a loop of its own, since a wide load waits for narrow stores that are under way.
    prefetch = address_of(terms.prefetches)
    for example in range(count):
        listed_at = address_of(terms.rows) + terms.starts[uint64(example)] * ADDRESS_BYTES
        prefetch = copy_list(prefetch, RowList(listed_at, terms.cold[uint64(example)]))
        simd.put(prefetch, examples.upcoming[uint64(example)])
        prefetch = terms.prefetch_ends[uint64(example)] = prefetch + ADDRESS_BYTES


@routine
def measure(terms: Terms, inputs: RowList, start: int, end: int) -> float:
    loss = 0.0
    for index in range(start, end):
        output, weight = terms.rows[index], terms.weights[index]
        offset = _offset_of(address_of(terms.weights) + index * FLOAT_BYTES, terms.to_offset)
        for i in range(inputs.length if weight else 0):
            score = dot(simd.pick(inputs.address, i), output, terms.table.shared.size)
            loss += term_loss(score + offset, weight)
    return loss


@inlined
def term_loss(score: float, weight: float) -> float:
    margin = score if weight > 0 else -score
    # -log sigmoid(margin), in a form that cannot overflow
    return abs(weight) * (math.log1p(math.exp(-abs(margin))) + (abs(margin) - margin) / 2)
