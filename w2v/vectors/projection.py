"""Blending several sets of vectors into one, by principal component analysis (PCA).

Each set, or side, is centred and scaled to length 1. The sides are concatenated, and projected on
the principal components of the most frequent words: the top eigenvectors of X' X.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from w2v.runtime.arrays import Matrix
from w2v.vectors.oov import Composer, Mapped
from w2v.vectors.search import mean_row, row_blocks, unit_rows

_FITTED_WORDS = 20_000


class Blending(NamedTuple):
    """A fitted PCA: what to subtract from each side, and what to multiply it by."""

    means: list[Matrix]
    maps: list[Matrix]  # each side's rows of the projection

    @classmethod
    def fit(cls, sides: Sequence[Matrix], dim: int, weights: Sequence[float] = ()) -> "Blending":
        """The sides have the same words, most frequent first. `weights` weight their cosines."""
        means = [mean_row(rows) for rows in sides]
        widths = [rows.shape[1] for rows in sides]
        scales = np.repeat(np.sqrt(weights or np.ones(len(sides))), widths)
        units = [unit_rows(rows[:_FITTED_WORDS] - m) for rows, m in zip(sides, means, strict=True)]
        joined = np.hstack(units) * scales
        axes = np.linalg.eigh(joined.T @ joined).eigenvectors[:, ::-1][:, :dim]  # largest first
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(dim)])  # LAPACK's signs vary
        maps = (axes * scales[:, None]).astype(np.float32)
        return cls(means, np.split(maps, np.cumsum(widths)[:-1]))

    def apply(self, sides: Sequence[Matrix]) -> Matrix:
        """The blended vectors of the sides' words."""
        blended = np.zeros((len(sides[0]), self.maps[0].shape[1]), np.float32)
        for rows, mean, projection in zip(sides, self.means, self.maps, strict=True):
            for block in row_blocks(*rows.shape):
                blended[block] += unit_rows(rows[block] - mean) @ projection
        return blended

    def composer(self, composers: Sequence[Composer | None]) -> Mapped | None:
        """An out-of-vocabulary word is blended from the sides that have n-grams."""
        parts, means = [], []
        for compose, mean, projection in zip(composers, self.means, self.maps, strict=True):
            if compose:
                parts.append((compose, projection))
                means.append(mean)
        return Mapped(tuple(parts), unit=True, means=tuple(means)) if parts else None
