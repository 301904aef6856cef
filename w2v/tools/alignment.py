"""Rotating one space onto another, by orthogonal Procrustes."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from w2v.files import StrPath
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import W2VError, warn
from w2v.runtime.progress import log
from w2v.tables.word_lists import read_pairs
from w2v.vectors.oov import Mapped
from w2v.vectors.search import row_dots, unit_rows
from w2v.vectors.store import Vectors, with_matrix
from w2v.word2vec.models.loading import VectorsLike, as_vectors

Dictionary = StrPath | Mapping[str, str] | Iterable[tuple[str, str]]


class Alignment(NamedTuple):
    """The result of `align`: the rotated vectors, and how well they fit the target."""

    vectors: Vectors  # every word of the source, rotated
    rotation: Matrix
    shared: int  # the words, or pairs of words, that it was fitted on
    cosine: float  # their mean cosine with the target afterwards


def procrustes(source: Matrix, target: Matrix) -> Matrix:
    """Orthogonal Procrustes: R = U V' minimises |source R - target|, if U S V' = source' target."""
    left, _, right = np.linalg.svd((source.T @ target).astype(np.float64))
    return (left @ right).astype(np.float32)


def align(
    source: VectorsLike, target: VectorsLike, *, dictionary: Dictionary | None = None
) -> Alignment:
    """Rotate `source` onto `target` by orthogonal Procrustes, fitted on the words that they share.

    A `dictionary` pairs words of `source` with words of `target` instead: a file, a mapping, or
    pairs. Each pair counts equally, whatever its length. Cosines within `source` do not change.
    """
    source, target = as_vectors(source), as_vectors(target)
    if source.dim != target.dim:
        raise W2VError(f"cannot align vectors of dim {source.dim} with vectors of dim {target.dim}")
    shared = _shared(source, target) if dictionary is None else _paired(source, target, dictionary)
    if len(shared) < source.dim:
        warn(
            f"only {len(shared)} shared words, too few to fix a rotation of {source.dim} dimensions"
        )
    words, counterparts = zip(*shared, strict=True)
    ours, theirs = unit_rows(source[words]), unit_rows(target[counterparts])
    rotation = procrustes(ours, theirs)
    compose = source.compose and Mapped(((source.compose, rotation),))
    rotated = with_matrix(source, source.matrix @ rotation, compose)
    cosine = float(row_dots(ours @ rotation, theirs).mean())
    return Alignment(rotated, rotation, len(shared), cosine)


def _shared(source: Vectors, target: Vectors) -> list[tuple[str, str]]:
    if shared := [(word, word) for word in source if word in target]:
        return shared
    raise W2VError(
        "the two sets of vectors share no words. Tokenize them alike, or give a --dictionary."
    )


def _paired(source: Vectors, target: Vectors, dictionary: Dictionary) -> list[tuple[str, str]]:
    if isinstance(dictionary, str | os.PathLike):
        dictionary = read_pairs(dictionary)
    pairs = list(dictionary.items() if isinstance(dictionary, Mapping) else dictionary)
    known = [(a, b) for a, b in pairs if a in source and b in target]
    backwards = sum(a in target and b in source for a, b in pairs)
    hint = f" {backwards:,} would fit the other way round." if backwards > len(known) else ""
    summary = f"{len(known):,} of the dictionary's {len(pairs):,} pairs have both their words"
    if not known:
        raise W2VError(f"{summary}: a word of the source, then one of the target.{hint}")
    if hint:
        warn(f"{summary}.{hint}")
    else:
        log.info(f"{summary}.")
    return known
