"""Vectors for words that are not in the vocabulary, built from their pieces.

These are plain data, so they are pickled and saved with the vectors that they serve.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.files.container import Array, Stored
from w2v.pieces import hash_pieces
from w2v.vectors.search import Matrix, mean_row, unit_rows

Composer = Callable[[str], Matrix | None]


@dataclass(frozen=True, eq=False)
class FromPieces:
    """The mean of the rows of a word's n-grams, less `offset`."""

    lengths: tuple[int, int]
    buckets: int
    used: NDArray[np.int32]  # the buckets that have a row, in order
    table: Stored  # ends with those rows
    offset: Matrix

    def __call__(self, word: str) -> Matrix | None:
        buckets = hash_pieces([word], self.lengths, self.buckets).buckets
        places = np.searchsorted(self.used, buckets)
        places = places[places < np.searchsorted(self.used, buckets, "right")]
        return mean_row(self.rows[places]) - self.offset if len(places) else None

    @property
    def rows(self) -> Matrix:
        table = self.table.checked()
        return table[len(table) - len(self.used) :]


@dataclass(frozen=True, eq=False)
class Mapped:
    """The sum of each part's vector times its matrix; first less its mean, and scaled if `unit`."""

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


def pack(compose: Composer | None, arrays: dict[str, Array]) -> dict[str, Any] | None:
    """A description for a file's header, whose arrays are added to `arrays`.

    A function of the user's own cannot be stored.
    """

    def store(array: Array) -> str:
        arrays[name := f"unseen/{len(arrays)}"] = array
        return name

    if isinstance(compose, FromPieces):
        names = [store(array) for array in (compose.used, compose.rows, compose.offset)]
        return {"lengths": compose.lengths, "buckets": compose.buckets, "arrays": names}
    if isinstance(compose, Mapped):
        parts = [(pack(part, arrays), store(matrix)) for part, matrix in compose.parts]
        means = [store(mean) for mean, part in zip(compose.means, parts, strict=False) if part[0]]
        return {"parts": [part for part in parts if part[0]], "unit": compose.unit, "means": means}
    return None


def unpack(packed: dict[str, Any] | None, arrays: Mapping[str, Stored]) -> Composer | None:
    if packed is None:
        return None
    if "parts" in packed:
        parts: Any = ((unpack(part, arrays), arrays[m].checked()) for part, m in packed["parts"])
        means = tuple(arrays[name].checked() for name in packed.get("means", ()))
        return Mapped(tuple(parts), packed["unit"], means)
    used, rows, offset = (arrays[name] for name in packed["arrays"])
    shortest, longest = packed["lengths"]
    return FromPieces(
        (shortest, longest), packed["buckets"], used.checked(), rows, offset.checked()
    )
