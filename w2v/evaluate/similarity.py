"""How well cosines follow people's ratings of pairs of words."""

import os
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import EVALUATED_WORDS
from w2v.evaluate import datasets
from w2v.evaluate.lexicon import find_rows
from w2v.evaluate.ratings import read_ratings
from w2v.evaluate.student import two_sided_p
from w2v.files import StrPath
from w2v.runtime.errors import W2VError
from w2v.vectors.search import row_dots, unit_rows
from w2v.word2vec.models.loading import VectorsLike, as_vectors


@dataclass(frozen=True)
class SimilarityScores:
    """Correlations, from -1 to 1, over the `answered` pairs whose words are both known."""

    name: str
    spearman: float
    pearson: float
    answered: int
    total: int
    column: str  # that of the ratings: its name, or else its number

    def p_value(self, correlation: float) -> float:
        """The two-sided p-value of `pearson` or `spearman`, by Student's t."""
        return two_sided_p(correlation, self.answered - 2) if self.answered > 2 else 1.0


def evaluate_similarity(
    vectors: VectorsLike,
    pairs: StrPath = "wordsim353",
    *,
    top: int = EVALUATED_WORDS,
    case_sensitive: bool = False,
    score: str | int | None = None,
) -> SimilarityScores:
    """Score a file of `word word rating` lines, or a named set, on the first `top` words.

    `score` names or numbers the rating's column, in a file that has several of numbers.
    """
    vectors = as_vectors(vectors)
    rated, column = read_ratings(datasets.locate(pairs, datasets.SIMILARITY_SETS), score)
    rows = find_rows(vectors, {word for pair in rated for word in pair[:2]}, top, case_sensitive)
    known = [(rows[a][0], rows[b][0], rating) for a, b, rating in rated if rows[a] and rows[b]]
    if len(known) < 2:
        raise W2VError(
            f"{len(known)} of the {len(rated):,} pairs of {pairs} have both words among the "
            "vectors, and a correlation needs two"
        )
    first, second, ratings = map(np.array, zip(*known, strict=True))
    cosines = row_dots(unit_rows(vectors.matrix[first]), unit_rows(vectors.matrix[second]))
    if not np.isfinite(cosines).all():
        raise W2VError("the vectors hold numbers that are not finite")
    if np.ptp(ratings) == 0 or np.ptp(cosines) == 0:
        raise W2VError("there is no correlation: all the ratings, or all the cosines, are equal")
    spearman = float(np.corrcoef(_ranks(ratings), _ranks(cosines))[0, 1])
    pearson = float(np.corrcoef(ratings, cosines)[0, 1])
    return SimilarityScores(os.fspath(pairs), spearman, pearson, len(known), len(rated), column)


def _ranks(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Equal values share the mean of their ranks."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes - 1) / 2)[groups]
