"""One space from several, each of which knows something that the others do not.

Each side's rows are centred and scaled to length 1. Set side by side, they are projected on the
directions along which the commonest words spread most: the top eigenvectors of their Gram matrix.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from w2v.vectors.oov import Composer, Mapped
from w2v.vectors.search import Matrix, mean_row, row_blocks, unit_rows

_FITTED_WORDS = 20_000


class Blending(NamedTuple):
    means: list[Matrix]
    maps: list[Matrix]  # each side's rows of the projection

    @classmethod
    def fit(cls, sides: Sequence[Matrix], dim: int, shares: Sequence[float] = ()) -> "Blending":
        """The sides have the same words, commonest first. `shares` weight their cosines."""
        means, widths = list(map(mean_row, sides)), [rows.shape[1] for rows in sides]
        scales = np.repeat(np.sqrt(shares or np.ones(len(sides))), widths)
        units = [unit_rows(rows[:_FITTED_WORDS] - m) for rows, m in zip(sides, means, strict=True)]
        joined = np.hstack(units) * scales
        axes = np.linalg.eigh(joined.T @ joined)[1][:, : -dim - 1 : -1]
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(dim)])  # LAPACK's signs vary
        maps = (axes * scales[:, None]).astype(np.float32)
        return cls(means, np.split(maps, np.cumsum(widths)[:-1]))

    def apply(self, sides: Sequence[Matrix]) -> Matrix:
        blended = np.zeros((len(sides[0]), self.maps[0].shape[1]), np.float32)
        for rows, mean, projection in zip(sides, *self, strict=True):
            for block in row_blocks(*rows.shape):
                blended[block] += unit_rows(rows[block] - mean) @ projection
        return blended

    def composer(self, composers: Sequence[Composer | None]) -> Mapped | None:
        """An unseen word is blended from the sides that can compose it."""
        able = [side for side in zip(composers, *self, strict=True) if side[0]]
        parts = tuple((compose, projection) for compose, _, projection in able if compose)
        return Mapped(parts, True, tuple(mean for _, mean, _ in able)) if able else None
