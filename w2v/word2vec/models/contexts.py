"""From a typed context to the input vector that a model of words predicts from."""

import re
from dataclasses import dataclass

import numpy as np

from w2v.config.settings import Config
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import UnknownWordError
from w2v.vectors.store import Vectors, Word, is_word
from w2v.word2vec.models.model import Text

GAP = "_"


@dataclass(frozen=True, eq=False)
class Contexts:
    """x is the mean of the known words' raw rows, each times its position's weights, if any."""

    config: Config
    inputs: Vectors
    positions: Matrix | None  # for the offsets -reach..-1, and then 1..reach

    def vector(self, text: Text) -> Matrix:
        """Words that have no vector are skipped, as they are in training."""
        text = text if is_word(text) else [*text]  # type: ignore[misc]
        sides = self._around_gap(text)
        before, after = map(self._rows, sides)
        if not before and not after:
            self._refuse([*sides[0], *sides[1]])
        if self.positions is None:
            return np.mean([*before, *after], axis=0)
        if not self._has_gap(text) and self.config.direction == "both":
            before, after = before[: (len(before) + 1) // 2], before[(len(before) + 1) // 2 :]
        reach = len(self.positions) // 2
        before, after = before[-reach:], after[:reach]
        weights = self.positions[reach - len(before) : reach + len(after)]
        return np.mean(weights * np.array([*before, *after]), axis=0)

    def unknown(self, text: Text) -> list[str]:
        """The words that are skipped."""
        tokens = (token for side in self._around_gap(text) for token in side)
        return [str(token) for token in tokens if self.inputs.get(token) is None]

    def _rows(self, tokens: list[Word]) -> list[Matrix]:
        return [row for row in map(self.inputs.get, tokens) if row is not None]

    def _refuse(self, tokens: list[Word]) -> None:
        if not tokens:
            raise UnknownWordError("the text has no word to predict from")
        self.inputs[tokens[0]]  # which raises, with close spellings

    def _has_gap(self, text: Text) -> bool:
        pieces = text.split() if isinstance(text, str) else [text] if is_word(text) else text
        return self.config.arch == "cbow" and not self.config.has_items and GAP in pieces  # type: ignore[operator]

    def _around_gap(self, text: Text) -> tuple[list[Word], list[Word]]:
        """The tokens before the word to predict, and after it."""
        if not self._has_gap(text):
            return self._tokens(text), []
        if isinstance(text, str):
            before, after = re.split(rf"(?<!\S){GAP}(?!\S)", text, maxsplit=1)
            return self._tokens(before), self._tokens(after)
        tokens = self._tokens(text)
        return tokens[: tokens.index(GAP)], tokens[tokens.index(GAP) + 1 :]

    def _tokens(self, text: Text) -> list[Word]:
        if isinstance(text, str) and self.config.has_items:
            from w2v.tables.word_lists import items_of

            return [*items_of(text, self.inputs)]
        if isinstance(text, str):
            return [*self.config.tokenizer.join(self.config.tokenizer.split(text))]
        return [text] if is_word(text) else [*text]  # type: ignore[misc]
