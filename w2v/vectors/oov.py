"""Vectors for out-of-vocabulary words, built from their character n-grams.

These are plain data, so they are pickled and saved with the vectors that they serve.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.files.container import Array, Stored
from w2v.runtime.arrays import Matrix
from w2v.vectors.ngrams import hash_ngrams, shares_an_ngram
from w2v.vectors.search import mean_row, unit_rows

Composer = Callable[[str], Matrix | None]  # builds an out-of-vocabulary word's vector, if it can


@dataclass(frozen=True, eq=False)
class FromNgrams:
    """The mean of the rows of a word's n-grams, minus `offset`.

    An n-gram whose bucket has no row counts as zeros, which is what fastText computes from the same
    rows; or it is left out, if it `skips_missing`. That changes only the vector's length.

    Any n-gram may hash to a bucket that is in use, so a word gets no vector unless it shares an
    n-gram with the `vocabulary`. Other tools' models skip that check, and answer for every word.
    """

    lengths: tuple[int, int]
    buckets: int
    used: NDArray[np.int32]  # the buckets that have a row, in order
    table: Stored  # ends with those rows
    offset: Matrix
    vocabulary: bytes | None = None  # every `<word>`, as `ngrams.marked` joins them
    skips_missing: bool = False

    def __call__(self, word: str) -> Matrix | None:
        if self.vocabulary and not shares_an_ngram(word, self.vocabulary, self.lengths[0]):
            return None
        buckets = hash_ngrams([word], self.lengths, self.buckets).buckets
        places = np.searchsorted(self.used, buckets)
        has_row = places < np.searchsorted(self.used, buckets, "right")
        if not has_row.any():
            return None
        mean = mean_row(self.rows[places[has_row]]) - self.offset
        return mean if self.skips_missing else mean * np.float32(has_row.mean())

    @property
    def rows(self) -> Matrix:
        """The n-grams' rows, one for each of `used`."""
        table = self.table.checked()
        return table[len(table) - len(self.used) :]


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
    return (compose.lengths, compose.buckets) if isinstance(compose, FromNgrams) else None


def linear_source(compose: Composer) -> FromNgrams | None:
    """The n-grams of which its vectors are a linear map, as after an alignment, if they are."""
    if isinstance(compose, Mapped) and len(compose.parts) == 1 and not compose.unit:
        return linear_source(compose.parts[0][0])
    return compose if isinstance(compose, FromNgrams) else None


def ngram_rows(compose: Composer, buckets: NDArray[np.int32], sample: Sequence[str]) -> Matrix:
    """A row for each bucket, whose means give about the vectors that `compose` does.

    Scaling to length 1 is not linear, so the mean length of the `sample` words stands in for it.
    """
    if isinstance(compose, FromNgrams):
        places = np.minimum(np.searchsorted(compose.used, buckets), len(compose.used) - 1)
        has_row = (compose.used[places] == buckets)[:, None]
        return np.where(has_row, compose.rows[places] - compose.offset, np.float32(0))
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

    if isinstance(compose, FromNgrams):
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
    return FromNgrams((shortest, longest), packed["buckets"], *tables, vocabulary, skips_missing)
