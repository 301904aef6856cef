"""Small files of words: a plain list, a history of items, WEAT's four lists, and word pairs."""

import json
import re
from collections.abc import Container, Iterator
from typing import Any

from w2v import files
from w2v.files import StrPath
from w2v.runtime.errors import W2VError
from w2v.tables.cells import Layout, spell, unquote
from w2v.tables.detection import Row, is_number, names_an_index, sample_rows
from w2v.tables.headers import delimited_columns
from w2v.tables.sheets import read_sheet

_WORD = re.compile(r'[^\s,;"\u201c\u201d[\]]+')
_LABEL = re.compile(r"\A(?:.*?:|[XYAB]\b)")
_TARGET = re.compile(r"(?i)[xy]|targets?[ _-]?.?")
_JSON = re.compile(r'\s*(\{|\[\s*[\["{])')

Labelled = list[tuple[str, list[str]]]  # lists of words, each after its label, which may be empty


def cells_of(line: str, known: Container[str], count: int) -> list[str]:
    """The line's first `count` cells, split at the delimiter that gives the most known words."""
    splits = (row.cells[:count] for mark in "\t;, " for row in sample_rows([line], mark))
    enough = [cells for cells in splits if len(cells) == count]
    return max(enough, key=lambda cells: sum(cell in known for cell in cells), default=[])


def items_of(line: str, known: Container[str]) -> list[str]:
    """A line's items: split at tabs if it has any, or else so that the most are known."""
    marks = "\t" if "\t" in line or line.strip() in known else ",; "
    if marks != "\t" and not re.search('[,;"]', line):
        return line.split()
    splits = [row.cells for mark in marks for row in sample_rows([line], mark)]
    return max(splits, key=lambda cells: sum(cell in known for cell in cells), default=line.split())


def read_words(path: StrPath, known: Container[str]) -> list[str]:
    """A word to a line, perhaps before other columns; or else one line of them all."""
    lines = files.read_lines(path)
    if len(lines) == 1 and lines[0] not in known and unquote(lines[0]) not in known:
        return _WORD.findall(lines[0])
    firsts = ([line] if line in known else cells_of(line, known, 1) for line in lines)
    return [word for first in firsts for word in first]


def read_four_lists(path: StrPath) -> list[list[str]]:
    """A list to a line or a paragraph, perhaps after a label; to a column; or in JSON."""
    name, text = files.display_name(path), "".join(files.read_text(path))
    lines = [line.strip("\r ") for line in text.split("\n") if not re.match(r'\s*"?#', line)]
    text = "\n".join(lines).strip("\n")
    found = _json_lists(text, name) if _JSON.match(text) else _text_lists(text, name)
    letters = [label.strip('": ').upper() for label, _ in found]
    lists = [words for _, words in found]
    if sorted(letters) == [*"ABXY"]:
        lists = [lists[letters.index(letter)] for letter in "XYAB"]
    if len(lists) != 4 or not all(lists):
        raise W2VError(
            f"{name}: expected four lists of words, one to a line: the targets X and Y, then the "
            f"attributes A and B. Found {sum(map(bool, lists))}."
        )
    return [list(dict.fromkeys(words)) for words in lists]


def _json_lists(text: str, name: str) -> Labelled:
    lines = list(filter(None, text.split("\n")))
    is_one_to_a_line = len(lines) == 4 and all(line[0] + line[-1] in ("[]", "{}") for line in lines)
    try:
        return list(_lists_within([*map(json.loads, lines if is_one_to_a_line else [text])], ""))
    except (ValueError, RecursionError) as error:
        raise W2VError(f"{name} is not valid JSON: {error}") from None


def _lists_within(value: Any, label: str) -> Iterator[tuple[str, list[str]]]:
    """Each array of words at any depth, labelled by the key X, Y, A or B above it, if any."""
    if isinstance(value, dict) and all(map(str.isdecimal, value)):  # a column, as pandas writes it
        value = list(value.values())
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _lists_within(inner, key if key.upper() in [*"XYAB"] else label)
    elif isinstance(value, list) and any(isinstance(inner, list | dict) for inner in value):
        for inner in value:
            yield from _lists_within(inner, label)
    elif isinstance(value, list):
        yield label, list(filter(None, map(spell, value)))


def _text_lists(text: str, name: str) -> Labelled:
    parts = [line for line in text.split("\n") if line.strip(",;\t")]
    tops = (sample_rows(parts[:5], mark) for mark in "\t;,")
    top = max(tops, key=lambda rows: sum(len(row.columns) > 1 for row in rows))
    if len(parts) == 5 and top and top[0].cells == list(map(str, range(len(top[0].cells)))):
        index = 0 if top[0].columns[0] else 1  # pandas wrote a list to a row, under 0, 1, 2...
        return [("".join(row.columns[:index]), row.cells[index:]) for row in top[1:]]
    if len(parts) != 4:
        parts = [part for part in re.split(r"\n{2,}|\n(?=.*:)", text) if part.strip()]
    if names := _column_names(top, is_one_paragraph=len(parts) == 1):
        batches = list(delimited_columns(iter([text]), names, name, Layout()))
        return [
            (label, [cell for batch in batches for cell in batch.columns[place] if cell])
            for place, label in enumerate(names)
        ]
    return [("".join(_LABEL.findall(part)), _WORD.findall(_LABEL.sub("", part))) for part in parts]


def _column_names(top: list[Row], is_one_paragraph: bool) -> list[str]:
    """The four names of a header, below any title. Four lines may also be four lists."""
    header = next((row for row in top if len(row.cells) > 1), None)
    if header and {*"XYAB"} <= {*header.cells}:
        return [*"XYAB"]
    if not header or len(header.cells) < 4 or not all(map(names_an_index, header.cells[:-4])):
        return []
    names = header.cells[-4:]
    names_targets = sum(map(bool, map(_TARGET.fullmatch, names))) == 2
    has_index = not header.columns[0] and all(row.columns[0] for row in top if row is not header)
    return names if names_targets or has_index or (is_one_paragraph and header is top[0]) else []


def read_pairs(path: StrPath) -> list[tuple[str, str]]:
    """Two words to a row, perhaps with a weight, which is not used."""
    rows = read_sheet(path, _is_pair, "two words").checked_cells(_is_pair)
    return [(cells[0], cells[1]) for cells in rows]


def _is_pair(columns: list[str]) -> bool | None:
    cells = list(filter(None, columns))
    return len(cells) == 2 or (len(cells) == 3 and bool(is_number(cells[2]))) or None
