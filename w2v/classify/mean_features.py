"""The features of a classifier in fastText's form, and the weight of each.

There a repeated word counts in full, so a frequent one must weigh almost nothing: its idf is
log(documents / those that have it), with no 1 added. Every word has all its character n-grams.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from w2v.classify.bags import LabelledText
from w2v.classify.choices import (
    DISCOUNT,
    NGRAM_WEIGHT,
    SUBWORD_WEIGHT,
    Features,
    Numbers,
    commonest,
    count_words_and_phrases,
    subword_budget,
    vocabulary_of,
)
from w2v.classify.parts import LINE_END
from w2v.classify.settings import LABEL_PREFIX, ClassifierConfig
from w2v.corpus.vocabulary import Vocabulary
from w2v.vectors.search import slices
from w2v.vectors.subwords import hash_keys

_WORDS_PER_BLOCK = 1 << 14
# Character n-grams that make less of the features are not worth cutting up every word for.
_LEAST_SUBWORD_SHARE = 0.1
_BUCKETS_PER_NGRAM, _MAX_BUCKETS, _MAX_NUMBERS = 3, 2_000_000, 1 << 26  # in a dense file
_USES_OF_A_VECTOR = 0.1  # of a word that only --init has


def choose_mean_features(
    config: ClassifierConfig, text: LabelledText, more: list[str], width: int, may_fade: bool
) -> tuple[ClassifierConfig, Features]:
    """As `choose_features`. The settings lose their character n-grams if those fade away."""
    found = vocabulary_of(config, text, more)
    own = [(w, n) for w, n in found.items() if w != LINE_END and not w.startswith(LABEL_PREFIX)]
    names, counts = zip((LINE_END, len(text.taught)), *own, strict=True)
    words = Vocabulary([*names], np.array(counts, np.int64))
    of_words, of_phrases = count_words_and_phrases(config, text, words)
    phrases, keys = np.flatnonzero(of_phrases), [word.encode() for word in words.words]

    is_seen = words.counts > 0
    having, occurrences, types = subword_counts(keys, config, [of_words, words.counts, is_seen])
    subwords = np.flatnonzero(types)
    if may_fade:
        others = int(of_words.sum()) + int(of_phrases[phrases].sum())
        # Each distinct word may be spelt once. So text with no spaces keeps all its n-grams.
        budget = subword_budget(config, text, others, width, int(types[subwords].sum()))
        # Those of rare words come first, since a frequent word's own row is well trained.
        subwords = subwords[np.argsort(occurrences[subwords] / types[subwords], kind="stable")]
        subwords = subwords[np.cumsum(having[subwords]) <= budget]
        if having[subwords].sum() < _LEAST_SUBWORD_SHARE * others:
            config, subwords = replace(config, subwords=None), subwords[:0]
    documents, is_spelt = len(text.taught), np.zeros(config.buckets, np.bool_)
    is_spelt[subwords] = True
    # A bucket counts all that falls in it, also a character n-gram that was not chosen.
    of_buckets = of_phrases + having if config.subwords else of_phrases
    used = commonest(np.append(phrases, subwords), of_buckets, config.min_count, width)

    in_documents = np.concatenate([of_words, of_buckets[used], [documents]])
    idf = np.log((1 + documents) / np.clip(in_documents, 1, documents)).astype(np.float32)
    idf[len(words) : -1] *= np.where(is_spelt[used], SUBWORD_WEIGHT, NGRAM_WEIGHT)
    idf[0] = 0  # every document has the line's end
    in_all = np.append(words.counts, of_phrases[used] + occurrences[used] * bool(config.subwords))
    uses = np.maximum(in_all - DISCOUNT, _USES_OF_A_VECTOR).astype(np.float32)
    return config, Features(words, used.astype(np.int32), idf, uses=uses)


def for_dense_file(
    config: ClassifierConfig,
    text: LabelledText,
    more: list[str],
    width: int,
    given: Collection[str],
) -> tuple[ClassifierConfig, Features]:
    """Every bucket has a row there, so they are as few as leaves most n-grams one of their own."""
    config, features = choose_mean_features(config, text, more, width, "subwords" not in given)
    if "buckets" not in given:
        most = min(_MAX_BUCKETS, _MAX_NUMBERS // max(config.dim, width + 1))
        config = replace(
            config,
            buckets=min(_BUCKETS_PER_NGRAM * (len(features.idf) - len(features.words)), most),
        )
        config, features = choose_mean_features(config, text, more, width, "subwords" not in given)
    assert features.buckets is not None
    words, has_ngrams = len(features.words), config.word_ngrams > 1 or bool(config.subwords)
    idf = np.zeros(words + config.buckets * has_ngrams + 1, np.float32)
    idf[np.append(np.arange(words), words + features.buckets)] = features.idf[:-1]
    return config, Features(features.words, None, idf)


def at_usual_length(config: ClassifierConfig, text: LabelledText, features: Features) -> Features:
    """Scaled so that a usual bag has length 1, as with TF-IDF, so one learning rate serves."""
    # So that no bag is longer than 1 while it is measured: a long one would be cut down.
    small = features._replace(idf=features.idf / (features.idf.max() or 1))
    return small._replace(idf=small.idf / np.float32(text.typical_length(small.mapping(config))))


def subword_counts(
    keys: Sequence[bytes], config: ClassifierConfig, amounts: Sequence[NDArray[np.generic]]
) -> list[Numbers]:
    """For each amount that words have: its sum in each bucket, over the n-grams of those words."""
    sums = [np.zeros(config.buckets, np.int64) for _ in amounts]
    spelt = np.flatnonzero([key != LINE_END.encode() for key in keys])
    for some in slices(len(spelt) if config.subwords else 0, _WORDS_PER_BLOCK):
        starts, buckets = hash_keys([keys[i] for i in spelt[some]], config.subwords, config.buckets)
        owners = np.repeat(spelt[some], np.diff(starts))
        for total, amount in zip(sums, amounts, strict=True):
            np.add.at(total, buckets, amount[owners].astype(np.int64))
    return sums
