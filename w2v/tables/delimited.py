"""Splitting lines of CSV or TSV into cells.

A cell is quoted only if it is well formed: it starts and ends with a quote, and doubles those
within. So `"Weird Al" Yankovic` is plain text. Plain TSV has no quoting at all, and there a stray
`"great` and a later `12"` look like one cell. If the lines between could as well be rows, the rest
of the file must show which is meant, or it is refused.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from w2v.runtime.errors import W2VError
from w2v.tables.cells import ROWS_PER_BATCH

DELIMITERS = "\t;,| "  # in order of preference
DOUBLE_COLON = "::"  # MovieLens's, which has no header and no quotes
WHOLE_LINE = "\n"  # as the delimiter of a table of one column

_ALWAYS_QUOTED = ",;"
_LINES_TO_JUDGE = 100
_OPENING, _INSIDE = re.compile(' *"'), re.compile('[^"]*(?:""[^"]*)*')
_SPACED_CELL = re.compile(r'"([^"]+)"(?!\S)|(\S+)')


class _Quoted(str):
    """Equal to its text, but a distinct object."""


QUOTED_NA = _Quoted("NA")  # R quotes the name NA, and leaves a missing value bare


def _unquoted(cell: str) -> str:
    return QUOTED_NA if cell == "NA" else cell


class Rows(NamedTuple):
    lines: Sequence[int]  # where each starts, from 1
    cells: list[list[str]]


class Cutter:
    """The rows of some blocks of lines, a batch at a time. A row should have `width` cells."""

    def __init__(
        self, blocks: Iterable[list[str]], delimiter: str, width: int, name: str, line: int = 1
    ) -> None:
        self._blocks = iter(blocks)
        self._delimiter, self._width, self._name = delimiter, width, name
        self._lines: list[str] = []  # a buffer
        self._at = 0  # the next line's index in the buffer
        self._line = line  # and its number in the file
        self._has_line_breaks = False  # some cell so far certainly spans lines
        self._has_bare_quotes = False  # some cell holds a quote that no CSV writer would leave bare
        self._closing = re.compile(f'" *(?={re.escape(delimiter)}|$)')

    def __iter__(self) -> Iterator[Rows]:
        while self._peek(0) is not None:
            lines, first = self._lines[self._at : self._at + ROWS_PER_BATCH], self._line
            if rows := self._cut_in_bulk(lines):
                self._advance(len(lines))
                yield Rows(range(first, self._line), rows)
                continue
            starts, rows = [], []
            try:
                while self._line < first + len(lines):
                    start = self._line
                    rows.append(self._cut_one())
                    starts.append(start)
            except W2VError:
                yield Rows(starts, rows)  # the rows before a bad one are good
                raise
            yield Rows(starts, rows)

    def _peek(self, ahead: int) -> str | None:
        while self._at + ahead >= len(self._lines):
            if (block := next(self._blocks, None)) is None:
                return None
            self._lines, self._at = self._lines[self._at :] + block, 0
        return self._lines[self._at + ahead]

    def _advance(self, count: int) -> None:
        self._at += count
        self._line += count

    def _cut_in_bulk(self, lines: list[str]) -> list[list[str]] | None:
        """The usual case: each line is a row, and every quote is in order."""
        if self._delimiter == " ":
            return [[b or _unquoted(a) for a, b in _SPACED_CELL.findall(line)] for line in lines]
        if self._delimiter == DOUBLE_COLON:
            return [line.split(DOUBLE_COLON) for line in lines]
        if self._delimiter != WHOLE_LINE and '"NA"' not in "".join(lines):
            with suppress(csv.Error):
                dialect = {"delimiter": self._delimiter, "skipinitialspace": True, "strict": True}
                rows = list(csv.reader(lines, **dialect))  # type: ignore[arg-type]
                return rows if len(rows) == len(lines) else None
        return None

    def _cut_one(self) -> list[str]:
        cells: list[str] = []
        text = self._lines[self._at]
        at, used = 0, 1  # the position in `text`, and the lines that the row has taken
        while at <= len(text):
            opening = _OPENING.match(text, at)
            if quoted := opening and self._quoted(text, opening.end(), used, len(cells)):
                cell, text, end, used = quoted
            else:
                end = found if (found := text.find(self._delimiter, at)) >= 0 else len(text)
                cell = text[at:end]
            cells.append(cell)
            at = end + 1
        self._advance(used)
        return cells

    def _quoted(
        self, text: str, at: int, used: int, column: int
    ) -> tuple[str, str, int, int] | None:
        """(cell, its last line, its end there, lines used); None if it is not well formed."""
        is_strict = self._delimiter in _ALWAYS_QUOTED
        parts: list[str] = []  # of the cell, one for each line
        later: list[str] = []  # the lines after the first
        while True:
            end = _INSIDE.match(text, at).end()  # type: ignore[union-attr]
            parts.append(text[at:end])
            if end < len(text) or (following := self._peek(used + len(later))) is None:
                break
            later.append(following)
            text, at = following, 0
            if not is_strict and len(later) == _LINES_TO_JUDGE and self._are_rows(later, column):
                return None  # no cell holds so many rows of its own table
        closing = self._closing.match(text, end)
        cell = "\n".join(parts).replace('""', '"')
        if not closing and is_strict and (later or end == len(text)):
            raise W2VError(
                f"{self._name}, line {self._line + used - 1:,}: the cell that starts with "
                f'"{parts[0][:30]} is never closed. Check its quotes.'
            )
        if not closing:
            return None
        if later and self._delimiter in cell:
            rest = text[closing.end() :]
            fits = '"' in rest or column + 1 + rest.count(self._delimiter) == self._width
            if not is_strict and not fits:
                return None
            if '"' not in cell and self._are_rows(later, column):
                if not is_strict and self._finds_bare_quotes():
                    return None
                raise W2VError(
                    f"{self._name}, line {self._line:,}: the quote before {parts[0][:30]!r} closes "
                    f"{len(later):,} line(s) later, and those lines could be rows or part of the "
                    "cell. Fix the quotes, or save the table as JSON Lines or Parquet."
                )
        self._has_line_breaks |= bool(later)
        return _unquoted(cell), text, closing.end(), used + len(later)

    def _are_rows(self, later: list[str], column: int) -> bool:
        """Whether the lines after a quote that opens in this column could be whole rows."""
        opening, delimiter = self._lines[self._at], self._delimiter
        if self._has_line_breaks or self._width < 2 or opening.count(delimiter) < self._width - 1:
            return False
        filled = [line for line in later if line.strip()]
        whole = [line for line in filled if line.count(delimiter) == self._width - 1]
        if delimiter in _ALWAYS_QUOTED and delimiter + " " not in opening.partition('"')[0]:
            whole = [line for line in whole if delimiter + " " not in line]  # those are sentences
        if column and opening[0] == '"':  # the rows' first cells are quoted, and theirs are not
            return False
        if column and opening[0].isdigit() and not any(line[0].isdigit() for line in whole):
            return False
        return 2 * len(whole) >= max(1, len(filled))

    def _finds_bare_quotes(self) -> bool:
        """Whether a line nearby has a lone quote within a cell, as in `12" pizza`."""
        text = f'[^" {re.escape(self._delimiter)}]'
        within = re.compile(f'{text} *" *{text}')
        self._has_bare_quotes = self._has_bare_quotes or any(map(within.search, self._lines))
        return self._has_bare_quotes
