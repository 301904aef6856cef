"""Saved phrases, and lists of stop words."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from w2v import files
from w2v.files import StrPath
from w2v.files.container import newer
from w2v.runtime.errors import W2VError
from w2v.tables.detection import is_number

VERSION = 3  # version 1 has no heading line, and version 2 lacks wordpunct
_HEADING = re.compile(r"(?m)^.{0,9}#\W*w2v\W+phrases\W+version\W+(\d{1,9}).*")
_FLAGS = {"tokenize": "--tokenize {}", "lowercase": "--lowercase"}


class Phrase(NamedTuple):
    """A pair of words to join."""

    stage: int  # the pass that joins it, from 1
    left: str
    right: str
    score: float


class PhraseList(list[Phrase]):
    """Phrases, with the `spelling` of the text that they were found in, as keywords of `train`."""

    def __init__(self, phrases: Iterable[Phrase], tokenize: str, lowercase: bool) -> None:
        super().__init__(phrases)
        self.spelling: dict[str, Any] = {} if tokenize == "whitespace" else {"tokenize": tokenize}
        self.spelling |= {"lowercase": True} if lowercase else {}


def save_phrases(phrases: Iterable[Phrase], path: StrPath) -> None:
    """Write a tab-separated line of pass, left word, right word and score for each phrase.

    If their text was cut into words or lower-cased, a comment above them says so.
    """
    flags = [_FLAGS[name].format(value) for name, value in getattr(phrases, "spelling", {}).items()]
    version = VERSION if "--tokenize wordpunct" in flags else 2  # the oldest that can say it
    heading = [f"# w2v phrases version {version} {' '.join(flags)}\n"] if flags else []
    rows = ("{}\t{}\t{}\t{:.6g}\n".format(*phrase) for phrase in phrases)
    files.write_text(path, chain(heading, rows))


def load_phrases(path: StrPath) -> list[Phrase]:
    """The phrases in a file that `save_phrases` wrote."""
    text, heading = "".join(files.read_text(path)), ""
    if found := _HEADING.search(text):
        if int(found[1]) > VERSION:
            raise newer(files.display_name(path), f"version {found[1]} of phrase files")
        text, heading = text.replace(found[0], ""), found[0]
    rows = [line.split() for line in text.split("\n") if line.strip()]
    if wrong := [row for row in rows if not _is_phrase(row)]:
        found_there = f"not {' '.join(wrong[0])[:80]!r}"
        name = files.display_name(path)
        raise W2VError(f"{name}: expected a pass, two words and a score, {found_there}")
    phrases = (Phrase(int(n), a, b, float(score.replace(",", "."))) for n, a, b, score in rows)
    cut = "wordpunct" if "wordpunct" in heading else "words"
    return PhraseList(
        phrases, cut if "--tokenize" in heading else "whitespace", "--lowercase" in heading
    )


def _is_phrase(cells: list[str]) -> bool:
    is_score = len(cells) == 4 and (is_number(cells[3]) or cells[3] in ("inf", "nan"))
    return bool(is_score) and cells[0].isdecimal()


def read_stop_words(path: StrPath) -> list[str]:
    """Words between spaces, commas or semicolons, without `# comments`. A lone comma is a word."""
    words: list[str] = []
    for line in files.read_lines(path):
        for field in re.sub(r"^#.+|\s#.*", "", line).split():
            words += re.findall(r'[^,;"]+', field) or [field]
    return words
