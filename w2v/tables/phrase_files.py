"""Saved phrases, and lists of stop words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from w2v import files
from w2v.files import StrPath
from w2v.tables.detection import is_number
from w2v.tables.sheets import parse_sheet


class Phrase(NamedTuple):
    """A pair of words to join."""

    stage: int  # the pass that joins it, from 1
    left: str
    right: str
    score: float


def save_phrases(phrases: Iterable[Phrase], path: StrPath) -> None:
    """Write a tab-separated line of pass, left word, right word and score for each phrase."""
    files.write_text(path, ("{}\t{}\t{}\t{:.6g}\n".format(*phrase) for phrase in phrases))


def load_phrases(path: StrPath) -> list[Phrase]:
    """The phrases in a file that `save_phrases` wrote."""
    text = "".join(files.read_text(path))
    rows = [line.split() for line in text.split("\n") if line.strip()]
    if not all(map(_is_phrase, rows)):  # a word may be any text, unless a spreadsheet saved it
        expected = "a pass, two words and a score"
        sheet = parse_sheet(text, files.display_name(path), _is_phrase, expected)
        sheet.pass_over(sheet.above)
        if wrong := [row for row in sheet.rows if not _is_phrase(row.columns)]:
            raise sheet.unexpected(wrong[0])
        rows = [row.cells for row in sheet.rows]
    return [Phrase(int(n), a, b, float(score.replace(",", "."))) for n, a, b, score in rows]


def _is_phrase(columns: list[str]) -> bool | None:
    cells = list(filter(None, columns))
    is_score = len(cells) == 4 and (is_number(cells[3]) or cells[3] in ("inf", "nan"))
    return bool(is_score and cells[0].isdecimal()) or None


def read_stop_words(path: StrPath) -> list[str]:
    """Words parted by spaces, commas or semicolons, less `# comments`. A lone mark is a word."""
    fields = (
        f for _, line in files.read_lines(path) for f in re.sub(r"^#.+|\s#.*", "", line).split()
    )
    return [word for field in fields for word in re.findall(r'[^,;"]+', field) or [field]]
