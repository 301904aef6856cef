"""How well cosines follow people's ratings of pairs of words."""

import os
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import EVALUATED_WORDS
from w2v.evaluate import datasets
from w2v.evaluate.lexicon import find_rows
from w2v.evaluate.student import two_sided_p
from w2v.files import StrPath
from w2v.runtime.errors import W2VError
from w2v.tables.cells import find_columns
from w2v.tables.detection import is_number, names_an_index
from w2v.tables.sheets import Sheet, read_sheet
from w2v.vectors.search import row_dots, unit_rows
from w2v.word2vec.models.loading import VectorsLike, as_vectors

_NAMES_A_WORD = re.compile(r"(?i)(word|term|item|concept|w)[ _-]?[12ab]").fullmatch
_NAMES_A_RATING = re.compile(r"(?i)score|rating|similarity|simlex999|human.*|mean|gold").fullmatch
_IS_A_FAILED_RATING = re.compile(r"(?i)#.*|n/?a|nan|null|-?inf(inity)?|[-?]|\d.*").fullmatch
_MORE_NUMBERS = " (choose among numbers with --score; decimal commas need tabs or semicolons)"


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


class Ratings(NamedTuple):
    """People's ratings of how similar pairs of words are."""

    pairs: list[tuple[str, str, float]]
    column: str  # the rating's name, or else its number


def read_ratings(path: StrPath, score: str | int | None = None) -> Ratings:
    """Read a similarity set. `score` names or numbers the rating's column, if there is a choice."""
    sheet = read_sheet(path, _last_number, "two words and a score")
    is_below_header = False
    for row in sheet.above:  # a row of data with a bad rating must not pass for a heading
        cells = row.cells
        lacks_rating = len(cells) == 2 and len(row.columns) == len(sheet.rows[0].columns)
        has_failed = len(cells) > 2 and _IS_A_FAILED_RATING(cells[2]) and cells[0] != "0"
        is_data = len(cells) > 1 and is_below_header
        if has_failed or is_data or (lacks_rating and row is sheet.above[-1]):
            raise sheet.unexpected(row, _MORE_NUMBERS if len(cells) > 3 else "")
        is_below_header |= any(map(_NAMES_A_WORD, row.cells))
    sheet.skip_headings(sheet.above)
    width = max(len(row.columns) for row in sheet.rows)
    table = [row.columns + [""] * (width - len(row.columns)) for row in sheet.rows]
    names = (sheet.header + [""] * width)[:width]
    a, b, rating = _choose_columns(sheet, table, names, score)
    unnamed = [i for i in range(max(b, rating) + 1, width) if not names[i] and score is None]
    for row, cells in zip(sheet.rows, table, strict=True):
        has_extra_number = any(is_number(cells[i]) for i in unnamed)
        if not (cells[a] and cells[b] and is_number(cells[rating])) or has_extra_number:
            raise sheet.unexpected(row, _MORE_NUMBERS if has_extra_number else "")
    pairs = [(cells[a], cells[b], float(cells[rating].replace(",", "."))) for cells in table]
    return Ratings(pairs, names[rating] or str(rating + 1 + sheet.index_columns))


def _last_number(columns: list[str]) -> int | None:
    numbers = [place for place, cell in enumerate(columns) if is_number(cell)]
    return numbers[-1] + 1 if numbers and sum(map(bool, columns)) > 2 else None


def _choose_columns(
    sheet: Sheet, table: list[list[str]], names: list[str], score: str | int | None
) -> tuple[int, int, int]:
    """The words are the first columns of text, unless the header names them, or they are ids."""
    columns = [i for i in range(len(names)) if any(row[i] for row in table)]
    numeric = [i for i in columns if 2 * sum(bool(is_number(row[i])) for row in table) > len(table)]
    named = [i for i in columns if _NAMES_A_WORD(names[i])]
    texts = [i for i in columns if i not in numeric and not (names[i] and names_an_index(names[i]))]
    a, b = next(found for found in (named, texts, columns) if len(found) > 1)[:2]
    ratings = [i for i in numeric if i not in (a, b)]
    if score is not None:
        return a, b, _chosen(sheet, names, str(score), ratings)
    if not ratings:
        raise sheet.unexpected(sheet.rows[0])
    likely = [i for i in ratings if _NAMES_A_RATING(names[i])]
    if len(ratings) > 1 and sheet.header and not likely:
        listed = ", ".join(filter(None, names))
        raise W2VError(f"{sheet.name}: which of {listed} is the rating? Name it with --score.")
    if ratings[0] < a and len(ratings) > 1 and not likely:
        raise sheet.unexpected(sheet.rows[0], _MORE_NUMBERS)
    return a, b, (likely or ratings)[0]


def _chosen(sheet: Sheet, names: list[str], score: str, ratings: list[int]) -> int:
    numbers = {str(place + 1 + sheet.index_columns): place for place in ratings}
    if sheet.header and (score in names or not score.isdecimal()):
        return find_columns(names, [score], sheet.name)[0]
    if score not in numbers:
        raise W2VError(f"{sheet.name}: --score must be one of its columns {', '.join(numbers)}")
    return numbers[score]
