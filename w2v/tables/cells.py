"""Rows as every kind of table gives them: named columns of text."""

import json
import numbers
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from w2v.runtime.errors import W2VError
from w2v.tokens import Tokenizer, spell_number, tidy

ROWS_PER_BATCH = 1 << 9  # small, so that rows are freed before the garbage collector scans them
MAX_ITEM_BYTES = 1 << 14  # enough for any usual URL


class Batch(NamedTuple):
    """Consecutive rows, without the blank ones."""

    lines: Sequence[int]  # or the rows' numbers, in a table that has no lines
    columns: list[list[str]]  # in the order asked for, with no space around a cell


class Layout(NamedTuple):
    """The settings of a `Config` that say how to read a table."""

    header: bool = True
    delimiter: str | None = None  # to be detected
    quote: str = '"'
    encoding: str = "utf-8"
    encoding_errors: str = "strict"


class ListCell(str):
    """A cell that lists whole items. As a string it is those items with spaces between."""

    items: list[str]

    def __new__(cls, items: Iterable[str]) -> "ListCell":
        tidied = list(filter(None, map(tidy, items)))
        cell = super().__new__(cls, " ".join(tidied))
        cell.items = tidied
        return cell


class ColumnOfObjects(str):
    """The name of a column whose cells may be flat objects, which it gives as JSON."""


def items_in(cell: str) -> list[str]:
    return cell.items if isinstance(cell, ListCell) else [cell]


def has_lists(cells: Iterable[str]) -> bool:
    return ListCell in set(map(type, cells))


def check_item_lengths(items: Sequence[str], where: str) -> None:
    """Refuse an item that is too long to keep: skipping it would silently shrink the catalogue."""
    if 4 * max(map(len, items), default=0) <= MAX_ITEM_BYTES:  # UTF-8 takes up to 4 bytes
        return
    for item in items:
        if len(item.encode()) > MAX_ITEM_BYTES:
            raise W2VError(
                f"{where}: the item that starts with {item[:40]!r} is longer than the limit of "
                f"{MAX_ITEM_BYTES:,} bytes"
            )


def fold(name: str) -> str:
    """A column's name without differences of case or spacing."""
    return Tokenizer(lowercase=True).spell(name)


def numbered(width: int) -> list[str]:
    """The names of the columns of a table that has no header."""
    return [str(number + 1) for number in range(width)]


def find_columns(header: Sequence[str], wanted: Sequence[str], name: str) -> list[int]:
    """Where the wanted columns are. Case and spacing do not matter."""
    places = []
    for column in wanted:
        found = [i for i, cell in enumerate(header) if fold(cell) == fold(column)]
        if len(found) > 1:
            raise W2VError(f"{name} has two columns named {column!r}")
        if not found:
            listed = ", ".join(filter(None, header))[:300]
            others = f"Its columns are: {listed}" if listed else "It is empty."
            lacks_header = listed and column.isdecimal() and "1" not in header[:1]
            hint = ". If it has no header, pass --no-header." if lacks_header else ""
            raise W2VError(f"{name} has no column {column!r}. {others}{hint}")
        places += found
    return places


def spell(value: Any) -> str:
    """A typed cell as text. Missing is empty."""
    if isinstance(value, str):
        return encodable(value).strip()
    if type(value) is int:
        return str(value)
    if hasattr(value, "as_py"):  # a scalar of Arrow's, which may be null
        return spell(value.as_py())
    if value is None or type(value).__name__ == "NAType":
        return ""
    if isinstance(value, bytes):
        return value.decode().strip()
    if isinstance(value, dict):
        raise ValueError(f"it holds an object with the fields {', '.join(map(str, value))[:100]}")
    if isinstance(value, Iterable):
        return ListCell([item for part in map(spell, value) for item in items_in(part)])
    if isinstance(value, numbers.Number):
        return spell_number(value)
    return str(value) if value == value else ""  # NaT equals nothing


def _spell_object(value: Any) -> str:
    if not isinstance(value, dict):
        return spell(value)
    return json.dumps({str(name): spell(each) for name, each in value.items()})


def encodable(text: str) -> str:
    """With ? for each lone surrogate, which is what JSON keeps of an emoji that was cut in two."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def join_cells(cells: Sequence[str]) -> str:
    """Several cells of text as one. Beside a list, each word of a text is an item."""
    if has_lists(cells):
        parts = (cell.items if isinstance(cell, ListCell) else cell.split() for cell in cells)
        return ListCell(item for part in parts for item in part)
    return " ".join(filter(None, cells))


def joined_texts(columns: Sequence[list[str]]) -> list[str]:
    """Each row's cells of text as one."""
    return columns[0] if len(columns) == 1 else list(map(join_cells, zip(*columns, strict=True)))


def typed_batch(
    lines: Sequence[int], columns: Iterable[Sequence[Any]], wanted: Sequence[str], where: str
) -> Batch:
    """Convert typed columns to text. `where` starts an error message, as in "a.jsonl, line"."""
    spelt: list[list[str]] = []
    for column, values in zip(wanted, columns, strict=True):
        spelt.append(cells := list[str]())
        try:
            cells.extend(
                map(_spell_object if isinstance(column, ColumnOfObjects) else spell, values)
            )
        except (ValueError, RecursionError) as error:
            place = f"{where} {lines[len(cells)]:,}"
            cause = error if isinstance(error, ValueError) else "its lists are nested too deeply"
            raise W2VError(f"{place}: the {column} is not text: {cause}") from None
    return Batch(lines, spelt)


def quote(text: str) -> str:
    """A cell of the tab-separated rows that w2v prints.

    A CSV reader takes a quote at the start of a cell to open a quoted cell, and reads on through
    tabs and lines to the next. So such a cell is quoted. Others stay bare, for `cut`.
    """
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text


def unquote(cell: str) -> str:
    """The text that `quote` made this cell of. A cell that it cannot have made is unchanged."""
    text = cell[1:-1].replace('""', '"')
    return text if cell.startswith('"') and quote(text) == cell else cell
