"""What an item model keeps beside its weights, for `recommend` and for its baselines.

That is each item's most frequent neighbours, with their counts. They are counted one item at a
time, so that no V x V table is needed.

An item keeps its 100 commonest companions in the window, and its 50 commonest followers. A follower
counts 1 / its distance. Past 33 million tokens, the counts come from an even sample of that size.
After --init they are added to the earlier model's.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Config
from w2v.corpus.idfile import IdFile, Ids
from w2v.corpus.interning import LINE_END
from w2v.corpus.reader import Corpus
from w2v.kernels.compiler.jit import inlined, kernel
from w2v.recommend.ranking import Cooccurrences, Ranker, tie_breakers
from w2v.recommend.recommending import DEFAULT_RECENCY, ItemCounts
from w2v.runtime.arrays import Matrix
from w2v.runtime.machine import usable_cores
from w2v.runtime.threads import map_in_order
from w2v.word2vec.models.parts import Parts, part_in, with_parts, without
from w2v.word2vec.models.words import WordModel

_RECENCIES = (DEFAULT_RECENCY, 0.3, 0.7, 0.85)  # the first wins a tie
_HOLD_ONE_IN, _HELD = 10, 200
_MIN_STEPS, _MAX_STEPS, _MAX_SCORES = 200, 4_000, 1 << 27
_LOOK_BACK = 200
_EARLIER = "earlier_"  # before the names of the counts of --init, until they are added
Table = tuple[Ids, Matrix]  # a row for each item: its neighbours, most frequent first, and counts
Scratch = tuple[NDArray[np.float64], Ids]  # a tally for each item, and the items with one

MAX_TOKENS = 1 << 25  # a larger corpus is sampled, which bounds memory
_STRETCH = 1 << 12  # consecutive tokens in each part of the sample
_COMPANIONS, _FOLLOWERS = 100, 50  # neighbours kept for each item
_WHOLE_LINE = 2_000  # the radius for --window all, capped because the cost is quadratic
_DEFAULT_RADIUS = 5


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
    is_held = np.resize(np.arange(_HELD * _HOLD_ONE_IN) < _HELD, len(ids))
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


def sample_of(file: IdFile) -> tuple[Ids, float]:
    """All the ids, or MAX_TOKENS in evenly spaced stretches; and the factor to scale counts by."""
    if file.length <= MAX_TOKENS:
        return file.read(0, file.length), 1.0
    stretches = np.full((MAX_TOKENS // _STRETCH, _STRETCH + 1), LINE_END, np.int32)
    starts = np.linspace(0, file.length - _STRETCH, len(stretches), dtype=np.int64)
    for stretch, start in zip(stretches, starts.tolist(), strict=True):
        stretch[:-1] = file.read(start, start + _STRETCH)
    return stretches.reshape(-1), file.length / MAX_TOKENS


class _Index(NamedTuple):
    """An inverted index: item w occurs in `ids` at places[starts[w]:starts[w + 1]]."""

    ids: Ids
    places: Ids
    starts: NDArray[np.intp]


class Occurrences:
    """Counts the neighbours of every item in a corpus."""

    def __init__(self, ids: Ids, items: int, window: int | str | None) -> None:
        self._index = _Index(ids, np.empty(len(ids), np.int32), np.zeros(items + 1, np.intp))
        _fill_index(self._index)
        self._items = items
        self._radius = window if isinstance(window, int) else None

    def companions(self) -> Table:
        """Counted within the window, on both sides."""
        return self._table(_COMPANIONS, self._radius or _WHOLE_LINE, False)

    def followers(self) -> Table:
        """Counted within the window after the item, each as 1 / its distance."""
        return self._table(_FOLLOWERS, self._radius or _DEFAULT_RADIUS, True)

    def _table(self, width: int, radius: int, forward: bool) -> Table:
        threads, shape = usable_cores(), (self._items, width)
        table = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)

        def count(first: int) -> None:
            items = np.arange(first, self._items, threads)
            _count(self._index, items, radius, forward, _scratch(self._items), table)

        list(map_in_order(count, range(threads)))
        return table


def add_earlier(table: Table, earlier: Table) -> None:
    """Add the counts of an earlier log, whose items are the first of these."""
    _add(table, (np.array(earlier[0]), np.array(earlier[1])), _scratch(len(table[0])))


def _scratch(items: int) -> Scratch:
    return np.zeros(items), np.zeros(items, np.int32)


@kernel
def _fill_index(index: _Index) -> None:
    """A counting sort. Each of `starts` goes up to its item's end, and down again as that fills."""
    ids, places, starts = index
    for item in ids:
        if item >= 0:
            starts[item] += 1
    for item in range(1, len(starts)):
        starts[item] += starts[item - 1]
    for place in range(len(ids) - 1, -1, -1):
        if ids[place] >= 0:
            starts[ids[place]] -= 1
            places[starts[ids[place]]] = place


@inlined
def _tally(tally: NDArray[np.float64], seen: Ids, count: int, other: int, weight: float) -> int:
    """Add to a neighbour's tally. Returns the new length of seen[:count], their list."""
    if tally[other] == 0:
        seen[count] = other
        count += 1
    tally[other] += weight
    return count


@inlined
def _keep_best(best: Ids, counts: Matrix, tally: NDArray[np.float64], seen: Ids) -> None:
    """Insertion-sort the top neighbours into `best`, with ties by id. Then clear the tally."""
    filled = 0
    for other in seen:
        place = filled
        filled = min(filled + 1, len(best))
        while place > 0 and (tally[other], best[place - 1]) > (tally[best[place - 1]], other):
            if place < len(best):
                best[place] = best[place - 1]
            place -= 1
        if place < len(best):
            best[place] = other
    for place in range(filled):
        counts[place] = tally[best[place]]
    for other in seen:
        tally[other] = 0


@kernel
def _count(
    index: _Index,
    items: NDArray[np.intp],
    radius: int,
    forward: bool,
    scratch: Scratch,
    table: Table,
) -> None:
    """Fill the table's rows for these items. A window stops at LINE_END, which is negative."""
    ids, places, starts = index
    tally, seen = scratch
    others, counts = table
    for item in items:
        count = 0
        for place in places[starts[item] : starts[item + 1]]:
            for side in range(1 if forward else -1, 2, 2):  # -1 is left, and 1 is right
                at = place + side
                while 0 <= at < len(ids) and ids[at] >= 0 and abs(at - place) <= radius:
                    if ids[at] != item:
                        weight = 1 / (at - place) if forward else 1.0
                        count = _tally(tally, seen, count, ids[at], weight)
                    at += side
        _keep_best(others[item], counts[item], tally, seen[:count])


@kernel
def _add(table: Table, earlier: Table, scratch: Scratch) -> None:
    others, counts = table
    old_others, old_counts = earlier
    tally, seen = scratch
    for item in range(len(old_others)):
        count = 0
        for row, weights in ((others[item], counts[item]), (old_others[item], old_counts[item])):
            for place in range(len(row)):
                if 0 <= row[place] < len(tally) and weights[place] > 0:
                    count = _tally(tally, seen, count, row[place], weights[place])
        _keep_best(others[item], counts[item], tally, seen[:count])
