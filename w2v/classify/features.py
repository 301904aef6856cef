"""A document as a bag of weighted features: its words, word n-grams and character n-grams.

The n-grams are hashed into buckets exactly as fastText does, so that its classifiers work here. The
weights differ. fastText takes the mean of the features' rows. Ours are TF-IDF:

    weight = (1 + log of the count in the document) x idf, scaled so that the bag has length 1

A word n-gram weighs 0.6 of a word, and a character n-gram 0.35. In scripts with no spaces, each
character is a token, and word n-grams are one token longer.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.classify.parts import LINE_END
from w2v.classify.separating import UNSPACED, character_at, kinds_of_characters
from w2v.classify.settings import ClassifierConfig
from w2v.corpus.counting import SPACED, TokenCounter, roles_of
from w2v.corpus.interning import ENDS_LINE, IN_TOKEN, Bytes, Table, id_of
from w2v.kernels.bytes import count_bits
from w2v.kernels.compiler.jit import float32, inlined, int64, routine, uint64
from w2v.runtime.arrays import Matrix

_FASTTEXT_SPACED = roles_of(" \t\v\f\r\0", "\n")
_FNV_OFFSET, _FNV_PRIME = 2166136261, 16777619
_NGRAM_MIXER = uint64(116049371)
_OPENING, _CLOSING = ord("<"), ord(">")
_LINE_END_HASH = 0xD79C9359
_MARGIN = 1 << 11  # more features than one character or one word's end can add
_MERGED, _UNKNOWN = range(2)


class Hashing(NamedTuple):
    """Which n-grams a document has."""

    word_ngrams: int  # the most words in one
    shortest: int  # characters; 0 and 0 for none
    longest: int
    buckets: int
    spells_known_words: bool  # or else their rows hold their character n-grams already
    # From `separating`, if it made the tokens; or else empty. A word of an unspaced script is
    # about two of its tokens, so their n-grams are one longer.
    kinds: Bytes

    @classmethod
    def of(cls, config: ClassifierConfig) -> "Hashing":
        shortest, longest = config.subwords or (0, 0)
        kinds = kinds_of_characters() if config.tokenizer.symbols else np.zeros(0, np.uint8)
        return cls(
            config.word_ngrams, shortest, longest, config.buckets, not config.sums_subwords, kinds
        )

    def most_features(self, size: int) -> int:
        """Of a line of so many bytes. With its marks, `<a>`, a word grows by half at most."""
        lengths = self.longest - self.shortest + 1 if self.longest else 0
        return (size // 2 + 2) * (self.word_ngrams + 3 * lengths)


class FeatureMap(NamedTuple):
    """From features to their rows: first the words', and then those of the buckets in use."""

    tokens: Table
    words: int  # any later token is one of fastText's labels, and no feature
    roles: Bytes
    hashing: Hashing
    # For each 64 buckets: which are in use, and how many before them are. Empty if all are.
    used: NDArray[np.int64]
    idf: Matrix  # by row, and last for a feature that has none
    takes_mean: bool  # as fastText does. It has an `idf` only while we train it.
    line_end: int  # the row of fastText's `</s>`, or -1
    ends_lines: bool = True  # with that token. fastText's inner `predict` may be given none.

    @classmethod
    def of(
        cls,
        keys: bytes,
        words: int,
        hashing: Hashing,
        used: NDArray[np.int32] | None,
        idf: Matrix | None,
        takes_mean: bool,
    ) -> "FeatureMap":
        """`keys` has a token on each line."""
        counter = TokenCounter(threads=1, longest=2**31)
        roles = _FASTTEXT_SPACED if takes_mean else SPACED
        list(counter.encode([keys], roles))
        line_end = counter.ids_of([LINE_END])[0] if takes_mean else -1
        weights = np.zeros(0, np.float32) if idf is None else np.array(idf)
        ranks = np.zeros((0, 2), np.int64) if used is None else _ranked_bits(used, hashing.buckets)
        return cls(
            counter.table, words, roles, hashing, ranks, weights, takes_mean, max(-1, int(line_end))
        )


