"""Rotating one space onto another, by orthogonal Procrustes."""

from typing import NamedTuple

import numpy as np

from w2v.errors import W2VError, warn
from w2v.vectors.io.reading import VectorsLike, as_vectors
from w2v.vectors.search import Matrix, unit_rows
from w2v.vectors.store import Vectors, with_matrix
from w2v.vectors.unseen import Mapped


class Alignment(NamedTuple):
    """What `align` gives."""

    vectors: Vectors  # every word of the source, rotated
    rotation: Matrix
    shared: int  # the words that it was fitted on
    cosine: float  # their mean cosine with the target afterwards


def best_rotation(source: Matrix, target: Matrix) -> Matrix:
    """The orthogonal R with the least |source R - target| is U V', for U S V' = source' target."""
    left, _, right = np.linalg.svd((source.T @ target).astype(np.float64))
    return (left @ right).astype(np.float32)


def align(source: VectorsLike, target: VectorsLike) -> Alignment:
    """Rotate `source` so that the words it shares with `target` point the same way in both.

    Each shared word counts equally, whatever its length. Cosines within `source` do not change.
    """
    source, target = as_vectors(source), as_vectors(target)
    if source.dim != target.dim:
        raise W2VError(f"cannot align vectors of dim {source.dim} with vectors of dim {target.dim}")
    shared = [word for word in source if word in target]
    if not shared:
        raise W2VError("the two sets of vectors share no words; were they tokenized alike?")
    if len(shared) < source.dim:
        warn(
            f"only {len(shared)} shared words, too few to fix a rotation of {source.dim} dimensions"
        )
    ours, theirs = (unit_rows(side[shared]) for side in (source, target))
    rotation = best_rotation(ours, theirs)
    compose = source.compose and Mapped(((source.compose, rotation),))
    rotated = with_matrix(source, source.matrix @ rotation, compose)
    cosine = float(np.einsum("ij,ij->i", ours @ rotation, theirs).mean())
    return Alignment(rotated, rotation, len(shared), cosine)
