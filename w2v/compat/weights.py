"""Bringing a trained model up to date with `wv`: its new words, and its edited vectors."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np

import w2v
from w2v.files.container import Array
from w2v.runs.starts import untrained_model
from w2v.runtime.progress import silenced
from w2v.vectors.subwords import hash_ngrams
from w2v.word2vec.models.parts import with_parts


@contextmanager
def without_advice() -> Iterator[None]:
    """Silence w2v's warnings of a short or poor run, which do not apply to one step of a run.

    `catch_warnings` would swap the filters, and in threads could leave the wrong ones for good.
    """
    filters: Any = warnings.filters
    filters.insert(0, ignoring := ("ignore", None, w2v.W2VWarning, None, 0))
    try:
        yield
    finally:
        with suppress(ValueError):  # if the filters were reset meanwhile
            filters.remove(ignoring)


def with_words(
    model: w2v.WordModel | w2v.Vectors | None,
    words: list[str],
    counts: Array,
    settings: dict[str, Any],
) -> w2v.WordModel:
    """The model with new rows for the words that follow its own, in their order."""
    known = len(model.words) if model else 0
    if isinstance(model, w2v.WordModel) and known == len(words):
        return model
    counts = np.maximum(counts, 1)
    new = list(zip((-counts[known:]).tolist(), words[known:], strict=True))
    if new != sorted(new):  # w2v ranks new words by count and spelling, so these must rank alike
        counts[known:] = np.arange(len(new), 0, -1)
    with silenced():
        vocabulary = dict(zip(words, counts.tolist(), strict=True))
        return untrained_model(vocabulary, model, settings | {"sample": 0, "threads": 1})


def with_vectors(model: w2v.WordModel, vectors: Array) -> w2v.WordModel:
    """The model whose words have these vectors.

    With subwords a vector is the mean of the word's own row and its n-grams' rows. Other words
    share those, so the word's own row takes all of a change.
    """
    if not model.config.subwords:
        return replace(model, weights=model.weights | {"input": vectors})
    rows = model.weights["input"]
    edited = np.flatnonzero((vectors != model.input_rows).any(axis=1))
    if len(edited):
        ngrams = hash_ngrams([model.words[row] for row in edited], model.config.subwords, 1)
        sizes = 1 + np.diff(ngrams.starts)[:, None]
        rows = rows.copy()
        rows[edited] += sizes.astype(np.float32) * (vectors[edited] - model.input_rows[edited])
    parts = with_parts(model.parts, composed=vectors.copy())
    return replace(model, weights=model.weights | {"input": rows}, parts=parts)