def _ranked_bits(used: NDArray[np.int32], buckets: int) -> NDArray[np.int64]:
    """A sixteenth of the size of a row number for each bucket, so that it stays in the cache."""
    table = np.zeros((buckets // 64 + 1, 2), np.int64)
    firsts = np.flatnonzero(np.diff(used >> 6, prepend=-1))
    if len(used):
        bits = np.bitwise_or.reduceat(1 << (used & 63).astype(np.int64), firsts)
        table[used[firsts] >> 6] = np.stack([bits, firsts], axis=1)
    return table


class Bag(NamedTuple):
    """One thread's scratch, which holds the features of the latest document."""

    rows: NDArray[np.int32]
    weights: Matrix
    places: NDArray[np.int32]  # a hash table of the rows: 1 + each one's place, or 0
    hashes: NDArray[np.uint64]  # of the latest word, the latest two, ...
    tally: NDArray[np.int64]  # how many of the rows are merged, and how many features had none

    @classmethod
    def allocate(cls, features: FeatureMap, longest_line: int) -> "Bag":
        """A long line's repeats are merged on the way, so it needs room for each row only twice."""
        hashing, used = features.hashing, features.used
        ngrams = int(used[:, 1].max()) + 64 if len(used) else hashing.buckets
        most = min(hashing.most_features(longest_line), 2 * (features.words + ngrams)) + 2 * _MARGIN
        return cls.of_size(most, hashing.word_ngrams + 1)

    @classmethod
    def of_size(cls, most: int, longest_ngram: int) -> "Bag":
        places, hashes = np.zeros(4 * most, np.int32), np.zeros(longest_ngram, np.uint64)
        rows, weights = np.zeros(most, np.int32), np.zeros(most, np.float32)
        return cls(rows, weights, places, hashes, np.zeros(2, np.int64))


@inlined
def _fnv(state: int, byte: int) -> int:
    """One step of 32-bit FNV-1a. fastText sign-extends each byte."""
    return (state ^ int64(np.int8(byte))) * _FNV_PRIME & 0xFFFFFFFF


@inlined
def _add_bucket(features: FeatureMap, bag: Bag, count: int, code: uint64) -> int:
    """List the row of a hash, or -1 if it has none. Returns the new count."""
    place = int64(code % uint64(features.hashing.buckets))
    if len(features.used):
        bits, before = features.used[uint64(place >> 6), 0], features.used[uint64(place >> 6), 1]
        bit = int64(1) << (place & 63)
        place = before + count_bits(bits & bit - 1) if bits & bit else -1 - features.words
    bag.rows[uint64(count)] = features.words + place
    return count + 1


@inlined
def _marked(text: Bytes, at: int, start: int, end: int) -> int:
    """A byte of `<word>`, where the word is text[start:end]."""
    return _OPENING if at < start else _CLOSING if at >= end else int64(text[uint64(at)])


@routine
def _add_subwords(
    features: FeatureMap, bag: Bag, count: int, text: Bytes, start: int, end: int
) -> int:
    for first in range(start - 1, end + 1):
        count = _with_room(bag, count)
        at, code, length = first, int64(_FNV_OFFSET), 0
        starts_a_character = _marked(text, first, start, end) & 0xC0 != 0x80
        while starts_a_character and at <= end and length < features.hashing.longest:
            code, at = _fnv(code, _marked(text, at, start, end)), at + 1
            if _marked(text, at, start, end) & 0xC0 != 0x80:  # the character is whole
                length += 1
                is_a_mark = length == 1 and (first < start or at > end)
                if length >= features.hashing.shortest and not is_a_mark:
                    count = _add_bucket(features, bag, count, uint64(code))
                    # An unknown word counts once in a bag's length, however long it is.
                    has_no_row = bag.rows[uint64(count - 1)] < 0
                    count -= int64(has_no_row and not features.hashing.spells_known_words)
    return count


@inlined
def _add_word_ngrams(features: FeatureMap, bag: Bag, count: int, earlier: int, code: int) -> int:
    """Those that end with the word of this hash, and have up to so many `earlier` words."""
    own = uint64(int64(np.int32(code)))  # fastText sign-extends it
    for more in range(earlier, 0, -1):
        bag.hashes[uint64(more)] = bag.hashes[uint64(more - 1)] * _NGRAM_MIXER + own
        count = _add_bucket(features, bag, count, bag.hashes[uint64(more)])
    bag.hashes[0] = own
    return count


@inlined
def _is_unspaced(kinds: Bytes, text: Bytes, start: int) -> bool:
    is_long = text[uint64(start)] >= 0xE0  # all those scripts take three bytes or more
    return is_long and len(kinds) > 0 and character_at(kinds, text, start)[0] == UNSPACED


@routine
def fill_bag(features: FeatureMap, bag: Bag, text: Bytes, start: int) -> tuple[int, int]:
    """Take the line at `start`. Returns its number of features, and where the next line starts."""
    count, words, known, is_open = int64(0), int64(0), 0, True
    reach, run = features.hashing.word_ngrams - 1, int64(0)  # `run` counts unspaced characters
    bag.tally[_MERGED] = bag.tally[_UNKNOWN] = 0
    while True:
        end, code = start, int64(_FNV_OFFSET)
        while features.roles[text[uint64(end)]] == IN_TOKEN:
            code, end = _fnv(code, int64(text[uint64(end)])), end + 1
        if end > start and is_open:
            row, count = id_of(features.tokens, text, start, end), _with_room(bag, count)
            is_open = row < 0 or row != features.line_end  # fastText reads no further
            if is_open and row < features.words:
                bag.rows[uint64(count)] = row
                count, known = count + 1, known + (row >= 0)
                if features.hashing.longest and (row < 0 or features.hashing.spells_known_words):
                    count = _add_subwords(features, bag, count, text, start, end)
                run = run + 1 if _is_unspaced(features.hashing.kinds, text, start) else 0
                earlier = min(words, reach + int64(run > reach + 1))
                count, words = _add_word_ngrams(features, bag, count, earlier, code), words + 1
        start = end + 1
        if features.roles[text[uint64(end)]] == ENDS_LINE:
            break
    if features.takes_mean:
        if features.ends_lines:
            bag.rows[uint64(count)], earlier = features.line_end, min(words, reach)
            count = _add_word_ngrams(features, bag, count + 1, earlier, int64(_LINE_END_HASH))
        if len(features.idf):
            return _weigh_as_trained(features.idf, bag, _merge(bag, count)), start
        return _weigh_equally(bag, count), start
    # The n-grams of unknown words could only have a row by a collision of hashes.
    count = _merge(bag, count) if known or features.hashing.longest else 0
    return _weigh_by_idf(features.idf, bag, count), start


@inlined
def _with_room(bag: Bag, listed: int) -> int:
    return listed if listed + _MARGIN < len(bag.rows) else _merge(bag, listed)


@routine
def _merge(bag: Bag, listed: int) -> int:
    """Leave each row once, with its count for its weight. Returns how many there are."""
    slots, count = 1, int64(0)
    while slots < 2 * listed:
        slots *= 2
    for slot in range(slots):
        bag.places[uint64(slot)] = 0
    for index in range(listed):
        row = int64(bag.rows[uint64(index)])
        times = bag.weights[uint64(index)] if index < bag.tally[_MERGED] else float32(1)
        if row < 0:
            bag.tally[_UNKNOWN] += 1
            continue
        slot = uint64(row * 0x9E3779B1 >> 16 & slots - 1)
        while bag.places[slot] and bag.rows[uint64(bag.places[slot] - 1)] != row:
            slot = uint64(int64(slot) + 1 & slots - 1)
        if not bag.places[slot]:
            bag.rows[uint64(count)], bag.weights[uint64(count)] = row, 0
            count += 1
            bag.places[slot] = count
        bag.weights[uint64(bag.places[slot] - 1)] += times
    bag.tally[_MERGED] = count
    return count


@inlined
def sum_repeats(bag: Bag, listed: int) -> int:
    """As `_merge`, for rows that were listed with weights."""
    bag.tally[_MERGED] = listed
    return _merge(bag, listed)


@inlined
def _weigh_equally(bag: Bag, listed: int) -> int:
    count, total = int64(0), 0.0
    for index in range(listed):
        row = bag.rows[uint64(count)] = bag.rows[uint64(index)]
        times = bag.weights[uint64(index)] if index < bag.tally[_MERGED] else float32(1)
        bag.weights[uint64(count)] = times
        count, total = count + (row >= 0), total + times * (row >= 0)
    for index in range(count):
        bag.weights[uint64(index)] *= float32(1 / total)
    return count


@inlined
def _weigh_as_trained(idf: Matrix, bag: Bag, listed: int) -> int:
    """The mean, times each row's idf. A row whose idf is 0 only counts in the mean."""
    count, total = int64(0), float32(0)
    for index in range(listed):
        total += bag.weights[uint64(index)]
    for index in range(listed):
        row = bag.rows[uint64(count)] = bag.rows[uint64(index)]
        weight = bag.weights[uint64(index)] * idf[uint64(min(row, len(idf) - 1))] / total
        bag.weights[uint64(count)] = weight
        count += weight > 0
    return count


@inlined
def _weigh_by_idf(idf: Matrix, bag: Bag, count: int) -> int:
    """Unknown features count in the length too, so that a mostly unknown text says little."""
    last = len(idf) - 1
    squares = bag.tally[_UNKNOWN] * idf[uint64(last)] ** 2.0
    for index in range(count):
        times, weight = bag.weights[uint64(index)], idf[uint64(min(bag.rows[uint64(index)], last))]
        bag.weights[uint64(index)] = weight * (1 + math.log(times)) if times > 1 else weight
        squares += bag.weights[uint64(index)] ** 2
    scale = float32(1 / math.sqrt(squares))
    for index in range(count):
        bag.weights[uint64(index)] *= scale
    return count
