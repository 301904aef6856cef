"""What the trainer needs from a way of predicting a word."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from w2v.inputs.sides import Frequencies, Task
from w2v.kernels.rows import Scratch, Weights
from w2v.models.parts import Parts


class Loss(ABC):
    """A loss owns its tables and the shapes of its output weights. A driver makes it fast."""

    chance: float  # the loss of one pair before any training
    cost: float  # multiply-adds to score one window
    batch: int  # windows that it trains at a time
    curvature = 2.0  # one pair closes about this times the rate of its input's gap to the optimum
    is_sampled = False  # whether it measures only one window in `Step.measure_every`
    keeps_hot_rows = False  # whether it is quick enough for threads to fight over rows

    def __init__(self, task: Task, saved: Parts) -> None:
        """`saved` are a model's parts, from which a loss takes its own; none in a fresh run."""
        self.task = task

    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, int]]:
        """The output matrices, by name."""

    @abstractmethod
    def visits(self) -> dict[str, Frequencies]:
        """The expected updates of each row of those matrices, for one pair."""

    @abstractmethod
    def bind(self, weights: Weights, scratch: Scratch) -> Any:
        """One thread's learner on these weights, as `engine.train_chunks` takes it."""

    def record(self, parts: Parts) -> Parts:
        """The parts, with whatever gives these weights their meaning."""
        return parts

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:  # noqa: B027
        """Fill any output matrix that cannot start at zero."""

    def unigram_scores(self) -> dict[str, Frequencies]:
        """The score of each output row under which the loss is the unigram model, if it can be."""
        return {}

    def inherit(self, weights: Weights, earlier: Weights) -> None:
        """Take over the rows of a model that has the first of these words."""
        for name in self.shapes().keys() & earlier.keys():
            weights[name][: len(earlier[name])] = earlier[name]

    def describe(self) -> str | None:
        """A line for the summary."""
        return None
