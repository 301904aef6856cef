"""Analogy files: `: section` lines, then four words a line, or pairs that share one relation."""

import re
from itertools import permutations

from w2v.errors import W2VError
from w2v.evaluation import sheets
from w2v.evaluation.sheets import Row
from w2v.files import StrPath

Question = tuple[str, str, str, str]  # a is to b as c is to d

MAX_PAIRS = 1_000  # of a section; they make a million questions
_UNNAMED = "questions"
_COLUMN_NAME = re.compile(r"(?i)(word|term|item|col|column|w)[ _-]?[1-4a-d]|expected|answer")


def read_questions(path: StrPath) -> list[tuple[str, list[Question]]]:
    """Each section's name and questions. Every ordered choice of two pairs is a question."""
    rows = sheets.read_rows(path, lambda cells: len(cells) in (2, 4) and not _names_section(cells))
    widths = [len(row.cells) for row in rows if not _names_section(row.cells)]
    width = 2 if widths.count(2) > widths.count(4) else 4
    expected = "a pair of words" if width == 2 else "four words"
    rows = sheets.drop_titles(
        rows, _first_data(rows, width), path, "four words, or a pair of words"
    )

    sections: list[tuple[str, list[tuple[str, ...]]]] = []
    for row in rows:
        if _names_section(row.cells):
            sections.append((" ".join(row.cells).lstrip(": ") or _UNNAMED, []))
        elif len(row.cells) == width:
            sections = sections or [(_UNNAMED, [])]
            sections[-1][1].append(tuple(row.cells))
        else:
            raise sheets.unexpected(row, path, expected)
    if width == 2 and any(len(pairs) > MAX_PAIRS for _, pairs in sections):
        raise W2VError(f"{path}: a section has over {MAX_PAIRS:,} pairs; split it")
    expand = (lambda pairs: [x + y for x, y in permutations(pairs, 2)]) if width == 2 else list
    return [(name, expand(entries)) for name, entries in sections]


def _names_section(cells: list[str]) -> bool:
    return bool(cells) and cells[0].startswith(":")


def _first_data(rows: list[Row], width: int) -> int | None:
    """Past a lone row above the first section, and past rows that name columns."""
    lines = [row.cells for row in rows]
    if len(lines) > 1 and _names_section(lines[1]) and not _names_section(lines[0]):
        return 1
    for index, cells in enumerate(lines):
        if _names_section(cells) or (
            len(cells) == width and not _is_header(cells, lines[index + 1 :])
        ):
            return index
    return None


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    """Whether the row looks like column names in some way that the rows below it do not."""
    signs = (
        lambda row: any(map(_COLUMN_NAME.fullmatch, row)),
        lambda row: all(len(cell) == 1 and cell in "abcdABCD" for cell in row),
        lambda row: len(row) == 2 and all(cell[0].isupper() for cell in row),
    )
    lower = [row for row in below[:50] if not _names_section(row)]
    return len(lower) > 1 and any(sign(cells) and not any(map(sign, lower)) for sign in signs)
