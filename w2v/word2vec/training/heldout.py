"""The loss on text that is not trained on.

Every loss is scored on the same pairs: the text is subsampled at the model's rate with a fixed
seed, and each remaining token gets its whole window, unshrunk.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from w2v.config.catalogue import LOSSES
from w2v.config.settings import ResolvedConfig
from w2v.corpus.reader import Corpus
from w2v.kernels.compiler.jit import NO, kernel
from w2v.runtime.arrays import Weights
from w2v.runtime.errors import W2VError
from w2v.runtime.progress import Progress
from w2v.word2vec.batches.windows import WindowSource, context_position, context_size
from w2v.word2vec.models.parts import Parts
from w2v.word2vec.training.chunks import CHUNK_WORK, Totals, new_chunks
from w2v.word2vec.training.engine import Chunks
from w2v.word2vec.training.hogwild import Hogwild
from w2v.word2vec.training.network import WordNetwork

_CHUNK_TOKENS = 1 << 11
_NO_PAIRS = (
    "the held-out text has no pair to score: no line of it has two words of the vocabulary "
    "that subsampling keeps"
)


def require_pairs(corpus: Corpus) -> None:
    if corpus.longest_line < 2:
        raise W2VError(_NO_PAIRS)


def perplexity_of(loss: float) -> float:
    return math.exp(min(loss, 700))  # a float holds no more


def for_perplexity(config: ResolvedConfig) -> ResolvedConfig:
    """The settings of the loss that gives a model's probabilities: of hs+ns, the tree alone."""
    return replace(config, loss=LOSSES[config.loss].normalised_part or config.loss)


class HeldOut:
    """A text to score. Its windows are its own: with --window all, its lines may be the longest."""

    def __init__(self, config: ResolvedConfig, corpus: Corpus, saved: Parts) -> None:
        require_pairs(corpus)
        self.corpus = corpus
        self.network = WordNetwork(replace(config, threads=1), corpus, saved)

    def chunks(self) -> Chunks:
        size = int(np.clip(CHUNK_WORK / self.network.cost, 64, _CHUNK_TOKENS))
        starts = np.arange(0, self.corpus.ids.length, size)
        return new_chunks(starts, size, 0.0, starts + 1, 0, 1)

    def unigram_perplexity(self) -> float:
        """The baseline: the same targets, predicted from the training counts alone."""
        network, chunks = self.network, self.chunks()
        expected = network.keep * np.maximum(self.corpus.vocabulary.counts, 1)
        times = np.zeros(len(expected), np.int64)
        _count_targets(network.source(chunks.size), chunks, times)
        return perplexity_of(-np.log(expected / expected.sum()) @ times / max(1, times.sum()))

    def score(
        self,
        weights: Weights,
        threads: int,
        progress: Progress | None = None,
        pause: Callable[[], bool] = lambda: False,
    ) -> Totals | None:
        """None if `pause()` cut it short."""
        corpus, totals, progress = self.corpus, Totals(), progress or Progress()
        chunks = self.chunks()
        team = Hogwild(self.network, weights, chunks.size, {}, threads)
        progress.start("scoring", corpus.tokens, "words")
        for totals in team.run(chunks, Totals(), pause):
            progress.update(totals.tokens)
        progress.finish()
        if totals.chunks < len(chunks.starts):
            return None
        if not totals.pairs:
            raise W2VError(_NO_PAIRS)
        return totals


@kernel
def _count_targets(source: WindowSource, chunks: Chunks, times: NDArray[np.int64]) -> None:
    """How often each word is predicted."""
    for index in range(len(chunks.starts)):
        start, key = chunks.starts[index], chunks.keys[index]
        windows = source.load(start, start + chunks.size, chunks.epoch_key, ~key, NO)
        for centre in range(windows.first, windows.last):
            size = context_size(windows, centre)
            for place in range(min(size, 1) if source.shape.is_pooled else size):
                is_input = source.shape.centre_is_input
                target = context_position(windows, centre, place) if is_input else centre
                times[windows.words[target]] += 1
