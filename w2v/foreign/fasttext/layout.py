"""The layout of fastText's `.bin` files, and a reader that goes through one.

    magic, version | 12 settings (int32), sample (float64)
    | entries, words, labels (int32), tokens, pruned (int64) | each entry: key, NUL, count, type
    | if pruned: each bucket that is kept, and its row (int32)
    | quantised (a byte), rows, dim (int64) | a row for each word, then for each bucket
    | the output side, likewise

Files from before May 2017 lack the magic, the version, `pruned` and `quantised`. A word's vector is
the mean of its own row, if it has one, and the rows of its character n-grams.
"""

import math
import re
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import W2VError

MAGIC, VERSION, SETTINGS_LAYOUT = struct.pack("<i", 793712314), 12, "<12id"
TREE_CODE = 1
LOSS_CODES = {"hs": TREE_CODE, "ns": 2, "softmax": 3}
MODEL_CODES = {"cbow": 1, "skipgram": 2, "supervised": 3}
LINE_END = b"</s>"  # the only word that has no n-grams
ROWS_PER_BLOCK = 1 << 13
NEGATIVE = "fasttext_negative"  # a note on a model: its -neg, which a file has whatever its loss
_ENTRY = re.compile(rb"([^\0]*)\0(.{8})[\0\1]", re.DOTALL)
_LONGEST_NGRAM = 1_000  # with no limit, a word's n-grams grow as the square of its length


class Settings(NamedTuple):
    """In the order of a file, and with fastText's defaults."""

    dim: int = 100
    window: int = 5
    epochs: int = 5
    min_count: int = 5
    negative: int = 5
    word_ngrams: int = 1
    loss: int = LOSS_CODES["ns"]
    model: int = MODEL_CODES["skipgram"]
    buckets: int = 0
    min_n: int = 0
    max_n: int = 0
    lr_update_rate: int = 100
    sample: float = 1e-4

    @property
    def lengths(self) -> tuple[int, int] | None:
        """Of the character n-grams, if there are any."""
        shortest = max(self.min_n, 1)
        return (shortest, self.max_n) if self.buckets and shortest <= self.max_n else None


class FastTextFile:
    """A model's settings and dictionary, and a reader at the start of its input matrix."""

    def __init__(self, content: NDArray[np.uint8], name: str) -> None:
        self._content, self._place, self.name = content, 0, name
        is_new = content[: len(MAGIC)].tobytes() == MAGIC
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


def start_of_file(
    settings: Settings,
    keys: list[bytes],
    counts: NDArray[np.int64],
    words: int,
    tokens: int,
    kept: NDArray[Any] | None = None,
) -> bytes:
    """All that comes before the input matrix. The arguments are as a `FastTextFile` has them."""
    sizes = len(keys), words, len(keys) - words, tokens, -1 if kept is None else len(kept)
    start = MAGIC + struct.pack("<i", VERSION) + struct.pack(SETTINGS_LAYOUT, *settings)
    entries = enumerate(zip(keys, counts.tolist(), strict=True))
    dictionary = (
        key + struct.pack("<xq?", count, place >= words) for place, (key, count) in entries
    )
    buckets = b"" if kept is None else kept.astype("<i4").tobytes()
    return b"".join([start, struct.pack("<3i2q", *sizes), *dictionary, buckets])
