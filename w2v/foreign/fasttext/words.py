"""fastText's models of words: as vectors that are composed on demand, or whole, to train on.

As in fastText, nothing is normalised, a word too short to have an n-gram gets zeros, and a
__label__ token is not among the words. A -maxn over 1,000 is refused. A query for one word reads
only its rows; a search for neighbours first composes every word.
"""

import copy
import struct
from contextlib import suppress
from functools import cached_property

import numpy as np

from w2v.config.settings import MAX_WINDOW, Config
from w2v.files.container import Stored
from w2v.foreign.fasttext.layout import (
    LINE_END,
    LOSS_CODES,
    MODEL_CODES,
    NEGATIVE,
    ROWS_PER_BLOCK,
    TREE_CODE,
    FastTextFile,
)
from w2v.runtime.arrays import Array, Matrix
from w2v.runtime.errors import SettingsError, warn
from w2v.runtime.threads import map_in_order
from w2v.tokens import VERBATIM, Tokenizer
from w2v.vectors.io.keys import decode_keys
from w2v.vectors.search import mean_row, slices
from w2v.vectors.store import Vectors, Word
from w2v.vectors.subwords import SubwordTable, hash_keys
from w2v.word2vec.models.layouts import fasttext_tree
from w2v.word2vec.models.words import WordModel

_NS_EXPONENT = 0.5


class FastTextVectors(Vectors):
    """A lookup reads only its own rows. `matrix` is composed when a search first needs it."""

    def __init__(self, file: FastTextFile, table: Matrix, encoding: str) -> None:
        keys, settings = file.keys[: file.words], file.settings
        self.words = decode_keys(keys, encoding, file.name)
        self.counts = file.counts[: file.words]
        self.settings, self.tokens = settings, file.tokens
        self.tokenizer = Tokenizer()
        self.compose = None
        self.notes = {}
        self.weights = {"input": table}  # as the file has them
        self._keys, self._table, self._encoding = keys, table, encoding
        if lengths := settings.lengths:
            buckets = settings.buckets
            used, offset = np.arange(buckets, dtype=np.int32), np.zeros(self.dim, np.float32)
            self.compose = SubwordTable(lengths, buckets, used, Stored(table), offset)
            self.tokenizer = Tokenizer(rules=VERBATIM)  # fastText never normalises a word

    @property
    def dim(self) -> int:
        return int(self._table.shape[1])

    def _composed(self, rows: slice) -> Matrix:
        keys = self._keys[rows]
        if not isinstance(self.compose, SubwordTable):
            return np.array(self._table[rows][: len(keys)])
        means = self.compose.word_vectors(keys, rows.start)
        if LINE_END in keys:
            means[keys.index(LINE_END)] = self._table[rows.start + keys.index(LINE_END)]
        return means

    @cached_property
    def matrix(self) -> Matrix:  # type: ignore[override]
        matrix = np.empty((len(self), self.dim), np.float32)

        def fill(rows: slice) -> None:
            matrix[rows] = self._composed(rows)

        list(map_in_order(fill, slices(len(self), ROWS_PER_BLOCK)))
        return matrix

    def get(self, word: Word) -> Matrix | None:
        if (row := self.index(word)) is not None:
            is_composed = "matrix" in vars(self)
            return self.matrix[row] if is_composed else self._composed(slice(row, row + 1))[0]
        if not isinstance(ngrams := self.compose, SubwordTable):
            return None
        key = self.tokenizer.spell(word).encode(self._encoding, "replace")
        if len(buckets := hash_keys([key], ngrams.lengths, ngrams.buckets).buckets):
            return mean_row(ngrams.rows[buckets])
        warn(f"{word!r} is too short for any n-gram, so its vector is zeros, as in fastText")
        return np.zeros(self.dim, np.float32)

    def top(self, count: int) -> Vectors:
        first = copy.copy(self)
        vars(first).update(words=self.words[:count], _keys=self._keys[:count])
        first.counts = None if self.counts is None else self.counts[:count]
        for cached in ("matrix", "_rows", "_inverse_norms"):
            vars(first).pop(cached, None)
        return first


def read_vectors(file: FastTextFile, encoding: str) -> FastTextVectors:
    if file.is_quantised or file.kept is not None:
        raise file.refuse("is a quantised fastText model of words, which w2v does not open")
    if file.settings.buckets < 0:
        raise ValueError("its matrix does not fit its settings")
    words, table = file.words, file.matrix(file.words + file.settings.buckets)
    vectors = FastTextVectors(file, table, encoding)
    with suppress(struct.error, ValueError):  # the vectors do not need it
        file.take("<?" if file.version else "")
        vectors.weights["output"] = file.matrix(words)
    return vectors


def whole_model(vectors: FastTextVectors) -> WordModel | Vectors:
    """The vectors alone, if the file has no output side, or settings that no run of ours has."""
    settings, weights = vectors.settings, dict(vectors.weights)
    try:
        config = Config(
            arch="skipgram" if settings.model == MODEL_CODES["skipgram"] else "cbow",
            loss={code: name for name, code in LOSS_CODES.items()}.get(settings.loss, ""),
            dim=settings.dim,
            window=settings.window if settings.window <= MAX_WINDOW else "all",
            epochs=settings.epochs,
            lr=0.05,  # fastText's default: a file does not say
            negative=settings.negative or 5,
            ns_exponent=_NS_EXPONENT,
            sample=settings.sample,
            min_count=settings.min_count,
            subwords=settings.lengths,
            buckets=settings.buckets if settings.lengths else Config.buckets,
            weight_decay=0,
            center=False,
            rules=vectors.tokenizer.rules,
        )
    except SettingsError:
        return vectors
    if "output" not in weights or vectors.counts is None:
        return vectors
    words, parts = vectors.words, dict[str, Array]()
    if config.subwords:
        parts = {"buckets": np.arange(config.buckets, dtype=np.int32), "composed": vectors.matrix}
    else:
        weights["input"] = weights["input"][: len(words)]
    if settings.loss == TREE_CODE:
        parts["tree"] = fasttext_tree(vectors.counts)
        weights["nodes"] = weights.pop("output")[:-1][::-1]
    corpus = {"lines": None, "tokens": vectors.tokens, "vocabulary": len(words)}
    notes = {NEGATIVE: settings.negative}
    return WordModel(config, words, vectors.counts, weights, parts, corpus, epochs=[], notes=notes)
