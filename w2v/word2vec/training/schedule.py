"""The learning rate's schedule, and how --early-stop shortens it.

The learning rate falls linearly over the epochs. While it is high the weights jitter, so the
held-out loss may stall or rise although the vectors still gain, and a model cut off there is poor.
So early stopping first trains most of the usual epochs. After a stall, it anneals the learning rate
to its final value over a few more, in place of stopping dead.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_PATIENCE = 2  # epochs without a lower held-out loss that make a stall
_UNWATCHED_FRACTION = 2 / 3  # of the default number of epochs
_ANNEALING_FRACTION = 1 / 4  # of the epochs up to the stall


class Schedule(NamedTuple):
    planned: int  # epochs
    first_watched: int | None = None  # the first epoch, from 0, that early stopping may keep

    @classmethod
    def with_early_stopping(cls, planned: int, usual: int) -> "Schedule":
        """`usual` is the default number of epochs for the corpus."""
        return cls(planned, min(planned, math.ceil(_UNWATCHED_FRACTION * usual)) - 1)

    # Each method takes the held-out losses of the epochs so far.

    def best_epoch(self, losses: Sequence[float]) -> int | None:
        if self.first_watched is None or len(losses) <= self.first_watched:
            return None
        return self.first_watched + int(np.argmin(losses[self.first_watched :]))

    def _stall(self, losses: Sequence[float]) -> int:
        """The number of epochs after which the loss first stalled; else all that are planned."""
        if self.first_watched is not None:
            best = self.first_watched
            for epoch in range(best, len(losses)):
                best = epoch if losses[epoch] < losses[best] else best
                if epoch - best >= _PATIENCE:
                    return epoch + 1
        return self.planned

    def epochs(self, losses: Sequence[float]) -> int:
        """How many the run will have."""
        return min(self.planned, math.ceil(self._stall(losses) * (1 + _ANNEALING_FRACTION)))

    def next_span(self, losses: Sequence[float]) -> tuple[float, float]:
        """How far the learning rate has fallen, from 0 to 1, as the next epoch starts and ends."""
        stall, last = self._stall(losses), self.epochs(losses)
        epochs, fallen = [0, stall, last], [0, stall / self.planned, 1]
        start, end = np.interp([len(losses), len(losses) + 1], epochs, fallen).tolist()
        return start, end
