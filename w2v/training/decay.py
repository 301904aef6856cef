"""Weight decay L: over an epoch, every input and output row shrinks by e^(-L x rate).

Shrinking all rows at once would stop every thread. So an epoch makes a few sweeps over the rows,
and each chunk does its own part of one, which any thread or replica can do, and redo, exactly.
Replicas all do every part, between rounds: a merge would add up parts that should multiply.
"""

import math

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.jit import inlined, kernel, signed
from w2v.kernels.rows import Rows, Weights, copy_scaled

_MOST_IN_A_SWEEP = 0.05  # of a row's length
_NOT_ROWS_OF_WORDS = ("positions", "projection", "projections")


def plan_sweeps(decay: float, rates: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each chunk: where its part starts and ends, as shares of the rows, and their factor."""
    parts = np.zeros((len(rates), 3))
    if decay:
        sweeps = min(len(rates), math.ceil(decay * rates.mean() / _MOST_IN_A_SWEEP))
        for part, own in zip(*(np.array_split(a, sweeps) for a in (parts, rates)), strict=True):
            edges = np.linspace(0, 1, len(part) + 1)
            part[:, 0], part[:, 1] = edges[:-1], edges[1:]
            part[:, 2] = math.exp(-decay * own.sum() / len(rates))
    return parts


def decaying(*copies: Weights) -> NDArray[np.int64]:
    """The address, stride and height of each matrix that decays."""
    named = (pair for weights in copies for pair in weights.items())
    chosen = (Rows.of(matrix) for name, matrix in named if not name.endswith(_NOT_ROWS_OF_WORDS))
    return np.array([(r.address, r.stride, r.height) for r in chosen], np.int64).reshape(-1, 3)


@inlined
def shrink(matrices: NDArray[np.int64], parts: NDArray[np.float64], chunk: int) -> None:
    for matrix in range(len(matrices)):
        stride, height = matrices[matrix, 1], matrices[matrix, 2]
        first, last = signed(parts[chunk, 0] * height), signed(parts[chunk, 1] * height)
        start = matrices[matrix, 0] + first * stride
        copy_scaled(start, parts[chunk, 2], start, (last - first) * stride)


@kernel
def shrink_all(parts: NDArray[np.float64], matrices: NDArray[np.int64]) -> None:
    for chunk in range(len(parts)):
        shrink(matrices, parts, chunk)
