"""Noticing vectors that have collapsed into one direction."""

import math

import numpy as np

from w2v.runtime.arrays import Matrix
from w2v.vectors.search import unit_rows

_SAMPLE = 500


def spaced_rows(matrix: Matrix) -> Matrix:
    """Some hundreds of evenly spaced rows."""
    return matrix[:: max(1, len(matrix) // _SAMPLE)]


def mean_cosine(sample: Matrix) -> float:
    """The mean |cosine| between the rows that are finite."""
    units = unit_rows(sample[np.isfinite(sample).all(axis=1)])
    cosines = np.abs(units @ units.T)[np.triu_indices(len(units), 1)]
    return float(cosines.mean()) if len(cosines) else 0.0


def is_collapsed(cosine: float, dim: int) -> bool:
    """Whether words are far more alike than random directions, which score 0.8 / sqrt(dim)."""
    return cosine > 0.7 + 0.4 / math.sqrt(dim)


def describe_collapse(cosine: float) -> str:
    """The warning for vectors that all point the same way."""
    return (
        f"the vectors have collapsed: the mean |cosine| between words is {cosine:.2f}, so "
        "neighbours mean little. Train for more epochs or on more text, and centre the vectors."
    )
