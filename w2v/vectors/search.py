"""Exact nearest neighbours by cosine, a block of queries at a time."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

_SCORES_PER_BLOCK = 1 << 23


def inverse_norms(matrix: Matrix) -> Matrix:
    """1 / length of each row; 0 for a row of zeros."""
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    return np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)


def unit_rows(matrix: Matrix) -> Matrix:
    return matrix * inverse_norms(matrix)[:, None]


def mean_row(matrix: Matrix) -> Matrix:
    return matrix.mean(axis=0, dtype=np.float64).astype(np.float32)


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices of `rows` whose scores against `columns` candidates take little memory."""
    size = max(16, _SCORES_PER_BLOCK // columns)
    return (slice(start, start + size) for start in range(0, rows, size))


def _kth_largest(scores: Matrix, k: int) -> np.float32:
    lowest = np.finfo(np.float32).min
    return max(np.partition(scores, -k)[-k], lowest) if k <= len(scores) else lowest


def largest(scores: Matrix, k: int) -> NDArray[np.intp]:
    """The places of the k largest finite scores, best first, and the earlier of two that tie."""
    places = np.flatnonzero(
        scores >= _kth_largest(scores[:: 1 + len(scores) // (4096 + 16 * k)], k)
    )
    places = places[scores[places] >= _kth_largest(scores[places], k)]
    return places[np.argsort(-scores[places], kind="stable")[:k]]
