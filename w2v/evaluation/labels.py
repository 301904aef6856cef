"""A classifier's precision and recall on labelled documents."""

from collections.abc import Mapping
from typing import Any

from w2v.config.classifying import CLASSIFIER_SETTINGS, LABELLED_LAYOUT, ClassifierConfig
from w2v.config.declarations import takes
from w2v.corpus import sources
from w2v.corpus.labelled import LabelledSource, read_labelled
from w2v.files import StrPath
from w2v.models.classifier.model import Classifier
from w2v.models.classifier.scoring import LabelScores, score_labels
from w2v.models.loading import as_classifier
from w2v.models.model import Model, check_limits
from w2v.runtime.errors import warn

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
    classifier, resolved = as_classifier(model), sources.resolve(corpus)
    layout = _layout(classifier, settings, sources.is_table(resolved))
    scores = score_labels(classifier, read_labelled(resolved, layout), k, threshold)
    if scores.unlabelled:
        warn(f"skipped {scores.unlabelled:,} document(s) with no label")
    if unknown := [*scores.unknown_labels]:
        names = ", ".join(unknown[:_NAMED]) + (", ..." if len(unknown) > _NAMED else "")
        warn(f"{len(unknown):,} label(s) were never seen in training, and count as misses: {names}")
    return scores


def _layout(model: Classifier, settings: Mapping[str, Any], is_table: bool) -> ClassifierConfig:
    given = {name: value for name, value in settings.items() if value is not None}
    own = {name: getattr(model.config, name) for name in ("text", "label", "header")}
    has_columns = model.config.text and (is_table or given.keys() & own.keys())
    lines = {} if "text" in given else {"paragraphs": model.config.paragraphs}
    return ClassifierConfig.from_options((own if has_columns else lines) | given)
