"""The best items for many histories at once, by vectors, by counts, or by both.

    score(item) = base(item) + mean over the history's items h of (products + boost(n_h,item))

A product is weight * x_h . y_item, n is a sparse table of counts, and the mean weights an item of
age a by recency^a.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.models.parts import Neighbours
from w2v.vectors.search import Matrix, largest

History = NDArray[np.int32]  # ids, oldest first
Ranked = tuple[list[int], list[float]]

_OLDEST = 20  # items that count, where older ones weigh less
_SCORES_PER_BLOCK, _ITEMS_PER_BLOCK = 1 << 25, 1 << 15


class Product(NamedTuple):
    x: Matrix
    y: Matrix
    weight: float = 1.0


def as_frequencies(counts: Matrix) -> Matrix:
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), np.float32(1e-9))


def tie_breakers(popularity: NDArray[np.int64]) -> Matrix:
    """Scores that order items by popularity, and are too small to outweigh any other."""
    return (-1e-15 * np.argsort(np.argsort(-popularity, kind="stable"))).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Ranker:
    size: int
    recency: float = 1.0
    products: tuple[Product, ...] = ()
    base: Matrix | None = None
    counted: Neighbours | None = None
    boost: Callable[[Matrix], Matrix] = as_frequencies
    keeps_seen: bool = False
    untrained: NDArray[np.intp] | tuple[()] = ()  # items that say nothing about what comes next

    def rank(self, histories: Iterable[History], k: int) -> Iterator[Ranked]:
        """The ids and scores of the top k for each history. Each must have a trained item."""
        for block in self._blocks(histories):
            lengths, items = list(map(len, block)), np.concatenate(block)
            owners = np.repeat(np.arange(len(block)), lengths)
            informs = ~np.isin(items, self.untrained)
            so_far = np.cumsum(informs)
            ages = so_far[np.cumsum(lengths) - 1][owners] - so_far
            counts = informs & (ages < (_OLDEST if self.recency < 1 else len(items)))
            scores = self._scores(owners[counts], items[counts], self.recency ** ages[counts])
            if not self.keeps_seen:
                scores[owners, items] = -np.inf
            yield from largest(scores, min(k, self.size))

    def _blocks(self, histories: Iterable[History]) -> Iterator[list[History]]:
        block, items = list[History](), 0
        for history in histories:
            block.append(history)
            items += len(history)
            if len(block) * self.size >= _SCORES_PER_BLOCK or items >= _ITEMS_PER_BLOCK:
                yield block
                block, items = [], 0
        yield from filter(None, [block])

    def _scores(
        self, owners: NDArray[np.intp], items: History, weights: NDArray[np.float64]
    ) -> Matrix:
        shares = (weights / np.bincount(owners, weights)[owners]).astype(np.float32)[:, None]
        firsts = np.flatnonzero(np.diff(owners, prepend=-1))
        terms = (
            np.add.reduceat(weight * shares * x[items], firsts) @ y.T
            for x, y, weight in self.products
        )
        scores = next(terms) if self.base is None else np.tile(self.base, (len(firsts), 1))
        for term in terms:
            scores += term
        if self.counted:
            places = self.size * owners[:, None] + self.counted.others[items]  # padding adds 0
            boosts = shares * self.boost(self.counted.counts[items])
            np.add.at(scores.reshape(-1), places.reshape(-1), boosts.reshape(-1))
        return scores
