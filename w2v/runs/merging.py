"""Merging replicas of a matrix that were trained apart from the same start.

With d_k the change that replica k made to a row, and S their sum, the row moves by

    S * max(floor, min(1, sum |d_k|^2 / |S|^2))

Unrelated changes have |S|^2 near sum |d_k|^2, and are added. Changes that agree are averaged, since
each has already gone the whole way. The floor, `overlap_factor`, spares rows too seldom trained
to have overshot.
"""

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, kernel
from w2v.kernels.rows import Rows, clear, dot, prefetch_row, row, vectors
from w2v.kernels.staleness import overlap_factor

COLLECT, APPLY = 1, 2
_AHEAD = 4  # rows


@inlined
def _collect(start: int, replicas: NDArray[np.int64], place: int, total: int, size: int) -> float:
    clear(total, size)
    squares = simd.zeros(0)
    for replica in replicas:
        for at in vectors(size):
            change = simd.subtract(simd.load(replica + place, at), simd.load(start, at))
            squares = simd.fma(change, change, squares)
            simd.accumulate(total, at, change)
    return simd.total(squares)


@inlined
def _apply(
    start: int, replicas: NDArray[np.int64], place: int, total: int, factor: float, size: int
) -> None:
    for at in vectors(size):
        merged = simd.fma(simd.splat(factor), simd.load(total, at), simd.load(start, at))
        simd.store(start, at, merged)
        for replica in replicas:
            simd.store(replica + place, at, merged)


@kernel
def merge_rows(
    start: Rows,
    replicas: NDArray[np.int64],
    rows: NDArray[np.intp],
    updates: NDArray[np.float32],
    per_update: float,
    copies: int,
    sums: Rows,
    squares: NDArray[np.float32],
    phases: int,
) -> None:
    """COLLECT puts S and sum |d_k|^2 of each listed row in `sums` and `squares`; APPLY uses them.

    Between the two, other processes may add theirs. Done at once, they need only one row of `sums`.
    `updates` are those that a row is expected to have had in each of the job's `copies`, and
    `per_update` is the learning rate times the curvature.
    """
    for index in range(len(rows)):
        place = rows[index] * start.stride
        upcoming = rows[min(index + _AHEAD, len(rows) - 1)] * start.stride
        prefetch_row(start.address + upcoming, start.size)
        for replica in replicas:
            prefetch_row(replica + upcoming, start.size)
        slot = 0 if phases == COLLECT | APPLY else index
        total = row(sums, slot)
        if phases & COLLECT:
            squares[slot] = _collect(start.address + place, replicas, place, total, start.size)
        if phases & APPLY and squares[slot] != 0:
            factor = min(1.0, squares[slot] / dot(total, total, start.size))
            if factor < 1:
                factor = max(factor, overlap_factor(per_update * updates[rows[index]], copies))
            _apply(start.address + place, replicas, place, total, factor, start.size)
