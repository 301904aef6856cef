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
_COLUMN_NAME = re.compile(r"(?i)(word|term|item|col|column|w)[ _-]?[1-4a-d]|expected")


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
    if len(rows) > 1 and _names_section(rows[1].cells) and not _names_section(rows[0].cells):
        return 1
    has_real_words = any(len(cell) > 1 for row in rows[-1:] for cell in row.cells)
    for index, (_, cells) in enumerate(rows):
        is_lettered = has_real_words and "".join(cells).lower() == "abcd"[:width]
        is_header = is_lettered or (
            any(map(_COLUMN_NAME.fullmatch, cells))
            and not any(map(_COLUMN_NAME.fullmatch, rows[-1].cells))
        )
        if _names_section(cells) or (len(cells) == width and not is_header):
            return index
    return None
