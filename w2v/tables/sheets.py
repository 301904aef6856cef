"""A small table, read whole, whose columns need no names: questions, and pairs of words."""

import re
import unicodedata
from dataclasses import dataclass

from w2v import files
from w2v.files import StrPath
from w2v.runtime.errors import W2VError, warn
from w2v.tables.delimited import Cutter
from w2v.tables.detection import SAMPLE_LINES, Row, Shape, best_dialect, is_number, rows_of

_MAX_TITLE_ROWS = 3
_COMMENT = re.compile(r'\s*"*#')
_COLUMN_NAME = re.compile(r"(?i)(word|term|item|col|column|w|v)[ _-]?[1-4a-d]|expected|answer")


@dataclass(frozen=True)
class Sheet:
    name: str
    expected: str  # what a row should hold, for messages
    above: list[Row]  # titles and the header
    rows: list[Row]
    index_columns: int = 0  # left out of the rows

    @property
    def header(self) -> list[str]:
        """The names of the columns, if the row above the data gives them."""
        last = self.above[-1] if self.above else Row(0, [])
        return last.columns if len(last.cells) >= len(self.rows[0].cells) else []

    def skip_headings(self, headings: list[Row]) -> None:
        """A few rows above the data are a title or a header; more are an error."""
        if len(headings) > _MAX_TITLE_ROWS:
            raise self.unexpected(headings[0])
        for row in headings:
            heading = " ".join(row.cells)[:60]
            warn(f"{self.name}, line {row.line}: {heading!r} is taken as a heading")

    def checked_cells(self, shape: Shape) -> list[list[str]]:
        """Each row's filled cells. A row that does not have the shape is an error."""
        self.skip_headings(self.above)
        if wrong := [row for row in self.rows if not shape(row.columns)]:
            raise self.unexpected(wrong[0])
        return [row.cells for row in self.rows]

    def unexpected(self, row: Row, hint: str = "", expected: str = "") -> W2VError:
        found, expected = " | ".join(row.cells)[:80], expected or self.expected
        return W2VError(f"{self.name}, line {row.line}: expected {expected}{hint}, not {found!r}")


def read_sheet(path: StrPath, shape: Shape, expected: str) -> Sheet:
    """The rows that are not blank or `#` comments, without any index columns."""
    return parse_sheet("".join(files.read_text(path)), files.display_name(path), shape, expected)


def parse_sheet(text: str, name: str, shape: Shape, expected: str) -> Sheet:
    lines = unicodedata.normalize("NFC", text).split("\n")
    lines = ["" if _COMMENT.match(line) else line for line in lines]
    if not (filled := [number for number, line in enumerate(lines) if line.strip()]):
        raise W2VError(f"{name} is empty")
    dialect = best_dialect(lines[: filled[:SAMPLE_LINES][-1] + 1], shape, indexed=True)
    if not dialect:
        raise Sheet(name, expected, [], []).unexpected(Row(filled[0] + 1, [lines[filled[0]]]))
    first, skipped = dialect.rows[dialect.first], dialect.index_columns
    above, rows = list[Row](), list[Row]()
    for row in rows_of(Cutter([lines], dialect.delimiter, len(first.columns), name)):
        is_above = row.line < first.line
        has_index = len(row.columns) >= len(first.columns) if is_above else len(row.columns) > 1
        if has_index:  # R's header has no cell for the index
            row = Row(row.line, row.columns[skipped:])
        if row.cells:
            (above if is_above else rows).append(row)
    if _names_columns(rows[0].cells, [row.cells for row in rows[1:50] if shape(row.columns)]):
        above.append(rows.pop(0))
    return Sheet(name, expected, above, rows, skipped)


def _names_columns(cells: list[str], below: list[list[str]]) -> bool:
    """Whether the first row is a header: it shows a sign of one, and the rows below do not."""
    if cells == list(map(str, range(len(cells)))):  # as pandas names them
        return bool(below) and not all(map(is_number, below[0]))
    signs = (
        lambda row: any(map(_COLUMN_NAME.fullmatch, row)),
        lambda row: all(len(cell) == 1 and cell in "abcdABCD" for cell in row),
        lambda row: len(row) == 2 and all(cell[0].isupper() for cell in row),
    )
    differs = (sign(cells) and not any(map(sign, below)) for sign in signs)
    return len(below) > 1 and not any(map(is_number, cells)) and any(differs)
