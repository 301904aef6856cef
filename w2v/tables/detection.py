"""Detecting a table's delimiter and first row: each is tried, and the best fit wins."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from w2v.runtime.errors import W2VError
from w2v.tables.delimited import DELIMITERS, Cutter
from w2v.tokens import tidy

SAMPLE_LINES = 200

# Describes the rows that a caller expects: it gives equal values for rows that are alike, and None
# for a row that cannot be data.
Shape = Callable[[list[str]], Hashable | None]

is_number = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d\d?)?").fullmatch
names_an_index = re.compile(r"(?i)|#|no\.?|x|index|row|unnamed: .*|\.\.\.1|(.*[ _])?id").fullmatch
_MAX_INDEX_COLUMNS = 2


class Row(NamedTuple):
    line: int
    columns: list[str]  # some may be empty

    @property
    def cells(self) -> list[str]:
        return list(filter(None, self.columns))


class Dialect(NamedTuple):
    delimiter: str
    index_columns: int
    rows: list[Row]  # the sample, without blank rows
    first: int  # in `rows`: the first of the usual shape
    fitting: int  # how many have that shape


def rows_of(cutter: Cutter) -> Iterator[Row]:
    for lines, rows, _ in cutter:
        tidied = (list(map(tidy, cells)) for cells in rows)
        yield from (row for row in map(Row, lines, tidied) if row.cells)


def sample_rows(lines: list[str], delimiter: str, quote: str = '"') -> list[Row]:
    """The rows of a table's first lines, as far as they can be read."""
    rows = []
    with suppress(W2VError):
        width = 1 + next(filter(None, (line.count(delimiter) for line in lines)), 0)
        for row in rows_of(Cutter([lines], delimiter, width, "", quote=quote)):
            rows.append(row)
    return rows


def is_prose(line: str, delimiter: str, quote: str = '"') -> bool:
    """Whether the line has the delimiter as a sentence would: in `well, no` or in `1,000 men`."""
    if delimiter in " \t":
        return delimiter == " " and not line.startswith(quote)
    unquoted = "".join(line.split(quote)[::2])
    return bool(re.search(rf"{re.escape(delimiter)}( |\d{{3}} )", unquoted))


def best_dialect(
    lines: list[str],
    shape: Shape,
    delimiters: Iterable[str] = DELIMITERS,
    indexed: bool = False,
    quote: str = '"',
) -> Dialect | None:
    """None if no row has a shape. If `indexed`, columns that only number the rows are left out."""
    dialects = []
    for delimiter in delimiters:
        rows = sample_rows(lines, delimiter, quote)
        for skipped in range(_MAX_INDEX_COLUMNS if indexed else 0, -1, -1):
            shapes = [shape(row.columns[skipped:]) for row in rows]
            for usual, count in Counter(s for s in shapes if s is not None).most_common(1):
                dialect = Dialect(delimiter, skipped, rows, shapes.index(usual), count)
                data = [row for row, found in zip(rows, shapes, strict=True) if found == usual]
                if all(_is_index(dialect, data, column) for column in range(skipped)):
                    dialects.append(dialect)
    return max(dialects, key=lambda dialect: dialect.fitting, default=None)


def _is_index(dialect: Dialect, data: list[Row], column: int) -> bool:
    """Whether a column only numbers the rows, judged by its name or its increasing integers."""
    cells = [row.columns[column] for row in data]
    above = dialect.rows[: dialect.first]
    if above and len(above[-1].columns) == len(data[0].columns) and len(above[-1].cells) > 1:
        return bool(names_an_index(above[-1].columns[column]))
    if len(cells) > 1 and names_an_index(cells[0]):  # a header that has the shape of a row
        return all(map(str.isdecimal, cells[1:]))
    return all(map(str.isdecimal, cells)) and all(int(a) < int(b) for a, b in pairwise(cells))
