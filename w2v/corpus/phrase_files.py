"""Saved phrases, and lists of stop words."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from w2v import files
from w2v.errors import W2VError
from w2v.files import StrPath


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
    phrases = []
    for number, line in files.read_lines(path):
        try:
            stage, left, right, score = line.split()
            phrases.append(Phrase(int(stage), left, right, float(score.replace(",", "."))))
        except ValueError:
            raise W2VError(
                f"{path}, line {number}: expected a pass, two words and a score, separated by "
                f"tabs or spaces, not {line[:60]!r}"
            ) from None
    return phrases


def read_stop_words(path: StrPath) -> list[str]:
    """Words parted by spaces, commas or semicolons, less `# comments`. A lone mark is a word."""
    fields = (
        f for _, line in files.read_lines(path) for f in re.sub(r"^#.+|\s#.*", "", line).split()
    )
    return [word for field in fields for word in re.findall(r'[^,;"]+', field) or [field]]
