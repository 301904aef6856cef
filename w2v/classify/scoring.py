"""How well a classifier labels documents whose labels are known."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.classify.labelled import Labelled, LabelledSource
from w2v.classify.model import Classifier, as_classifier
from w2v.classify.settings import CLASSIFIER_SETTINGS, LABELLED_LAYOUT
from w2v.config.catalogue import LABEL_LOSSES
from w2v.config.declarations import takes
from w2v.files import StrPath
from w2v.runtime.errors import W2VError, warn
from w2v.runtime.threads import map_in_order
from w2v.word2vec.models.model import Model, check_limits

_BINS = 10  # of equal width, for the calibration error
_LABEL_BITS = 0xFFFFFFFF  # of document << 32 | label
_NAMED = 5  # unknown labels in a warning


@dataclass(frozen=True)
class LabelScore:
    """One label's scores. Each is None where it would divide by zero."""

    precision: float | None
    recall: float | None
    f1: float | None
    documents: int  # that have it
    confused_with: str | None = None  # the label most often given wrongly to those that missed it


@dataclass(frozen=True)
class LabelScores:
    """The result of `evaluate_labels`, for each document's top k labels."""

    k: int
    precision: float | None  # the fraction of those that are right; None if there are none
    recall: float  # the fraction of the right labels that are among them
    macro_f1: float  # the mean F1 of the labels that the documents have or were given
    # The mean gap between the top label's probability and how often it is right, over ten bins.
    calibration_error: float
    documents: int
    unlabelled: int  # documents with no label, which are not scored
    unknown_labels: dict[str, int]  # those that the classifier lacks, and their counts: all misses
    per_label: dict[str, LabelScore]


class _Tally:
    """Counts, by each label's place among the classifier's and then the unknown ones."""

    def __init__(self, model: Classifier, threshold: float) -> None:
        self._model, self._threshold, self.names = model, threshold, list(model.labels)
        self._ids = dict(model.label_ids)
        self.right, self.given, self.wanted = Counter[int](), Counter[int](), Counter[int]()
        self.confusions = Counter[tuple[int, int]]()  # a missed label, and the wrong answer
        self.gaps, self.documents, self.unlabelled = np.zeros(_BINS), 0, 0

    def _id_of(self, name: str) -> int:
        if name not in self._ids:
            self._ids[name] = len(self.names)
            self.names.append(name)
        return self._ids[name]

    def _scored(self, part: Labelled) -> NDArray[np.int64]:
        """A document with no label is scored if the classifier could have given it none."""
        config, places = self._model.config, [*part.owners]
        if self._threshold > 0 and not LABEL_LOSSES[config.loss].is_normalised:
            places += [*part.with_none, *(part.untagged if config.learns_none else ())]
        return np.unique(np.array(places, np.int64))

    def add(self, part: Labelled, labels: NDArray[np.int32], values: NDArray[np.float64]) -> None:
        """With each text's likeliest labels, and their probabilities."""
        ids = np.array([*map(self._id_of, part.labels)], np.int64)
        truth, scored = np.unique(np.array(part.owners, np.int64) << 32 | ids), self._scored(part)
        self.documents += len(scored)
        self.unlabelled += len(part.texts) - len(scored)
        labels, values = labels[scored], values[scored]
        answers = scored[:, None] << 32 | labels
        is_right, is_given = np.isin(answers, truth), (values >= self._threshold) & (labels >= 0)
        self.right.update(labels[is_given & is_right].tolist())
        self.given.update(labels[is_given].tolist())
        self.wanted.update((truth & _LABEL_BITS).tolist())

        is_wrong = is_given & ~is_right
        wrong = np.where(
            is_wrong.any(axis=1), labels[range(len(scored)), is_wrong.argmax(axis=1)], -1
        )
        missed = np.setdiff1d(truth, answers[is_given])
        instead = wrong[np.searchsorted(scored, missed >> 32)]
        pairs = zip((missed & _LABEL_BITS).tolist(), instead.tolist(), strict=True)
        self.confusions.update(pair for pair in pairs if pair[1] >= 0)

        top = np.clip(values[:, 0], 0, 1)
        bins = np.minimum(top * _BINS, _BINS - 1).astype(int)
        self.gaps += np.bincount(bins, top - is_right[:, 0], _BINS)

    def per_label(self) -> dict[str, LabelScore]:
        """The classifier's labels, and then the unknown ones, the most frequent first."""
        known = len(self._model.labels)
        unknown = sorted(range(known, len(self.names)), key=lambda label: -self.wanted[label])
        rarest_first = self.confusions.most_common()[::-1]
        commonest = {missed: self.names[answer] for (missed, answer), _ in rarest_first}
        scores = {}
        for label in (*range(known), *unknown):
            right, given, wanted = self.right[label], self.given[label], self.wanted[label]
            ratios = _ratio(right, given), _ratio(right, wanted), _ratio(2 * right, given + wanted)
            scores[self.names[label]] = LabelScore(*ratios, wanted, commonest.get(label))
        return scores


