"""The matrix product of the softmax losses, with a tile of the result held in registers."""

from typing import NamedTuple

from w2v.kernels import simd
from w2v.kernels.compiler.intrinsics import LANES
from w2v.kernels.compiler.jit import inlined, int64, routine
from w2v.kernels.rows import Rows, prefetch_row
from w2v.kernels.simd import FLOAT_BYTES, REGISTERS, VECTOR_BYTES, Addresses

_SIX_ROWS, _FOUR_ROWS = ((0,), (1,), (2,), (3,), (4,), (5,)), ((0,), (1,), (2,), (3,))
_ONE, _THREE = (0,), (0, 1, 2)
_WIDEST = (0, 1, 2, 3) if REGISTERS >= 32 else (0, 1)
_LANE_NUMBERS = (tuple(range(LANES)),)


class View(NamedTuple):
    """A matrix read through any two steps, so that it may be the transpose of what is stored."""

    address: int
    down: int  # bytes to the next row
    across: int  # bytes to the next column
    height: int
    width: int


@inlined
def as_stored(rows: Rows) -> View:
    return View(rows.address, rows.stride, int64(FLOAT_BYTES), rows.height, rows.width)


@inlined
def transposed(rows: Rows) -> View:
    return View(rows.address, int64(FLOAT_BYTES), rows.stride, rows.width, rows.height)


@inlined
def _panel(
    out: Rows,
    left: View,
    right: Rows,
    adding: bool,
    rows: Addresses,
    columns: Addresses,
    start: int,
    stop: int,
) -> None:
    """The bytes start..stop of every row. A short last tile repeats its last row."""
    top = 0
    while top < left.height and start < stop:
        if left.across == FLOAT_BYTES and start == 0:
            prefetch_row(left.address + (top + len(rows)) * left.down, len(rows) * left.down)
        numbers = simd.lesser(simd.offset(top, rows, 1), left.height - 1)
        outs = simd.offset(out.address, numbers, out.stride)
        lefts = simd.offset(left.address, numbers, left.down)
        at = start
        while at < stop:
            places = simd.offset(at, columns, VECTOR_BYTES)
            sums = simd.zeros(simd.offset(outs, places, 1))
            along, down = int64(0), right.address + at
            while along < left.width * left.across:
                rights = simd.load(down, simd.offset(0, columns, VECTOR_BYTES))
                sums = simd.fma_reading(lefts, along, rights, sums)
                along, down = along + left.across, down + right.stride
            simd.store(outs, places, simd.add(sums, simd.load(outs, places)) if adding else sums)
            at += len(columns) * VECTOR_BYTES
        top += len(rows)


@routine
def multiply(out: Rows, left: View, right: Rows, adding: bool) -> None:
    """out = left @ right, or += if `adding`. The shape is that of `left` and of `right`'s rows.

    A tile of six rows by one register would wait on its own sums, so an odd width ends in three.
    """
    size, widest = right.size, len(_WIDEST) * VECTOR_BYTES
    ends_in_three = size >= 3 * VECTOR_BYTES and (size - 3 * VECTOR_BYTES) % widest == 0
    whole = size - 3 * VECTOR_BYTES if ends_in_three else size - size % widest
    _panel(out, left, right, adding, _SIX_ROWS, _WIDEST, int64(0), whole)
    if ends_in_three:
        _panel(out, left, right, adding, _FOUR_ROWS, _THREE, whole, size)
    else:
        _panel(out, left, right, adding, _SIX_ROWS, _ONE, whole, size)


@routine
def transpose(out: Rows, source: Rows) -> None:
    """out = source', in squares of LANES. Both must have room for whole squares."""
    for top in range(0, source.height, LANES):
        sources = simd.offset(source.address + top * source.stride, _LANE_NUMBERS, source.stride)
        for left in range(0, source.width, LANES):
            square = simd.transposed(simd.load(sources, left * FLOAT_BYTES))
            outs = simd.offset(out.address + left * out.stride, _LANE_NUMBERS[0], out.stride)
            simd.store(outs, top * FLOAT_BYTES, square)
