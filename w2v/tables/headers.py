"""The named columns of delimited text: finding its header, or its width if it has none."""

from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter

from w2v import files
from w2v.runtime.errors import W2VError
from w2v.tables.cells import Batch, find_columns, fold, numbered
from w2v.tables.delimited import DELIMITERS, DOUBLE_COLON, WHOLE_LINE, Cutter
from w2v.tables.detection import SAMPLE_LINES, Dialect, best_dialect, sample_rows
from w2v.tables.missing import ColumnCleaner, quotes_all_text

_NOT_SPACE = DELIMITERS.strip(" ")
_MOSTLY = 0.8  # of the rows must have the same width for a delimiter to be accepted


def delimited_columns(
    text: Iterator[str], wanted: Sequence[str], name: str, has_header: bool
) -> Iterator[Batch]:
    blocks, top = files.split_lines(text), list[str]()
    while len(top) < SAMPLE_LINES and (block := next(blocks, None)):
        top += block
    if has_header:
        dialect = _find_header(top[:SAMPLE_LINES], wanted, name)
        delimiter = dialect.delimiter
        line, header = dialect.rows[dialect.first]
        if _lacks_index_name(dialect, top[line - 1]):
            header = ["", *header]
    else:
        line = 1
        delimiter, header = _find_width(top[:SAMPLE_LINES])
    places, width = find_columns(header, wanted, name), len(header)
    delimiter = delimiter if width > 1 else WHOLE_LINE
    is_text_quoted = quotes_all_text(top[line - 1], delimiter)
    cleaners = [ColumnCleaner(f"{name}, column {column}", is_text_quoted) for column in wanted]
    for lines, rows in Cutter(chain([top[line - 1 :]], blocks), delimiter, width, name, line):
        if has_header and line in lines[:1]:
            lines, rows = lines[1:], rows[1:]
        if set(map(len, rows)) != {width}:
            rows = [_fitted(*row, width, name) for row in zip(lines, rows, strict=True)]
        columns = [
            cleaner.clean(list(map(itemgetter(place), rows)))
            for cleaner, place in zip(cleaners, places, strict=True)
        ]
        if width > 1 and not all(columns[0]):
            filled = [i for i, row in enumerate(rows) if "".join(row).strip()]
            lines, *columns = ([column[i] for i in filled] for column in (lines, *columns))  # type: ignore[assignment]
        yield Batch(lines, columns)


def _find_header(top: list[str], wanted: Sequence[str], name: str) -> Dialect:
    """The first row that, cut at some delimiter, has all the columns."""
    names = set(map(fold, wanted))

    def has_all(cells: list[str]) -> bool | None:
        return names <= set(map(fold, cells)) or None

    has_marks = any(mark in line for line in top[:1] for mark in _NOT_SPACE)
    dialect = best_dialect(top[:1], has_all, _NOT_SPACE if has_marks else DELIMITERS)
    if not dialect and not all(map(str.isdecimal, wanted)):  # any row of ids may hold a 1 and a 2
        dialect = best_dialect(top, has_all, _NOT_SPACE)
    if not dialect:  # show the columns of the first row that has the most of them filled
        usual = best_dialect(top, _width, _NOT_SPACE)
        rows = usual.rows if usual else sample_rows(top, WHOLE_LINE)
        find_columns(max((row.cells for row in rows), key=len, default=[]), wanted, name)
        raise W2VError(f"{name} has no header in its first line. Pass --no-header.")
    return dialect._replace(rows=sample_rows(top, dialect.delimiter))


def _width(cells: list[str]) -> int | None:
    return len(cells) if len(cells) > 1 else None


def _find_width(top: list[str]) -> tuple[str, list[str]]:
    """The delimiter that gives most rows one width, and the names of so many columns."""
    for delimiters in ("\t", [DOUBLE_COLON, *_NOT_SPACE], " "):
        found = best_dialect(top, _width, delimiters)
        if found and found.fitting >= _MOSTLY * len(found.rows):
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
            f"which have {width}. Check its quotes."
        )
    return row + [""] * (width - len(row))
