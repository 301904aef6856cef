"""What a classifier says of each row: whether it is kept, and the cells that it gains."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from w2v.classify.model import Classifier
from w2v.classify.serving import Ranked
from w2v.runtime.errors import SettingsError, W2VError
from w2v.tables.cells import fold

_LIKELIEST = -1


class Verdicts(NamedTuple):
    """An entry for each row. None is an empty cell."""

    is_kept: list[bool]
    labels: Sequence[str | None] = ()
    probabilities: Sequence[float | None] = ()


@dataclass
class Judge:
    """A row with nothing to go by has no verdict: only a label's frequency would speak for it."""

    model: Classifier
    keep: Sequence[str]  # labels; with none, every row is kept
    threshold: float | None
    target: str | None
    column: str | None
    blanks: list[int] = field(default_factory=list)  # how many such rows each batch had

    def __post_init__(self) -> None:
        if self.column is not None and not self.column.strip():
            raise SettingsError("--add-column needs a name for the column")
        self._kept = [self.model.target_id(label) for label in self.keep]
        self._scored = _LIKELIEST if self.target is None else self.model.target_id(self.target)
        self._always = int(self.model.is_fasttext)  # features of any text: fastText's `</s>`
        self._names = np.array([*self.model.labels, None], object)

    @property
    def new_columns(self) -> list[str]:
        return [] if self.column is None else [self.column, f"{self.column}_probability"]

    def check_are_new(self, columns: Sequence[str], where: str) -> None:
        """Names that differ only in case are one name, to our readers and to SQL."""
        new = set(map(fold, self.new_columns))
        for column in columns:
            if fold(column) in new:
                raise W2VError(
                    f"{where} already has a column {column!r}. Give --add-column another name."
                )

    def __call__(self, texts: Sequence[str]) -> Verdicts:
        @cache
        def ranked(label: int) -> Ranked:
            return self.model.server.rank(texts, 1, 0.0, label)

        is_cut, least = bool(self._kept) and self.threshold is not None, self.threshold or 0.0
        has_text = np.fromiter(map(bool, map(str.strip, texts)), bool, len(texts))
        has_text &= ranked(self._kept[0] if is_cut else _LIKELIEST).features > self._always
        self.blanks.append(int((~has_text).sum()))
        if is_cut:
            reached = [ranked(label).values[:, 0] >= least for label in self._kept]
            is_kept = has_text & np.any(reached, axis=0)
        elif self._kept:
            is_kept = has_text & np.isin(ranked(_LIKELIEST).labels[:, 0], self._kept)
        else:
            is_kept = np.ones(len(texts), bool)
        if self.column is None:
            return Verdicts(is_kept.tolist())

        labels, values, _ = ranked(_LIKELIEST)
        is_named = has_text & (values[:, 0] >= least)
        probabilities = np.maximum(ranked(self._scored).values[:, 0], 0).astype(object)
        probabilities[~has_text] = None
        names = self._names[np.where(is_named, labels[:, 0], -1)]
        return Verdicts(is_kept.tolist(), names.tolist(), probabilities.tolist())
