"""The features of a classifier in fastText's form, and the weight of each.

There a repeated word counts in full, so a frequent one must weigh almost nothing: its idf is
log(documents / those that have it), with no 1 added. Every word has all its character n-grams.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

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
    places_among,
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
    counted = vocabulary_of(config, text, more)
    own = [(w, n) for w, n in counted.items() if w != LINE_END and not w.startswith(LABEL_PREFIX)]
    names, counts = zip((LINE_END, len(text.taught)), *own, strict=True)
    words = Vocabulary([*names], np.array(counts, np.int64))
    of_words, of_buckets = count_words_and_phrases(config, text, words)
    phrases, documents = np.flatnonzero(of_buckets > 0), len(text.taught)
    of_phrases = of_buckets[phrases]

    keys = [word.encode() for word in words.words]
    amounts: list[NDArray[Any]] = [of_words, words.counts, words.counts > 0]
    found, (having, occurrences, types) = subword_counts(keys, config, amounts)
    chosen = np.flatnonzero(types)
    if may_fade:
        others = int(of_words.sum()) + int(of_phrases.sum())
        # Each distinct word may be spelt once. So text with no spaces keeps all its n-grams.
        budget = subword_budget(config, text, others, width, int(types.sum()))
        # Those of rare words come first, since a frequent word's own row is well trained.
        chosen = chosen[np.argsort(occurrences[chosen] / types[chosen], kind="stable")]
        chosen = np.sort(chosen[np.cumsum(having[chosen]) <= budget])
        if having[chosen].sum() < _LEAST_SUBWORD_SHARE * others:
            config = replace(config, subwords=None)
            found, having, occurrences, chosen = (
                each[:0] for each in (found, having, occurrences, chosen)
            )
    # A bucket counts all that falls in it, also a character n-gram that was not chosen.
    of_buckets[found] += np.minimum(having, documents).astype(np.int32)
    used = commonest(np.append(phrases, found[chosen]), of_buckets, config.min_count, width)

    in_documents = np.concatenate([of_words, of_buckets[used], [documents]])
    idf = np.log((1 + documents) / np.clip(in_documents, 1, documents)).astype(np.float32)
    idf[len(words) : -1] *= np.where(
        places_among(used, found[chosen]) >= 0, SUBWORD_WEIGHT, NGRAM_WEIGHT
    )
    idf[0] = 0  # every document has the line's end
    of_ngrams = values_at(used, phrases, of_phrases) + values_at(used, found, occurrences)
    uses = np.maximum(np.append(words.counts, of_ngrams) - DISCOUNT, _USES_OF_A_VECTOR).astype(
        np.float32
    )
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
    words = len(features.words)
    idf = np.zeros(words + config.buckets * config.has_ngrams + 1, np.float32)
    idf[np.append(np.arange(words), words + features.buckets)] = features.idf[:-1]
    return config, Features(features.words, None, idf)


def at_usual_length(config: ClassifierConfig, text: LabelledText, features: Features) -> Features:
    """Scaled so that a usual bag has length 1, as with TF-IDF, so one learning rate serves."""
    # So that no bag is longer than 1 while it is measured: a long one would be cut down.
    small = features._replace(idf=features.idf / (features.idf.max() or 1))
    return small._replace(idf=small.idf / np.float32(text.typical_length(small.mapping(config))))


def subword_counts(
    keys: Sequence[bytes], config: ClassifierConfig, amounts: Sequence[NDArray[Any]]
) -> tuple[Numbers, NDArray[np.float64]]:
    """The buckets of these words' character n-grams, and the sums there of each amount."""
    spelt = np.flatnonzero([key != LINE_END.encode() for key in keys])
    blocks = [(np.zeros(0, np.int64), np.zeros((len(amounts), 0)))]
    for some in slices(len(spelt) if config.subwords else 0, _WORDS_PER_BLOCK):
        starts, buckets = hash_keys([keys[i] for i in spelt[some]], config.subwords, config.buckets)
        owners = np.repeat(spelt[some], np.diff(starts))
        blocks.append(_summed(buckets, (amount[owners] for amount in amounts)))
    return _summed(*map(np.hstack, zip(*blocks, strict=True)))


def _summed(
    buckets: NDArray[Any], amounts: Iterable[NDArray[Any]]
) -> tuple[Numbers, NDArray[np.float64]]:
    distinct, places = np.unique(buckets, return_inverse=True)
    return distinct, np.array([np.bincount(places, each, len(distinct)) for each in amounts], float)


def values_at(wanted: NDArray[Any], buckets: Numbers, values: NDArray[Any]) -> NDArray[Any]:
    """The value of each wanted bucket, or 0 if it is not among those."""
    return np.append(values, 0)[places_among(wanted, buckets)]
