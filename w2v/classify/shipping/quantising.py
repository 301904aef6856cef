"""Product quantisation (Jégou et al. 2011): a byte for each piece of a row.

A row is scaled to length 1, and cut into pieces of a few numbers. k-means finds 256 centroids for
each piece, and the row keeps only which of them is nearest, and its length.
"""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from w2v.classify.parts import CENTROIDS, Quantised
from w2v.kernels import simd
from w2v.kernels.compiler.jit import float32, kernel, uint64
from w2v.kernels.rows import Rows, address_of, new_matrix, row
from w2v.kernels.simd import FLOAT_BYTES, VECTOR_BYTES
from w2v.runtime.arrays import Matrix
from w2v.runtime.threads import map_in_order
from w2v.vectors.search import row_dots

Codes = NDArray[np.uint8]

_ROUNDS = 6  # of k-means
_FITTED_ROWS = 1 << 14  # those with the most effect, which k-means sees
_SAMPLED_PIECES, _SAMPLED_ROWS = 2, 1 << 13  # by which the error is estimated
_REGISTERS = (0, 1, 2, 3)
_POINTS_AT_ONCE = len(_REGISTERS) * simd.LANES
_LEAST_COSINE = 0.3  # by which a row's length is divided


def quantise(rows: Matrix, effects: Matrix, piece: int) -> Quantised:
    """A row with more effect on the scores is kept more exactly."""
    norms, units = _polar(rows)
    pieces = np.pad(units, ((0, 0), (0, -units.shape[1] % piece))).reshape(len(rows), -1, piece)
    found = map_in_order(partial(_cluster, effects, _fitted(effects)), pieces.transpose(1, 0, 2))
    centroids, codes = zip(*found, strict=True)
    coded = Quantised(np.stack(codes, axis=1), np.stack(centroids), np.ones_like(norms))
    # A centroid is a mean, and so a little short. Lengthen each row until its own scores are right.
    cosines = row_dots(coded.rows(slice(None), units.shape[1]), units)
    return coded._replace(norms=(norms / np.maximum(cosines, _LEAST_COSINE)).astype(np.float32))


def relative_error(rows: Matrix, effects: Matrix, piece: int) -> float:
    """The share of the rows' effect that `quantise` would get wrong, going by a few pieces."""
    fitted = _fitted(effects)[:_SAMPLED_ROWS]
    units, effects = _polar(rows[fitted])[1], effects[fitted]
    starts = range(0, units.shape[1], piece)
    error, whole = 0.0, 1e-30
    for start in starts[:: -(-len(starts) // _SAMPLED_PIECES)]:
        points = units[:, start : start + piece]
        centroids, codes = _cluster(effects, np.arange(len(points)), points)
        error += float(effects @ ((centroids[codes] - points) ** 2).sum(axis=1))
        whole += float(effects @ (points**2).sum(axis=1))
    return error / whole


def _polar(rows: Matrix) -> tuple[Matrix, Matrix]:
    norms = np.sqrt(row_dots(rows, rows)).astype(np.float32)
    return norms, np.divide(rows, np.maximum(norms, 1e-30)[:, None], dtype=np.float32)


def _fitted(effects: Matrix) -> NDArray[np.intp]:
    return np.argsort(-effects, kind="stable")[:_FITTED_ROWS]


def _cluster(effects: Matrix, fitted: NDArray[np.intp], points: Matrix) -> tuple[Matrix, Codes]:
    """The centroids of one piece, and each row's code."""
    sample, weights = points[fitted], np.sqrt(effects[fitted] / (effects.max() or 1)) + 1e-6
    # Most pieces are near zero, so start from zero and from points drawn by their squared length.
    odds = weights * row_dots(sample, sample) + 1e-20
    drawn = np.argsort(np.random.default_rng(0).exponential(size=len(odds)) / odds)
    centroids = sample[np.resize(drawn[:CENTROIDS], CENTROIDS)]
    centroids[-1] = 0
    nearest = _Search(sample)
    for _ in range(_ROUNDS):
        codes = nearest(centroids)
        totals = np.bincount(codes, weights, CENTROIDS)
        sums = np.transpose([np.bincount(codes, weights * axis, CENTROIDS) for axis in sample.T])
        centroids[totals > 0] = sums[totals > 0] / totals[totals > 0, None]
    return centroids, _Search(points)(centroids).astype(np.uint8)


class _Search:
    """Finds the centroid that is nearest to each of some points."""

    def __init__(self, points: Matrix) -> None:
        self._count = len(points)
        self._axes = new_matrix(points.shape[1], self._count + -self._count % _POINTS_AT_ONCE)
        self._axes[:, : self._count] = points.T

    def __call__(self, centroids: Matrix) -> NDArray[np.intp]:
        codes = np.empty(self._axes.shape[1], np.float32)
        _find_nearest(Rows.of(self._axes), np.ascontiguousarray(centroids), codes)
        return codes[: self._count].astype(np.intp)


@kernel
def _find_nearest(axes: Rows, centroids: Matrix, codes: Matrix) -> None:
    """`axes` has a column for each point, so each lane of a register works on its own point."""
    for first in range(0, axes.size, _POINTS_AT_ONCE * FLOAT_BYTES):
        places = simd.offset(first, _REGISTERS, VECTOR_BYTES)
        nearest = simd.zeros(places)
        least = simd.add(nearest, simd.splat(math.inf))
        for code in range(CENTROIDS):
            distances = simd.zeros(places)
            for axis in range(axes.height):
                number = simd.splat(centroids[uint64(code), uint64(axis)])
                gaps = simd.subtract(simd.load(row(axes, axis), places), number)
                distances = simd.fma(gaps, gaps, distances)
            nearest = simd.where_less(distances, least, simd.splat(float32(code)), nearest)
            least = simd.where_less(distances, least, distances, least)
        simd.store(address_of(codes), places, nearest)
