"""The input weights: how each word's vector is made of trainable rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.hot_rows import Heat, HotRows
from w2v.kernels.inputs import Bags, Inputs, compose_bags
from w2v.kernels.merging import LEAST_CURVATURE
from w2v.kernels.rows import Matrix, Rows, Scratch, Weights, fill_orthonormal, new_matrix
from w2v.losses.base import Shares, Structure, Task
from w2v.losses.cutoffs import DECADES, PAPER_DIV, given_cutoffs, narrowed
from w2v.parallel import map_in_order
from w2v.subwords import hash_pieces

BAND_DIV = 2.0  # adaptive input's default with automatic cut-offs
PROJECTION_RATE = 0.01  # a band's words all train its projection, so each does so gently
_STARTING_SPREAD = {"skipgram": 0.2, "cbow": 1.0}  # by measured analogies; CBOW averages it down
_MOST_LOAD = 2.0  # gaps that the steps of one batch may close between them
_ROWS_PER_DRAW = 1 << 12


class Embedding:
    """One row a word. Subclasses compose a word from several rows, or from a narrow one."""

    def __init__(self, task: Task, frozen_words: int = 0) -> None:
        self.task, self.words = task, len(task.counts)
        self.structure: Structure = {}
        self.height = self.plain_words = self.words
        self.bag_starts, self.bag_rows = np.zeros(0, np.int64), np.zeros(0, np.int32)
        self.frozen_rows, self.gains = np.zeros(0, np.int32), np.zeros(0, np.float32)
        if frozen_words:
            self._use_bags(np.arange(self.words + 1), np.arange(self.words), frozen_words)

    def _use_bags(
        self, starts: NDArray[np.int64], rows: NDArray[np.int64], frozen_words: int
    ) -> None:
        self.plain_words, self.bag_starts, self.bag_rows = 0, starts, rows.astype(np.int32)
        self.frozen_rows = self.bag_rows[: starts[frozen_words]]

    def shapes(self) -> dict[str, tuple[int, int]]:
        return {"input": (self.height, self.task.config.dim)}

    def visits(self) -> dict[str, Shares]:
        """The expected updates of each row, for one token."""
        return {"input": self.task.shares}

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        config = self.task.config
        spread = _STARTING_SPREAD[config.arch] / config.dim**0.5
        blocks = [
            weights[name][start : start + _ROWS_PER_DRAW]
            for name in self.shapes()
            for start in range(0, len(weights[name]), _ROWS_PER_DRAW)
        ]

        def fill(job: tuple[Matrix, np.random.Generator]) -> None:
            rows, own = job
            np.multiply(own.random(rows.shape, np.float32) - np.float32(0.5), spread, out=rows)

        list(map_in_order(fill, zip(blocks, generator.spawn(len(blocks)), strict=True)))

    def composed(self, weights: Weights) -> Matrix | None:
        """Every word's vector, unless those are just the rows of `input`."""
        return None

    def _bands(self, weights: Weights) -> NDArray[np.int64]:
        return np.zeros((0, 5), np.int64)

    def _gains(self, batch: int) -> NDArray[np.float32]:
        """For each piece of each bag. A piece of many words takes a step from each of them.

        Those steps never saw each other, so a piece that would overshoot takes them smaller.
        """
        task = self.task
        updates = batch * task.contexts * task.shares
        closed = -np.expm1(-LEAST_CURVATURE * (task.config.lr or 0) * updates)  # of each word's gap
        load = np.bincount(self.bag_rows, np.repeat(closed, np.diff(self.bag_starts)))
        gains = 1 / np.maximum(1, load / _MOST_LOAD)
        gains[self.frozen_rows] = 0
        return np.append(gains[self.bag_rows], 0).astype(np.float32)

    def prepare(self, batch: int, keeps_hot_rows: bool) -> None:
        """Work out, once for all threads, what a loss with batches of this length needs."""
        task, self._batch = self.task, batch
        visits = self.visits()["input"] * task.contexts * batch
        self._heat = Heat.of(visits, task.sharers if keeps_hot_rows else 1, not len(self.bag_rows))
        self._bags = Bags(self.bag_starts, self._heat.slots(self.height)[self.bag_rows])
        self._longest = int(np.diff(self.bag_starts).max(initial=2 * task.reach)) + 1
        if self.plain_words < self.words:
            self.gains = self._gains(batch)

    def bind(self, weights: Weights, scratch: Scratch, positions: int) -> Inputs:
        """One thread's inputs, for chunks of up to `positions` tokens."""
        config = self.task.config
        gathered = min(self.words - self.plain_words, self._batch + 2 * self.task.reach)
        return Inputs(
            table=HotRows.allocate(scratch, Rows.of(weights["input"]), self._heat),
            cbow=config.arch == "cbow",
            plain_words=self.plain_words,
            bags=self._bags,
            gains=self.gains,
            bands=self._bands(weights),
            addresses=np.zeros(positions, np.int64),
            gathered=scratch.rows(2 * gathered + 2, config.dim),
            gathered_words=np.zeros(gathered, np.int32),
            place_of=np.zeros(self.words if gathered else 0, np.int32),
            means=scratch.rows(2 * self._batch, config.dim),
            listed=np.zeros(self._longest, np.int64),
            ones=np.ones(self._longest, np.float32),
            spare=scratch.rows(2, config.dim),
        )


