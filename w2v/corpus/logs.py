"""Sequences from a log: a row is one item of one group, and rows come in any order."""

from collections.abc import Iterator, Sequence

import numpy as np

from w2v.config import Config
from w2v.corpus.counting import DELIMITED, TokenCounter
from w2v.corpus.idfile import Ids
from w2v.corpus.ordering import SortKeys
from w2v.progress import Progress
from w2v.tables.columns import Table, name_of, read_columns
from w2v.tokens import SEQUENCE_END, TOKEN_END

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
            text = "".join(" ".join(cell.split()) + TOKEN_END for cell in cells)
        self._waiting.append(text)
        self._size += len(text)
        if self._size > _CHARACTERS_PER_BLOCK:
            self._encode()

    def _encode(self) -> None:
        block = "".join(self._waiting).encode(errors="replace")
        self._waiting, self._size = [], 0
        self._codes += [
            ids.copy() for wave in self._counter.encode([block], DELIMITED) for ids in wave
        ]

    def finish(self) -> tuple[Ids, list[str]]:
        """Each row's code, and each code's cell."""
        self._encode()
        return np.concatenate(self._codes), self._counter.spell(np.ones(self._counter.size, bool))


def read_groups(
    tables: list[Table], config: Config, progress: Progress
) -> Iterator[tuple[str, list[str]]]:
    """Each group's name and its items, by --order-by and then in the order of the file."""
    names = [name for name in (config.group_by, config.item, config.order_by) if name is not None]
    groups, items, keys, rows = _Codes(), _Codes(), SortKeys(config.order_by or ""), 0
    progress.start("reading the table", None, "rows")
    for table in tables:
        for lines, (group_cells, item_cells, *order_cells) in read_columns(table, names, 2, config):
            groups.extend(group_cells)
            items.extend(item_cells)
            if order_cells:
                keys.extend(order_cells[0], lines, name_of(table))
            rows += len(item_cells)
            progress.update(rows)
    progress.finish()

    codes, group_names = groups.finish()
    group_of_row = _ranks_by_name(codes, group_names)
    order = np.lexsort((keys.all(), group_of_row) if config.order_by else (group_of_row,))
    item_of_row, cells = items.finish()
    spellings = np.array([" ".join(cell.split()) for cell in cells], object)
    ordered, start = spellings[item_of_row[order]].tolist(), 0
    ends = np.cumsum(np.bincount(group_of_row)).tolist()
    for name, end in zip(sorted(group_names), ends, strict=True):
        yield name, ordered[start:end]
        start = end


def _ranks_by_name(codes: Ids, names: list[str]) -> Ids:
    """Groups go by name, so that the order of the rows makes no difference."""
    return np.argsort(sorted(range(len(names)), key=names.__getitem__)).astype(np.int32)[codes]
