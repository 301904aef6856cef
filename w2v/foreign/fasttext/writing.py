"""Writing a `.bin` from which fastText computes our vectors, for out-of-vocabulary words too."""

import struct
from collections.abc import Iterator
from functools import partial

import numpy as np

from w2v import files
from w2v.config.catalogue import LOSSES
from w2v.config.settings import MAX_WINDOW
from w2v.files import StrPath
from w2v.foreign.fasttext.layout import (
    LINE_END,
    LOSS_CODES,
    MODEL_CODES,
    NEGATIVE,
    ROWS_PER_BLOCK,
    TREE_CODE,
    Settings,
    start_of_file,
)
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import warn
from w2v.tokens import replace_spaces
from w2v.vectors import oov
from w2v.vectors.io.keys import encode_keys
from w2v.vectors.search import slices
from w2v.vectors.store import Vectors
from w2v.word2vec.models.layouts import fasttext_tree
from w2v.word2vec.models.words import WordModel


def write(path: StrPath, vectors: Vectors, model: WordModel | None) -> None:
    """If these are all of a model's own vectors, its settings and its output rows go along."""
    model = model if model and vectors is model.vectors else None
    keys = encode_keys(
        vectors.words, " \t\n\v\f\r\0", lambda w: replace_spaces(w.replace("\0", " "))
    )
    counts = np.arange(len(keys), 0, -1) if vectors.counts is None else vectors.counts
    settings = (_settings_of(model) if model else Settings())._replace(dim=vectors.dim)
    if ngrams := vectors.compose and oov.linear_source(vectors.compose):
        shortest, longest = ngrams.lengths
        settings = settings._replace(buckets=ngrams.buckets, min_n=shortest, max_n=longest)
        if ngrams.skips_missing and len(ngrams.used) < ngrams.buckets:
            warn(
                "this model is of an earlier release, so fastText will give some out-of-vocabulary "
                "words shorter vectors than w2v does. Their directions are the same."
            )
    tokens = (model and model.corpus["tokens"]) or counts.sum()
    output = output_rows(model) if model else None
    output = np.broadcast_to(np.float32(0), vectors.matrix.shape) if output is None else output
    own_rows = model.weights["input"] if model and _is_as_trained(model) else None
    with files.write_atomically(path) as file:
        file.write(start_of_file(settings, keys, counts, len(keys), tokens))
        file.write(struct.pack("<?2q", False, len(keys) + settings.buckets, settings.dim))
        for rows in _input_rows(keys, vectors, own_rows):
            file.write(rows.astype("<f4").tobytes())
        file.write(struct.pack("<?2q", False, *output.shape))
        for some in slices(len(keys), ROWS_PER_BLOCK):
            file.write(output[some].astype("<f4").tobytes())


def _settings_of(model: WordModel) -> Settings:
    """Those that fastText has too. A loss that it lacks is written as negative sampling."""
    config = model.config
    has_negatives = "negative" in LOSSES[config.loss].settings or "nodes" not in model.weights
    return Settings(
        window=config.window if isinstance(config.window, int) else MAX_WINDOW,
        epochs=config.epochs or 1,
        min_count=min(config.min_count, 2**31 - 1),
        negative=model.notes.get(NEGATIVE, config.negative if has_negatives else 0),
        loss=LOSS_CODES.get(config.loss, Settings().loss),
        model=MODEL_CODES[config.arch],
        sample=config.sample or 0,
    )


def _is_as_trained(model: WordModel) -> bool:
    return not (model.offset.any() or "blend" in model.parts or model.config.positions)


def output_rows(model: WordModel) -> Matrix | None:
    """If they fit the vectors. fastText builds its tree anew, so no other tree's rows would."""
    if not _is_as_trained(model):
        return None
    if LOSS_CODES.get(model.config.loss) != TREE_CODE:
        return model.output_rows
    is_alike = np.array_equal(model.parts["tree"], fasttext_tree(model.counts))
    return np.pad(model.weights["nodes"][::-1], ((0, 1), (0, 0))) if is_alike else None


def _input_rows(keys: list[bytes], vectors: Vectors, trained: Matrix | None) -> Iterator[Matrix]:
    """The words' own rows, and then the buckets'. The `trained` rows only save rounding."""
    compose, matrix = vectors.compose, vectors.matrix
    if not compose or not (ngrams := oov.linear_source(compose)):
        yield from (matrix[some] for some in slices(len(keys), ROWS_PER_BLOCK))
        return
    rows_of = partial(oov.ngram_rows, compose, sample=())
    for some in slices(len(keys), ROWS_PER_BLOCK):
        rows = ngrams.own_rows(keys[some], matrix[some], rows_of)
        if LINE_END in keys[some]:
            rows[keys[some].index(LINE_END)] = matrix[keys.index(LINE_END)]
        if trained is not None:
            known = trained[: len(keys)][some]
            rows = np.where(np.abs(rows - known) < 1e-4, known, rows)
        yield rows
    every = np.arange(ngrams.buckets, dtype=np.int32)
    yield from (rows_of(every[some]) for some in slices(len(every), ROWS_PER_BLOCK))
