"""Matrices laid out for SIMD, and arithmetic on their rows by address.

A row is padded with zeros to whole cache lines. Kernels read and write the padding, and every
update keeps it zero.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import Deferred, inlined, int64
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, VECTOR_BYTES
from w2v.runtime.arrays import Matrix as Matrix

LINE_BYTES = 64
LIST_PADDING = 10  # entries past a RowList's end that kernels may touch
# `for at in vectors(size)` goes over the byte offset of each register in a row of so many bytes.
vectors: Any = Deferred(lambda size: range(0, size, VECTOR_BYTES), lambda c: c.register_offsets)
_LINE = tuple(range(0, LINE_BYTES, VECTOR_BYTES))


def row_stride(width: int) -> int:
    return -(-width * FLOAT_BYTES // LINE_BYTES) * LINE_BYTES


def new_matrix(count: int, width: int) -> Matrix:
    """Zeros, as a count x width view of padded and aligned rows."""
    stride = row_stride(width)
    memory = np.zeros(count * stride + LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % LINE_BYTES
    return np.ndarray((count, width), np.float32, memory, start, (stride, FLOAT_BYTES))


def fill_orthonormal(rows: Matrix, generator: np.random.Generator) -> None:
    rows[:] = np.linalg.qr(generator.standard_normal(rows.T.shape))[0].T


class Rows(NamedTuple):
    """A matrix as kernels see it. Whoever holds this must also keep the matrix alive."""

    address: int
    stride: int  # bytes from one row to the next
    size: int  # bytes of a row to compute on: whole registers
    height: int
    width: int

    @classmethod
    def of(cls, matrix: Matrix) -> "Rows":
        height, width = matrix.shape
        if matrix.dtype != np.float32 or matrix.strides != (row_stride(width), FLOAT_BYTES):
            raise ValueError("kernels take only matrices made by new_matrix")
        size = -(-width * FLOAT_BYTES // VECTOR_BYTES) * VECTOR_BYTES
        return cls(matrix.ctypes.data, matrix.strides[0], size, height, width)


NO_ROWS = Rows(0, 0, 0, 0, 0)


def pack_pairs(pairs: Sequence[tuple[Matrix, Matrix | None]]) -> NDArray[np.int64]:
    """Pairs of matrices as one array, for `pair_at`: compiled code can index no list of Rows."""
    listed = [[NO_ROWS if matrix is None else Rows.of(matrix) for matrix in pair] for pair in pairs]
    return np.array(listed, np.int64).reshape(len(pairs), 2, len(Rows._fields))


class RowList(NamedTuple):
    """Rows from anywhere, as an array of their addresses."""

    address: int
    length: int


class Scratch:
    """Owns one thread's working matrices, for as long as it lives."""

    def __init__(self) -> None:
        self._matrices: list[Matrix] = []

    def rows(self, count: int, width: int) -> Rows:
        self._matrices.append(new_matrix(count, width))
        return Rows.of(self._matrices[-1])


@inlined
def address_of(array: NDArray[Any]) -> int:
    return int64(array.ctypes.data)


@inlined
def row(rows: Rows, index: int) -> int:
    return rows.address + index * rows.stride


@inlined
def pair_at(table: NDArray[np.int64], index: int) -> tuple[Rows, Rows]:
    a, b = table[index, 0], table[index, 1]
    return Rows(a[0], a[1], a[2], a[3], a[4]), Rows(b[0], b[1], b[2], b[3], b[4])


@inlined
def row_range(rows: Rows, top: int, most: int) -> Rows:
    return Rows(row(rows, top), rows.stride, rows.size, min(most, rows.height - top), rows.width)


@inlined
def packed(address: int, height: int, width: int) -> Rows:
    """Scratch as a matrix, with each row padded only to whole registers."""
    size = (width * FLOAT_BYTES + VECTOR_BYTES - 1) & -VECTOR_BYTES
    return Rows(address, size, size, height, width)


@inlined
def copy_list(target: int, source: RowList) -> int:
    """Copy the addresses, and return where they end.

    They go eight at a time, so that a short list's length leaves no branch to mispredict.
    """
    end = target + source.length * ADDRESS_BYTES
    shift = source.address - target
    while True:
        simd.store(target, _LINE, simd.load(target + shift, _LINE))
        target += LINE_BYTES
        if target >= end:
            return end


@inlined
def clear(target: int, size: int) -> None:
    for at in vectors(size):
        simd.store(target, at, simd.zeros(0))


@inlined
def copy_scaled(target: int, scale: float, source: int, size: int) -> None:
    for at in vectors(size):
        simd.store(target, at, simd.multiply(simd.splat(scale), simd.load(source, at)))


@inlined
def add_scaled(target: int, scale: float, source: int, size: int) -> None:
    for at in vectors(size):
        simd.accumulate_product(target, at, simd.splat(scale), simd.load(source, at))


@inlined
def dot(x: int, y: int, size: int) -> float:
    products = simd.zeros(0)
    for at in vectors(size):
        products = simd.fma(simd.load(x, at), simd.load(y, at), products)
    return simd.total(products)


@inlined
def prefetch_row(address: int, size: int) -> None:
    for at in range(0, size, LINE_BYTES):
        simd.prefetch(address, at)
