"""Bringing a trained model up to date with `wv`: its new words, and its edited vectors."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np

import w2v
from w2v.compat.arguments import MIN_LR
from w2v.compat.storage import Array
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
    """The model with new rows for the words that follow its own, in their order.

    A run at a learning rate too small to move anything makes w2v allocate them.
    """
    known = len(model.words) if model else 0
    if isinstance(model, w2v.WordModel) and known == len(words):
        return model
    counts = np.maximum(counts, 1)
    new = list(zip((-counts[known:]).tolist(), words[known:], strict=True))
    if new != sorted(new):  # w2v ranks new words by count and spelling, so these must rank alike
        counts[known:] = np.arange(len(new), 0, -1)
    settings = settings | {"epochs": 1, "lr": MIN_LR, "min_lr": 0, "sample": 0, "threads": 1}
    vocabulary = dict(zip(words, counts.tolist(), strict=True))
    with without_advice():
        return w2v.train([words], init=model, read_vocab=vocabulary, **settings)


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
        sizes = [[1 + count_ngrams(model.words[row], *model.config.subwords)] for row in edited]
        rows = rows.copy()
        rows[edited] += np.array(sizes, np.float32) * (vectors[edited] - model.input_rows[edited])
    parts = with_parts(model.parts, composed=vectors.copy())
    return replace(model, weights=model.weights | {"input": rows}, parts=parts)


def count_ngrams(word: str, shortest: int, longest: int) -> int:
    """How many n-grams `<word>` has. Neither bracket is an n-gram by itself."""
    lengths = range(shortest, min(longest, len(word) + 2) + 1)
    return sum(len(word) if n == 1 else len(word) + 3 - n for n in lengths)
