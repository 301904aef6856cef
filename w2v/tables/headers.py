"""The named columns of delimited text: finding its header, or its width if it has none."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import NoReturn

from w2v import files
from w2v.runtime.errors import W2VError, warn
from w2v.tables.cells import Batch, Layout, find_columns, fold, numbered
from w2v.tables.delimited import DELIMITERS, DOUBLE_COLON, QUOTED_NA, WHOLE_LINE, Cutter, Rows
from w2v.tables.detection import (
    SAMPLE_LINES,
    Dialect,
    best_dialect,
    is_number,
    is_prose,
    sample_rows,
)

_NOT_SPACE = DELIMITERS.strip(" ")
_MOSTLY = 0.8  # of the rows must have the same width for a delimiter to be accepted
_WORDS = frozenset(["NA", "NaN", "nan", "NULL", "null", "None", "<NA>", "N/A", "#N/A", "\\N"])
_is_date = re.compile(r"\d{4}-\d\d-\d\d").match


class DelimitedTable:
    """Delimited text, whose delimiter and header are found at once."""

    def __init__(
        self, text: Iterator[str], wanted: Sequence[str], name: str, layout: Layout
    ) -> None:
        blocks, top, has_header = files.split_lines(text), list[str](), layout.header
        # A slow pipe is not kept waiting, once it has shown a header and a row.
        while len(top) < SAMPLE_LINES and (block := next(blocks, None)):
            top += block
            if len(top) > has_header and has_columns(top[:SAMPLE_LINES], wanted, layout):
                break
        if has_header:
            dialect = _find_header(top[:SAMPLE_LINES], wanted, layout)
            if not dialect:
                _refuse_header(top[:SAMPLE_LINES], wanted, name, layout)
            delimiter = dialect.delimiter
            line, header = dialect.rows[dialect.first]
            if _lacks_index_name(dialect, top[line - 1]):
                header = ["", *header]
        else:
            line = 1
            delimiter, header = _find_width(top[:SAMPLE_LINES], layout)
        self.header, self.delimiter = header, delimiter if len(header) > 1 else WHOLE_LINE
        self._name, self._places = name, find_columns(header, wanted, name)
        self._header_line = line if has_header else None
        is_text_quoted = quotes_all_text(top[line - 1], self.delimiter)
        self._cleaners = [
            ColumnCleaner(f"{name}, column {each}", is_text_quoted) for each in wanted
        ]
        blocks = chain([top[line - 1 :]], blocks)
        self._cutter = Cutter(blocks, self.delimiter, len(header), name, line, layout.quote)

    def rows(self) -> Iterator[Rows]:
        """All but the header, as they were cut: blank ones too."""
        for lines, rows, end in self._cutter:
            skipped = int(self._header_line in lines[:1])
            yield Rows(lines[skipped:], rows[skipped:], end)

    def columns(self, lines: Sequence[int], rows: list[list[str]]) -> list[list[str]]:
        """The wanted cells of some of those rows."""
        if set(map(len, rows)) != {width := len(self.header)}:
            rows = [_fitted(*row, width, self._name) for row in zip(lines, rows, strict=True)]
        return [
            cleaner.clean(list(map(itemgetter(place), rows)))
            for cleaner, place in zip(self._cleaners, self._places, strict=True)
        ]


def delimited_columns(
    text: Iterator[str], wanted: Sequence[str], name: str, layout: Layout
) -> Iterator[Batch]:
    table = DelimitedTable(text, wanted, name, layout)
    for lines, rows, _ in table.rows():
        columns = table.columns(lines, rows)
        if len(table.header) > 1 and not all(columns[0]):
            filled = [i for i, row in enumerate(rows) if "".join(row).strip()]
            lines, *columns = ([column[i] for i in filled] for column in (lines, *columns))  # type: ignore[assignment]
        yield Batch(lines, columns)


def has_columns(top: list[str], wanted: Sequence[str], layout: Layout) -> bool:
    """Whether these lines start a table with the wanted columns, and are not prose that fits."""
    if not layout.header:
        delimiter, names = _find_width(top, layout)
        is_cut = len(names) > 1 and (
            layout.delimiter or not is_prose(top[0], delimiter, layout.quote)
        )
        return bool(is_cut) and set(wanted) <= set(names)
    if not (dialect := _find_header(top, wanted, layout)):
        return False
    line, header = dialect.rows[dialect.first]
    if len(header) == 1:
        return dialect.first == 0
    is_sure = layout.delimiter or (len(wanted) > 1 and dialect.delimiter != " ")
    return bool(is_sure) or not is_prose(top[line - 1], dialect.delimiter, layout.quote)


def _find_header(top: list[str], wanted: Sequence[str], layout: Layout) -> Dialect | None:
    """The first row that, cut at some delimiter, has all the columns."""
    names, quote = set(map(fold, wanted)), layout.quote

    def has_all(cells: list[str]) -> bool | None:
        return names <= set(map(fold, cells)) or None

    marks = [layout.delimiter] if layout.delimiter else _NOT_SPACE
    has_marks = layout.delimiter or any(mark in line for line in top[:1] for mark in marks)
    dialect = best_dialect(top[:1], has_all, marks if has_marks else DELIMITERS, quote=quote)
    if not dialect and not all(map(str.isdecimal, wanted)):  # any row of ids may hold a 1 and a 2
        dialect = best_dialect(top, has_all, marks, quote=quote)
    return dialect and dialect._replace(rows=sample_rows(top, dialect.delimiter, quote))


def _refuse_header(top: list[str], wanted: Sequence[str], name: str, layout: Layout) -> NoReturn:
    """Show the columns of the first row that has the most of them filled."""
    marks = [layout.delimiter] if layout.delimiter else _NOT_SPACE
    usual = best_dialect(top, _width, marks, quote=layout.quote)
    rows = usual.rows if usual else sample_rows(top, WHOLE_LINE)
    find_columns(max((row.cells for row in rows), key=len, default=[]), wanted, name)
    raise W2VError(f"{name} has no header in its first line. Pass --no-header.")


def _width(cells: list[str]) -> int | None:
    return len(cells) if len(cells) > 1 else None


def _find_width(top: list[str], layout: Layout) -> tuple[str, list[str]]:
    """The delimiter that gives most rows one width, and the names of so many columns."""
    given = layout.delimiter
    for delimiters in [[given]] if given else ("\t", [DOUBLE_COLON, *_NOT_SPACE], " "):
        found = best_dialect(top, _width, delimiters, quote=layout.quote)
        if found and (given or found.fitting >= _MOSTLY * len(found.rows)):
            return found.delimiter, numbered(len(found.rows[found.first].columns))
    return WHOLE_LINE, numbered(1 if any(top) else 0)


def _lacks_index_name(dialect: Dialect, header_line: str) -> bool:
    """R writes a number before each row, and no name for those in the header."""
    header, *rows = (row.columns for row in dialect.rows[dialect.first :])
    numbers = {row[0] for row in rows if len(row) == len(header) + 1 and row[0].isdecimal()}
    could_be_r = dialect.delimiter.isspace() or header_line.startswith('"')
    return could_be_r and len(numbers) == len(rows) and any(row[-1] for row in rows)


def _fitted(line: int, row: list[str], width: int, name: str) -> list[str]:
    if "".join(row[width:]).strip():
        raise W2VError(
            f"{name}, line {line:,}: the row has more cells than the header or the other rows, "
            f"which have {width}. Check its quotes, or give --delimiter and --quote."
        )
    return row + [""] * (width - len(row))


def quotes_all_text(line: str, delimiter: str) -> bool:
    """Whether a line is as R writes it: text is quoted, and only numbers and NA are bare."""
    cells = re.sub(r'"[^"]*"', '"', line).split(delimiter)
    return '"' in line and all(cell.strip('" ') in ("", "NA") or is_number(cell) for cell in cells)


class ColumnCleaner:
    """Strips one column's cells, batch by batch, and empties those that are missing.

    Delimited text has only words for that: R's NA, or SQL's NULL. A user or an item may really be
    called NA, so such a word is missing only where the file shows it.
    """

    def __init__(self, where: str, is_text_quoted: bool) -> None:
        self._where, self._is_text_quoted = where, is_text_quoted
        self._first_batch: list[str] = []
        self._has_text = self._has_warned = False

    def clean(self, raw: list[str]) -> list[str]:
        cells = list(map(str.strip, raw))
        self._first_batch = self._first_batch or cells
        if _WORDS.isdisjoint(cells):
            return cells
        others = {*self._first_batch, *cells} - _WORDS - {""}
        self._has_text = self._has_text or not all(is_number(c) or _is_date(c) for c in others)
        # A writer that quotes NA as a name does so to tell it from a missing value.
        self._is_text_quoted |= any(cell is QUOTED_NA for cell in raw)
        missing = {"NA"} if self._is_text_quoted else set()
        if others and not self._has_text:  # a column of numbers or dates holds no names
            missing |= _WORDS
        if not missing and not self._has_warned and "NA" in cells:
            self._has_warned = True
            warn(f"{self._where}: NA is read as a name. If it means missing, leave the cell empty.")
        return [
            "" if cell in missing and as_read is not QUOTED_NA else cell
            for cell, as_read in zip(cells, raw, strict=True)
        ]
