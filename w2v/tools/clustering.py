"""Word classes by spherical k-means."""

import numpy as np

from w2v.runtime.errors import SettingsError, W2VError
from w2v.vectors.search import inverse_norms, row_blocks, unit_rows
from w2v.vectors.store import Vectors
from w2v.word2vec.models.loading import VectorsLike, as_vectors

_SEEDING_ROWS = 20_000


def cluster(vectors: VectorsLike, k: int, *, iterations: int = 10, seed: int = 1) -> dict[str, int]:
    """Each word's class, from 0 to k - 1: that of the centroid nearest to it by cosine."""
    vectors = as_vectors(vectors)
    if k < 1 or iterations < 1:
        raise SettingsError("the numbers of classes and of iterations must be at least 1")
    if k > len(vectors):
        raise W2VError(f"cannot make {k:,} classes of {len(vectors):,} words")
    matrix, scales = vectors.matrix, inverse_norms(vectors.matrix)
    centroids = _initial_centroids(vectors, k, np.random.default_rng(seed))
    classes = np.zeros(len(matrix), np.intp)
    for _ in range(iterations):
        sums = np.zeros_like(centroids)
        for block in row_blocks(len(matrix), max(k, vectors.dim)):
            units = matrix[block] * scales[block, None]
            classes[block] = (units @ centroids.T).argmax(axis=1)
            order = np.argsort(classes[block], kind="stable")
            present, starts = np.unique(classes[block][order], return_index=True)
            sums[present] += np.add.reduceat(units[order], starts)
        moved = np.where(sums.any(axis=1, keepdims=True), unit_rows(sums), centroids)
        if np.array_equal(moved, centroids):
            break
        centroids = moved
    return dict(zip(vectors.words, classes.tolist(), strict=True))


def _initial_centroids(vectors: Vectors, k: int, generator: np.random.Generator) -> np.ndarray:
    """Greedy k-means++: of a few words drawn far from the centroids so far, take the best."""
    size = min(len(vectors), max(_SEEDING_ROWS, 2 * k))
    units = unit_rows(vectors.matrix[generator.choice(len(vectors), size, replace=False)])
    distances, chosen = np.full(size, 2.0), []
    for _ in range(k):
        odds = np.maximum(distances, 1e-9)
        candidates = generator.choice(size, 4, p=odds / odds.sum())
        outcomes = np.minimum(distances, 1 - units[candidates] @ units.T)
        best = outcomes.sum(axis=1).argmin()
        distances = outcomes[best]
        chosen.append(candidates[best])
    return units[chosen]