class SubwordEmbedding(Embedding):
    """A word is the mean of its own row and its pieces'. A bucket that no word uses has no row."""

    def __init__(self, task: Task, words: Sequence[str], frozen_words: int) -> None:
        super().__init__(task)
        assert task.config.subwords
        pieces = hash_pieces(words, task.config.subwords, task.config.buckets)
        used, piece_rows = np.unique(pieces.buckets, return_inverse=True)
        self.structure, self.height = {"buckets": used}, self.words + len(used)
        rows = np.insert(self.words + piece_rows, pieces.starts[:-1], np.arange(self.words))
        self._use_bags(pieces.starts + np.arange(self.words + 1), rows, frozen_words)

    def visits(self) -> dict[str, Shares]:
        shares = np.repeat(self.task.shares, np.diff(self.bag_starts))
        return {"input": np.bincount(self.bag_rows, shares).astype(np.float64)}

    def composed(self, weights: Weights) -> Matrix:
        means = new_matrix(self.words, self.task.config.dim)
        compose_bags(
            Rows.of(weights["input"]), Bags(self.bag_starts, self.bag_rows), Rows.of(means)
        )
        return means


class AdaptiveEmbedding(Embedding):
    """Rarer bands have narrower rows, projected up (Baevski and Auli, arXiv 1809.10853)."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        config = task.config
        if config.cutoffs == "auto":
            cutoffs, div = (np.array([c for c in DECADES if c < self.words], np.int64), BAND_DIV)
        else:
            cutoffs, div = given_cutoffs(config, self.words), PAPER_DIV
        self.starts = np.append(cutoffs, self.words)
        self.widths = narrowed(config.dim, config.div or div, np.arange(1, len(self.starts)))
        self.height = self.plain_words = int(self.starts[0])
        self.structure = {"bands": cutoffs}
        self.names = [(f"band{i + 1}", f"band{i + 1}_projection") for i in range(len(cutoffs))]

    def shapes(self) -> dict[str, tuple[int, int]]:
        shapes, sizes = super().shapes(), np.diff(self.starts).tolist()
        for (rows, projection), size, width in zip(
            self.names, sizes, self.widths.tolist(), strict=True
        ):
            shapes |= {rows: (size, width), projection: (width, self.task.config.dim)}
        return shapes

    def visits(self) -> dict[str, Shares]:
        first, *bands = np.split(self.task.shares, self.starts[:-1])
        visits = {"input": first}
        for (rows, projection), shares, width in zip(self.names, bands, self.widths, strict=True):
            visits |= {rows: shares, projection: np.full(width, shares.sum())}
        return visits

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        super().initialise(weights, generator)
        for _, projection in self.names:
            fill_orthonormal(weights[projection], generator)

    def composed(self, weights: Weights) -> Matrix:
        widened = [weights[rows] @ weights[projection] for rows, projection in self.names]
        return np.concatenate([weights["input"], *widened])

    def _gains(self, batch: int) -> NDArray[np.float32]:
        """Each projection's. It takes a step for each word of the batch, and those add up."""
        task = self.task
        shares = np.add.reduceat(task.shares, self.starts[:-1])
        summed_rates = (task.config.lr or 0) * batch * task.contexts * shares / 10
        return (PROJECTION_RATE / np.maximum(1, summed_rates)).astype(np.float32)

    def _bands(self, weights: Weights) -> NDArray[np.int64]:
        bands = np.zeros((len(self.names), 5), np.int64)
        for band, names in enumerate(self.names):
            rows, projection = (Rows.of(weights[name]) for name in names)
            bands[band] = (
                self.starts[band],
                rows.address,
                rows.stride,
                rows.width,
                projection.address,
            )
        return bands


def create_embedding(task: Task, words: Sequence[str], frozen_words: int = 0) -> Embedding:
    if task.config.subwords:
        return SubwordEmbedding(task, words, frozen_words)
    return AdaptiveEmbedding(task) if task.config.adaptive_input else Embedding(task, frozen_words)
