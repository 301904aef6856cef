"""Sequences from a log: a row is one item of one group, and rows come in any order."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from w2v.config.declarations import column_names
from w2v.config.settings import Config
from w2v.corpus.counting import DELIMITED, TokenCounter
from w2v.corpus.idfile import Ids
from w2v.corpus.interning import LINE_END
from w2v.recommend.ordering import SortKeys
from w2v.runtime.progress import Progress
from w2v.runtime.threads import map_in_order
from w2v.tables.cells import Batch, check_item_lengths, has_lists, items_in
from w2v.tables.columns import Table, name_of, read_columns
from w2v.tokens import SEQUENCE_END, TOKEN_END, tidy

Rows = NDArray[np.intp]

_CHARACTERS_PER_BLOCK = 1 << 20
_SLICES, _SORTING_THREADS = 32, 2  # groups are sorted a slice at a time, which needs little memory
_MAX_PADDING = 4  # times the names' own bytes, for them to be sorted as an array


class _Codes:
    """A column as small integers, one for each distinct cell."""

    def __init__(self) -> None:
        self._counter = TokenCounter(threads=1, longest=2**31)
        self._waiting, self._size = list[str](), 0
        self._codes = bytearray()  # which grows in place

    def extend(self, cells: Sequence[str]) -> None:
        text = TOKEN_END.join([*cells, ""])
        if text.count(TOKEN_END) > len(cells) or SEQUENCE_END in text:
            text = "".join(tidy(cell) + TOKEN_END for cell in cells)
        self._waiting.append(text)
        self._size += len(text)
        if self._size > _CHARACTERS_PER_BLOCK:
            self._encode()

    def _encode(self) -> None:
        block = "".join(self._waiting).encode(errors="replace")
        self._waiting, self._size = [], 0
        for (ids,) in self._counter.encode([block], DELIMITED):
            self._codes += ids.data

    def finish(self) -> tuple[Ids, bytes]:
        """Each row's code, and the codes' cells, each ended by SEQUENCE_END."""
        self._encode()
        counter = self._counter
        del self._counter
        return np.frombuffer(self._codes, np.int32), b"".join(counter.spelling_blocks())


class Log:
    """Groups in the order of their names, so that the order of the rows does not matter.

    A group's items are ordered by --order-by, and then as in the file.
    """

    def __init__(self, tables: list[Table], config: Config, progress: Progress) -> None:
        coded, keys = _read(tables, config, progress)
        *self._columns, (self._item_of_row, cells) = [codes.finish() for codes in coded]
        self.items = list(map(tidy, _names_in(cells)))  # by their codes
        self._group_of_row = _group_numbers(self._columns)
        self._keys = [key.all() for key in reversed(keys)]  # lexsort's last key comes first

    def counts(self) -> NDArray[np.int64]:
        counts = np.zeros(len(self.items), np.int64)
        np.add.at(counts, self._item_of_row, 1)
        return counts

    def sequences(self) -> Iterator[Ids]:
        """The items' codes in blocks, with LINE_END after each group."""
        for rows, ends in self._slices():
            yield np.insert(self._item_of_row[rows], ends, LINE_END)

    def groups(self) -> Iterator[tuple[str | tuple[str, ...], list[str]]]:
        """Each group's name and its items. With several --group-by columns, a name is a tuple."""
        spellings = np.array(self.items, object)
        columns = [(codes, np.array(_names_in(cells), object)) for codes, cells in self._columns]
        for rows, ends in self._slices():
            items = spellings[self._item_of_row[rows]].tolist()
            parts = [names[codes[rows[ends - 1]]].tolist() for codes, names in columns]
            named = parts[0] if len(parts) == 1 else zip(*parts, strict=True)
            for name, (start, end) in zip(named, pairwise([0, *ends.tolist()]), strict=True):
                yield name, items[start:end]

    def _slices(self) -> Iterator[tuple[Rows, Rows]]:
        """The rows of some consecutive groups in order, and where each group ends among them."""
        groups = self._group_of_row

        def sort(bounds: tuple[int, int]) -> tuple[Rows, Rows]:
            rows = np.flatnonzero((groups >= bounds[0]) & (groups < bounds[1]))
            rows = rows[np.lexsort([column[rows] for column in (*self._keys, groups)])]
            return rows, 1 + np.flatnonzero(np.diff(groups[rows], append=-1))

        bounds = np.unique(np.linspace(0, groups.max(initial=-1) + 1, _SLICES + 1, dtype=int))
        return map_in_order(sort, pairwise(bounds.tolist()), _SORTING_THREADS)


def _read(
    tables: list[Table], config: Config, progress: Progress
) -> tuple[list[_Codes], list[SortKeys]]:
    """The --group-by columns and then the items; and the --order-by columns."""
    group_by, order_by = column_names(config.group_by), column_names(config.order_by)
    required = [*group_by, *column_names(config.item)]
    coded = [_Codes() for _ in required]
    keys = [SortKeys(name, config.date_format) for name in order_by]
    rows = 0
    progress.start("reading the table", None, "rows")
    for table in tables:
        name = name_of(table)
        for batch in read_columns(table, required + order_by, len(required), config.layout):
            lines, columns = _one_item_a_row(batch, len(group_by))
            check_item_lengths(columns[len(group_by)], name)
            for codes, cells in zip(coded, columns[: len(required)], strict=True):
                codes.extend(cells)
            for key, cells in zip(keys, columns[len(required) :], strict=True):
                key.extend(cells, lines, name)
            rows += len(lines)
            progress.update(rows)
    progress.finish()
    return coded, keys


def _one_item_a_row(batch: Batch, item_column: int) -> Batch:
    """A row whose item is a list becomes a row for each item of the list."""
    if not has_lists(batch.columns[item_column]):
        return batch
    lists = list(map(items_in, batch.columns[item_column]))
    rows = [row for row, items in enumerate(lists) for _ in items]
    columns = [[column[row] for row in rows] for column in batch.columns]
    columns[item_column] = [item for items in lists for item in items]
    return Batch([batch.lines[row] for row in rows], columns)


def _names_in(cells: bytes) -> list[str]:
    return cells.decode().split(SEQUENCE_END)[:-1]


def _group_numbers(columns: list[tuple[Ids, bytes]]) -> Ids:
    """For each row, a number that orders groups by their first cell, then their second, ..."""
    numbers, *later = (_ranks(cells)[codes] for codes, cells in columns)
    for ranks in later:
        pairs = numbers.astype(np.int64) << 32 | ranks
        numbers = np.unique(pairs, return_inverse=True)[1].astype(np.int32)
    return numbers


def _ranks(cells: bytes) -> Ids:
    """Each name's place in the order of their spellings, which UTF-8 keeps."""
    text = np.frombuffer(cells, np.uint8)
    is_end = text == ord(SEQUENCE_END)
    lengths = np.diff(np.flatnonzero(is_end), prepend=-1) - 1
    width = int(lengths.max(initial=1))
    if width * len(lengths) > _MAX_PADDING * len(text):
        order = np.array(_names_in(cells), object).argsort()
    else:  # millions of Python's strings would take ten times the memory
        padded = np.zeros((len(lengths), width), np.uint8)
        padded[np.arange(width) < lengths[:, None]] = text[~is_end]
        order = padded.view(f"S{width}")[:, 0].argsort()
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    return ranks
