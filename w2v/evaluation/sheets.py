"""Small tables of words, as people type them and as spreadsheets save them."""

import csv
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from w2v import files
from w2v.errors import W2VError, warn
from w2v.files import StrPath

_MOST_TITLE_ROWS = 3


class Row(NamedTuple):
    line: int
    columns: list[str]  # some may be empty

    @property
    def cells(self) -> list[str]:
        return list(filter(None, self.columns))


def read_rows(path: StrPath, fitness: Callable[[list[str]], int]) -> list[Row]:
    """The rows that are not blank or `#` comments, cut at the delimiter that fits them best."""
    lines = [
        (number, unicodedata.normalize("NFC", line)) for number, line in files.read_lines(path)
    ]
    lines = [(number, line) for number, line in lines if not line.lstrip('"').startswith("#")]
    present = [mark for mark in "\t;," if any(mark in line for _, line in lines)]
    readings = [
        [Row(number, _cut(line, mark)) for number, line in lines] for mark in (*present, " ")
    ]
    rows = max(readings, key=lambda rows: sum(fitness(row.cells) for row in rows))
    return [row for row in rows if row.cells]


def _cut(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    cells = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))
    return [" ".join(cell.split()) for cell in cells]


def drop_titles(rows: list[Row], first_data: int | None, path: StrPath, expected: str) -> list[Row]:
    """The rows from `first_data` on. A few before it are a title or a header; more are an error."""
    if not rows:
        raise W2VError(f"{files.display_name(path)} is empty")
    if first_data is None or first_data > _MOST_TITLE_ROWS:
        raise unexpected(rows[0], path, expected)
    for row in rows[:first_data]:
        line, heading = row.line, " ".join(row.cells)[:60]
        warn(f"{files.display_name(path)}, line {line}: {heading!r} is taken as a heading")
    return rows[first_data:]


def unexpected(row: Row, path: StrPath, expected: str) -> W2VError:
    found = " | ".join(row.cells)[:80]
    return W2VError(
        f"{files.display_name(path)}, line {row.line}: expected {expected}, not {found!r}"
    )
