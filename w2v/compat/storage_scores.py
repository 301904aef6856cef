"""The part of `KeyedVectors` that scores them on analogies and on rated pairs."""

from typing import Any, NamedTuple

import w2v
from w2v.compat.files import existing, open_file
from w2v.compat.refusals import require_defaults
from w2v.compat.storage import Storage


class Correlation(NamedTuple):
    """A correlation and its p-value, under the names that gensim's results have from SciPy."""

    statistic: float
    pvalue: float

    @property
    def correlation(self) -> float:
        return self.statistic


def _sections(analogies: Any) -> list[tuple[str, list[tuple[str, ...]]]]:
    """The name and the questions of each `: section` of a file in word2vec's layout."""
    sections: list[tuple[str, list[tuple[str, ...]]]] = []
    with open_file(analogies, "rt", encoding="utf-8") as file:
        for line in file:
            if line.startswith(": "):
                sections.append((line.lstrip(": ").strip(), []))
            elif sections and len(question := tuple(line.split())) == 4:
                sections[-1][1].append(question)
    return sections


class ScoredStorage(Storage):
    def _outcomes(self, analogies: Any, top: int, case_insensitive: bool) -> list[tuple[str, Any]]:
        """Each section's questions, with whether each was right: None if a word is unknown."""
        fold = str.upper if case_insensitive else str
        known, sections = {fold(str(key)) for key in self.index_to_key[:top]}, _sections(analogies)
        asked = (question for _, questions in sections for question in questions)
        if sections and not any(known.issuperset(map(fold, question)) for question in asked):
            # gensim scores 0 where w2v would refuse the set.
            return [(name, [(each, None) for each in questions]) for name, questions in sections]
        scores = w2v.evaluate_analogies(
            self._view(), analogies, top=top, case_sensitive=not case_insensitive
        )
        return list(zip((part.name for part in scores.sections), scores.outcomes, strict=True))

    def evaluate_word_analogies(
        self,
        analogies: Any,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy, and each section's questions as `correct` and `incorrect`; then all.

        gensim ignores `similarity_function` too. For 3CosMul, use `w2v.evaluate_analogies`.
        """
        found = self._outcomes(analogies, len(self.index_to_key[:restrict_vocab]), case_insensitive)
        everything = [outcome for _, outcomes in found for outcome in outcomes]
        sections: list[dict[str, Any]] = []
        for name, outcomes in [*found, ("Total accuracy", everything)]:
            sections.append({"section": name, "correct": [], "incorrect": []})
            for question, is_right in outcomes:
                if is_right is not None or dummy4unknown:
                    spelt = tuple(map(str.upper, question)) if case_insensitive else question
                    sections[-1]["correct" if is_right else "incorrect"].append(spelt)
        right, wrong = len(sections[-1]["correct"]), len(sections[-1]["incorrect"])
        return right / max(right + wrong, 1), sections

    def evaluate_word_pairs(
        self,
        pairs: Any,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Correlation, Correlation, float]:
        """Pearson's and Spearman's correlations, and the percentage of pairs out of vocabulary."""
        require_defaults(
            encoding=(encoding.lower().replace("-", ""), "utf8"),
            dummy4unknown=(dummy4unknown, False),
        )
        top = len(self.index_to_key[:restrict_vocab])
        scores = w2v.evaluate_similarity(
            self._view(), existing(pairs), top=top, case_sensitive=not case_insensitive
        )
        pearson = Correlation(scores.pearson, scores.p_value(scores.pearson))
        spearman = Correlation(scores.spearman, scores.p_value(scores.spearman))
        return pearson, spearman, 100 * (1 - scores.answered / scores.total)
