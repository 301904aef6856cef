"""A thread's own copies of the rows that every thread keeps writing, such as a tree's top.

Shared, their cache lines would bounce between the cores on every window. So a thread trains its
copy, and adds the change to the shared row once the copy has had about a hundred updates.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.jit import inlined, routine
from w2v.kernels.merging import overlap_factor
from w2v.kernels.rows import Rows, Scratch, copy_scaled, row, vectors

HOT_ROWS = 384
PUBLISH_AFTER = 128  # expected updates


class HotRows(NamedTuple):
    shared: Rows  # the busiest first
    copies: Rows
    originals: Rows  # the copies as they were taken
    visits: NDArray[np.float64]  # expected updates of each hot row in a window
    pending: NDArray[np.float64]  # and since it was last published
    threads: int

    @classmethod
    def allocate(
        cls, scratch: Scratch, shared: Rows, visits: NDArray[np.float64], threads: int
    ) -> "HotRows":
        count = min(HOT_ROWS, shared.height) if threads > 1 else 0
        copies, originals = scratch.rows(count, shared.width), scratch.rows(count, shared.width)
        return cls(shared, copies, originals, visits[:count].copy(), np.zeros(count), threads)


@inlined
def hot_or_shared(hot: HotRows, index: int) -> int:
    base = hot.copies.address if index < hot.copies.height else hot.shared.address
    return base + index * hot.shared.stride


@routine
def refresh(hot: HotRows) -> None:
    for index in range(hot.copies.height):
        copy_scaled(row(hot.copies, index), 1.0, row(hot.shared, index), hot.shared.size)
        copy_scaled(row(hot.originals, index), 1.0, row(hot.copies, index), hot.shared.size)


@routine
def publish(hot: HotRows, windows: int, everything: bool, rate: float) -> None:
    """After `windows` more windows, exchange the rows that are due with the other threads."""
    for index in range(hot.copies.height if rate > 0 else 0):
        hot.pending[index] += windows * hot.visits[index]
        if everything or hot.pending[index] >= PUBLISH_AFTER:
            factor = simd.splat(overlap_factor(rate, hot.pending[index], hot.threads))
            shared, copy, original = (
                row(hot.shared, index),
                row(hot.copies, index),
                row(hot.originals, index),
            )
            for at in vectors(hot.shared.size):
                change = simd.subtract(simd.load(copy, at), simd.load(original, at))
                simd.store(
                    (shared, copy, original), at, simd.fma(factor, change, simd.load(shared, at))
                )
            hot.pending[index] = 0
