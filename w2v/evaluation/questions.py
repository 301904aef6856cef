"""Analogy files: `: section` lines, then four words a line, or pairs that share one relation."""

import os
import re
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from w2v import files
from w2v.errors import W2VError
from w2v.files import StrPath
from w2v.tables.detection import Row
from w2v.tables.sheets import Sheet, read_sheet

Question = tuple[str, str, str, str]  # a is to b as c is to d
Section = tuple[str, list[Question]]

MAX_PAIRS = 1_000  # of a section; they make a million questions


def read_questions(path: StrPath) -> list[Section]:
    """Each section's name and questions. In a folder, a file is a section."""
    if not os.path.isdir(path):
        return _read_file(path, "questions")
    return [s for file in files.expand_folders([path]) for s in _read_file(file, Path(file).stem)]


def _read_file(path: StrPath, unnamed: str) -> list[Section]:
    """Every ordered choice of two pairs is a question."""
    sheet = read_sheet(path, _width, "four words, or a pair of words")
    sheet = _by_names(sheet)
    rows = [*sheet.above, *sheet.rows]
    start = next((i for i, row in enumerate(sheet.above) if _names_section(row.cells)), None)
    if len(rows) > 1 and _names_section(rows[1].cells) and not _names_section(rows[0].cells):
        start = 1  # a title, however many words it has
    start = len(sheet.above) if start is None else start
    sheet.pass_over(rows[:start])

    width = min(4, len(sheet.rows[0].cells))
    sections: list[tuple[str, list[tuple[str, ...]]]] = []
    for row in rows[start:]:
        if _names_section(row.cells):
            sections.append((" ".join(row.cells).lstrip(": ") or unnamed, []))
        elif len(row.cells) == width:
            sections = sections or [(unnamed, [])]
            sections[-1][1].append(tuple(row.cells))
        else:
            raise sheet.unexpected(row, expected="a pair of words" if width == 2 else "four words")
    if width == 2 and any(len(pairs) > MAX_PAIRS for _, pairs in sections):
        raise W2VError(f"{path}: a section has over {MAX_PAIRS:,} pairs; split it")
    expand = (lambda pairs: [x + y for x, y in permutations(pairs, 2)]) if width == 2 else list
    return [(name, expand(entries)) for name, entries in sections]


def _by_names(sheet: Sheet) -> Sheet:
    """Just the four words, in order, if a header names them among other columns or out of order."""
    rows = [*sheet.above, *sheet.rows]
    for count, header in enumerate(rows[: len(sheet.above) + 1], 1):
        names = [re.sub(r"(?i)^(word|term)[ _-]?", "", name).lower() for name in header.columns]
        for wanted in ("abcd", "1234"):
            is_named = set(wanted) <= set(names) and not all(map(str.isdecimal, header.cells))
            if is_named and rows[count:] and header.cells != list(wanted):
                places = [names.index(name) for name in wanted]
                chosen = [
                    row
                    if _names_section(row.cells)
                    else Row(row.line, [(row.columns + [""] * len(names))[i] for i in places])
                    for row in rows[count:]
                ]
                data = [row for row in chosen if row.cells]
                first = next((i for i, row in enumerate(data) if not _names_section(row.cells)), 0)
                return replace(
                    sheet, above=rows[:count] + data[:first], rows=data[first:] or sheet.rows
                )
    return sheet


def _names_section(cells: list[str]) -> bool:
    return cells[0].startswith(":")


def _width(columns: list[str]) -> int | None:
    cells = list(filter(None, columns))
    return min(len(cells), 5) if len(cells) not in (0, 1, 3) and not _names_section(cells) else None
