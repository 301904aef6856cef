"""The matrix product of the softmax losses, with a tile of the result held in registers."""

from w2v.kernels import simd
from w2v.kernels.jit import inlined, routine, signed
from w2v.kernels.rows import prefetch_row
from w2v.kernels.simd import FLOAT_BYTES, REGISTERS, VECTOR_BYTES, Addresses

_ROWS = ((0,), (1,), (2,), (3,), (4,), (5,))
_ONE, _TWO, _FOUR = (0,), (0, 1), (0, 1, 2, 3)
_FOUR_FIT = REGISTERS >= 32


@inlined
def _tile(
    out: Addresses,
    left: Addresses,
    left_step: int,
    right: tuple[int, int],
    depth: int,
    columns: Addresses,
    adding: bool,
) -> None:
    sums = simd.zeros(simd.offset(out, columns, 1))
    simd.prefetch(out, columns[0])
    along, down = signed(0), right[0]
    while along < depth * left_step:
        sums = simd.fma_reading(left, along, simd.load(down, columns), sums)
        along, down = along + left_step, down + right[1]
    if adding:
        sums = simd.add(sums, simd.load(out, columns))
    simd.store(out, columns, sums)


@routine
def multiply(
    out: tuple[int, int],
    left: tuple[int, int, int],
    right: tuple[int, int],
    height: int,
    depth: int,
    size: int,
    adding: bool,
) -> None:
    """out = left @ right, or += if `adding`, for `height` rows of `size` bytes.

    Each matrix is (address, row stride). `left` also gives the step along a row, so it may be read
    transposed. A short last tile repeats its last row, which stores the same values twice.
    """
    for top in range(0, height, len(_ROWS)):
        if left[2] == FLOAT_BYTES:
            prefetch_row(left[0] + (top + len(_ROWS)) * left[1], len(_ROWS) * left[1])
        rows = simd.lesser(simd.offset(top, _ROWS, 1), height - 1)
        outs, lefts = simd.offset(out[0], rows, out[1]), simd.offset(left[0], rows, left[1])
        at = 0
        while _FOUR_FIT and at + 4 * VECTOR_BYTES <= size:
            _tile(outs, lefts, left[2], right, depth, simd.offset(at, _FOUR, VECTOR_BYTES), adding)
            at += 4 * VECTOR_BYTES
        while at + 2 * VECTOR_BYTES <= size:
            _tile(outs, lefts, left[2], right, depth, simd.offset(at, _TWO, VECTOR_BYTES), adding)
            at += 2 * VECTOR_BYTES
        if at < size:
            _tile(outs, lefts, left[2], right, depth, simd.offset(at, _ONE, VECTOR_BYTES), adding)


@routine
def transpose(out: tuple[int, int], source: tuple[int, int], height: int, width: int) -> None:
    """out = the transpose of the height x width matrix `source`."""
    for column in range(width):
        target, first = out[0] + column * out[1], source[0] + column * FLOAT_BYTES
        for row in range(height):
            simd.write(target, row * FLOAT_BYTES, simd.read(first, row * source[1]))
