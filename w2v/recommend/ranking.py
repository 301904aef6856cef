"""The top k items for many histories at once, by vectors, by counts, or by both.

    score(item) = base[item] + mean over h of (weight * x[h] . y[item] + boost(count[h, item]))

h runs over the history's items, and one that is a steps back is weighted by recency^a. The counts
are of co-occurrence, and there may be several dot products, or none.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.arrays import Matrix
from w2v.vectors.search import top_k

History = NDArray[np.int32]  # ids, oldest first
Ranked = tuple[list[int], list[float]]

_OLDEST = 20  # with a recency below 1, only this many of the latest items count
_SCORES_PER_BLOCK, _ITEMS_PER_BLOCK = 1 << 20, 1 << 15
_SCORES_PER_PRODUCT = 1 << 25  # a matrix product is fast only for many histories at once


class Cooccurrences(NamedTuple):
    """Item i occurred counts[i, j] times with others[i, j]. A row is padded with -1 and 0."""

    others: NDArray[np.int32]
    counts: Matrix


class Product(NamedTuple):
    """One term of the score: weight * x[h] . y[item]. Or `y` gives the scores of x's means."""

    x: Matrix
    y: Matrix | Callable[[Matrix], Matrix]
    weight: float = 1.0

    def scores(self, means: Matrix) -> Matrix:
        return self.y(means) if callable(self.y) else means @ self.y.T


def as_frequencies(counts: Matrix) -> Matrix:
    """Each row of counts, divided by its sum."""
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), np.float32(1e-9))


def tie_breakers(popularity: NDArray[np.int64]) -> Matrix:
    """Scores that order items by popularity, and are too small to outweigh any other."""
    return (-1e-15 * np.argsort(np.argsort(-popularity, kind="stable"))).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Ranker:
    """The formula above, for `size` items."""

    size: int
    recency: float = 1.0
    products: tuple[Product, ...] = ()
    base: Matrix | None = None
    counted: Cooccurrences | None = None
    boost: Callable[[Matrix], Matrix] = as_frequencies
    keeps_seen: bool = False
    untrained: NDArray[np.intp] | tuple[()] = ()  # items that say nothing about what comes next

    def rank(self, histories: Iterable[History], k: int) -> Iterator[Ranked]:
        """The ids and scores of the top k for each history. Each must have a trained item."""
        for block in self._blocks(histories):
            lengths = [len(history) for history in block]
            items = np.concatenate(block)
            history_of = np.repeat(np.arange(len(block)), lengths)
            is_trained = ~np.isin(items, self.untrained)
            so_far = np.cumsum(is_trained)
            ages = so_far[np.cumsum(lengths) - 1][history_of] - so_far  # trained items since
            used = is_trained & (ages < (_OLDEST if self.recency < 1 else len(items)))
            scores = self._scores(history_of[used], items[used], self.recency ** ages[used])
            if not self.keeps_seen:
                scores[history_of, items] = -np.inf
            yield from top_k(scores, min(k, self.size))

    def _blocks(self, histories: Iterable[History]) -> Iterator[list[History]]:
        block, items = list[History](), 0
        most = _SCORES_PER_PRODUCT if self.products else _SCORES_PER_BLOCK
        for history in histories:
            block.append(history)
            items += len(history)
            if len(block) * self.size >= most or items >= _ITEMS_PER_BLOCK:
                yield block
                block, items = [], 0
        if block:
            yield block

    def _scores(
        self, history_of: NDArray[np.intp], items: History, decays: NDArray[np.float64]
    ) -> Matrix:
        """A row of scores for each history. `items` are those of one history after another."""
        in_mean = (decays / np.bincount(history_of, decays)[history_of]).astype(np.float32)[:, None]
        firsts = np.flatnonzero(np.diff(history_of, prepend=-1))
        terms = (
            each.scores(np.add.reduceat(each.weight * in_mean * each.x[items], firsts))
            for each in self.products
        )
        scores = next(terms) if self.base is None else np.tile(self.base, (len(firsts), 1))
        for term in terms:
            scores += term
        if self.counted:
            places = self.size * history_of[:, None] + self.counted.others[items]  # padding adds 0
            boosts = in_mean * self.boost(self.counted.counts[items])
            np.add.at(scores.reshape(-1), places.reshape(-1), boosts.reshape(-1))
        return scores
