"""What a file holds, and whether its vectors are usable."""

from typing import Any

import numpy as np

from w2v.files import StrPath
from w2v.runtime.errors import warn
from w2v.vectors import oov
from w2v.vectors.collapse import describe_collapse, is_collapsed, mean_cosine, spaced_rows
from w2v.vectors.search import row_dots
from w2v.word2vec.models.layouts import Clusters, leaf_depths
from w2v.word2vec.models.loading import checked, open_file
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.parts import part_in
from w2v.word2vec.models.words import WordModel


def _output_layout(model: Model) -> dict[str, Any]:
    """The tree's depths, of which the mean is over the corpus; or the adaptive clusters."""
    clusters = part_in(model.parts, Clusters)
    counts = np.maximum(model.parts.get("label_counts", model.counts), 1)
    if "tree" in model.parts:
        depths = leaf_depths(model.parts["tree"])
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
        cosine = mean_cosine(spaced_rows(vectors.matrix))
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
    if isinstance(found, Model) and not isinstance(found, WordModel):
        # Few labels leave a classifier's words few directions.
        facts |= {"labels": len(found.targets), "collapsed": False}
    if len(broken):
        warn(
            f"{len(broken):,} non-finite row(s) hold nan or infinity, the first being row "
            f"{broken[0] + 1:,} ({vectors.words[broken[0]]!r}). Train with a lower learning rate."
        )
    if facts["collapsed"]:
        warn(describe_collapse(cosine))
    return facts
