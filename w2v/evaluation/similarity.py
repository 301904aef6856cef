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
_NAMES_AN_ID = re.compile(r"(?i)|#|no\.?|index|(.*[ _])?id").fullmatch
_NAMES_A_RATING = re.compile(r"(?i)score|rating|similarity|simlex999|human.*|mean|gold").fullmatch
_IS_A_FAILED_RATING = re.compile(r"(?i)#?n/?a|nan|null|-?inf(inity)?|[-?]|\d.*").fullmatch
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
    """Rows of `word word rating`. Further columns need a header."""
    rows = sheets.read_rows(path, lambda cells: _numeric(cells[2:]) == [True])
    shapes = [tuple(_numeric(row.cells[2:])) for row in rows]
    usual = Counter(shape.index(True) for shape in shapes if any(shape)).most_common(1)
    starts = (
        i for i, shape in enumerate(shapes) if any(shape) and shape.index(True) in (0, usual[0][0])
    )
    first = next(starts, None)
    header = rows[first - 1].columns if first else []
    for row in rows[: first or 0]:
        if len(row.cells) == 3 and _IS_A_FAILED_RATING(row.cells[2]):
            raise sheets.unexpected(row, path, _EXPECTED)
    rows = sheets.drop_titles(rows, first, path, _EXPECTED)
    if len(header) >= len(rows[0].columns) and len(header) > 3 and len(rows[0].columns) > 3:
        places = _named_columns(header, rows[0].columns, path)
        rows = [
            row._replace(columns=[c for i, c in enumerate(row.columns) if i in places])
            for row in rows
        ]
    for row in rows:
        if _numeric(row.cells[2:]) != [True]:
            hint = " (further columns need a header; decimal commas need tabs or semicolons)"
            raise sheets.unexpected(row, path, _EXPECTED + hint * (len(row.cells) > 3))
    return [(a, b, float(rating.replace(",", "."))) for a, b, rating in (row.cells for row in rows)]


def _named_columns(header: list[str], example: list[str], path: StrPath) -> list[int]:
    """The first two columns that are not row numbers, and the rating's."""
    used = [i for i, cell in enumerate(example) if cell and not _NAMES_AN_ID(header[i])]
    numbers = [i for i in used[2:] if _is_number(example[i])]
    ratings = numbers if len(numbers) == 1 else [i for i in numbers if _NAMES_A_RATING(header[i])]
    if len(ratings) != 1:
        names = ", ".join(filter(None, header))
        raise W2VError(f"{path}: which of {names} is the rating? Name that column `score`.")
    return [*used[:2], *ratings]
