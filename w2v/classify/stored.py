"""Reading a classifier from a `.w2v` container, and checking that its parts fit together."""

import numpy as np

from w2v.classify.model import Classifier
from w2v.classify.settings import CLASSIFIER_SETTINGS, ClassifierConfig
from w2v.config.settings import SETTINGS
from w2v.files.container import Container, stored
from w2v.word2vec.models.layouts import is_tree
from w2v.word2vec.models.stored import stored_config, stored_fields
from w2v.word2vec.models.validate import check_words, increases, require


def read(container: Container) -> Classifier:
    header = container.header
    # Version 3 also stored the settings of a model of words, which had no effect.
    foreign = SETTINGS.keys() - CLASSIFIER_SETTINGS.keys()
    settings = {name: value for name, value in header["config"].items() if name not in foreign}
    config = stored_config(ClassifierConfig, settings, container)
    model = Classifier(config, **stored_fields(container), labels=header["labels"])
    _check(model)
    return model


def _check(model: Classifier) -> None:
    """Every row that a feature or a label can lead to is there."""
    parts, labels, buckets = model.parts, len(model.labels), model.config.buckets
    check_words(model.labels)
    require(parts["label_counts"].shape == (labels,), "its labels disagree")
    used, cutoffs = parts.get("buckets"), parts.get("cutoffs", np.zeros(0, np.int64))
    require(used is None or increases(used, -1, buckets), "its buckets are wrong")
    rows = len(model.words) + (buckets * model.config.has_ngrams if used is None else len(used))
    inputs = model.quantised.codes if model.quantised else stored(model.weights, "input").unchecked
    require(len(inputs) == rows, "its input rows do not fit its features")
    scales = parts.get("scales")
    is_scaled = inputs.dtype == np.int8
    require(is_scaled == (scales is not None and scales.shape == (rows,)), "its scales are wrong")
    if (starts := parts.get("spelling_starts")) is not None:
        spelt, shares = parts["spelling_rows"], parts["spelling_shares"]
        is_whole = len(starts) == len(model.words) + 1 and increases(starts, -1, len(spelt) + 1)
        is_within = len(shares) == len(spelt) and bool(((spelt >= 0) & (spelt < rows)).all())
        require(is_whole and is_within, "its spellings are wrong")
    require(
        "tree" not in parts or is_tree(parts["tree"], labels), "its tree does not fit its labels"
    )
    outputs = labels + len(cutoffs) - ("tree" in parts)
    is_sound = increases(cutoffs, 0, labels) and len(model.output_side[0]) == outputs
    require(is_sound, "its output rows do not fit its labels")
