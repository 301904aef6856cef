"""Finding an evaluation set's words among the vectors, whatever their case."""

import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from w2v.config.declarations import as_switch
from w2v.runtime.errors import SettingsError
from w2v.tokens import replace_spaces
from w2v.vectors.store import Vectors


def find_rows(
    vectors: Vectors, words: Iterable[str], top: int, case_sensitive: bool
) -> dict[str, list[int]]:
    """For each word, the rows of its case variants among the first `top`, most frequent first.

    Case is folded with upper(), as gensim does, so that the scores agree.
    """
    if top < 1:
        raise SettingsError(f"--top must be at least 1, not {top}")
    case_sensitive = as_switch("case_sensitive", case_sensitive)

    def fold(word: str) -> str:
        word = word if word.isascii() else unicodedata.normalize("NFC", word)
        word = replace_spaces(word) if " " in word else word
        return word if case_sensitive else word.upper()

    tokenizer = replace(vectors.tokenizer, lowercase=False) if case_sensitive else vectors.tokenizer
    folded = {word: fold(tokenizer.normalize(word)) for word in words}
    rows: dict[str, list[int]] = {key: [] for key in folded.values()}
    for row, key in enumerate(map(fold, vectors.words[:top])):
        if key in rows:
            rows[key].append(row)
    return {word: rows[key] for word, key in folded.items()}


def find_alternatives(
    vectors: Vectors, cells: set[str], top: int, case_sensitive: bool
) -> dict[str, list[list[int]]]:
    """The rows of each known word that a cell stands for: itself, or else those in `bark/woof`."""
    words = {word for cell in cells for word in (cell, *cell.split("/")) if word}
    rows = find_rows(vectors, words, top, case_sensitive)
    return {
        cell: [rows[cell]] if rows[cell] else list(filter(None, map(rows.get, cell.split("/"))))
        for cell in cells
    }
