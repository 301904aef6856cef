"""Exact nearest neighbours by cosine, a block of queries at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.arrays import Matrix as Matrix

_SCORES_PER_BLOCK = 1 << 23
_GROUPS = 512
_NUMBERS_GATHERED = 1 << 17


def row_dots(a: Matrix, b: Matrix) -> Matrix:
    """The dot product of each row of `a` with the same row of `b`."""
    return np.einsum("ij,ij->i", a, b)


def inverse_norms(matrix: Matrix) -> Matrix:
    """1 / length of each row; 0 for a row of zeros."""
    norms = np.sqrt(row_dots(matrix, matrix))
    return np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)


def unit_rows(matrix: Matrix) -> Matrix:
    """Each row scaled to length 1. A row of zeros stays zeros."""
    return matrix * inverse_norms(matrix)[:, None]


def mean_row(matrix: Matrix) -> Matrix:
    """The mean of the rows, summed in float64 so that a large vocabulary loses no precision."""
    return matrix.mean(axis=0, dtype=np.float64).astype(np.float32)


def slices(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices of `size` that cover `length` things."""
    return (slice(start, start + size) for start in range(0, length, size))


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices of `rows` whose scores against `columns` candidates take little memory."""
    return slices(rows, max(16, _SCORES_PER_BLOCK // columns))


def top_k(scores: Matrix, k: int) -> Iterator[tuple[list[int], list[float]]]:
    """Top k: the columns and values of each row's largest finite scores. A tie goes to the first.

    Sorting whole rows is slow. So the columns are split into groups, and only the scores that
    reach the k-th largest of the groups' maxima are sorted: at least k do, and rarely many more.
    """
    rows, columns = scores.shape
    groups = min(columns, max(_GROUPS, 4 * k))
    maxima = scores[:, : columns - columns % groups].reshape(rows, -1, groups).max(axis=1)
    thresholds: Any = np.finfo(np.float32).min
    if k <= groups:
        thresholds = np.partition(np.fmax(maxima, thresholds), -k, axis=1)[:, -k, None]
    row_of, column_of = np.divmod(np.flatnonzero(scores >= thresholds), columns)
    values = scores[row_of, column_of]
    order = np.lexsort((-values, row_of))
    for start, stop in pairwise(np.searchsorted(row_of, np.arange(rows + 1)).tolist()):
        top = order[start : min(stop, start + k)]
        yield column_of[top].tolist(), values[top].tolist()


def group_means(table: Matrix, members: NDArray[np.intp], sizes: NDArray[np.intp]) -> Matrix:
    """The mean of each group of `table`'s rows; zeros for an empty group.

    `members` lists the rows of one group after another, and `sizes` says how many each has.
    """
    means = np.zeros((len(sizes), table.shape[1]), np.float32)
    starts = np.cumsum(sizes) - sizes
    most_rows = max(1, _NUMBERS_GATHERED // table.shape[1])  # at a time, to bound the memory
    for size in np.unique(sizes[sizes > 0]).tolist():  # groups of one size are summed together
        alike = np.flatnonzero(sizes == size)
        for groups in np.array_split(alike, min(len(alike), 1 + len(alike) * size // most_rows)):
            picks = members[starts[groups, None] + np.arange(size)]
            parts = (table[picks[:, some]] for some in slices(size, most_rows))
            means[groups] = sum(part.sum(axis=1, dtype=np.float64) for part in parts) / size
    return means
