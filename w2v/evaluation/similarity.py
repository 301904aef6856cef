"""How well cosines follow people's ratings of pairs of words."""

import os
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2v.config import EVALUATED_WORDS
from w2v.errors import W2VError
from w2v.evaluation import datasets, sheets
from w2v.evaluation.lexicon import find_rows
from w2v.files import StrPath
from w2v.vectors.search import unit_rows
from w2v.vectors.store import Vectors

_EXPECTED = "two words and a score"
_is_number = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?").fullmatch


@dataclass(frozen=True)
class SimilarityScores:
    """Correlations, from -1 to 1, over the `answered` pairs whose words are both known."""

    name: str
    spearman: float
    pearson: float
    answered: int
    total: int


def evaluate_similarity(
    vectors: Vectors,
    pairs: StrPath = "wordsim353",
    *,
    top: int = EVALUATED_WORDS,
    case_sensitive: bool = False,
) -> SimilarityScores:
    """Score a file of `word word rating` lines, or a named set, on the first `top` words."""
    rated = read_pairs(datasets.locate(pairs, datasets.SIMILARITY_SETS))
    rows = find_rows(vectors, {word for pair in rated for word in pair[:2]}, top, case_sensitive)
    known = [(rows[a][0], rows[b][0], rating) for a, b, rating in rated if rows[a] and rows[b]]
    if len(known) < 2:
        raise W2VError(
            f"{len(known)} of the {len(rated):,} pairs of {pairs} have both words among the "
            "vectors, and a correlation needs two"
        )
    first, second, ratings = map(np.array, zip(*known, strict=True))
    cosines = np.einsum(
        "ij,ij->i", unit_rows(vectors.matrix[first]), unit_rows(vectors.matrix[second])
    )
    if np.ptp(ratings) == 0 or np.ptp(cosines) == 0:
        raise W2VError(
            "there is no correlation to give: all the ratings, or all the cosines, are equal"
        )
    spearman, pearson = np.corrcoef(_ranks(ratings), _ranks(cosines)), np.corrcoef(ratings, cosines)
    return SimilarityScores(
        os.fspath(pairs), float(spearman[0, 1]), float(pearson[0, 1]), len(known), len(rated)
    )


def _ranks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Equal values share the mean of their ranks."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes - 1) / 2)[groups]


def _numeric(cells: list[str]) -> list[bool]:
    return [bool(_is_number(cell)) for cell in cells]


def read_pairs(path: StrPath) -> list[tuple[str, str, float]]:
    """Further columns need a header. The rating is then the first number after the two words."""
    rows = sheets.read_rows(path, lambda cells: _numeric(cells[2:]) == [True])
    shapes = [tuple(_numeric(row.cells[2:])) for row in rows]
    usual = Counter(filter(any, shapes)).most_common(1)
    first = next((i for i, s in enumerate(shapes) if any(s) and (s[0] or s == usual[0][0])), None)
    header = rows[first - 1].cells if first else []
    rows = sheets.drop_titles(rows, first, path, _EXPECTED)

    numeric = _numeric(rows[0].cells)
    a = int(len(numeric) > 3 and numeric[:3] == [True, False, False])  # past row numbers
    has_header = len(header) in (len(numeric), len(numeric) - a)
    width, score = (len(numeric), numeric.index(True, a + 2)) if has_header else (3, 2)
    for row in rows:
        if len(row.cells) != width or not _is_number(row.cells[score]):
            hint = " (further columns need a header; decimal commas need tabs or semicolons)"
            raise sheets.unexpected(row, path, _EXPECTED + hint * (len(row.cells) > width))
    return [(cells[a], cells[a + 1], float(cells[score].replace(",", "."))) for _, cells in rows]
