"""What the trainer needs from a way of predicting a target."""

from abc import ABC, abstractmethod
from typing import ClassVar, Protocol

import numpy as np

from w2v.kernels.hot_rows import HotRows
from w2v.kernels.rows import Scratch
from w2v.runtime.arrays import Weights
from w2v.word2vec.batches.batch import BatchStep, Examples
from w2v.word2vec.inputs.pooling import Pooling
from w2v.word2vec.inputs.sides import Frequencies, Matrices, TargetSide
from w2v.word2vec.models.parts import Parts


class Learner(Protocol):
    """One thread's compiled form of a loss."""

    @property
    def outputs(self) -> tuple[HotRows, ...]:
        """For each output matrix, the thread's own copies of its rows, if it keeps any."""

    def learn(
        self, examples: Examples, count: int, pooling: Pooling, step: BatchStep
    ) -> tuple[float, int]:
        """Train `count` examples. Returns the loss of the pairs that it measured, and their number.

        A pair is one input and one target.
        """


class Loss(ABC):
    """A loss owns the output weights, and any tree or clusters. A driver makes it fast."""

    # Whether it is quickest when many inputs share a target, or when many targets share an input.
    takes_many_inputs: ClassVar[bool] = False
    # Whether it measures only one example in every `BatchStep.measure_every`.
    is_sampled: ClassVar[bool] = False
    keeps_hot_rows: ClassVar[bool] = False  # whether it is so quick that threads contend for rows
    # One pair closes about this times the learning rate of its input's distance to the optimum.
    curvature: ClassVar[float] = 2.0

    chance: float  # the loss of one pair before any training
    cost: float  # multiply-adds to score one example
    batch: int  # examples that it trains at a time

    def __init__(self, side: TargetSide, saved: Parts) -> None:
        """`saved` are a model's parts, from which a loss takes its own; none in a fresh run."""
        self.side = side

    @abstractmethod
    def matrices(self) -> Matrices:
        """The output weights, with the updates that one pair gives."""

    @abstractmethod
    def bind(self, weights: Weights, scratch: Scratch) -> Learner:
        """One thread's learner on these weights."""

    def parts(self) -> Parts:
        """Whatever gives these weights their meaning."""
        return {}

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:  # noqa: B027
        """Fill any output matrix that cannot start at zero."""

    def unigram_scores(self) -> dict[str, Frequencies]:
        """The score of each output row under which the loss is the unigram model, if it can be."""
        return {}

    def inherit(self, weights: Weights, earlier: Weights) -> None:
        """Take over the rows of a model that has the first of these words."""
        for name in self.matrices().keys() & earlier.keys():
            weights[name][: len(earlier[name])] = earlier[name]

    def describe(self) -> str | None:
        """A line for the summary."""
        return None
