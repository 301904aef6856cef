"""A trained classifier's input rows, made no larger than they need to be."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.classify.model import Classifier
from w2v.classify.shipping.budget import WHOLE_NUMBERS, WORTH_OF_A_BYTE, Budget
from w2v.classify.shipping.quantising import quantise
from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.progress import log
from w2v.vectors.search import slices
from w2v.word2vec.models.parts import with_parts

_ROW_BYTES = 12  # besides its numbers: a bucket, an idf and a scale
_NARROWEST = 4  # row that takes half the space as bytes, with its scale
_ROWS_PER_BLOCK = 1 << 12


def folded(inputs: Matrix, outputs: Weights, is_softmax: bool) -> Weights:
    """With fewer output rows than dimensions, a feature's row may as well be its scores.

    A softmax needs only the scores' differences, so two labels leave one number for each feature.
    """
    (name, rows), *others = outputs.items()
    kept = len(rows) - is_softmax
    if others or kept >= inputs.shape[1] or (kept > 1 and kept + 1 == inputs.shape[1]):
        return {"input": inputs, **outputs}
    rows = rows - rows[0] if is_softmax else rows
    identity = np.eye(len(rows), dtype=np.float32)[:, -kept:]  # a softmax's first score is 0
    return {"input": inputs @ rows[-kept:, 1:].T, name: np.column_stack([rows[:, 0], identity])}


def narrowed(weights: Weights, dim: int) -> Weights:
    """With the vectors of --init, rows may be wider than `dim`. Keep what most affects scores."""
    if weights["input"].shape[1] <= dim:
        return weights
    outputs = {name: rows for name, rows in weights.items() if name != "input"}
    joined = np.concatenate(list(outputs.values()))[:, 1:]
    axes = np.linalg.svd(joined, full_matrices=False)[2][:dim].T
    outputs = {k: np.column_stack([rows[:, 0], rows[:, 1:] @ axes]) for k, rows in outputs.items()}
    return {"input": weights["input"] @ axes, **outputs}


def shrunk(model: Classifier, uses: Matrix, budget: Budget) -> Classifier:
    """Without the features that are not worth their bytes, and with a byte or less for a number.

    New text `uses` each so often. With no limit on its size, every word stays. The more labels
    there are, the longer a row is, and the more it must do to stay.
    """
    inputs, words = model.weights["input"], len(model.words)
    effects = uses * model.parts["idf"][:-1] ** 2 * np.einsum("ij,ij->i", inputs, inputs)
    if budget.target.size is None:
        is_kept = effects >= WORTH_OF_A_BYTE * (inputs.shape[1] + _ROW_BYTES) * effects.sum()
        is_kept[:words] = True
        small = keeping(model, kept := np.flatnonzero(is_kept))
        if inputs.shape[1] < _NARROWEST:
            return replace(small, weights={**small.weights, "input": inputs[kept]})
        return _with_bytes(small, inputs, kept)
    kept, piece = budget.plan(inputs, effects, budget.key_bytes(model.words, len(inputs) - words))
    small = keeping(model, kept)
    describe_kept(small, inputs.shape[1], piece)
    if piece == WHOLE_NUMBERS:
        return _with_bytes(small, inputs, kept)
    return replace(
        small, parts=with_parts(small.parts, quantise(inputs[kept], effects[kept], piece))
    )


def keeping(model: Classifier, kept: NDArray[np.intp]) -> Classifier:
    """With only the features of these rows, and as yet no input rows for them."""
    words, ngrams = np.split(kept, [np.searchsorted(kept, len(model.words))])
    ngrams, (_, idf, keys, _) = ngrams - len(model.words), model.labelling
    buckets = (
        model.parts["buckets"][ngrams] if "buckets" in model.parts else ngrams.astype(np.int32)
    )
    if keys is not None:
        lines = [*map(model.keys.__getitem__, words), *model.keys[len(model.words) :], b""]
        keys = np.frombuffer(b"\n".join(lines), np.uint8)
    idf = None if idf is None else idf[np.append(kept, -1)]
    return replace(
        model,
        words=[*map(model.words.__getitem__, words.tolist())],
        counts=model.counts[words],
        weights={name: model.weights[name] for name in model.weights if name != "input"},
        parts=with_parts(model.parts, buckets=buckets, idf=idf, keys=keys),
    )


def describe_kept(small: Classifier, width: int, piece: int) -> None:
    kept = f"{len(small.words):,} words and {len(small.parts['buckets']):,} n-grams"
    log.info(f"Kept {kept}, in {width:,} dimension(s) of {8 / (piece or 1):g} bit(s)")


def _with_bytes(model: Classifier, inputs: Matrix, kept: NDArray[np.intp]) -> Classifier:
    """Each row as whole numbers from -127 to 127, and what they are multiplied by."""
    codes, scales = np.empty((len(kept), inputs.shape[1]), np.int8), np.empty(len(kept), np.float32)
    for some in slices(len(kept), _ROWS_PER_BLOCK):
        rows = inputs[kept[some]]
        scales[some] = np.abs(rows).max(axis=1) / 127
        codes[some] = np.rint(rows / np.maximum(scales[some], np.float32(1e-30))[:, None])
    weights: dict[str, Any] = {**model.weights, "input": codes}
    return replace(model, weights=weights, parts=with_parts(model.parts, scales=scales))
