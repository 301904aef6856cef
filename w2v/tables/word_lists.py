"""Small files of words: a list to choose among, a history, four lists for a test, and pairs."""

import re
from collections.abc import Container

from w2v import files
from w2v.errors import W2VError
from w2v.files import StrPath
from w2v.tables.detection import is_number, sample_rows
from w2v.tables.sheets import read_sheet

_WORD = re.compile(r'[^\s,;"\u201c\u201d[\]]+')
_LABEL = re.compile(r"\A(?:.*?:|[XYAB]\b)")
_TARGET = re.compile(r"(?i)[xy]|targets?[ _-]?.?")


def cells_of(line: str, known: Container[str], count: int) -> list[str]:
    """The line's first `count` cells, cut where that gives known words: an item may hold commas."""
    ways = (row.cells[:count] for mark in "\t;, " for row in sample_rows([line], mark))
    enough = [cells for cells in ways if len(cells) == count]
    return max(enough, key=lambda cells: sum(cell in known for cell in cells), default=[])


def items_of(line: str, known: Container[str]) -> list[str]:
    """A line's items: between its tabs if it has any, and else as gives the most known ones."""
    marks = "\t" if "\t" in line or line.strip() in known else ",; "
    if marks != "\t" and not re.search('[,;"]', line):
        return line.split()
    ways = [row.cells for mark in marks for row in sample_rows([line], mark)]
    return max(ways, key=lambda cells: sum(cell in known for cell in cells), default=line.split())


def read_words(path: StrPath, known: Container[str]) -> list[str]:
    """A word to a line, perhaps before other columns; or else one line of them all."""
    lines = [line for _, line in files.read_lines(path)]
    if len(lines) == 1 and lines[0] not in known:
        return _WORD.findall(lines[0])
    firsts = ([line] if line in known else cells_of(line, known, 1) for line in lines)
    return [word for first in firsts for word in first]


def read_four_lists(path: StrPath) -> list[list[str]]:
    """A list to a line or a paragraph, perhaps after a label and a colon; or to a column."""
    name, text = files.display_name(path), "".join(files.read_text(path))
    lines = [line.strip("\r ") for line in text.split("\n") if not re.match(r'\s*"?#', line)]
    rows, parts = _rows_of_four(lines), [line for line in lines if line.strip(",;\t")]
    if text.lstrip().startswith(("{", "[")):
        parts = re.findall(r'(?:"[^"]*"\s*:\s*)?\[[^][]*\]', text)
    elif len(parts) != 4:
        parts = [p for p in re.split(r"\n{2,}|\n(?=.*:)", "\n".join(lines)) if p.strip()]
    labels = ["".join(_LABEL.findall(part)) for part in parts]
    lists = [_WORD.findall(_LABEL.sub("", part)) for part in parts]
    if rows and (len(parts) == 1 or sum(map(bool, map(_TARGET.fullmatch, rows[0]))) == 2):
        labels, lists = rows[0], [[*filter(None, column)] for column in zip(*rows[1:], strict=True)]
    letters = [label.strip('": ').upper() for label in labels]
    if sorted(letters) == [*"ABXY"] and len(lists) == 4:
        lists = [lists[letters.index(letter)] for letter in "XYAB"]
    if len(lists) != 4 or not all(lists):
        raise W2VError(
            f"{name}: expected four lists of words, one to a line: the targets X and Y, then the "
            f"attributes A and B. Found {sum(map(bool, lists))}."
        )
    return [list(dict.fromkeys(words)) for words in lists]


def _rows_of_four(lines: list[str]) -> list[list[str]]:
    """The rows of a table that has a header of four names."""
    ways = (sample_rows(lines, mark) for mark in "\t;,")
    rows = next((rows for rows in ways if rows and len(rows[0].cells) == 4), [])
    return [[*row.columns, "", "", ""][:4] for row in rows]


def read_pairs(path: StrPath) -> list[tuple[str, str]]:
    """Two words to a row, perhaps with a weight, which is not used."""
    sheet = read_sheet(path, _is_pair, "two words")
    sheet.pass_over(sheet.above)
    if wrong := [row for row in sheet.rows if not _is_pair(row.columns)]:
        raise sheet.unexpected(wrong[0])
    return [(row.cells[0], row.cells[1]) for row in sheet.rows]


def _is_pair(columns: list[str]) -> bool | None:
    cells = list(filter(None, columns))
    return len(cells) == 2 or (len(cells) == 3 and bool(is_number(cells[2]))) or None
