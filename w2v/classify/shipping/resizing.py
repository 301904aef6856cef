"""Fitting a finished classifier into a budget, with none of its documents to go by."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from w2v import files
from w2v.classify.choices import DISCOUNT, NGRAM_WEIGHT
from w2v.classify.mean_features import subword_counts, values_at
from w2v.classify.model import Classifier, is_for_fasttext
from w2v.classify.shipping.budget import Budget, Target
from w2v.classify.shipping.for_fasttext import pruned
from w2v.classify.shipping.shrinking import folded, shrunk
from w2v.files import StrPath
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.vectors.collapse import spaced_rows
from w2v.vectors.formats import output_format
from w2v.vectors.search import row_dots
from w2v.word2vec.models.parts import without

_NGRAMS_OF_A_WORD = 10
_TRAIN_ANEW = " `w2v supervised --max-size` can go lower, with fewer dimensions."


def save_within(model: Any, path: StrPath, format: str | None, size: int | None) -> None:
    """Write a `Classifier`: as it is if that fits, and else the best of it that does."""
    if size is None:
        if model.is_fasttext and not model.quantised and files.plain_suffix(path) == ".ftz":
            warn(f"{path} gets the whole classifier. To prune and quantise it, give --max-size.")
        return model.save(path, format)
    if is_fasttext := is_for_fasttext(path, format):
        model.check_is_fasttext()
    elif output_format(path, format) != "w2v":
        raise SettingsError("with --max-size, name a .w2v, .ftz or .bin file")
    format = "fasttext" if is_fasttext else "w2v"
    if not _fits(model, format, size):
        model = resized(model, Target(is_fasttext, size=size))
    model.save(path, format)


def _fits(model: Classifier, format: str, size: int) -> bool:
    if sum(rows.nbytes for name, rows in model.weights.items() if name != "nodes") > size:
        return False
    with tempfile.TemporaryDirectory() as folder:
        model.save(trial := Path(folder, "trial"), format)
        return trial.stat().st_size <= size


def resized(model: Classifier, target: Target) -> Classifier:
    if model.checkpoint is not None:
        raise W2VError("this is a checkpoint: finish its run with --resume first")
    budget = Budget(target, model.config, model.labels, model.notes)
    rows, (outputs, biases) = model.stored_rows(slice(None)), model.output_side
    bare = replace(model, parts=without(model.parts, "scales", "codes", "centroids", "norms"))
    if not model.is_fasttext:
        budget.check_room(rows.shape[1], _TRAIN_ANEW)
        uses = np.maximum(_occurrences(model, rows) - DISCOUNT, 0)
        return shrunk(replace(bare, weights={**model.weights, "input": rows}), uses, budget)
    # What all the rows share is a bias, as their last number is in those that we write.
    shared = np.median(spaced_rows(rows), axis=0)
    name = "nodes" if "tree" in model.parts else "output"
    with_biases = {name: np.column_stack([biases + outputs @ shared, outputs])}
    weights = folded(rows - shared, with_biases, model.config.loss == "softmax")
    used = np.union1d(np.flatnonzero(weights["input"].any(axis=0)), [0])  # dimensions
    weights = {"input": weights["input"][:, used], name: weights[name][:, np.append(0, 1 + used)]}
    budget.check_room(weights["input"].shape[1], _TRAIN_ANEW)
    occurrences = _occurrences(model, weights["input"])
    uses = np.maximum(occurrences - DISCOUNT, occurrences / 4)
    return pruned(bare, weights, uses, float(occurrences.sum()), budget)


def _occurrences(model: Classifier, rows: Matrix) -> Matrix:
    """About how often the corpus had each feature. Only the words' counts are stored."""
    config, words, counts = model.config, len(model.words), np.maximum(model.counts, 1)
    of_ngrams = np.zeros(len(rows) - words, np.float32)
    if len(of_ngrams) and config.subwords:
        # If its words' rows hold their n-grams, only a new word needs them, and that is rare.
        each = np.ones_like(counts) if config.sums_subwords else counts
        found, (sums,) = subword_counts(model.keys[:words], config, [each])
        of_ngrams[:] = values_at(model.parts.get("buckets", np.arange(len(of_ngrams))), found, sums)
    is_phrase = of_ngrams == 0
    if not model.is_fasttext:  # the idf tells
        documents, idf = model.corpus["lines"], model.parts["idf"][words:-1][is_phrase]
        of_ngrams[is_phrase] = np.maximum((1 + documents) / np.exp(idf / NGRAM_WEIGHT - 1) - 1, 1)
        return np.append(counts, of_ngrams).astype(np.float32)
    # Each word ends one n-gram of each length, and the words that were left out had n-grams too.
    # A row grows as it is trained, so those are shared out by the rows' squared lengths.
    squares = row_dots(rows[words:], rows[words:])
    left_out = max(0, model.corpus["tokens"] - counts.sum() - model.label_counts.sum())
    for shares, total in (
        (squares * is_phrase, counts.sum() * (config.word_ngrams - 1)),
        (squares, left_out * _NGRAMS_OF_A_WORD * bool(config.subwords)),
    ):
        of_ngrams += shares / (shares.sum() or 1) * total
    return np.append(counts, of_ngrams).astype(np.float32)
