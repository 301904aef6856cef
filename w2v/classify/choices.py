"""What is chosen from the corpus: the settings that were left open, and the features."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.classify.bags import LabelledText
from w2v.classify.features import FeatureMap, Hashing
from w2v.classify.settings import ClassifierConfig
from w2v.corpus.vocabulary import Vocabulary
from w2v.runtime.arrays import Matrix
from w2v.runtime.machine import usable_cores

_MANY_LABELS = 2_000  # past which scoring them all is too slow
_SEVERAL = 1.05  # labels a document, on average, past which they should not compete
_MAX_DIM = 255  # with the bias, whole cache lines
_SUBWORDS, _RARE_TOKENS = (1, 4), 0.2  # for a corpus that has so many tokens of words seen once
_FEW_WORDS = 1_000  # seen once, which only shows that a corpus is small
_DOCUMENTS_PER_THREAD = 500
_MAX_NGRAMS, _MAX_NUMBERS = 2_000_000, 1 << 27  # rows, and the weights in them
_NGRAM_WEIGHT = 0.5  # against a word's


class Features(NamedTuple):
    words: Vocabulary
    buckets: NDArray[np.int32]
    idf: Matrix

    def mapping(self, config: ClassifierConfig) -> FeatureMap:
        return _mapping(self.words, config, self.buckets, self.idf)


def _mapping(
    words: Vocabulary, config: ClassifierConfig, used: NDArray[np.int32] | None, idf: Matrix
) -> FeatureMap:
    hashing = Hashing.of(config)
    return FeatureMap.of("\n".join([*words.words, ""]).encode(), len(words), hashing, used, idf)


def choose_settings(config: ClassifierConfig, text: LabelledText) -> ClassifierConfig:
    labels, documents, counts = len(text.labels), text.labelled, text.tokens.counts
    has_several = text.labels.counts.sum() > _SEVERAL * documents
    loss = config.loss or (
        "adaptive" if labels > _MANY_LABELS else "ova" if has_several else "softmax"
    )
    has_rare_words = np.count_nonzero(counts == 1) > max(_FEW_WORDS, _RARE_TOKENS * counts.sum())
    subwords = config.subwords or (_SUBWORDS if has_rare_words else None)
    return replace(
        config,
        loss=loss,
        dim=config.dim or _MAX_DIM,
        keeps_dim=config.dim is not None,
        epochs=config.epochs or int(np.clip(round(6 * (1e4 / documents) ** 0.25), 4, 20)),
        lr=config.lr or 0.5,
        subwords=None if subwords == "none" else subwords,
        threads=config.threads or min(usable_cores(), math.ceil(documents / _DOCUMENTS_PER_THREAD)),
    )


def choose_features(
    config: ClassifierConfig, text: LabelledText, more: list[str], width: int
) -> Features:
    """The corpus's words, any `more`, and the n-grams that occur, or the commonest of them."""
    words = text.text.vocabulary(config.min_count, config.max_vocab)
    known = set(words.words)
    more = [word for word in more if word not in known and [word] == word.split()]
    words = Vocabulary(words.words + more, np.pad(words.counts, (0, len(more))))
    has_ngrams = config.word_ngrams > 1 or bool(config.subwords)
    every = _mapping(words, config, None, np.ones(1, np.float32))
    counts = text.document_counts(every, len(words) + config.buckets * has_ngrams)
    used = np.flatnonzero(counts[len(words) :] >= max(1, config.min_count))
    having = counts[len(words) + used]
    most = min(_MAX_NGRAMS, _MAX_NUMBERS // width)
    if len(used) > most:
        is_kept = having > np.partition(having, -most - 1)[-most - 1]
        used, having = used[is_kept], having[is_kept]
    # The last is for any feature that has no row.
    idf = 1 + np.log(
        (1 + text.labelled) / (1 + np.concatenate([counts[: len(words)], having, [0]]))
    )
    idf[len(words) :] *= _NGRAM_WEIGHT
    return Features(words, used.astype(np.int32), idf.astype(np.float32))
