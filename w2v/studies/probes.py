"""What `measure` asks of each trained model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.arrays import Matrix
from w2v.studies.documents import Documents
from w2v.tokens import Tokenizer
from w2v.vectors.search import mean_row, unit_rows
from w2v.vectors.store import Vectors, close_spellings
from w2v.word2vec.models.words import WordModel

_MIN_DOCUMENTS = 3  # that must have a word: a bootstrap resample lacks all three 1 time in 20


def units_of(model: WordModel) -> Matrix:
    """Centred rows of length 1; NaN for a word that this run's documents do not train."""
    rows = model.input_rows
    units = unit_rows(rows - mean_row(rows[model.is_trained]) if model.config.center else rows)
    units[~model.is_trained] = np.nan
    return units


class Lexicon:
    """Which words one corpus can be asked about."""

    def __init__(self, documents: Documents, tokenizer: Tokenizer, min_count: int) -> None:
        self._documents, self._min_count = documents, max(1, min_count)
        words = documents.words
        self._names = Vectors(words, np.zeros((len(words), 0)), tokenizer=tokenizer)

    def find(self, words: Sequence[str]) -> tuple[list[int], list[str]]:
        """The ids of the words that can be measured, and a reason for each of the rest."""
        ids, reasons = [], []
        for word in words:
            if (found := self._names.index(word)) is None:
                hint = "; --phrases joins several into one" if len(word.split()) > 1 else ""
                hint += close_spellings(word, self._names.words)
                reasons.append(
                    f"{word!r} is not among the words seen {self._min_count} times{hint}"
                )
            elif (having := self._documents.document_frequency(found)) < _MIN_DOCUMENTS:
                reasons.append(f"{word!r} is in only {having} document(s)")
            else:
                ids.append(found)
        return ids, reasons


@dataclass(frozen=True)
class Probe:
    """One query in one corpus. It has no `ids` if it cannot be answered there."""

    kind: str
    query: str
    ids: list[list[int]]
    reason: str | None

    @classmethod
    def of(cls, kind: str, query: str, lists: Sequence[Sequence[str]], lexicon: Lexicon) -> "Probe":
        """The query in one corpus. It is answered if at least half of each list can be measured."""
        ids, reasons = zip(*map(lexicon.find, lists), strict=True)
        is_enough = all(2 * len(kept) >= len(given) for kept, given in zip(ids, lists, strict=True))
        reason = "; ".join(dict.fromkeys(each for some in reasons for each in some))
        if not is_enough:
            return cls(kind, query, [], reason)
        return cls(kind, query, list(ids), f"measured on the rest: {reason}" if reason else None)

    @property
    def limit(self) -> float:
        """The most that it can be. An effect size is at its most where each list is all alike."""
        if self.kind != "weat":
            return 1.0
        x, y = map(len, self.ids[:2])
        return ((x + y) * (x + y - 1) / (x * y)) ** 0.5

    def ask(self, units: Matrix) -> NDArray[np.floating]:
        """A cosine, the cosines to all words, or an effect size."""
        sets = [units[ids] for ids in self.ids]
        if self.kind == "pair":
            return sets[0] @ sets[1][0]
        if self.kind == "neighbours":
            cosines = units @ sets[0][0]
            cosines[self.ids[0]] = np.nan
            return cosines
        return np.array([effect_size(*(rows[np.isfinite(rows[:, 0])] for rows in sets))])


def effect_size(x: Matrix, y: Matrix, a: Matrix, b: Matrix) -> float:
    """The effect size of the Word Embedding Association Test (Caliskan et al. 2017), on unit rows.

    With s(w) = mean cosine to A - mean cosine to B, it is (mean s over X - mean s over Y) / the
    sample standard deviation of s over both.
    """
    if not all(map(len, (x, y, a, b))):
        return np.nan
    s = np.vstack([x, y]) @ (mean_row(a) - mean_row(b))
    return float((s[: len(x)].mean() - s[len(x) :].mean()) / max(s.std(ddof=1), 1e-9))
