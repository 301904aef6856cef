"""What the trainer needs from a way of predicting a word."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config import Config
from w2v.kernels.rows import Scratch, Weights

Shares = NDArray[np.float64]
Structure = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Task:
    """What is to be predicted, and how often."""

    config: Config
    counts: NDArray[np.int64]
    shares: Shares  # each word's share of the tokens that subsampling keeps
    reach: int  # the widest radius of a window
    contexts: float  # the mean number of words in a context

    @property
    def sharers(self) -> int:
        """Threads that update the same weights at once."""
        return 1 if self.config.deterministic else self.config.threads or 1

    @property
    def pairs(self) -> float:
        """Predictions in a window."""
        return 1 if self.config.arch == "cbow" else self.contexts


class Loss(ABC):
    """A loss owns its tables, the shapes of its output weights, and its compiled loop."""

    structure: Structure  # tables that give the weights their meaning; saved with the model
    chance: float  # the loss of one pair before any training
    cost: float  # multiply-adds to score one window
    batch = 1  # windows whose inputs it holds at once
    keeps_hot_rows = False  # whether it is quick enough for threads to fight over rows
    is_normalised = True  # whether exp(loss) is a perplexity

    def __init__(self, task: Task, structure: Structure | None = None) -> None:
        """`structure` is a saved model's tables, from which a loss takes its own."""
        self.task, self.structure = task, {}

    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, int]]:
        """The output matrices, by name."""

    @abstractmethod
    def visits(self) -> dict[str, Shares]:
        """The expected updates of each row of those matrices, for one pair."""

    @abstractmethod
    def bind(self, weights: Weights, scratch: Scratch) -> Any:
        """One thread's learner on these weights."""

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:  # noqa: B027
        """Fill any output matrix that cannot start at zero."""

    def describe(self) -> str | None:
        """A line for the summary."""
        return None
