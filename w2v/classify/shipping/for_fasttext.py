"""Classifiers that fastText itself runs.

fastText cuts text only at spaces, and scores the plain mean of a document's rows, with no bias.
So such a classifier is trained on that mean, with each feature's idf as a factor of its row:

    score = output . mean(idf * row) + bias

Afterwards the idf is multiplied into the row. Every row also gets a last number of 1, whose mean
is 1 in any document, so the output rows' last numbers are the biases.

A .bin of floats has three buckets for each n-gram, up to 2 million. It has a row for every bucket,
so no text is unknown to it.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from w2v.classify.model import Classifier
from w2v.classify.parts import CENTROIDS, LINE_END, Labelling, Quantised
from w2v.classify.settings import LABEL_PREFIX, ClassifierConfig
from w2v.classify.shipping.budget import Budget
from w2v.classify.shipping.quantising import quantise
from w2v.classify.shipping.shrinking import describe_kept, keeping
from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.errors import SettingsError
from w2v.tokens import VERBATIM
from w2v.vectors.search import row_dots
from w2v.word2vec.models.parts import with_parts, without

_AS_IN_FASTTEXT: dict[str, Any] = {"tokenize": "whitespace", "lowercase": False, "tree": "huffman"}
_SHORTEST = 1e-4  # row that keeps its length, against the longest


def in_fasttext_form(config: ClassifierConfig, given: Mapping[str, Any]) -> ClassifierConfig:
    """The settings with fastText's own rules. Any that its files cannot hold is refused."""
    if any(given.get(name, own) != own for name, own in _AS_IN_FASTTEXT.items() if name != "tree"):
        raise SettingsError(
            "fastText cuts text at spaces and keeps its case, so its files cannot hold --tokenize "
            "or --lowercase. Leave them out, or write a .w2v file."
        )
    if config.loss == "adaptive" or given.get("tree") == "learned":
        raise SettingsError(
            "fastText's files cannot hold clusters or a learned tree. Give --loss softmax, ova, "
            "or hs with no --tree; or write a .w2v file."
        )
    if config.dim == 1:
        raise SettingsError(
            "in a file for fastText the biases take a dimension: give --dim 2 or more"
        )
    return replace(config, rules=VERBATIM, **_AS_IN_FASTTEXT)


def with_keys(model: Classifier) -> Classifier:
    """With its words and labels as fastText's dictionary has them, and as its file will give them.

    That does not store the labels' prefix, so any but the usual one is a part of their names.
    """
    tokens = [model.config.label_prefix + label for label in model.labels]
    keys = np.frombuffer("\n".join([*model.words, *tokens, ""]).encode(), np.uint8)
    others = without(model.parts, "idf", "calibration", "uses")
    model = replace(model, parts=with_parts(others, Labelling(model.label_counts, keys=keys)))
    if model.config.label_prefix == LABEL_PREFIX:
        return model
    config = replace(model.config, label_prefix=LABEL_PREFIX)
    return replace(model, config=config, labels=tokens, notes={"label_prefix": ""})


def dense(model: Classifier, weights: Weights) -> Classifier:
    """`weights` has rows with their idf in them, and output rows that start with a bias."""
    rows = weights["input"]
    dim = max(rows.shape[1] + 1, model.config.dim if model.config.keeps_dim else 0)
    inputs = np.zeros((len(rows), dim), np.float32)
    inputs[:, : rows.shape[1]], inputs[:, -1] = rows, 1
    model = _with_outputs(model, _output_rows(weights), dim)
    return replace(model, weights={**model.weights, "input": inputs})


def pruned(
    model: Classifier, weights: Weights, uses: Matrix, total: float, budget: Budget
) -> Classifier:
    """As `dense`, but with only the features that are worth their bytes, and those quantised.

    Of a `total` of features in new text, each row `uses` so many.
    """
    rows, outputs = weights["input"], _output_rows(weights).copy()
    effects, line_end = uses * row_dots(rows, rows), LINE_END.encode()
    key_bytes = budget.key_bytes(model.words, len(rows) - len(model.words))
    first = model.keys.index(line_end) if line_end in model.keys else 0
    kept, piece = budget.plan(rows, effects, key_bytes, first)
    # The mean is now over fewer features, which makes up for none that is gone. So scale it back,
    # and let the biases stand for what those added to a usual document.
    outputs[:, 0] += outputs[:, 1:] @ (uses @ rows - uses[kept] @ rows[kept]) / total
    outputs[:, 1:] *= (uses[kept].sum() / total) or 1
    coded = _with_ones(quantise(rows[kept], effects[kept], piece))
    small = _with_outputs(keeping(model, kept), outputs, (coded.codes.shape[1] - 1) * piece + 1)
    describe_kept(small, rows.shape[1], piece)
    return replace(small, parts=with_parts(small.parts, coded))


def _output_rows(weights: Weights) -> Matrix:
    return weights["nodes" if "nodes" in weights else "output"]


def _with_outputs(model: Classifier, rows: Matrix, dim: int) -> Classifier:
    """With no input rows. fastText keeps a tree's nodes from the leaves up, and one spare."""
    outputs = np.zeros((len(rows), dim), np.float32)
    outputs[:, : rows.shape[1] - 1], outputs[:, -1] = rows[:, 1:], rows[:, 0]
    weights = {"output": outputs}
    if "tree" in model.parts:
        weights = {"nodes": outputs, "output": np.pad(outputs[::-1], ((0, 1), (0, 0)))}
    return replace(model, config=replace(model.config, dim=dim, keeps_dim=False), weights=weights)


def _with_ones(coded: Quantised) -> Quantised:
    """With 256 lengths, as fastText stores them, and a last piece of 1 / the length."""
    longest = float(coded.norms.max()) or 1.0
    shortest = min(max(float(coded.norms.min()), _SHORTEST * longest), longest)
    levels = np.geomspace(shortest, longest, CENTROIDS).astype(np.float32)
    nearest = np.searchsorted(np.sqrt(levels[1:] * levels[:-1]), coded.norms).astype(np.uint8)
    last = np.zeros_like(coded.centroids[:1])
    last[0, :, 0] = 1 / levels
    codes, centroids = np.column_stack([coded.codes, nearest]), np.vstack([coded.centroids, last])
    return Quantised(codes, centroids, levels[nearest])
