"""The questions that held-out sequences ask: a history, and the item that is to be found."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2v.corpus.idfile import Ids
from w2v.corpus.interning import LINE_END
from w2v.recommend.ranking import History

_LONGEST_HISTORY = 10_000


@dataclass(frozen=True, eq=False)
class Steps:
    """Step s asks for ids[places[s]]. Ids from `known` up are items that the model lacks."""

    ids: Ids
    known: int
    places: NDArray[np.intp]
    of_baskets: bool

    @classmethod
    def of(cls, ids: Ids, known: int, of_baskets: bool) -> "Steps":
        """Every item that follows a different one; or in a basket, every one that is not alone."""
        if of_baskets:  # as a sorted set, so that the order of the rows cannot matter
            is_end = ids == LINE_END
            baskets = np.cumsum(is_end) - is_end
            keys = np.unique(baskets << 32 | ids.view(np.uint32))  # by basket, then by item
            ids = keys.astype(np.int32)
        before, after = np.append(LINE_END, ids[:-1]), np.append(ids[1:], LINE_END)
        is_step = (before != LINE_END) & (before != ids) | (of_baskets & (after != LINE_END))
        return cls(ids, known, np.flatnonzero(is_step & (ids != LINE_END)), of_baskets)

    @property
    def answers(self) -> Ids:
        """The item that each step asks for."""
        return self.ids[self.places]

    def histories(self, last_only: bool = False) -> Iterator[History]:
        """The known items before each step; or the rest of its basket."""
        ends = np.append(-1, np.flatnonzero(self.ids == LINE_END))
        lines = np.searchsorted(ends, self.places) - 1
        for place, start, stop in zip(self.places, ends[lines] + 1, ends[lines + 1], strict=True):
            items = self.ids[max(start, place - _LONGEST_HISTORY) : place]
            if self.of_baskets:
                items = np.append(items, self.ids[place + 1 : min(stop, place + _LONGEST_HISTORY)])
            items = items[items < self.known]
            yield items[-1:] if last_only else items
