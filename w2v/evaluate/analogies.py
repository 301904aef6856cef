"""Analogy accuracy: a is to b as c is to the word x, other than those three, that maximises

    add:  cos(x, b) - cos(x, a) + cos(x, c)                                  (3CosAdd)
    mul:  s(x, b) * s(x, c) / (s(x, a) + 1e-6),  with s = (1 + cos) / 2      (3CosMul)

Many questions use the same words, so those words' cosines with each block of the vocabulary are
computed once. A question is dropped as soon as any word scores higher than its answer.
"""

import os
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import ANALOGY_METHODS, EVALUATED_WORDS
from w2v.evaluate import datasets
from w2v.evaluate.lexicon import find_alternatives
from w2v.evaluate.questions import Question, read_questions
from w2v.files import StrPath
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import SettingsError, W2VError
from w2v.vectors.search import slices, unit_rows
from w2v.vectors.store import Vectors
from w2v.word2vec.models.loading import VectorsLike, as_vectors

_WORDS_PER_BLOCK, _QUESTIONS_PER_BLOCK = 1024, 64


@dataclass(frozen=True)
class Count:
    """Of `total` questions, `answered` had all four words known, and `correct` were right."""

    name: str
    correct: int
    answered: int
    total: int

    @property
    def accuracy(self) -> float | None:
        """The fraction of the answered questions that were right; None if there were none."""
        return self.correct / self.answered if self.answered else None

    def as_dict(self) -> dict[str, Any]:
        """The counts and the accuracy, ready for JSON."""
        return {**vars(self), "accuracy": self.accuracy}


class WrongAnswer(NamedTuple):
    """a is to b as c is to `expected`, and the vectors gave `answer`."""

    section: str
    a: str
    b: str
    c: str
    expected: str
    answer: str | None  # None if the vectors have no other word


@dataclass(frozen=True)
class AnalogyScores(Count):
    """The whole set's count, and each section's. Sections named `gram...` are syntactic."""

    sections: list[Count]
    # For each section, each question and whether it was right: None if a word was unknown.
    outcomes: list[list[tuple[Question, bool | None]]] = field(repr=False, compare=False)
    errors: list[WrongAnswer] | None = field(repr=False, compare=False)  # if they were asked for

    @property
    def semantic(self) -> Count:
        """The sum over the sections that are not syntactic."""
        return _sum("semantic", [s for s in self.sections if not s.name.lower().startswith("gram")])

    @property
    def syntactic(self) -> Count:
        """The sum over the sections named `gram...`."""
        return _sum("syntactic", [s for s in self.sections if s.name.lower().startswith("gram")])

    def as_dict(self) -> dict[str, Any]:
        """The total, its semantic and syntactic parts and each section, ready for JSON."""
        parts = {"semantic": self.semantic.as_dict(), "syntactic": self.syntactic.as_dict()}
        whole = _sum(self.name, [self]).as_dict()
        whole |= {**parts, "sections": [s.as_dict() for s in self.sections]}
        return whole | (
            {} if self.errors is None else {"errors": [e._asdict() for e in self.errors]}
        )


def _sum(name: str, parts: list[Count]) -> Count:
    correct = sum(part.correct for part in parts)
    answered = sum(part.answered for part in parts)
    return Count(name, correct, answered, sum(part.total for part in parts))


def evaluate_analogies(
    vectors: VectorsLike,
    questions: StrPath = datasets.BUILT_IN,
    *,
    top: int = EVALUATED_WORDS,
    method: str = "add",
    case_sensitive: bool = False,
    errors: bool = False,
) -> AnalogyScores:
    """Score a question file, a folder of them or a named set, among the first `top` words.

    With `errors` it also finds the wrong answers, which takes several times as long.
    """
    if method not in ANALOGY_METHODS:
        raise SettingsError(f"--method must be one of {', '.join(ANALOGY_METHODS)}, not {method!r}")
    scores = score_questions(
        vectors := as_vectors(vectors), questions, top, method, case_sensitive, errors
    )
    if not scores.answered:
        raise W2VError(
            f"none of the {scores.total:,} questions of {questions} has all its words among the "
            f"first {min(top, len(vectors)):,} vectors. Use a set that suits the corpus."
        )
    return scores


