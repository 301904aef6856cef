"""The task of learning words from their windows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from w2v.config.catalogue import LOSSES
from w2v.config.settings import Config, ResolvedConfig
from w2v.corpus.idfile import Ids
from w2v.corpus.reader import Corpus
from w2v.kernels.compiler.jit import kernel
from w2v.runtime.errors import NothingToLearnError
from w2v.runtime.machine import usable_cores
from w2v.runtime.threads import map_in_order
from w2v.word2vec.models.parts import Parts, with_parts
from w2v.word2vec.models.words import WordModel
from w2v.word2vec.training import summary
from w2v.word2vec.training.chunks import check_loss
from w2v.word2vec.training.decay import DecayingRows, decaying_rows, unigram_prior
from w2v.word2vec.training.heldout import HeldOut, perplexity_of
from w2v.word2vec.training.network import WordNetwork
from w2v.word2vec.training.trainer import Origin, State, Task

Mask = NDArray[np.bool_]

_DIVERGED_HELD_OUT = 100  # times the loss of an untrained model


@dataclass(frozen=True, eq=False)
class WordTask(Task):
    unit = "words"

    config: ResolvedConfig
    corpus: Corpus
    origin: Origin = field(default_factory=Origin)
    valid: Corpus | None = None  # on rank 0
    parts: Parts = field(default_factory=dict)  # from the origin, and from the stages before

    @classmethod
    def of(cls, config: Config, corpus: Corpus, cores: int | None = None) -> "WordTask":
        """From scratch, with the defaults that suit the corpus."""
        if corpus.longest_line < 2:
            raise NothingToLearnError(
                "no line has two words of the vocabulary, and windows never cross lines. Put each "
                "sentence or sequence on one line, with spaces between its words, or lower "
                "--min-count."
            )
        sizes = corpus.tokens, len(corpus.vocabulary), cores or usable_cores()
        return cls(config.for_corpus(*sizes), corpus)

    @cached_property
    def network(self) -> WordNetwork:
        words = self.origin.frozen_words, self.origin.known_words
        return WordNetwork(self.config, self.corpus, self.parts, *words)

    @cached_property
    def _coverage(self) -> tuple[Mask, Mask]:
        """Whether the corpus trains each word, and whether it will have a vector at all."""
        is_trained = trained_words(self.corpus, self.config.direction)
        had_vector = self.origin.has_vectors(len(is_trained))
        return is_trained, had_vector | self.network.embedding.has_trained_rows(is_trained)

    @property
    def decaying_rows(self) -> DecayingRows:
        is_trained, has_vector = self._coverage
        prior = unigram_prior(self.network) if self.origin.has_prior else {}
        return decaying_rows(self.network, has_vector & ~is_trained, prior)

    @cached_property
    def _held_out(self) -> HeldOut | None:
        return HeldOut(self.config, self.valid, self.network.layout) if self.valid else None

    def announce(self, cores: int) -> None:
        _ = self._held_out  # which refuses a text that it cannot score, before any training
        summary.describe_plan(self.network, cores)

    def validate(self, state: State, pause: Callable[[], bool]) -> dict[str, float] | None:
        if not self._held_out:
            return {}
        if not (totals := self._held_out.score(state.weights, self.config.threads, pause=pause)):
            return None
        check_loss(self.network, loss := totals.mean_loss, len(state.epochs), _DIVERGED_HELD_OUT)
        if LOSSES[self.config.loss].is_normalised:
            return {"valid_loss": loss, "valid_perplexity": perplexity_of(loss)}
        return {"valid_loss": loss}

    def model(self, state: State) -> WordModel:
        network, words, stats = self.network, self.corpus.vocabulary, self.corpus.stats
        composed = network.embedding.word_vectors(state.weights)
        if composed is not None and network.frozen_words:  # free of rounding
            composed[network.frozen] = self.origin.vectors[network.frozen]
        untrained = np.flatnonzero(~self._coverage[1]).astype(np.int32)
        parts = with_parts(
            {**self.parts, **network.layout},
            composed=composed,
            offset=state.offset,
            untrained=untrained if len(untrained) else None,
        )
        sizes = {"lines": stats.lines, "tokens": stats.tokens, "vocabulary": len(words)}
        content = words.words, words.counts, state.weights, parts
        return WordModel(self.config, *content, sizes, state.epochs)


def trained_words(corpus: Corpus, direction: str) -> Mask:
    """Whether each word's input vector has another word to predict. Forward, one must follow it."""
    has_next, has_previous = np.zeros((2, len(corpus.vocabulary)), np.bool_)
    blocks = (ids for _, ids in corpus.ids.overlapping_blocks())
    list(map_in_order(_mark_neighbours.bind(has_next, has_previous), blocks))
    return has_next if direction == "forward" else has_next | has_previous


@kernel
def _mark_neighbours(has_next: Mask, has_previous: Mask, ids: Ids) -> None:
    for place in range(1, len(ids)):
        first, second = ids[uint64(place - 1)], ids[uint64(place)]
        if first == second or min(first, second) < 0:  # a line's end is negative
            continue
        # Threads that only read a mark do not fight over its cache line.
        if not (has_next[uint64(first)] and has_previous[uint64(second)]):
            has_next[uint64(first)] = has_previous[uint64(second)] = True
