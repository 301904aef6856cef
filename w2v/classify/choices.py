"""What is chosen from the corpus: the settings that were left open, and the features.

Character n-grams serve misspellings and new words. The longer and the more plentiful the documents,
the less they add, so the frequent words go without. Lengths that the user gives apply to every
word. A --dim that the user gives is the width of `embed`, padded with zeros if need be.
"""

import math
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.classify.bags import LabelledText
from w2v.classify.features import FeatureMap, Hashing
from w2v.classify.settings import ClassifierConfig
from w2v.classify.spelling import NO_SPELLINGS, Spellings
from w2v.config.catalogue import LABEL_LOSSES
from w2v.corpus.vocabulary import Vocabulary
from w2v.runtime.arrays import Matrix
from w2v.runtime.machine import usable_cores
from w2v.vectors.subwords import hash_keys

Numbers = NDArray[np.int64]

_MANY_LABELS = 2_000  # past which scoring them all is too slow
MAX_WIDTH = 255  # with the bias, whole cache lines
_SUBWORDS = (3, 4)
_SUBWORDS_OF_RAW_TOKENS = (1, 4)  # which may be `Film,` or a whole sentence of Chinese
_DOCUMENTS_PER_THREAD = 500
_MAX_NGRAMS, _MAX_NUMBERS = 2_000_000, 1 << 27  # rows, and the weights in them
NGRAM_WEIGHT, SUBWORD_WEIGHT = 0.6, 0.35  # against a word's
# What character n-grams may add to the training: this share of the other features, and this work.
_SUBWORD_SHARE, _SUBWORD_WORK = 0.3, 4e8
_SUBWORD_WORK_ON_RAW_TOKENS = 2e9  # where they also make up for the tokenizer
_LONG_DOCUMENT = 300  # tokens, at which that is halved: it has enough known words without them
DISCOUNT = 0.75  # a count is about so much lower in new text (Church and Gale 1991)
_ROW_OVERHEAD = 32  # fetching a row costs as much as so many of its numbers


class Features(NamedTuple):
    words: Vocabulary
    buckets: NDArray[np.int32] | None  # those that have a row; with None, all have
    idf: Matrix
    spellings: Spellings = NO_SPELLINGS
    uses: Matrix | None = None  # how often a new corpus of this size would have each

    def mapping(self, config: ClassifierConfig) -> FeatureMap:
        keys = "\n".join([*self.words.words, ""]).encode()
        rest = Hashing.of(config), self.buckets, self.idf, config.takes_mean
        return FeatureMap.of(keys, len(self.words), *rest)

    def keeping(self, rows: NDArray[np.intp], takes_mean: bool) -> "Features":
        """Only these, each with the weight that it had in a bag: more would overfit."""
        assert self.buckets is not None and self.uses is not None
        is_kept = np.zeros(len(self.uses), np.bool_)
        is_kept[rows] = True
        words, ngrams = np.split(is_kept, [len(self.words)])
        share = self.uses[rows].sum() / self.uses.sum() if takes_mean else 1  # of what is averaged
        return Features(
            Vocabulary([*compress(self.words.words, words)], self.words.counts[words]),
            self.buckets[ngrams],
            self.idf[np.append(is_kept, True)] * np.float32(share),
            self.spellings.keeping(is_kept),
            self.uses[is_kept],
        )


def work_of(features: float, epochs: int, width: int) -> float:
    """Of training on so many features, in numbers that are read and written."""
    return features * epochs * (width + _ROW_OVERHEAD)


def choose_loss(config: ClassifierConfig, text: LabelledText) -> ClassifierConfig:
    """Labels compete only if each document has exactly one."""
    is_multi_label = text.labels.counts.sum() > text.labelled or len(text.with_none) > 0
    for_many = "hs" if config.takes_mean else "adaptive"  # fastText has no clusters
    competing = for_many if len(text.labels) > _MANY_LABELS else "softmax"
    loss = config.loss or ("ova" if is_multi_label else competing)
    learns_none = is_multi_label and not LABEL_LOSSES[loss].is_normalised
    return replace(config, loss=loss, learns_none=bool(learns_none))


def choose_settings(config: ClassifierConfig, documents: int) -> ClassifierConfig:
    subwords = _SUBWORDS_OF_RAW_TOKENS if config.takes_mean else _SUBWORDS
    return replace(
        config,
        dim=config.dim or MAX_WIDTH,
        keeps_dim=config.dim is not None,
        epochs=config.epochs or int(np.clip(round(6 * (1e4 / documents) ** 0.25), 4, 20)),
        lr=config.lr or 0.5,
        subwords=None if config.subwords == "none" else config.subwords or subwords,
        sums_subwords=not config.takes_mean,
        threads=config.threads or min(usable_cores(), math.ceil(documents / _DOCUMENTS_PER_THREAD)),
    )


