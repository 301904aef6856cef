"""What a thread does with a chunk: read it, subsample it, form its windows, and run the loss."""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from w2v.corpus.reader import Corpus
from w2v.kernels.rows import Scratch, Weights
from w2v.kernels.windows import Step, Windows, form_windows, subsample
from w2v.parallel import map_in_order
from w2v.training.chunks import Chunk
from w2v.training.network import Network

_MARGIN_PER_RADIUS = 32  # tokens read beside a chunk for context, as most may be subsampled away


class Totals(NamedTuple):
    chunks: int = 0
    tokens: int = 0  # read, before subsampling
    pairs: int = 0  # whose loss was measured
    loss: float = 0.0

    def plus(self, *others: "Totals") -> "Totals":
        return Totals(*map(sum, zip(self, *others, strict=True)))

    @property
    def mean_loss(self) -> float:
        return self.loss / max(1, self.pairs)


class Worker:
    def __init__(self, network: Network, weights: Weights, corpus: Corpus, size: int) -> None:
        self._ids, self._reach = corpus.ids, network.task.reach
        self._shrinks = network.config.window != "all"
        self._keep_below = (network.keep * (2**32 - 1)).astype(np.uint32)
        self._margin = min(corpus.longest_line, _MARGIN_PER_RADIUS * self._reach)
        self._words, self._left, self._right = np.zeros((3, size + 2 * self._margin + 1), np.int32)
        self._weights, self._scratch = weights, Scratch()  # the kernels hold only their addresses
        self._inputs = network.embedding.bind(
            weights, self._scratch, network.loss.batch, len(self._words)
        )
        self._loop = network.loss.bind(weights, self._scratch)

    def windows(self, chunk: Chunk) -> tuple[Windows, int]:
        """The chunk's windows, and how many tokens it has."""
        origin = max(0, chunk.start - self._margin)
        ids = self._ids.read(origin, chunk.stop + self._margin)
        before, own = chunk.start - origin, chunk.stop - origin
        entries, kept, tokens = 0, [0], []
        for start, stop in ((0, before), (before, own), (own, len(ids))):
            part, free = ids[start:stop], self._words[entries:]
            count, line_ends = subsample(
                part, origin + start, self._keep_below, chunk.subsampling_key, free
            )
            entries += count
            kept.append(kept[-1] + count - line_ends)
            tokens.append(len(part) - line_ends)
        shrink = self._shrinks and chunk.rate > 0
        form_windows(
            self._words[:entries], self._reach, shrink, ~chunk.key, self._left, self._right
        )
        words = self._words[: kept[3]]
        return Windows(words, self._left, self._right, kept[1], kept[2], self._reach), tokens[1]

    def run(self, chunk: Chunk) -> Totals:
        windows, tokens = self.windows(chunk)
        loss, pairs = self._loop(
            windows, self._inputs, Step(chunk.rate, chunk.key, chunk.measure_every)
        )
        return Totals(1, tokens, pairs, loss)

    def compile(self) -> None:
        """Run an empty chunk, so that the main thread compiles and Ctrl-C can stop it."""
        self.run(Chunk(0, 0, 0.0, 0, 0, 1))


class LockFreeTeam:
    """Threads that train one set of weights, each taking the next chunk when it is free."""

    def __init__(
        self, network: Network, weights: Weights, corpus: Corpus, size: int, threads: int
    ) -> None:
        self._threads = threads
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for _ in range(threads):
            self._idle.put(worker := Worker(network, weights, corpus, size))
        worker.compile()

    def _run_one(self, chunk: Chunk) -> Totals:
        worker = self._idle.get()
        try:
            return worker.run(chunk)
        finally:
            self._idle.put(worker)

    def run(
        self, chunks: Sequence[Chunk], first: int = 0, pause: Callable[[], bool] = bool
    ) -> Iterator[Totals]:
        """Train chunks[first:], or stop once `pause()`. No chunk is left half done."""
        pending = takewhile(lambda _: not pause(), chunks[first:])
        return map_in_order(self._run_one, pending, self._threads)

    def unmerged(self) -> Weights:
        """What a checkpoint must hold besides the weights."""
        return {}
