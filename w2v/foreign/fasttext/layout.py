"""The layout of fastText's `.bin` files, and writing one.

    magic, version | 12 settings (int32), sample (float64)
    | entries, words, labels (int32), tokens, pruned (int64) | each entry: key, NUL, count, type
    | if pruned: each bucket that is kept, and its row (int32)
    | quantised (a byte), rows, dim (int64) | a row for each word, then for each bucket
    | the output side, likewise

Files from before May 2017 lack the magic, the version, `pruned` and `quantised`. A word's vector is
the mean of its own row, if it has one, and the rows of its character n-grams.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.files import StrPath
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import warn
from w2v.tokens import replace_spaces
from w2v.vectors import oov
from w2v.vectors.io.formats import FASTTEXT_MAGIC
from w2v.vectors.io.keys import encode_keys
from w2v.vectors.ngrams import hash_keys
from w2v.vectors.search import group_means, slices

VERSION, SETTINGS_LAYOUT = 12, "<12id"
LOSS_CODES = {"hs": 1, "ns": 2, "softmax": 3}
MODEL_CODES = {"cbow": 1, "skipgram": 2, "supervised": 3}
LINE_END = b"</s>"  # the only word that has no n-grams
ROWS_PER_BLOCK = 1 << 13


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


class Trained(NamedTuple):
    """What a file holds beside the vectors. fastText needs none of it to give those."""

    settings: Settings = Settings()
    tokens: int | None = None
    own_rows: Matrix | None = None  # the words', if known. They save only rounding.
    output: Matrix | None = None


def write_model(
    path: StrPath,
    words: list[str],
    matrix: Matrix,
    counts: NDArray[np.int64] | None,
    compose: oov.Composer | None,
    trained: Trained | None,
) -> None:
    """A model from which fastText computes these vectors, and those that `compose` builds."""
    keys = encode_keys(words, " \t\n\v\f\r\0", lambda word: replace_spaces(word.replace("\0", " ")))
    trained = trained or Trained()
    counts = np.arange(len(keys), 0, -1) if counts is None else counts
    settings = trained.settings._replace(dim=matrix.shape[1], buckets=0, min_n=0, max_n=0)
    if compose and (ngrams := oov.linear_source(compose)):
        shortest, longest = ngrams.lengths
        settings = settings._replace(buckets=ngrams.buckets, min_n=shortest, max_n=longest)
        if ngrams.skips_missing and len(ngrams.used) < ngrams.buckets:
            warn(
                "this model is of an earlier release, so fastText will give some out-of-vocabulary "
                "words shorter vectors than w2v does. Their directions are the same."
            )
    tokens = counts.sum() if trained.tokens is None else trained.tokens
    with files.write_atomically(path) as file:
        file.write(FASTTEXT_MAGIC + struct.pack("<i", VERSION))
        file.write(struct.pack(SETTINGS_LAYOUT, *settings))
        file.write(struct.pack("<3i2q", len(keys), len(keys), 0, tokens, -1))
        entries = zip(keys, counts.tolist(), strict=True)
        file.write(b"".join(key + struct.pack("<xqx", count) for key, count in entries))
        file.write(struct.pack("<?2q", False, len(keys) + settings.buckets, settings.dim))
        for rows in _input_rows(keys, matrix, compose, settings, trained.own_rows):
            file.write(rows.astype("<f4").tobytes())
        file.write(struct.pack("<?2q", False, *matrix.shape))
        output = np.broadcast_to(0, matrix.shape) if trained.output is None else trained.output
        for some in slices(len(keys), ROWS_PER_BLOCK):
            file.write(output[some].astype("<f4").tobytes())


def _input_rows(
    keys: list[bytes],
    matrix: Matrix,
    compose: oov.Composer | None,
    settings: Settings,
    known_rows: Matrix | None,
) -> Iterator[Matrix]:
    """A word's own row is whatever makes the mean with its n-grams' rows come to its vector."""
    for some in slices(len(keys), ROWS_PER_BLOCK):
        if not compose or not settings.lengths:
            yield matrix[some]
            continue
        starts, buckets = hash_keys(keys[some], settings.lengths, settings.buckets)
        distinct, members = np.unique(buckets, return_inverse=True)
        means = group_means(oov.ngram_rows(compose, distinct, ()), members, np.diff(starts))
        sizes = (np.diff(starts) * [key != LINE_END for key in keys[some]])[:, None]
        rows = (sizes + 1.0) * matrix[some] - sizes * means
        if known_rows is not None:
            rows = np.where(np.abs(rows - known_rows[some]) < 1e-4, known_rows[some], rows)
        yield rows
    for start in range(0, settings.buckets, ROWS_PER_BLOCK):
        assert compose
        stop = min(start + ROWS_PER_BLOCK, settings.buckets)
        yield oov.ngram_rows(compose, np.arange(start, stop, dtype=np.int32), ())


def tree_of(counts: NDArray[np.int64]) -> NDArray[np.int32]:
    """Huffman's, as fastText rebuilds it: a tie goes to a node. Its nodes come in reverse order."""
    words = len(counts)
    weights, tree = counts.tolist() + [np.inf] * (words - 1), np.zeros(2 * words - 1, np.int32)
    leaf, waiting = words - 1, 2 * words - 2
    for node in range(words - 2, -1, -1):
        total = 0
        for branch in range(2):
            if leaf >= 0 and weights[leaf] < weights[waiting]:
                child, leaf = leaf, leaf - 1
            else:
                child, waiting = waiting, waiting - 1
            tree[child], total = 2 * node + branch, total + weights[child]
        weights[words + node] = total
    return tree