def vocabulary_of(config: ClassifierConfig, text: LabelledText, more: list[str]) -> Vocabulary:
    words = text.text.vocabulary(config.min_count, config.max_vocab)
    known = set(words.words)
    more = [word for word in more if word not in known]
    return Vocabulary(words.words + more, np.pad(words.counts, (0, len(more))))


def count_words_and_phrases(
    config: ClassifierConfig, text: LabelledText, words: Vocabulary
) -> list[NDArray[np.int32]]:
    """How many documents have each word, and a word n-gram in each bucket."""
    every = Features(words, None, np.ones(1, np.float32)).mapping(replace(config, subwords=None))
    return np.split(text.document_counts(every, len(words) + config.buckets), [len(words)])


def subword_budget(
    config: ClassifierConfig, text: LabelledText, others: int, width: int, spelt_once: int = 0
) -> float:
    """How many character n-grams the documents may have in all, beside so many other features."""
    work = _SUBWORD_WORK_ON_RAW_TOKENS if config.takes_mean else _SUBWORD_WORK
    budget = spelt_once + _SUBWORD_SHARE * others + work / work_of(1, config.epochs, width)
    return budget / (1 + (text.text.stats.tokens / text.documents / _LONG_DOCUMENT) ** 4)


def choose_features(
    config: ClassifierConfig, text: LabelledText, more: list[str], width: int, may_fade: bool
) -> Features:
    """The corpus's words, any `more`, and the n-grams that occur, or the commonest of them."""
    words = vocabulary_of(config, text, more)
    of_words, of_buckets = count_words_and_phrases(config, text, words)
    phrases = np.flatnonzero(of_buckets > 0)  # the buckets of the word n-grams

    owners, subwords = _subwords(words.words, config)
    np.add.at(of_buckets, subwords, of_words[owners])  # a little high, where words share a document
    if may_fade:
        others = int(of_words.sum()) + int(of_buckets[phrases].sum())
        budget = subword_budget(config, text, others, width)
        is_spelt = _rarest(of_words, np.bincount(owners, minlength=len(words)), budget)[owners]
        owners, subwords = owners[is_spelt], subwords[is_spelt]

    used = commonest(np.append(phrases, subwords), of_buckets, config.min_count, width)
    documents = len(text.taught)
    having = np.concatenate([of_words, of_buckets[used], [0]])  # the last is for any other feature
    idf = (1 + np.log((1 + documents) / (1 + np.minimum(having, documents)))).astype(np.float32)
    is_phrase = np.append(places_among(used, phrases) >= 0, True)
    idf[len(words) :] *= np.where(is_phrase, NGRAM_WEIGHT, SUBWORD_WEIGHT)

    places = places_among(subwords, used)
    has_row = places >= 0
    rows = len(words) + places[has_row]
    spellings, idf[: len(words)] = Spellings.of(len(words), owners[has_row], rows, idf)
    # New text needs a character n-gram only for a new word, so count the words that have it.
    in_words = np.bincount(rows, minlength=len(having))[len(words) :]
    having[len(words) :] = np.where(is_phrase, having[len(words) :], in_words)
    uses = np.maximum(having[:-1] - DISCOUNT, 0).astype(np.float32)
    return Features(words, used.astype(np.int32), idf, spellings, uses)


def places_among(buckets: Numbers, among: Numbers) -> Numbers:
    """Where each is among some that are in order, or -1."""
    order, places = np.argsort(buckets), np.empty(len(buckets), np.int64)
    places[order] = np.searchsorted(among, buckets[order])  # many times faster in order
    return np.where(np.append(among, -1)[places] == buckets, places, -1)


def _subwords(words: list[str], config: ClassifierConfig) -> tuple[Numbers, Numbers]:
    """Each character n-gram's word, and its bucket. A single character is its own n-gram."""
    longer = np.flatnonzero([len(word) > 1 for word in words])
    if not config.subwords or not len(longer):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    keys = [words[word].encode() for word in longer.tolist()]
    starts, buckets = hash_keys(keys, config.subwords, config.buckets)
    return np.repeat(longer, np.diff(starts)), buckets.astype(np.int64)


def _rarest(documents: NDArray[np.int32], ngrams: Numbers, budget: float) -> NDArray[np.bool_]:
    """The words whose n-grams fit in a budget of features.

    A frequent word costs the most and gains the least, since its own row is well trained.
    """
    order = np.argsort(documents, kind="stable")
    fits = np.empty(len(order), np.bool_)
    fits[order] = np.cumsum((documents * ngrams)[order]) <= budget
    return fits


def commonest(buckets: Numbers, having: NDArray[np.int32], min_count: int, width: int) -> Numbers:
    """Those that enough documents have, as far as memory allows: in order, and once each."""
    buckets = np.sort(buckets)
    used = buckets[(np.diff(buckets, prepend=-1) > 0) & (having[buckets] >= max(1, min_count))]
    most = min(_MAX_NGRAMS, _MAX_NUMBERS // width)
    return (
        np.sort(used[np.argsort(-having[used], kind="stable")[:most]]) if len(used) > most else used
    )
