"""All that changes during a run, and where it comes from."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.arrays import Matrix, Weights
from w2v.word2vec.models.parts import Parts
from w2v.word2vec.training.chunks import Totals
from w2v.word2vec.training.decay import unigram_prior
from w2v.word2vec.training.network import Network


@dataclass
class State:
    """A checkpoint holds all of it."""

    weights: Weights
    offset: Matrix | None = None  # what is subtracted on export, after --freeze
    epochs: list[dict[str, float]] = field(default_factory=list)  # as `Model.epochs` gives them
    totals: Totals = field(default_factory=Totals)  # of the unfinished epoch
    chunk_size: int = 0
    replicas: list[Weights] = field(default_factory=list)  # not yet merged
    best: Weights = field(default_factory=dict)  # for --early-stop
    is_finished: bool = False  # whether no epoch is left


class Origin:
    """Where a fresh run's weights come from. A continued or a resumed run's has more to give."""

    frozen_words = 0
    has_prior = True  # not so for earlier vectors, whose first dimension is like any other
    vectors: Matrix  # those that the words start with, if any are frozen
    known_words = 0  # that its tree or clusters cover, if more are being added

    def parts(self) -> Parts:
        """What the run keeps of an earlier model: a tree or clusters, item counts, a first view."""
        return {}

    def has_vectors(self, words: int) -> NDArray[np.bool_]:
        """Whether each word starts with a trained vector."""
        return np.zeros(words, np.bool_)

    def state(self, network: Network) -> State:
        weights = network.new_weights()
        for name, firsts in unigram_prior(network).items():
            weights[name][:, 0] += firsts
        return State(weights)