def score_labels(
    model: Classifier, batches: Iterable[Labelled], k: int, threshold: float
) -> LabelScores:
    server, tally = model.server, _Tally(model, threshold)

    def rank(part: Labelled) -> tuple[Labelled, NDArray[np.int32], NDArray[np.float64]]:
        return part, *server.rank(part.texts, k, 0.0)[:2]

    for ranked in map_in_order(rank, _parts(batches, model.texts_per_call(k))):
        tally.add(*ranked)
    if not tally.wanted:
        raise W2VError("no document has a label, so there is nothing to score")
    per_label = tally.per_label()
    return LabelScores(
        k,
        precision=_ratio(tally.right.total(), tally.given.total()),
        recall=tally.right.total() / tally.wanted.total(),
        macro_f1=float(np.mean([each.f1 for each in per_label.values() if each.f1 is not None])),
        calibration_error=float(np.abs(tally.gaps).sum()) / tally.documents,
        documents=tally.documents,
        unlabelled=tally.unlabelled,
        unknown_labels={
            name: each.documents for name, each in per_label.items() if name not in model.label_ids
        },
        per_label=per_label,
    )


def _parts(batches: Iterable[Labelled], most: int) -> Iterator[Labelled]:
    for texts, labels, *places in batches:
        for start in range(0, len(texts), most):
            spans = [
                slice(bisect_left(each, start), bisect_left(each, start + most)) for each in places
            ]
            own = (
                [place - start for place in each[span]]
                for each, span in zip(places, spans, strict=True)
            )
            yield Labelled(texts[start : start + most], labels[spans[0]], *own)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@takes({name: CLASSIFIER_SETTINGS[name] for name in LABELLED_LAYOUT})
def evaluate_labels(
    model: Model | StrPath,
    corpus: LabelledSource,
    *,
    k: int | None = None,
    threshold: float = 0.0,
    **settings: Any,
) -> LabelScores:
    """Score each document's k likeliest labels, of those that reach `threshold`.

    With no k, that is the likeliest; or with a threshold, every label that reaches it.

    A table is read with the classifier's own columns, unless others are given. A label that it
    lacks is a miss, and a document with no label is skipped. Both are counted, and warn.
    """
    check_limits(1 if k is None else k, threshold)
    classifier = as_classifier(model)
    k = k or (len(classifier.labels) if threshold else 1)
    given = {name: value for name, value in settings.items() if value is not None}
    scores = score_labels(classifier, classifier.read_labelled(corpus, given), k, threshold)
    if scores.unlabelled:
        warn(f"skipped {scores.unlabelled:,} document(s) with no label")
    if unknown := [*scores.unknown_labels]:
        names = ", ".join(unknown[:_NAMED]) + (", ..." if len(unknown) > _NAMED else "")
        warn(f"{len(unknown):,} label(s) were never seen in training, and count as misses: {names}")
    return scores
