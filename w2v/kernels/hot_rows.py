"""A thread's own copies of the rows that every thread keeps writing, such as a tree's top.

Shared, their cache lines would bounce between the cores. So a thread trains its copy, and now and
then adds the change to the shared row: the busiest after every batch, and the rest after 2, 4, 8...
The part of that change which other threads have made meanwhile is left out, or it would overshoot.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, int64, routine
from w2v.kernels.rows import NO_ROWS, Rows, Scratch, dot, prefetch_row, row, vectors

MIN_CURVATURE, CURVATURE_PER_ENERGY = 0.3, 0.1
_MIN_ROWS, _MAX_ROWS = 32, 2048  # of one thread
_ROWS_OF_ALL = 1 << 14  # of all the threads together, which bounds their memory
# The more threads copy a row, the slower it learns. The busiest can afford that; half of a small
# vocabulary cannot: it costs 5% to 9% in loss. So, _MIN_ROWS aside, all the threads together
# hold at most this many times a matrix's rows.
_MAX_COPIES = 2
_UNPUBLISHED = 128  # expected updates of a row, over all the threads
_MIN_UPDATES = 8  # of one copy between two publishings; with fewer it saves nothing
_TIERS = 16
_SAMPLED = 128  # rows
_AHEAD = 4  # rows


@inlined
def curvature(energy: float) -> float:
    """One update closes about this times the learning rate of a row's gap to its optimum.

    It grows with `energy`, the mean squared length of the rows on the other side of the product.
    Taken as a constant, it lets many replicas overshoot once the rows have grown.
    """
    return MIN_CURVATURE + CURVATURE_PER_ENERGY * energy


@inlined
def overlap_factor(closed: float, copies: int) -> float:
    """How much of their summed change is safe, if each copy closed 1 - e^-`closed` of a row's gap.

    One after another they would have closed 1 - e^(-copies x closed). The factor runs from 1 (add)
    down to 1 / copies (average).
    """
    x = max(closed, 1e-9)
    return math.expm1(-copies * x) / (copies * math.expm1(-x))


class HotRowPlan(NamedTuple):
    """Which rows are hot, and when each is published. It is the same for every thread."""

    rows: NDArray[np.int32]  # the busiest first; their slots are 0, 1, 2...
    skipped: int  # any other row's slot is its number plus this
    due: NDArray[np.int64]  # the first due[k] are published after every 2^k batches
    updates: NDArray[np.float32]  # expected of each in one batch
    threads: int

    @classmethod
    def of(cls, updates: NDArray[np.float64], threads: int, leading: bool = True) -> "HotRowPlan":
        """From each row's updates in a batch. If `leading`, the hot rows are the first ones."""
        allowed = min(_ROWS_OF_ALL, _MAX_COPIES * len(updates)) // threads
        count = min(max(allowed, _MIN_ROWS), _MAX_ROWS, len(updates)) if threads > 1 else 0
        rows = np.arange(count) if leading else np.argsort(-updates, kind="stable")[:count]
        envelope = np.maximum.accumulate(updates[rows][::-1])[::-1]
        enough = max(_MIN_UPDATES, _UNPUBLISHED / threads)
        due = np.searchsorted(-envelope, -enough / 2.0 ** (np.arange(_TIERS) + 0.5))
        skipped = 0 if leading else count
        return cls(rows.astype(np.int32), skipped, due, updates[rows].astype(np.float32), threads)

    def slots(self, height: int) -> NDArray[np.int32]:
        """The number by which `locate` knows each row."""
        slots = np.arange(height, dtype=np.int32) + self.skipped
        slots[self.rows] = np.arange(len(self.rows))
        return slots


class HotRows(NamedTuple):
    plan: HotRowPlan
    shared: Rows
    copies: Rows
    originals: Rows  # the copies as they were taken
    cold_origin: int  # where slot 0 would lie among the shared rows
    published: NDArray[np.int64]  # the batch after which each was last published

    @classmethod
    def allocate(cls, scratch: Scratch, shared: Rows, plan: HotRowPlan) -> "HotRows":
        count = len(plan.updates)
        copies, originals = scratch.rows(count, shared.width), scratch.rows(count, shared.width)
        cold_origin = shared.address - plan.skipped * shared.stride
        return cls(plan, shared, copies, originals, cold_origin, np.zeros(count, np.int64))


NO_HOT_ROWS = HotRows.allocate(Scratch(), NO_ROWS, HotRowPlan.of(np.zeros(0), 1))


@inlined
def locate(hot: HotRows, slot: int) -> int:
    origin = hot.copies.address if slot < hot.copies.height else hot.cold_origin
    return origin + slot * hot.shared.stride


@routine
def take_copies(hot: HotRows) -> None:
    for index in range(hot.copies.height):
        hot.published[index] = 0
        shared = row(hot.shared, int64(hot.plan.rows[index]))
        copies = row(hot.copies, index), row(hot.originals, index)
        for at in vectors(hot.shared.size):
            simd.store(copies, at, simd.load(shared, at))


@routine
def curvature_against(hot: HotRows) -> float:
    """The curvature of the loss for the rows on the other side, from a sample of these."""
    count = min(_SAMPLED, hot.copies.height)
    energy = dot(hot.copies.address, hot.copies.address, count * hot.copies.stride)
    return curvature(energy / max(count, 1))


@routine
def publish(hot: HotRows, batches: int, everything: bool, per_update: float) -> None:
    """After so many batches, exchange the rows that are due with the other threads."""
    plan, tier = hot.plan, 0
    while tier < _TIERS - 1 and not batches >> tier & 1:  # the largest 2^tier that divides it
        tier += 1
    count = hot.copies.height if everything else plan.due[tier]
    for index in range(count if per_update > 0 else 0):
        upcoming = int64(plan.rows[min(index + _AHEAD, count - 1)])
        prefetch_row(row(hot.shared, upcoming), hot.shared.size)
        updates = (batches - hot.published[index]) * plan.updates[index]
        hot.published[index] = batches
        shared = row(hot.shared, int64(plan.rows[index]))
        copy, original = row(hot.copies, index), row(hot.originals, index)
        factor = _fraction_still_to_do(copy, shared, original, hot.shared.size)
        if factor < 1:
            factor = max(factor, overlap_factor(per_update * updates, plan.threads))
        for at in vectors(hot.shared.size):
            change = simd.subtract(simd.load(copy, at), simd.load(original, at))
            merged = simd.fma(simd.splat(factor), change, simd.load(shared, at))
            simd.store((shared, copy, original), at, merged)


@inlined
def _fraction_still_to_do(copy: int, shared: int, original: int, size: int) -> float:
    """1 - d . o / |d|^2, at most 1, where the copy has changed by d and the shared row by o."""
    sums = simd.zeros((0, 0))
    for at in vectors(size):
        changes = simd.subtract(simd.load((copy, shared), at), simd.load(original, at))
        sums = simd.fma(changes[0], changes, sums)
    own, common = simd.total(sums)
    return 1.0 - common / own if common > 0 else 1.0
