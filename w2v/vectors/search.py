"""Exact nearest neighbours by cosine, a block of queries at a time."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.arrays import Matrix as Matrix

_SCORES_PER_BLOCK = 1 << 23
_GROUPS = 512
_NUMBERS_GATHERED = 1 << 17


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


def largest(scores: Matrix, k: int) -> Iterator[tuple[list[int], list[float]]]:
    """The places and values of each row's k largest finite scores, best first, earliest of a tie.

    The k-th largest of the maxima of some groups of columns is a bar that few scores pass.
    """
    rows, columns = scores.shape
    groups = min(columns, max(_GROUPS, 4 * k))
    maxima = scores[:, : columns - columns % groups].reshape(rows, -1, groups).max(axis=1)
    lowest = np.finfo(np.float32).min
    bars = np.partition(np.fmax(maxima, lowest), -k, axis=1)[:, -k, None] if k <= groups else lowest
    owners, places = np.divmod(np.flatnonzero(scores >= bars), columns)
    values = scores[owners, places]
    order = np.lexsort((-values, owners))
    starts = np.searchsorted(owners, np.arange(rows + 1)).tolist()
    for start, stop in pairwise(starts):
        best = order[start : min(stop, start + k)]
        yield places[best].tolist(), values[best].tolist()


def group_means(table: Matrix, members: NDArray[np.intp], sizes: NDArray[np.intp]) -> Matrix:
    """The mean of each run of `sizes` rows that `members` picks from `table`; zeros for none."""
    means, starts = np.zeros((len(sizes), table.shape[1]), np.float32), np.cumsum(sizes) - sizes
    most = max(1, _NUMBERS_GATHERED // table.shape[1])
    for size in np.unique(sizes[sizes > 0]).tolist():  # groups of one size are summed together
        alike = np.flatnonzero(sizes == size)
        for groups in np.array_split(alike, min(len(alike), 1 + len(alike) * size // most)):
            picks = members[starts[groups, None] + np.arange(size)]
            parts = (table[picks[:, at : at + most]] for at in range(0, size, most))
            means[groups] = sum(part.sum(axis=1, dtype=np.float64) for part in parts) / size
    return means