def score_questions(
    vectors: Vectors, questions: StrPath, top: int, method: str, case_sensitive: bool, errors: bool
) -> AnalogyScores:
    sections = read_questions(datasets.locate(questions, datasets.ANALOGY_SETS))
    asked = [question for _, section in sections for question in section]
    cells = {cell for question in asked for cell in question}
    rows = find_alternatives(vectors, cells, top, case_sensitive)
    known = [question for question in asked if all(rows[cell] for cell in question)]
    correct = _answer(vectors.matrix[:top], known, rows, method).tolist() if known else []
    is_right = dict(zip(known, correct, strict=True))
    counts, outcomes = [], []
    for name, section in sections:
        verdicts = [is_right[question] for question in section if question in is_right]
        counts.append(Count(name, sum(verdicts), len(verdicts), len(section)))
        outcomes.append([(question, is_right.get(question)) for question in section])
    total = _sum(os.fspath(questions), counts)
    listed = None
    if errors and known:
        wrong = [
            (name, q) for name, section in sections for q in section if is_right.get(q) is False
        ]
        rivals = _best_rivals(vectors.matrix[:top], [q for _, q in wrong], rows, method)
        answers = (vectors.words[row] if row >= 0 else None for row in rivals.tolist())
        listed = [WrongAnswer(name, *q, x) for (name, q), x in zip(wrong, answers, strict=True)]
    return AnalogyScores(**vars(total), sections=counts, outcomes=outcomes, errors=listed)


def _combine(a: Matrix, b: Matrix, c: Matrix, method: str) -> Matrix:
    if method == "add":
        return b - a + c
    return (1 + b) * (1 + c) / (2 * (1 + a) + np.float32(4e-6))  # 3CosMul, top and bottom times 4


def _answer(
    matrix: Matrix, questions: list[Question], rows: dict[str, list[list[int]]], method: str
) -> NDArray[np.bool_]:
    """Whether each question is answered correctly. A tie with another word counts as wrong.

    A cell such as `bark/woof` is its first word in a, b or c. As the answer, each word is tried.
    """
    variants = {found[0]: found for alternatives in rows.values() for found in alternatives}
    trials = np.array(
        [
            (rows[a][0][0], rows[b][0][0], rows[c][0][0], answer[0], number)
            for number, (a, b, c, d) in enumerate(questions)
            for answer in rows[d]
        ]
    )
    winners = trials[_unbeaten(matrix, trials[:, :4], variants, method), 4]
    return np.isin(np.arange(len(questions)), winners)


def _best_rivals(
    matrix: Matrix, questions: list[Question], rows: dict[str, list[list[int]]], method: str
) -> NDArray[np.intp]:
    """For each question, the row that scores highest of those that are none of its words; or -1."""
    units, best = unit_rows(matrix), np.full(len(questions), -1)
    for some in slices(len(questions), _QUESTIONS_PER_BLOCK):
        firsts = [[rows[cell][0][0] for cell in question[:3]] for question in questions[some]]
        used, words = np.unique(firsts, return_inverse=True)
        cosines = units[used] @ units.T
        asked = zip(questions[some], words.reshape(-1, 3), strict=True)
        for place, ((*given, expected), (a, b, c)) in enumerate(asked, some.start):
            scores = _combine(cosines[a], cosines[b], cosines[c], method)
            for variants in (*(rows[cell][0] for cell in given), *rows[expected]):
                scores[variants] = -np.inf
            best[place] = scores.argmax() if scores.max() > -np.inf else -1
    return best


def _unbeaten(
    matrix: Matrix, firsts: NDArray[np.intp], variants: dict[int, list[int]], method: str
) -> NDArray[np.intp]:
    """The indices of the questions whose answer scores highest.

    `firsts` has the rows of a, b, c and the answer. `variants` gives each one's case variants.
    """
    used, words = np.unique(firsts, return_inverse=True)
    words = words.reshape(firsts.shape)  # as `firsts`, but indexing `units`
    units = unit_rows(matrix[used])
    word_of_row = np.full(len(matrix), -1)
    for word, first in enumerate(used.tolist()):
        word_of_row[variants[first]] = word

    to_beat = np.full(len(firsts), -np.inf, np.float32)
    by_answer = np.argsort(words[:, 3], kind="stable")
    for group in np.split(by_answer, 1 + np.flatnonzero(np.diff(words[by_answer, 3]))):
        cosines = units[words[group, :3].T] @ unit_rows(matrix[variants[firsts[group[0], 3]]]).T
        to_beat[group] = _combine(cosines[0], cosines[1], cosines[2], method).max(axis=1)
    to_beat -= np.abs(to_beat) * np.float32(3e-7)  # rounding must not break a tie

    unbeaten = np.flatnonzero((words[:, :3] != words[:, 3:]).all(axis=1))
    for block in slices(len(matrix), _WORDS_PER_BLOCK):
        cosines = units @ unit_rows(matrix[block]).T
        columns = np.flatnonzero(word_of_row[block] >= 0)  # those of any question's words
        column_words = word_of_row[block][columns]
        survives = np.zeros(len(unbeaten), np.bool_)
        for some in slices(len(unbeaten), _QUESTIONS_PER_BLOCK):
            group = unbeaten[some]
            a, b, c, _ = words[group].T
            scores = _combine(cosines[a], cosines[b], cosines[c], method)
            question, _, column = np.nonzero(words[group, :, None] == column_words)
            scores[question, columns[column]] = -np.inf  # a question's own words are no rivals
            survives[some] = scores.max(axis=1) < to_beat[group]  # NaN fails
        unbeaten = unbeaten[survives]
    return unbeaten
