"""What is to be predicted, and how often: all that the two sides of a model are built from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Settled

Frequencies = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Task:
    config: Settled
    counts: NDArray[np.int64]
    shares: Frequencies  # each word's share of the tokens that subsampling keeps
    reach: int  # the widest radius of a window
    contexts: float  # the mean number of words in a context
    known_words: int  # that a saved tree or clusters cover; any others are being added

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
