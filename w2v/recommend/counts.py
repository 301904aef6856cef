"""What an item model keeps beside its weights, for `recommend` and for its baselines."""

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Config
from w2v.corpus.idfile import Ids
from w2v.corpus.interning import LINE_END
from w2v.corpus.reader import Corpus
from w2v.recommend.cooccurrence import Occurrences, add_earlier, sample_of
from w2v.recommend.ranking import Cooccurrences, Ranker, tie_breakers
from w2v.recommend.recommending import DEFAULT_RECENCY, ItemCounts
from w2v.word2vec.models.parts import Parts, part_in, with_parts, without
from w2v.word2vec.models.words import WordModel

_RECENCIES = (DEFAULT_RECENCY, 0.3, 0.7, 0.85)  # the first wins a tie
_HOLD_ONE_IN, _STRETCH = 10, 200
_MIN_STEPS, _MAX_STEPS, _MAX_SCORES = 200, 4_000, 1 << 27
_LOOK_BACK = 200
_EARLIER = "earlier_"  # before the names of the counts of --init, until they are added


def count_items(ids: Ids, items: int, config: Config) -> ItemCounts:
    found = Occurrences(ids, items, config.window)
    followers = (None, None) if config.has_baskets else found.followers()
    return ItemCounts(*found.companions(), *followers)


def counts_to_carry(earlier: WordModel) -> Parts:
    """A model's counts, for a run that continues it."""
    items = earlier.recommender.items
    if items.together and items.companion_counts is None:  # version 1: scale its 1 / rank
        estimated = items.together.counts * earlier.counts[:, None].astype(np.float32)
        items = items._replace(companion_counts=estimated)
    items = items._replace(popularity=earlier.recommender.popularity, recency=None)
    return with_parts({}, items, prefix=_EARLIER)


def with_item_counts(parts: Parts, corpus: Corpus, config: Config) -> Parts:
    """The parts with the corpus's counts, to which those of an earlier model are added.

    They depend on no weight, so they are made before training, and every checkpoint has them.
    """
    if part_in(parts, ItemCounts):
        return parts
    (ids, scale), counts = sample_of(corpus.ids), corpus.vocabulary.counts
    recency = None if config.has_baskets else np.array([_best_recency(ids, counts, config)])
    items = count_items(ids, len(counts), config)
    earlier = part_in(parts, ItemCounts, _EARLIER) or ItemCounts()
    for new, old in ((items.together, earlier.together), (items.after, earlier.after)):
        if new:
            np.multiply(new.counts, scale, out=new.counts)
            if old:
                add_earlier(new, old)
    if (popularity := earlier.popularity) is not None:
        earlier_counts = np.pad(popularity, (0, len(counts) - len(popularity)))
        items = items._replace(popularity=counts + earlier_counts)
    return with_parts(without(parts, _EARLIER), items._replace(recency=recency))


def _best_recency(ids: Ids, counts: NDArray[np.int64], config: Config) -> float:
    """By the hits of forward counts on held-out stretches. The vectors have seen every step."""
    is_held = np.resize(np.arange(_STRETCH * _HOLD_ONE_IN) < _STRETCH, len(ids))
    items, is_end = len(counts), ids == LINE_END
    steps = 1 + np.flatnonzero(is_held[1:] & ~is_end[1:] & ~is_end[:-1])
    if len(steps) < _MIN_STEPS:
        return DEFAULT_RECENCY
    most = np.clip(_MAX_SCORES // items, _MIN_STEPS, _MAX_STEPS)
    steps, ends = steps[:: -(-len(steps) // most)], np.append(-1, np.flatnonzero(is_end))
    starts = np.maximum(ends[np.searchsorted(ends, steps) - 1] + 1, steps - _LOOK_BACK)
    histories = [ids[start:step] for start, step in zip(starts, steps, strict=True)]
    rest = Occurrences(np.where(is_held, np.int32(LINE_END), ids), items, config.window)
    base, counted = tie_breakers(counts), Cooccurrences(*rest.followers())
    answers = ids[steps].tolist()

    def hits(recency: float) -> int:
        found = Ranker(items, recency, (), base, counted).rank(histories, 10)
        return sum(answer in best for (best, _), answer in zip(found, answers, strict=True))

    return max(_RECENCIES, key=hits)
