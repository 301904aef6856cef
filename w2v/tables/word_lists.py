"""Small files of words: a list to choose among, and pairs such as a bilingual dictionary."""

import re
from collections.abc import Container

from w2v import files
from w2v.files import StrPath
from w2v.tables.detection import is_number, sample_rows
from w2v.tables.sheets import read_sheet


def cells_of(line: str, known: Container[str], count: int) -> list[str]:
    """The line's first `count` cells, cut where that gives known words: an item may hold commas."""
    ways = (row.cells[:count] for mark in "\t;, " for row in sample_rows([line], mark))
    enough = [cells for cells in ways if len(cells) == count]
    return max(enough, key=lambda cells: sum(cell in known for cell in cells), default=[])


def items_of(line: str, known: Container[str]) -> list[str]:
    """A line's items: between its tabs if it has any, and else as gives the most known ones."""
    if "\t" in line or line.strip() in known:
        return [cell.strip() for cell in line.split("\t") if cell.strip()]
    if not re.search('[,;"]', line):
        return line.split()
    ways = [row.cells for mark in ",; " for row in sample_rows([line], mark)]
    return max([*ways, line.split()], key=lambda cells: sum(cell in known for cell in cells))


def read_words(path: StrPath, known: Container[str]) -> list[str]:
    """A word to a line, perhaps before other columns; or else one line of them all."""
    lines = [line for _, line in files.read_lines(path)]
    if len(lines) == 1 and lines[0] not in known:
        return re.findall(r'[^\s,;"]+', lines[0])
    firsts = ([line] if line in known else cells_of(line, known, 1) for line in lines)
    return [word for first in firsts for word in first]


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
