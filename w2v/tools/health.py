"""What a file holds, and whether its vectors are usable."""

import math
from typing import Any

import numpy as np

from w2v.classify.model import Classifier
from w2v.files import StrPath
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import warn
from w2v.vectors import oov
from w2v.vectors.search import row_dots, unit_rows
from w2v.word2vec.models.loading import checked, open_file
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.predicting import leaf_depths

_SAMPLE = 500


def sample_rows(matrix: Matrix) -> Matrix:
    """Some hundreds of evenly spaced rows."""
    return matrix[:: max(1, len(matrix) // _SAMPLE)]


def mean_cosine(sample: Matrix) -> float:
    """The mean |cosine| between the rows that are finite."""
    units = unit_rows(sample[np.isfinite(sample).all(axis=1)])
    cosines = np.abs(units @ units.T)[np.triu_indices(len(units), 1)]
    return float(cosines.mean()) if len(cosines) else 0.0


def is_collapsed(cosine: float, dim: int) -> bool:
    """Whether words are far more alike than random directions, which score 0.8 / sqrt(dim)."""
    return cosine > 0.7 + 0.4 / math.sqrt(dim)


def describe_collapse(cosine: float) -> str:
    """The warning for vectors that all point the same way."""
    return (
        f"the vectors have collapsed: the mean |cosine| between words is {cosine:.2f}, so "
        "neighbours mean little. Train for more epochs or on more text, and centre the vectors."
    )


def _output_layout(model: Model) -> dict[str, Any]:
    """The tree's depths, of which the mean is over the corpus; or the adaptive clusters."""
    labelling, clusters = model.parts.labelling, model.parts.clusters
    counts = np.maximum(labelling.counts if labelling else model.counts, 1)
    if model.parts.tree is not None:
        depths = leaf_depths(model.parts.tree)
        mean = round(float(np.average(depths, weights=counts)), 2)
        extremes = {"min_depth": int(depths.min()), "max_depth": int(depths.max())}
        return {"tree": {"mean_depth": mean, **extremes}}
    if not clusters:
        return {}
    layout = {
        "count": len(clusters.cutoffs),
        "head": int(np.append(clusters.cutoffs, len(counts))[0]),
        "cutoffs": clusters.cutoffs.tolist(),
        "widths": clusters.widths(model.config.dim).tolist(),
    }
    return {"clusters": layout}


def info(path: StrPath, *, encoding: str = "utf-8") -> dict[str, Any]:
    """A file's format, size, settings and health, ready for JSON. Bad health is also warned of."""
    format, found = open_file(path, "model", finite=False, encoding=encoding, mmap=True)
    found = checked(found) if isinstance(found, Model) else found
    with np.errstate(invalid="ignore", over="ignore"):
        vectors = found.vectors if isinstance(found, Model) else found
        oov.pack(vectors.compose, {})  # reads its arrays, and so checks them
        norms = np.sqrt(row_dots(vectors.matrix, vectors.matrix))
        cosine = mean_cosine(sample_rows(vectors.matrix))
    broken = np.flatnonzero(~np.isfinite(norms))
    facts: dict[str, Any] = {
        "format": format,
        "words": len(vectors),
        "dim": vectors.dim,
        "mean_norm": float(norms[np.isfinite(norms)].sum() / max(1, len(norms) - len(broken))),
        "mean_cosine": cosine,
        "zero_rows": int(np.count_nonzero(norms == 0)),
        "non_finite_rows": len(broken),
        "collapsed": is_collapsed(cosine, vectors.dim),
    }
    if isinstance(found, Model):
        facts |= {
            "parameters": found.parameters,
            "epochs_done": len(found.epochs),
            "loss": found.epochs[-1]["loss"] if found.epochs else None,
            "corpus": found.corpus,
            **_output_layout(found),
            "config": found.config.for_display(),
        }
    if isinstance(found, Classifier):  # few labels leave its words few directions
        facts |= {"labels": len(found.labels), "collapsed": False}
    if len(broken):
        warn(
            f"{len(broken):,} non-finite row(s) hold nan or infinity, the first being row "
            f"{broken[0] + 1:,} ({vectors.words[broken[0]]!r}). Train with a lower learning rate."
        )
    if facts["collapsed"]:
        warn(describe_collapse(cosine))
    return facts
