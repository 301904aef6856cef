"""Sequences from a log: a row is one item of one group, and rows come in any order."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from w2v.config.declarations import column_names
from w2v.config.settings import Config
from w2v.corpus.counting import DELIMITED, TokenCounter
from w2v.corpus.idfile import Ids
from w2v.corpus.ordering import SortKeys
from w2v.runtime.progress import Progress
from w2v.tables.cells import Batch, check_item_lengths, has_lists, items_in
from w2v.tables.columns import Table, name_of, read_columns
from w2v.tokens.spelling import SEQUENCE_END, TOKEN_END, tidy

_CHARACTERS_PER_BLOCK = 1 << 20


class _Codes:
    """A column as small integers, one for each distinct cell."""

    def __init__(self) -> None:
        self._counter = TokenCounter(threads=1, longest=2**31)
        self._waiting, self._size = list[str](), 0
        self._codes = [np.zeros(0, np.int32)]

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
        for batch in self._counter.encode([block], DELIMITED):
            self._codes += [ids.copy() for ids in batch]

    def finish(self) -> tuple[Ids, list[str]]:
        """Each row's code, and each code's cell."""
        self._encode()
        return np.concatenate(self._codes), self._counter.spell(np.ones(self._counter.size, bool))


def read_groups(
    tables: list[Table], config: Config, progress: Progress
) -> Iterator[tuple[str | tuple[str, ...], list[str]]]:
    """Each group's name and its items, by --order-by and then in the order of the file.

    With several --group-by columns, a name is a tuple of their cells.
    """
    group_by, order_by = column_names(config.group_by), column_names(config.order_by)
    required = [*group_by, *column_names(config.item)]
    coded = [_Codes() for _ in required]
    keys = [SortKeys(name) for name in order_by]
    rows = 0
    progress.start("reading the table", None, "rows")
    for table in tables:
        for lines, columns in read_columns(table, required + order_by, len(required), config):
            lines, columns = _one_item_a_row(Batch(lines, columns), len(group_by))
            check_item_lengths(columns[len(group_by)], name_of(table))
            for codes, cells in zip(coded, columns[: len(required)], strict=True):
                codes.extend(cells)
            for key, cells in zip(keys, columns[len(required) :], strict=True):
                key.extend(cells, lines, name_of(table))
            rows += len(lines)
            progress.update(rows)
    progress.finish()

    *groups, (item_of_row, cells) = (codes.finish() for codes in coded)
    ranks = [_ranks_by_name(*group) for group in groups]
    order = np.lexsort([*ranks, *(key.all() for key in keys)][::-1])  # its last key comes first
    spellings = np.array(list(map(tidy, cells)), object)
    ordered = spellings[item_of_row[order]].tolist()
    starts = np.flatnonzero(np.any([np.diff(rank[order], prepend=-1) != 0 for rank in ranks], 0))
    parts = [np.array(names, object)[codes[order[starts]]].tolist() for codes, names in groups]
    names = parts[0] if len(parts) == 1 else zip(*parts, strict=True)
    for name, (start, end) in zip(names, pairwise([*starts.tolist(), rows]), strict=True):
        yield name, ordered[start:end]


def _one_item_a_row(batch: Batch, item_column: int) -> Batch:
    """A row whose item is a list becomes a row for each item of the list."""
    if not has_lists(batch.columns[item_column]):
        return batch
    lists = list(map(items_in, batch.columns[item_column]))
    rows = [row for row, items in enumerate(lists) for _ in items]
    columns = [[column[row] for row in rows] for column in batch.columns]
    columns[item_column] = [item for items in lists for item in items]
    return Batch([batch.lines[row] for row in rows], columns)


def _ranks_by_name(codes: Ids, names: list[str]) -> Ids:
    """Each row's rank by its group's name, so that the order of the rows does not matter."""
    return np.argsort(sorted(range(len(names)), key=names.__getitem__)).astype(np.int32)[codes]
