"""How well a classifier labels documents whose labels are known."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.classify.labelled import Labelled, LabelledSource
from w2v.classify.model import Classifier, as_classifier
from w2v.classify.settings import CLASSIFIER_SETTINGS, LABELLED_LAYOUT
from w2v.config.declarations import takes
from w2v.files import StrPath
from w2v.runtime.errors import W2VError, warn
from w2v.runtime.threads import map_in_order
from w2v.word2vec.models.model import Model, check_limits

_BINS = 10  # of equal width, for the calibration error
_NAMED = 5  # unknown labels in a warning


@dataclass(frozen=True)
class LabelScore:
    """One label's scores. Each is None where it would divide by zero."""

    precision: float | None
    recall: float | None
    f1: float | None
    documents: int  # that have it


@dataclass(frozen=True)
class LabelScores:
    """The result of `evaluate_labels`, for each document's top k labels."""

    k: int
    precision: float | None  # the fraction of those that are right; None if there are none
    recall: float  # the fraction of the right labels that are among them
    # The mean gap between the top label's probability and how often it is right, over ten bins.
    calibration_error: float
    documents: int
    unlabelled: int  # documents with no label, which are not scored
    unknown_labels: dict[
        str, int
    ]  # those that the classifier lacks, each a miss, with their counts
    per_label: dict[str, LabelScore]


def score_labels(
    model: Classifier, batches: Iterable[Labelled], k: int, threshold: float
) -> LabelScores:
    server, size = model.server, len(model.labels)
    right, given, wanted = np.zeros((3, size), np.int64)
    gaps, unknown, documents, unlabelled = np.zeros(_BINS), Counter[str](), 0, 0

    def rank(part: Labelled) -> tuple[Labelled, NDArray[np.int32], NDArray[np.float64]]:
        return part, *server.rank(part.texts, k, 0.0)[:2]

    for part, labels, values in map_in_order(rank, _parts(batches, model.texts_per_call(k))):
        truth = dict.fromkeys(zip(part.owners, part.labels, strict=True))
        unknown.update(label for _, label in truth if label not in model.label_ids)
        ids = model.label_ids
        pairs = np.array(
            [owner * size + ids[name] for owner, name in truth if name in ids], np.int64
        )
        scored = np.unique(np.array(part.owners, np.int64))
        documents, unlabelled = documents + len(scored), unlabelled + len(part.texts) - len(scored)
        labels, values = labels[scored], values[scored]
        is_right = np.isin(scored[:, None] * size + labels, pairs) & (labels >= 0)
        is_given = values >= threshold
        for tally, found in ((right, labels[is_given & is_right]), (given, labels[is_given])):
            tally += np.bincount(found, minlength=size)
        wanted += np.bincount(pairs % size, minlength=size)
        top = np.clip(values[:, 0], 0, 1)
        gaps += np.bincount(
            np.minimum(top * _BINS, _BINS - 1).astype(int), top - is_right[:, 0], _BINS
        )
    if not documents:
        raise W2VError("no document has a label, so there is nothing to score")
    counts = dict(
        zip(
            model.labels,
            zip(right.tolist(), given.tolist(), wanted.tolist(), strict=True),
            strict=True,
        )
    )
    counts |= {label: (0, 0, count) for label, count in unknown.most_common()}
    return LabelScores(
        k,
        precision=_ratio(int(right.sum()), int(given.sum())),
        recall=int(right.sum()) / (int(wanted.sum()) + unknown.total()),
        calibration_error=float(np.abs(gaps).sum()) / documents,
        documents=documents,
        unlabelled=unlabelled,
        unknown_labels=dict(unknown.most_common()),
        per_label={label: _label_score(*each) for label, each in counts.items()},
    )


def _parts(batches: Iterable[Labelled], most: int) -> Iterator[Labelled]:
    for texts, labels, owners in batches:
        owning = np.array(owners, np.int64)
        for start in range(0, len(texts), most):
            first, last = np.searchsorted(owning, [start, start + most])
            own = (owning[first:last] - start).tolist()
            yield Labelled(texts[start : start + most], labels[first:last], own)


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _label_score(right: int, given: int, wanted: int) -> LabelScore:
    f1 = _ratio(2 * right, given + wanted)
    return LabelScore(_ratio(right, given), _ratio(right, wanted), f1, wanted)


@takes({name: CLASSIFIER_SETTINGS[name] for name in LABELLED_LAYOUT})
def evaluate_labels(
    model: Model | StrPath,
    corpus: LabelledSource,
    *,
    k: int = 1,
    threshold: float = 0.0,
    **settings: Any,
) -> LabelScores:
    """Score each document's k likeliest labels, of those that reach `threshold`.

    A table is read with the classifier's own columns, unless others are given. A label that it
    lacks is a miss, and a document with no label is skipped. Both are counted, and warn.
    """
    check_limits(k, threshold)
    classifier = as_classifier(model)
    given = {name: value for name, value in settings.items() if value is not None}
    scores = score_labels(classifier, classifier.read_labelled(corpus, given), k, threshold)
    if scores.unlabelled:
        warn(f"skipped {scores.unlabelled:,} document(s) with no label")
    if unknown := [*scores.unknown_labels]:
        names = ", ".join(unknown[:_NAMED]) + (", ..." if len(unknown) > _NAMED else "")
        warn(f"{len(unknown):,} label(s) were never seen in training, and count as misses: {names}")
    return scores
