"""Vectors for out-of-vocabulary words, built from their character n-grams.

These are plain data, so they are pickled and saved with the vectors that they serve.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.files.container import Stored
from w2v.runtime.arrays import Array, Matrix
from w2v.vectors.search import unit_rows
from w2v.vectors.subwords import SubwordTable

Composer = Callable[[str], Matrix | None]  # builds an out-of-vocabulary word's vector, if it can


@dataclass(frozen=True, eq=False)
class Mapped:
    """Out-of-vocabulary words after a linear map: an alignment, a blend or a normalisation.

    Each part's vector has its mean subtracted, is scaled to length 1 if `unit`, and is multiplied
    by the part's matrix. The results are summed.
    """

    parts: tuple[tuple[Composer, Matrix], ...]
    unit: bool = False
    means: tuple[Matrix, ...] = ()

    def __call__(self, word: str) -> Matrix | None:
        terms = []
        for place, (compose, matrix) in enumerate(self.parts):
            if (vector := compose(word)) is not None:
                rows = (vector - self.means[place] if self.means else vector)[None]
                terms.append((unit_rows(rows) if self.unit else rows)[0] @ matrix)
        return np.sum(terms, axis=0) if terms else None


def hashing_of(compose: Composer | None) -> tuple[tuple[int, int], int] | None:
    """The lengths of the n-grams and the number of buckets; of the first part, in a blend."""
    if isinstance(compose, Mapped):
        return next(filter(None, (hashing_of(part) for part, _ in compose.parts)), None)
    return (compose.lengths, compose.buckets) if isinstance(compose, SubwordTable) else None


def linear_source(compose: Composer) -> SubwordTable | None:
    """The n-grams of which its vectors are a linear map, as after an alignment, if they are."""
    if isinstance(compose, Mapped) and len(compose.parts) == 1 and not compose.unit:
        return linear_source(compose.parts[0][0])
    return compose if isinstance(compose, SubwordTable) else None


def ngram_rows(compose: Composer, buckets: NDArray[np.int32], sample: Sequence[str]) -> Matrix:
    """A row for each bucket, whose means give about the vectors that `compose` does.

    Scaling to length 1 is not linear, so the mean length of the `sample` words stands in for it.
    """
    if isinstance(compose, SubwordTable):
        return compose.rows_of(buckets)
    assert isinstance(compose, Mapped)
    terms = []
    for place, (part, matrix) in enumerate(compose.parts):
        if hashing_of(part) == hashing_of(compose):
            mean = compose.means[place] if compose.means else np.float32(0)
            vectors = (vector for vector in map(part, sample) if vector is not None)
            lengths = [np.linalg.norm(vector - mean) for vector in vectors] if compose.unit else []
            rows = ngram_rows(part, buckets, sample) - mean
            terms.append(rows @ matrix / np.mean(lengths or 1))
    return np.sum(terms, axis=0)


def pack(compose: Composer | None, arrays: dict[str, Array]) -> dict[str, Any] | None:
    """A description for a file's header, whose arrays are added to `arrays`.

    A function of the user's own cannot be stored.
    """

    def store(array: Array) -> str:
        name = f"unseen/{len(arrays)}"
        arrays[name] = array
        return name

    if isinstance(compose, SubwordTable):
        names = [store(array) for array in (compose.used, compose.rows, compose.offset)]
        if compose.vocabulary:
            names.append(store(np.frombuffer(compose.vocabulary, np.uint8)))
        packed = {"lengths": compose.lengths, "buckets": compose.buckets, "arrays": names}
        return packed | {"skips_missing": compose.skips_missing}
    if isinstance(compose, Mapped):
        parts = [(pack(part, arrays), store(matrix)) for part, matrix in compose.parts]
        means = [store(mean) for mean, part in zip(compose.means, parts, strict=False) if part[0]]
        return {"parts": [part for part in parts if part[0]], "unit": compose.unit, "means": means}
    return None


def unpack(packed: dict[str, Any] | None, arrays: Mapping[str, Stored]) -> Composer | None:
    """The composer that `pack` described."""
    if packed is None:
        return None
    if "parts" in packed:
        parts: Any = ((unpack(part, arrays), arrays[m].checked()) for part, m in packed["parts"])
        means = tuple(arrays[name].checked() for name in packed.get("means", ()))
        return Mapped(tuple(parts), packed["unit"], means)
    used, rows, offset, *words = (arrays[name] for name in packed["arrays"])
    shortest, longest = packed["lengths"]
    vocabulary = words[0].checked().tobytes() if words else None
    skips_missing = packed.get("skips_missing", True)  # as in versions 1 and 2
    tables = used.checked(), rows, offset.checked()
    return SubwordTable((shortest, longest), packed["buckets"], *tables, vocabulary, skips_missing)
