"""Hogwild: threads that train chunks on one set of weights, with no locks."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ALL_COMPLETED, FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.rows import Scratch
from w2v.runtime.arrays import Weights
from w2v.word2vec.training.chunks import Totals, new_chunks
from w2v.word2vec.training.decay import Decaying, DecayingRows
from w2v.word2vec.training.engine import HALT, NEXT, Chunks, train_chunks
from w2v.word2vec.training.network import Network

_CALLS = 16  # into compiled code in an epoch, at least; each reports its progress
_POLL_SECONDS = 0.1


def new_cursor(first: int, end: int) -> NDArray[np.int64]:
    return np.array([first, end, 0], np.int64)


class Worker:
    """One thread's scratch, and its call into the compiled loop."""

    def __init__(self, network: Network, weights: Weights, size: int, decaying: Decaying) -> None:
        self._weights, self._scratch = weights, Scratch()  # the kernels hold only their addresses
        self.source = network.source(size)
        inputs = network.embedding.bind(weights, self._scratch, len(self.source.words))
        examples = network.allocate_examples(len(self.source.words))
        learner = network.loss.bind(weights, self._scratch)
        self._train = train_chunks.bind(learner, inputs, self.source, examples, decaying)

    def compile(self) -> None:
        """Call this on the main thread, where Ctrl-C can stop it. It serves all alike workers."""
        self._train.prepare(new_chunks([], 0, 0.0, [], 0, 1), new_cursor(0, 0), 0)

    def run(self, chunks: Chunks, cursor: NDArray[np.int64], most: int) -> "Worker":
        self._train(chunks, cursor, most)
        return self


class Hogwild:
    """Threads that train one set of weights, each taking the next chunk when it is free."""

    def __init__(
        self,
        network: Network,
        weights: Weights,
        size: int,
        decaying_rows: DecayingRows,
        threads: int,
    ) -> None:
        decaying = Decaying.of(decaying_rows, weights)
        self._workers = [Worker(network, weights, size, decaying) for _ in range(threads)]
        self._workers[0].compile()
        self._ids, self._pool = network.corpus.ids, ThreadPoolExecutor(threads)

    def run(self, chunks: Chunks, done: Totals, pause: Callable[[], bool]) -> Iterator[Totals]:
        """Train the chunks that are left, or stop once `pause()`. None is left half done."""
        count, idle, running = len(chunks.starts), self._workers, set[Any]()
        cursor, most = new_cursor(done.chunks, count), math.ceil(count / _CALLS)
        try:
            while True:
                cursor[HALT] = cursor[HALT] or pause()
                if not cursor[HALT] and cursor[NEXT] < count:
                    call = chunks, cursor, most
                    running |= {self._pool.submit(Worker.run, worker, *call) for worker in idle}
                if not running:
                    return
                until = FIRST_COMPLETED if cursor[NEXT] < count else ALL_COMPLETED
                finished, running = wait(running, _POLL_SECONDS, until)
                idle = [future.result() for future in finished]
                self._ids.release()
                stop = done.chunks + int(np.append(chunks.tokens[done.chunks :], -1).argmin())
                if stop > done.chunks:
                    yield (done := done.through(chunks, stop))
        finally:
            cursor[HALT] = True
            wait(running)

    def unmerged(self) -> list[Weights]:
        """The replicas that a checkpoint must hold besides the weights."""
        return []
