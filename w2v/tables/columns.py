"""The named columns of a table of any size, a batch of rows at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from w2v import files
from w2v.errors import W2VError
from w2v.tables.delimited import DELIMITERS, WHOLE_LINE, Cutter
from w2v.tables.detection import SAMPLE_LINES, Reading, best_reading, sample_rows
from w2v.tokens import Tokenizer


class Batch(NamedTuple):
    """Some rows, less the blank ones."""

    lines: Sequence[int]
    columns: list[list[str]]  # in the order asked for, with no space around a cell


def fold(name: str) -> str:
    return Tokenizer(lowercase=True).normalize(" ".join(name.split()))


def find_columns(header: Sequence[str], wanted: Sequence[str], name: str) -> list[int]:
    """Where the wanted columns are, whatever their case and spacing."""
    places = []
    for column in wanted:
        found = [i for i, cell in enumerate(header) if fold(cell) == fold(column)]
        if len(found) > 1:
            raise W2VError(f"{name} has two columns named {column!r}")
        if not found:
            listed = ", ".join(filter(None, header))[:300]
            others = f"Its columns are: {listed}" if listed else "It is empty."
            raise W2VError(f"{name} has no column {column!r}. {others}")
        places += found
    return places


def delimited_columns(text: Iterator[str], wanted: Sequence[str], name: str) -> Iterator[Batch]:
    blocks, top = files.split_lines(text), list[str]()
    while len(top) < SAMPLE_LINES and (block := next(blocks, None)):
        top += block
    reading = _find_header(top[:SAMPLE_LINES], wanted, name)
    line, header = reading.rows[reading.first]
    header = [""] * _lacks_index_name(reading, top[line - 1]) + header
    places, width = find_columns(header, wanted, name), len(header)
    delimiter = reading.delimiter if width > 1 else WHOLE_LINE
    cutter = Cutter(chain([top[line - 1 :]], blocks), delimiter, width, name, line)
    for lines, rows in cutter:
        if line in lines[:1]:
            lines, rows = lines[1:], rows[1:]
        if set(map(len, rows)) != {width}:
            rows = [_fitted(*row, width, name) for row in zip(lines, rows, strict=True)]
        columns = [[row[place].strip() for row in rows] for place in places]
        if not all(columns[0]):
            filled = [i for i, row in enumerate(rows) if "".join(row).strip()]
            lines, *columns = ([column[i] for i in filled] for column in (lines, *columns))  # type: ignore[assignment]
        yield Batch(lines, columns)


def _find_header(top: list[str], wanted: Sequence[str], name: str) -> Reading:
    """The first row that, cut at some delimiter, has all the columns."""
    names = set(map(fold, wanted))

    def has_all(cells: list[str]) -> bool | None:
        return names <= set(map(fold, cells)) or None

    reading = best_reading(top[:1], has_all) or best_reading(top, has_all, DELIMITERS.strip(" "))
    if not reading:  # show the columns of the first row that has the most of them filled
        usual = best_reading(top, lambda cells: len(cells) > 1 or None, DELIMITERS.strip(" "))
        rows = usual.rows if usual else sample_rows(top, WHOLE_LINE)
        find_columns(max((row.cells for row in rows), key=len, default=[]), wanted, name)
    assert reading
    return reading._replace(rows=sample_rows(top, reading.delimiter))


def _lacks_index_name(reading: Reading, header_line: str) -> bool:
    """R writes a number before each row, and no name for those in the header."""
    header, *rows = (row.columns for row in reading.rows[reading.first :])
    numbers = {row[0] for row in rows if len(row) == len(header) + 1 and row[0].isdecimal()}
    could_be_r = reading.delimiter.isspace() or header_line.startswith('"')
    return could_be_r and len(numbers) == len(rows) and any(row[-1] for row in rows)


def _fitted(line: int, row: list[str], width: int, name: str) -> list[str]:
    if "".join(row[width:]).strip():
        raise W2VError(
            f"{name}, line {line:,}: the row has more cells than the header's {width}. "
            "Check its quotes."
        )
    return row + [""] * (width - len(row))
