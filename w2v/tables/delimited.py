"""Splitting lines of CSV or TSV into cells.

A row that is valid CSV is read as the `csv` module reads it. In any other line, a cell is quoted
only if it starts and ends with a quote and doubles those within. So `"Weird Al" Yankovic` is plain
text, as is a stray quote in TSV, which often has no quoting at all.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

from w2v.runtime.errors import W2VError, warn
from w2v.tables.cells import ROWS_PER_BATCH

DELIMITERS = "\t;,| "  # in order of preference
DOUBLE_COLON = "::"  # MovieLens's, which has no header and no quotes
WHOLE_LINE = "\ufeff"  # the delimiter of a table of one column: decoded text never has it
_ALWAYS_QUOTED = ",;"
_MANY_ROWS = 100

csv.field_size_limit(2**31 - 1)


class _Quoted(str):
    """Equal to its text, but a distinct object."""


QUOTED_NA = _Quoted("NA")  # R quotes the name NA, and leaves a missing value bare


class Rows(NamedTuple):
    lines: Sequence[int]  # where each starts, from 1
    cells: list[list[str]]
    end: int  # the line after the last


class Cutter:
    """The rows of some blocks of lines, a batch at a time. A row should have `width` cells.

    A batch never waits for another block, unless a quoted cell goes on there.
    """

    def __init__(
        self,
        blocks: Iterable[list[str]],
        delimiter: str,
        width: int,
        name: str,
        line: int = 1,
        quote: str = '"',
    ) -> None:
        self._blocks = iter(blocks)
        self._delimiter, self._quote, self._width, self._name = delimiter, quote, width, name
        self._lines: list[str] = []  # a buffer
        self._at = 0  # the next line's index in the buffer
        self._line = line  # and its number in the file
        self._has_warned = not name  # a sample has no name
        self._is_csv = quote != "none" and len(delimiter) == 1 and delimiter != " "
        mark, quote = re.escape(delimiter), "(?!)" if quote == "none" else re.escape(quote)
        quoted = f"{quote}((?:(?!{quote}).|{quote}{quote})*){quote}"
        spaced, delimited = rf"{quoted}(?!\S)|(\S+)", f"(?: *{quoted} *|(.*?)){mark}"
        self._cell = re.compile(spaced if delimiter == " " else delimited, re.DOTALL)

    def __iter__(self) -> Iterator[Rows]:
        while self._peek(0) is not None:
            lines, first = self._lines[self._at : self._at + ROWS_PER_BATCH], self._line
            if rows := self._cut_in_bulk(lines):
                self._advance(len(lines))
                yield Rows(range(first, self._line), rows, self._line)
                continue
            starts, rows = [], []
            try:
                while self._line < first + len(lines):
                    start = self._line
                    rows.append(self._cut_one())
                    starts.append(start)
            except W2VError:
                yield Rows(starts, rows, self._line)  # the rows before a bad one are good
                raise
            yield Rows(starts, rows, self._line)

    def _peek(self, ahead: int) -> str | None:
        while self._at + ahead >= len(self._lines):
            if (block := next(self._blocks, None)) is None:
                return None
            dropped = max(0, self._at - _MANY_ROWS)  # the rest show how the file uses quotes
            self._lines, self._at = self._lines[dropped:] + block, self._at - dropped
        return self._lines[self._at + ahead]

    def _advance(self, lines: int) -> None:
        self._at += lines
        self._line += lines

    def _reader(self, lines: Iterable[str]) -> Any:
        marks: dict[str, Any] = {"delimiter": self._delimiter, "quotechar": self._quote}
        return csv.reader(lines, **marks, skipinitialspace=True, strict=True)

    def _cut_in_bulk(self, lines: list[str]) -> list[list[str]] | None:
        """The usual case: each line is a row, and every quote is in order."""
        if not self._is_csv:
            return list(map(self._cells, lines))
        if '"NA"' not in "".join(lines):
            with suppress(csv.Error):
                rows = list(self._reader(lines))
                return rows if len(rows) == len(lines) else None
        return None

    def _cells(self, row: str) -> list[str]:
        """By the pattern, which takes any text, and tells a quoted NA from a bare one."""
        if self._quote not in row and self._delimiter != " ":
            return row.split(self._delimiter)
        found = self._cell.findall(row + self._delimiter)
        doubled, quote = 2 * self._quote, self._quote
        return [QUOTED_NA if a == "NA" else b or a.replace(doubled, quote) for a, b in found]

    def _cut_one(self) -> list[str]:
        lines, cells = list[str](), None

        def following() -> Iterator[str]:
            for line in iter(map(self._peek, count()).__next__, None):
                lines.append(line)
                yield line + "\n"

        with suppress(csv.Error):
            cells = next(self._reader(following()))
        if len(lines) > 1 and not self._is_one_row(lines, cells):
            lines, cells = lines[:1], None
        self._advance(len(lines))
        row = "\n".join(lines)
        return self._cells(row) if cells is None or '"NA"' in row else cells

    def _is_one_row(self, lines: list[str], cells: list[str] | None) -> bool:
        """Whether the quote that the first line leaves open is one. `cells` is None if invalid."""
        place, mark = f"{self._name}, line {self._line:,}", self._delimiter
        if mark in _ALWAYS_QUOTED and cells is None:
            remedy = "Check its quotes; if they are plain text, pass --quote none."
            raise W2VError(f"{place}: a quoted cell is never closed. {remedy}")
        if mark in _ALWAYS_QUOTED:
            return True
        if cells is None or len(cells) != self._width:
            return False
        if self._width > 1 and all(line.count(mark) == self._width - 1 for line in lines):
            # They could be rows. They are, if no writer of CSV would have left the file so, with a
            # lone quote within a cell as in `12" pizza`; or if they are very many, and start alike.
            text = f"[^{re.escape(self._quote + mark)} ]"
            bare = re.compile(f"{text} *{re.escape(self._quote)} *{text}")
            are_alike = len(lines) > _MANY_ROWS and len({x[0].isdigit() for x in lines}) == 1
            if are_alike or any(map(bare.search, self._lines)):
                return False
            if not self._has_warned:
                self._has_warned = True
                warn(
                    f"{place}: a quoted cell takes in {len(lines) - 1:,} more line(s), which look "
                    "like rows. If the quotes are plain text, pass --quote none."
                )
        return True
