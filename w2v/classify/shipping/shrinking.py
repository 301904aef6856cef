"""A trained classifier's input rows, made no larger than they need to be."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.classify.model import Classifier
from w2v.classify.parts import Scaled
from w2v.runtime.arrays import Matrix, Weights
from w2v.vectors.search import slices
from w2v.word2vec.models.parts import with_parts

_WORTH_OF_A_BYTE = 2e-10  # the share of all the features' effect that it must carry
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


def shrunk(model: Classifier, uses: Matrix) -> Classifier:
    """Without the n-grams that are not worth their bytes, and with a byte for each number.

    A feature's effect is how often new text `uses` it, times the square of what it then adds.
    The more labels there are, the longer a row is, and the more it must do to stay.
    """
    inputs, idf, words = model.weights["input"], model.parts["idf"], len(model.words)
    effects = uses * idf[:-1] ** 2 * np.einsum("ij,ij->i", inputs, inputs)
    is_kept = effects >= _WORTH_OF_A_BYTE * (inputs.shape[1] + _ROW_BYTES) * effects.sum()
    is_kept[:words] = True
    kept = np.flatnonzero(is_kept)
    rows, scales = (inputs[kept], None) if inputs.shape[1] < _NARROWEST else _as_bytes(inputs, kept)
    buckets = model.parts["buckets"][is_kept[words:]]
    parts = with_parts(model.parts, buckets=buckets, idf=idf[np.append(kept, -1)], scales=scales)
    weights: dict[str, Any] = {**model.weights, "input": rows}
    return replace(model, weights=weights, parts=parts)


def _as_bytes(inputs: Matrix, kept: NDArray[np.intp]) -> Scaled:
    """Each row as whole numbers from -127 to 127, and what they are multiplied by."""
    codes, scales = np.empty((len(kept), inputs.shape[1]), np.int8), np.empty(len(kept), np.float32)
    for some in slices(len(kept), _ROWS_PER_BLOCK):
        rows = inputs[kept[some]]
        scales[some] = np.abs(rows).max(axis=1) / 127
        codes[some] = np.rint(rows / np.maximum(scales[some], np.float32(1e-30))[:, None])
    return Scaled(codes, scales)
