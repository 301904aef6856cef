"""What is to be predicted, and how often: all that the two sides of a model are built from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Settled

Shares = NDArray[np.float64]
Tables = Mapping[str, NDArray[Any]]  # a saved model's, by the names in docs/formats.md


@dataclass(frozen=True, eq=False)
class Task:
    config: Settled
    counts: NDArray[np.int64]
    shares: Shares  # each word's share of the tokens that subsampling keeps
    reach: int  # the widest radius of a window
    contexts: float  # the mean number of words in a context

    @property
    def words(self) -> int:
        return len(self.counts)

    @property
    def sharers(self) -> int:
        """Threads that update the same weights at once."""
        return 1 if self.config.deterministic else self.config.threads

    @property
    def pairs(self) -> float:
        """Predictions in a window."""
        return 1 if self.config.arch == "cbow" else self.contexts
