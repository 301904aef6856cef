"""The two sides of a model, inputs and targets: what each is built from, and its matrices."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import ResolvedConfig

Frequencies = NDArray[np.float64]  # relative ones, after subsampling


class MatrixSpec(NamedTuple):
    """All that decay, merging and memory planning know of a matrix of weights."""

    side: Literal["input", "output"]
    width: int
    updates: Frequencies  # expected of each row: for one input row, or for one pair
    decays: bool = True  # whether weight decay shrinks it
    # Whether its rows' lengths count in the other side's curvature, which limits a merge.
    sets_curvature: bool = True

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.updates), self.width

    def times(self, factor: float) -> "MatrixSpec":
        return self._replace(updates=self.updates * factor)


Matrices = dict[str, MatrixSpec]


@dataclass(frozen=True, eq=False)
class _Side:
    config: ResolvedConfig
    frequencies: Frequencies  # of each word

    @property
    def words(self) -> int:
        return len(self.frequencies)

    @property
    def sharers(self) -> int:
        """Threads that update the same weights at once."""
        return 1 if self.config.deterministic else self.config.threads


@dataclass(frozen=True, eq=False)
class InputSide(_Side):
    rows: float  # the mean number of input rows that an example updates
    reach: int  # an example has at most twice so many


@dataclass(frozen=True, eq=False)
class TargetSide(_Side):
    counts: NDArray[np.int64]  # of each word, before subsampling
    pairs: float  # the mean number of predictions in an example
    most_pairs: int
    most_targets: int  # of an example
    is_pooled: bool  # whether an example's input is the mean of its rows
    has_composed_inputs: bool  # whether those rows are copies, which grow stale in a batch
    known_words: int  # that a saved tree or clusters cover; any others are being added
