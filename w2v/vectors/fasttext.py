"""fastText's `.bin` models, memory-mapped so that a lookup reads only the rows that it needs.

    magic, version | 12 settings (int32), sample (float64)
    | entries, words, labels (int32), tokens, pruned (int64) | each entry: key, NUL, count, type
    | quantised (a byte), rows, dim (int64) | a row for each word, then for each bucket
    | the output side

Files from before May 2017 lack the magic, the version, `pruned` and `quantised`. A word's vector is
the mean of its own row, if it has one, and the rows of its character n-grams.
"""

import copy
import re
import struct
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.files.container import Stored
from w2v.runtime.errors import W2VError, warn
from w2v.runtime.threads import map_in_order
from w2v.tokens.ngrams import Ngrams, hash_keys
from w2v.tokens.spelling import VERBATIM, Tokenizer
from w2v.vectors.io.formats import FASTTEXT_MAGIC
from w2v.vectors.io.keys import decode_keys
from w2v.vectors.oov import FromNgrams
from w2v.vectors.search import Matrix, group_means, slices
from w2v.vectors.store import Vectors, Word

_NEWEST_VERSION, _SUPERVISED = 12, 3
_ENTRY = re.compile(rb"([^\0]*)\0(.{8})[\0\1]", re.DOTALL)
_LINE_END = b"</s>"  # the only word that has no n-grams
_WORDS_PER_BLOCK = 1 << 13
_LONGEST_NGRAM = 1_000  # with no limit, a word's n-grams grow as the square of its length


class _Settings(NamedTuple):
    dim: int
    model: int
    buckets: int
    min_n: int
    max_n: int


class FastTextVectors(Vectors):
    """A lookup reads only its own rows. `matrix` is composed when a search first needs it."""

    def __init__(
        self,
        keys: list[bytes],
        counts: NDArray[np.int64],
        table: Matrix,
        settings: _Settings,
        encoding: str,
        name: str,
    ) -> None:
        self.words = decode_keys(keys, encoding, name)
        self.counts = counts
        self.tokenizer = Tokenizer()
        self.compose = None
        self.notes = {}
        self._keys, self._table, self._encoding = keys, table, encoding
        self._first_bucket = len(keys)  # the table has the words' rows, then the buckets'
        lengths, buckets = (max(settings.min_n, 1), settings.max_n), settings.buckets
        if buckets and lengths[0] <= lengths[1]:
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
        starts, buckets = self._ngrams(keys)
        own = rows.start + np.arange(len(keys))
        members = np.insert(buckets.astype(np.intp) + self._first_bucket, starts[:-1], own)
        means = group_means(self._table, members, np.diff(starts) + 1)
        if _LINE_END in keys:
            means[keys.index(_LINE_END)] = self._table[own[keys.index(_LINE_END)]]
        return means

    @cached_property
    def matrix(self) -> Matrix:  # type: ignore[override]
        matrix = np.empty((len(self), self.dim), np.float32)

        def fill(rows: slice) -> None:
            matrix[rows] = self._composed(rows)

        list(map_in_order(fill, slices(len(self), _WORDS_PER_BLOCK)))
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


def read_model(content: NDArray[np.uint8], name: str, encoding: str) -> FastTextVectors:
    """The vectors of the fastText model whose bytes are `content`."""
    try:
        return _read(content, name, encoding)
    except (struct.error, ValueError) as error:
        raise W2VError(f"{name} is a fastText model, but truncated or damaged ({error})") from error


def _read(content: NDArray[np.uint8], name: str, encoding: str) -> FastTextVectors:
    place = 0

    def take(layout: str) -> tuple[int, ...]:
        nonlocal place
        place += struct.calcsize(layout)
        return struct.unpack_from(layout, content.data, place - struct.calcsize(layout))

    def refuse(kind: str) -> W2VError:
        return W2VError(
            f"{name} is a {kind} fastText model, which w2v does not open. Use the .vec file beside "
            "it, or export vectors with `fasttext print-word-vectors`."
        )

    is_new = content[: len(FASTTEXT_MAGIC)].tobytes() == FASTTEXT_MAGIC
    if is_new and take("<2i")[1] > _NEWEST_VERSION:
        raise refuse("newer")
    settings = _Settings._make(take("<i24x4i12x"))  # x skips the bytes of training settings
    entries, words, _labels, _tokens = take("<3iq")
    pruned = take("<q")[0] if is_new else -1
    keys: list[bytes] = []
    counts = bytearray()
    while len(keys) < entries and (entry := _ENTRY.match(content.data, place)):
        keys.append(entry[1])
        counts += entry[2]
        place = entry.end()
    if not 0 < words <= entries == len(keys):
        raise ValueError("its dictionary is not whole")
    if pruned >= 0 or (is_new and take("<?")[0]):
        raise refuse("quantised")
    if settings.model == _SUPERVISED:
        raise refuse("supervised")
    if settings.buckets and settings.max_n > _LONGEST_NGRAM:
        raise W2VError(
            f"{name} is a fastText model with -maxn {settings.max_n:,}, and the limit is "
            f"{_LONGEST_NGRAM:,}. Use the .vec file beside it."
        )
    rows, dim = take("<2q")
    if (rows, dim) != (words + settings.buckets, settings.dim) or dim < 1 or rows < words:
        raise ValueError("its matrix does not fit its settings")
    if len(content) < place + 4 * rows * dim:
        raise ValueError(f"it has {len(content):,} bytes of {place + 4 * rows * dim:,} or more")
    table = content[place : place + 4 * rows * dim].view("<f4").reshape(rows, dim)
    # The entries after the words are `__label__` tokens of the text, which have no rows.
    word_counts = np.frombuffer(counts, "<i8", words)
    return FastTextVectors(keys[:words], word_counts, table, settings, encoding, name)
