"""Blending any sets of vectors into one, by PCA.

Each set is centred, its rows are scaled to length 1, and the sets are joined side by side. The
principal components are those of the first 20,000 words.
"""

import os
from collections.abc import Iterable

from w2v.runtime.errors import SettingsError, W2VError
from w2v.runtime.progress import log
from w2v.vectors.projection import Blending
from w2v.vectors.store import Vectors, with_matrix
from w2v.word2vec.models.loading import VectorsLike, as_vectors


def blend(vectors: Iterable[VectorsLike], *, dim: int | None = None) -> Vectors:
    """One set of vectors from two or more, by PCA of the words that they all have.

    The words keep the first set's order. `dim` is by default that of the widest set. If a set has
    subwords, out-of-vocabulary words still get vectors.
    """
    is_one = isinstance(vectors, str | os.PathLike | Vectors) or not isinstance(vectors, Iterable)
    sides = [] if is_one else list(map(as_vectors, vectors))
    if len(sides) < 2:
        raise SettingsError("a blend needs two sets of vectors or more")
    dims = [side.dim for side in sides]
    if dim is not None and not 1 <= dim <= sum(dims):
        raise SettingsError(f"--dim must be from 1 to {sum(dims)}, the sum of theirs, not {dim}")
    words = [word for word in sides[0] if all(word in side for side in sides[1:])]
    if len(words) < 2:
        raise W2VError("the sets of vectors share no words, or one; were they tokenized alike?")
    sizes = " and ".join(f"{len(side):,}" for side in sides)
    log.info(f"Blending the {len(words):,} words that are shared, of {sizes}")
    rows = [side.matrix[[side.index(word) or 0 for word in words]] for side in sides]
    blending = Blending.fit(rows, dim or max(dims))
    compose = blending.composer([side.compose for side in sides])
    return with_matrix(sides[0].subset(words), blending.apply(rows), compose)
