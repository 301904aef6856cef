"""gensim's vocabulary as w2v takes it: a word for each key, and counts to subsample by."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from w2v.compat.utils import keep_vocab_item
from w2v.runtime.arrays import Array

# w2v drops an empty token or one over 512 bytes, splits at \x1e and \x1f, and needs valid Unicode.
_MAX_BYTES, _UNUSABLE = 512, re.compile("[\x1e\x1f\ud800-\udfff]")
# Subsampling keeps every token of a word whose frequency is at most this times the threshold.
_KEPT_WHOLE = (3 + math.sqrt(5)) / 2


def training_words(keys: Iterable[Any]) -> list[str]:
    """A different word for each key, which w2v reads unchanged. Later keys never alter one.

    It is the key's own spelling where that will do; of 2 and "2", the second gets a suffix.
    """
    words: dict[str, None] = {}
    for row, key in enumerate(keys):
        word = unicodedata.normalize("NFC", str(key))
        while not word or word in words or _UNUSABLE.search(word) or _is_long(word):
            word = _UNUSABLE.sub("_", word[:100]) + f"#{row}"
            row += 1
        words[word] = None
    return list(words)


def _is_long(word: str) -> bool:
    return len(word.encode()) > _MAX_BYTES


def count(sentences: Iterable[list[Any]], most: int | None, trim_rule: Any) -> dict[Any, int]:
    """Each key's count. As in gensim, the rarest are pruned whenever there are over `most`."""
    if not most:
        return Counter(chain.from_iterable(sentences))
    counts, least = Counter[Any](), 1
    for sentence in sentences:
        counts.update(sentence)
        if len(counts) > most:
            counts, least = Counter(choose(counts, least, trim_rule)), least + 1
    return counts


def effective_min_count(counts: Mapping[Any, int], min_count: int, limit: int | None) -> int:
    """High enough to keep at most `limit` keys. Ties at the limit are all dropped, as in gensim."""
    if limit is None or len(counts) <= limit:
        return min_count
    return max(min_count, sorted(counts.values(), reverse=True)[limit] + 1)


def choose(counts: Mapping[Any, int], min_count: int, trim_rule: Any) -> dict[Any, int]:
    """The keys to keep, with their counts."""
    return {key: n for key, n in counts.items() if keep_vocab_item(key, n, min_count, trim_rule)}


def most_frequent_first(counts: Mapping[Any, int]) -> dict[Any, int]:
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], str(entry[0]))))


def resized(values: Array, size: int) -> Array:
    """The values, cut or padded with zeros to this size."""
    return np.pad(values[:size], (0, max(0, size - len(values))))


class Subsampling(NamedTuple):
    """The settings that make w2v subsample frequent words as gensim would."""

    counts: Array  # for w2v's `read_vocab`
    sample: float
    kept: float  # the fraction of the latest text's tokens that subsampling keeps


def subsampling(counts: Array, sample: float, latest: Array, frequencies: Array) -> Subsampling:
    """gensim subsamples a word by its frequency in the last text that brought it to `min_count`.

    `latest` has the counts of the last text alone. w2v subsamples and draws negatives by the same
    counts. So a word that is subsampled gets the count that matches that frequency. Any other keeps
    its total count, capped so that it is still not subsampled.
    """
    total, tokens = counts.sum(), max(latest.sum(), 1)
    if not sample or not total:
        return Subsampling(counts, 0, 1)
    threshold = sample if sample < 1 else int(sample * _KEPT_WHOLE) / tokens  # from 1, a count
    edge = threshold * _KEPT_WHOLE
    scaled = np.where(frequencies > edge, frequencies * total, np.minimum(counts, edge * total))
    counts = np.maximum(np.rint(scaled), counts > 0).astype(np.int64)
    ratios = threshold / np.maximum(frequencies, threshold)
    kept = latest @ np.minimum(1, np.sqrt(ratios) + ratios)
    return Subsampling(counts, min(1, threshold * total / counts.sum()), kept / tokens)
