"""Analogy files: `: section` lines, then four words a line, or pairs that share one relation.

Under a header, the last word's column may also be named target, expected or answer, and the
section's column category, relation or type. Of alternatives such as bark/woof, the first known one
is used in questions, and any is a right answer.
"""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import Any

from w2v import files
from w2v.files import StrPath
from w2v.runtime.errors import W2VError
from w2v.tables.detection import Row
from w2v.tables.sheets import Sheet, parse_sheet

Question = tuple[str, str, str, str]  # a is to b as c is to d
Section = tuple[str, list[Question]]

MAX_PAIRS = 1_000  # of a section; they make a million questions

_SECTION_NAMES = ("section", "category", "relation", "type")  # of a column; the first that is there
_ANSWER_NAMES = ("target", "expected", "answer")  # of the column that follows word1 to word3


def read_questions(path: StrPath) -> list[Section]:
    """Each section's name and questions. In a folder, a file is a section."""
    if not os.path.isdir(path):
        return _read_file(path, "questions")
    return [s for file in files.expand_folders([path]) for s in _read_file(file, Path(file).stem)]


def _read_file(path: StrPath, unnamed: str) -> list[Section]:
    """Every ordered choice of two pairs is a question."""
    text = "".join(files.read_text(path))
    names = set(_names(re.split(r'[\t,;| "]+', text.partition("\n")[0])))
    has_section_column = names & {*_SECTION_NAMES} and _words_named(names)
    shape = _filled if has_section_column else _width
    sheet = parse_sheet(text, files.display_name(path), shape, "four words, or a pair of words")
    sheet = _by_names(sheet)
    rows = [*sheet.above, *sheet.rows]
    start = next((i for i, row in enumerate(sheet.above) if _names_section(row.cells)), None)
    if len(rows) > 1 and _names_section(rows[1].cells) and not _names_section(rows[0].cells):
        start = 1  # a title, however many words it has
    start = len(sheet.above) if start is None else start
    sheet.skip_headings(rows[:start])

    width = 2 if len(sheet.rows[0].cells) == 2 else 4
    sections: list[tuple[str, list[Any]]] = []  # of questions, or of pairs
    for row in rows[start:]:
        if _names_section(row.cells):
            sections.append((" ".join(row.cells).lstrip(": ") or unnamed, []))
        elif len(row.cells) == width:
            sections = sections or [(unnamed, [])]
            sections[-1][1].append(tuple(row.cells))
        else:
            raise sheet.unexpected(row, expected="a pair of words" if width == 2 else "four words")
    if width == 2:
        if any(len(pairs) > MAX_PAIRS for _, pairs in sections):
            raise W2VError(f"{path}: a section has over {MAX_PAIRS:,} pairs; split it")
        return [(name, [x + y for x, y in permutations(pairs, 2)]) for name, pairs in sections]
    return sections


def _by_names(sheet: Sheet) -> Sheet:
    """Just the words, in order, if a header names them among other columns or out of order."""
    rows = [*sheet.above, *sheet.rows]
    for count, header in enumerate(rows[: len(sheet.above) + 1], 1):
        names = _names(header.columns)
        wanted = _words_named(names)
        if not wanted or not rows[count:] or all(map(str.isdecimal, header.cells)):
            continue
        if header.cells == wanted:  # `a b c d` may be a question
            continue
        section = next((names.index(name) for name in _SECTION_NAMES if name in names), None)
        data = _chosen(rows[count:], [names.index(name) for name in wanted], section, len(names))
        first = next((i for i, row in enumerate(data) if not _names_section(row.cells)), 0)
        above = rows[:count] if section is None else rows[: count - 1]
        return replace(sheet, above=above + data[:first], rows=data[first:] or sheet.rows)
    return sheet


def _names(header: list[str]) -> list[str]:
    return [re.sub(r"^(word|term)[ _-]?", "", name.lower()) for name in header]


def _words_named(names: Collection[str]) -> list[str]:
    """The names of the words' columns. Only beside a section's column are two of them a pair."""
    choices = [[*"abcd"], [*"1234"]]
    choices += [[*three, answer] for three in ("abc", "123") for answer in _ANSWER_NAMES]
    if any(name in names for name in _SECTION_NAMES) and "c" not in names and "3" not in names:
        choices += [[*"ab"], [*"12"]]
    return next((choice for choice in choices if all(name in names for name in choice)), [])


def _chosen(rows: list[Row], places: list[int], section: int | None, width: int) -> list[Row]:
    """The rows' words. Those with one value in the `section` column go under a `: value` row."""
    sections: dict[str, list[Row]] = {}
    for row in rows:
        columns = row.columns + [""] * width
        words = row if _names_section(row.cells) else Row(row.line, [columns[i] for i in places])
        if words.cells:
            sections.setdefault("" if section is None else columns[section], []).append(words)
    if section is None:
        return sections.get("", [])
    headed = []
    for name, members in sections.items():
        headed += [Row(members[0].line, [f": {name}"]), *members]
    return headed


def _names_section(cells: list[str]) -> bool:
    return cells[0].startswith(":")


def _filled(columns: list[str]) -> bool | None:
    """The shape of any row under a header that names the columns."""
    return sum(map(bool, columns)) > 1 or None


def _width(columns: list[str]) -> int | None:
    cells = list(filter(None, columns))
    return min(len(cells), 5) if len(cells) not in (0, 1, 3) and not _names_section(cells) else None
