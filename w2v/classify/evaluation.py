"""A classifier's precision and recall on labelled documents."""

from typing import Any

from w2v.classify.labelled import LabelledSource
from w2v.classify.model import as_classifier
from w2v.classify.scoring import LabelScores, score_labels
from w2v.classify.settings import CLASSIFIER_SETTINGS, LABELLED_LAYOUT
from w2v.config.declarations import takes
from w2v.files import StrPath
from w2v.runtime.errors import warn
from w2v.word2vec.models.model import Model, check_limits

_NAMED = 5  # unknown labels in a warning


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
