"""Sequences from a CSV or TSV log: a row is one item of one group, and rows come in any order."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, product

import numpy as np

from w2v import files
from w2v.config import Config
from w2v.corpus import sources
from w2v.corpus.counting import DELIMITED, TokenCounter
from w2v.corpus.idfile import Ids
from w2v.corpus.ordering import SortKeys
from w2v.errors import W2VError, warn
from w2v.files import StrPath
from w2v.progress import Progress
from w2v.tokens import SEQUENCE_END, TOKEN_END, Tokenizer

_DELIMITERS = ",;\t|"
_LINES_BEFORE_HEADER = 50
_BATCHES_PER_BLOCK = 256
_ROWS_PER_BATCH = 1 << 9  # few, so that Python's collector sees them die young


class _Codes:
    """A column as small integers, one for each distinct cell."""

    def __init__(self) -> None:
        self._counter = TokenCounter(threads=1, longest=4 * csv.field_size_limit())
        self._waiting: list[str] = []
        self._codes = [np.zeros(0, np.int32)]

    def extend(self, cells: Sequence[str]) -> None:
        text = TOKEN_END.join([*cells, ""])
        if text.count(TOKEN_END) > len(cells) or SEQUENCE_END in text:
            text = "".join(" ".join(cell.split()) + TOKEN_END for cell in cells)
        self._waiting.append(text)
        if len(self._waiting) == _BATCHES_PER_BLOCK:
            self._encode()

    def _encode(self) -> None:
        block, self._waiting = "".join(self._waiting).encode(errors="replace"), []
        self._codes += [
            ids.copy() for wave in self._counter.encode([block], DELIMITED) for ids in wave
        ]

    def finish(self) -> tuple[Ids, list[str]]:
        """Each row's code, and each code's cell."""
        self._encode()
        return np.concatenate(self._codes), self._counter.spell(np.ones(self._counter.size, bool))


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

    group_of_row = _ranks_by_name(*groups.finish())
    order = np.lexsort((keys.all(), group_of_row) if config.order_by else (group_of_row,))
    item_of_row, cells = items.finish()
    spellings = np.array([" ".join(cell.split()) for cell in cells], object)
    ordered, start = spellings[item_of_row[order]].tolist(), 0
    for end in np.cumsum(np.bincount(group_of_row)).tolist():
        yield ordered[start:end]
        start = end


def _ranks_by_name(codes: Ids, names: list[str]) -> Ids:
    """Groups go by name, so that the order of the rows makes no difference."""
    return np.argsort(sorted(range(len(names)), key=names.__getitem__)).astype(np.int32)[codes]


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
