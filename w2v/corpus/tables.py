"""Sequences from a CSV or TSV log: a row is one item of one group, and rows come in any order."""

import csv
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice, product

import numpy as np

from w2v import files
from w2v.config import Config
from w2v.corpus import sources
from w2v.corpus.ordering import SortKeys
from w2v.errors import W2VError, warn
from w2v.files import StrPath
from w2v.progress import Progress
from w2v.tokens import Tokenizer

_DELIMITERS = ",;\t|"
_LINES_BEFORE_HEADER = 50
_ROWS_PER_BATCH = 1 << 9  # few, so that Python's collector sees them die young


class _Codes:
    """A column as small integers, one for each distinct cell."""

    def __init__(self) -> None:
        self.of_cell: defaultdict[str, int] = defaultdict(count().__next__)
        self._batches = [np.zeros(0, np.int32)]

    def extend(self, cells: Sequence[str]) -> None:
        self._batches.append(
            np.fromiter(map(self.of_cell.__getitem__, cells), np.int32, len(cells))
        )

    def all(self) -> np.ndarray:
        return np.concatenate(self._batches)


def read_sequences(paths: list[StrPath], config: Config, progress: Progress) -> Iterator[list[str]]:
    """Each group's items, by --order-by and then in the order of the file."""
    names = [name for name in (config.group_by, config.item, config.order_by) if name is not None]
    groups, items, keys, rows = _Codes(), _Codes(), SortKeys(config.order_by or ""), 0
    progress.start("reading the table", None, "rows")
    for path in paths:
        for group_cells, item_cells, *order_cells in _columns(path, config, names):
            groups.extend(group_cells)
            items.extend(item_cells)
            if order_cells:
                keys.extend(order_cells[0], group_cells, files.display_name(path))
            rows += len(item_cells)
            progress.update(rows)
    progress.finish()

    # Groups go by name, so that the order of the rows makes no difference.
    group_names = list(groups.of_cell)
    by_name = np.argsort(sorted(range(len(group_names)), key=group_names.__getitem__)).astype(
        np.int32
    )
    group_of_row = by_name[groups.all()]
    del groups, group_names
    order = np.lexsort((keys.all(), group_of_row) if config.order_by else (group_of_row,))
    spellings = np.array([" ".join(cell.split()) for cell in items.of_cell], object)
    ordered, start = spellings[items.all()[order]].tolist(), 0
    for end in np.cumsum(np.bincount(group_of_row)).tolist():
        yield ordered[start:end]
        start = end


def _columns(path: StrPath, config: Config, names: list[str]) -> Iterator[list[list[str]]]:
    """The named columns, some rows at a time, less the rows that lack a group or an item."""
    name = files.display_name(path)
    blocks = files.split_lines(sources.decoded(path, config))
    lines = (line + "\n" for block in blocks for line in block)
    top = list(islice(lines, _LINES_BEFORE_HEADER))
    above, delimiter, header = _find_header(top, names, name)
    places = [header.index(_fold(wanted)) for wanted in names]
    reader = csv.reader(
        chain(top[above:], lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    incomplete, width = 0, len(header)
    try:
        while rows := list(islice(reader, _ROWS_PER_BATCH)):
            if set(map(len, rows)) != {width}:
                rows = [_fitted(row, width, name) for row in rows]
            columns = [[row[place].strip() for row in rows] for place in places]
            if not all(columns[0]) or not all(columns[1]):
                whole = [i for i in range(len(rows)) if columns[0][i] and columns[1][i]]
                incomplete += sum(bool("".join(row).strip()) for row in rows) - len(whole)
                columns = [[column[i] for i in whole] for column in columns]
            yield columns
    except csv.Error as error:
        raise W2VError(
            f"{name}, by line {above + reader.line_num:,}: {error}. Check its quotes."
        ) from None
    if incomplete:
        warn(f"{name}: skipped {incomplete:,} row(s) with no {names[0]} or no {names[1]}")


def _fitted(row: list[str], width: int, file: str) -> list[str]:
    if "".join(row[width:]).strip():
        raise W2VError(f"{file}: the row {row} has more cells than the header. Check its quotes.")
    return row + [""] * (width - len(row))


def _fold(name: str) -> str:
    return Tokenizer(lowercase=True).normalize(" ".join(name.split()))


def _find_header(lines: list[str], names: list[str], file: str) -> tuple[int, str, list[str]]:
    """The first row that, cut at some delimiter, has all the columns, and where it ends."""
    widest: list[str] = []
    for start, delimiter in product(range(len(lines)), _DELIMITERS):
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            cells = next(reader)
            header = list(map(_fold, cells))
            if all(_fold(name) in header for name in names):
                if twice := [name for name in names if header.count(_fold(name)) > 1]:
                    raise W2VError(f"{file} has two columns named {twice[0]!r}")
                return start + reader.line_num, delimiter, header
            widest = max(widest, [cell.strip() for cell in cells if cell.strip()], key=len)
    missing = [name for name in names if _fold(name) not in map(_fold, widest)] or names
    found = f"Its columns are: {', '.join(widest)[:300]}" if widest else "It is empty."
    raise W2VError(f"{file} has no column {missing[0]!r}. {found}")
