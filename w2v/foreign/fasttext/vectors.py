"""fastText's `.bin` models, memory-mapped so that a lookup reads only the rows that it needs.

`layout.py` has their layout.
"""

import copy
import math
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.files.container import Stored
from w2v.foreign.fasttext.layout import (
    LINE_END,
    MODEL_CODES,
    ROWS_PER_BLOCK,
    SETTINGS_LAYOUT,
    VERSION,
    Settings,
)
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import W2VError, warn
from w2v.runtime.threads import map_in_order
from w2v.tokens import VERBATIM, Tokenizer
from w2v.vectors.io.formats import FASTTEXT_MAGIC
from w2v.vectors.io.keys import decode_keys
from w2v.vectors.ngrams import Ngrams, hash_keys
from w2v.vectors.oov import FromNgrams
from w2v.vectors.search import group_means, slices
from w2v.vectors.store import Vectors, Word

_ENTRY = re.compile(rb"([^\0]*)\0(.{8})[\0\1]", re.DOTALL)
_LONGEST_NGRAM = 1_000  # with no limit, a word's n-grams grow as the square of its length


def word_means(table: Matrix, own: NDArray[np.intp], ngrams: Ngrams, first_bucket: int) -> Matrix:
    """Each word's vector: the mean of its `own` row of the table and of its n-grams' rows."""
    members = np.insert(ngrams.buckets.astype(np.intp) + first_bucket, ngrams.starts[:-1], own)
    return group_means(table, members, np.diff(ngrams.starts) + 1)


class FastTextVectors(Vectors):
    """A lookup reads only its own rows. `matrix` is composed when a search first needs it."""

    def __init__(self, file: "FastTextFile", table: Matrix, encoding: str) -> None:
        keys, settings = file.keys[: file.words], file.settings
        self.words = decode_keys(keys, encoding, file.name)
        self.counts = file.counts[: file.words]
        self.settings, self.tokens = settings, file.tokens
        self.tokenizer = Tokenizer()
        self.compose = None
        self.notes = {}
        self.weights = {"input": table}  # as the file has them
        self._keys, self._table, self._encoding = keys, table, encoding
        self._first_bucket = len(keys)  # the table has the words' rows, then the buckets'
        if lengths := settings.lengths:
            buckets = settings.buckets
            used, offset = np.arange(buckets, dtype=np.int32), np.zeros(self.dim, np.float32)
            self.compose = FromNgrams(lengths, buckets, used, Stored(table), offset)
            self.tokenizer = Tokenizer(rules=VERBATIM)  # fastText never normalises a word

    @property
    def dim(self) -> int:
        return int(self._table.shape[1])

    def _ngrams(self, keys: list[bytes]) -> Ngrams:
        if not isinstance(self.compose, FromNgrams):
            return Ngrams(np.zeros(len(keys) + 1, np.int64), np.zeros(0, np.int32))
        return hash_keys(keys, self.compose.lengths, self.compose.buckets)

    def _composed(self, rows: slice) -> Matrix:
        keys = self._keys[rows]
        own = rows.start + np.arange(len(keys))
        means = word_means(self._table, own, self._ngrams(keys), self._first_bucket)
        if LINE_END in keys:
            means[keys.index(LINE_END)] = self._table[own[keys.index(LINE_END)]]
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
        if not self.compose:
            return None
        key = self.tokenizer.spell(word).encode(self._encoding, "replace")
        buckets = self._ngrams([key]).buckets
        if not len(buckets):
            warn(f"{word!r} is too short for any n-gram, so its vector is zeros, as in fastText")
        members = buckets.astype(np.intp) + self._first_bucket
        return group_means(self._table, members, np.array([len(members)]))[0]

    def top(self, count: int) -> Vectors:
        first = copy.copy(self)
        vars(first).update(words=self.words[:count], _keys=self._keys[:count])
        first.counts = None if self.counts is None else self.counts[:count]
        for cached in ("matrix", "_rows", "_inverse_norms"):
            vars(first).pop(cached, None)
        return first


class FastTextFile:
    """A model's settings and dictionary, and a reader at the start of its input matrix."""

    def __init__(self, content: NDArray[np.uint8], name: str) -> None:
        self._content, self._place, self.name = content, 0, name
        is_new = content[: len(FASTTEXT_MAGIC)].tobytes() == FASTTEXT_MAGIC
        self.version = self.take("<2i")[1] if is_new else 0
        if self.version > VERSION:
            raise self.refuse("is a newer fastText model, which w2v does not open")
        settings = self.settings = Settings._make(self.take(SETTINGS_LAYOUT))
        if settings.buckets and settings.max_n > _LONGEST_NGRAM:
            limit = f"the limit is {_LONGEST_NGRAM:,}"
            raise self.refuse(f"is a fastText model with -maxn {settings.max_n:,}, and {limit}")
        entries, self.words, _, self.tokens = self.take("<3iq")
        pruned = self.take("<q")[0] if is_new else -1
        self.keys: list[bytes] = []  # the words, and then the `__label__` tokens
        counts = bytearray()
        while len(self.keys) < entries and (entry := _ENTRY.match(content.data, self._place)):
            self.keys.append(entry[1])
            counts += entry[2]
            self._place = entry.end()
        if not 0 < self.words <= entries == len(self.keys):
            raise ValueError("its dictionary is not whole")
        self.counts = np.frombuffer(counts, "<i8")
        # The buckets that quantising kept, each with its row among them.
        self.kept = self.array("<i4", pruned, 2) if pruned >= 0 else None
        self.is_quantised = is_new and self.take("<?")[0]

    @property
    def is_classifier(self) -> bool:
        return self.settings.model == MODEL_CODES["supervised"]

    def refuse(self, problem: str) -> W2VError:
        return W2VError(f"{self.name} {problem}. Use the .vec file beside it.")

    def take(self, layout: str) -> tuple[Any, ...]:
        start, self._place = self._place, self._place + struct.calcsize(layout)
        return struct.unpack_from(layout, self._content.data, start)

    def array(self, kind: str, *shape: int) -> NDArray[Any]:
        start, self._place = self._place, self._place + np.dtype(kind).itemsize * math.prod(shape)
        if min(shape) < 0 or len(self._content) < self._place:
            raise ValueError(f"it has {len(self._content):,} bytes of {self._place:,} or more")
        return self._content[start : self._place].view(kind).reshape(shape)

    def matrix(self, rows: int) -> Matrix:
        if self.take("<2q") != (rows, self.settings.dim) or self.settings.dim < 1:
            raise ValueError("its matrix does not fit its settings")
        return self.array("<f4", rows, self.settings.dim)


@contextmanager
def opened(content: NDArray[np.uint8], name: str) -> Iterator[FastTextFile]:
    """The model whose bytes are `content`. Whatever does not fit, within the block, is damage."""
    try:
        yield FastTextFile(content, name)
    except (struct.error, ValueError) as error:
        raise W2VError(f"{name} is a fastText model, but truncated or damaged ({error})") from error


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
