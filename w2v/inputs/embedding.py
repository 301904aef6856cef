"""The input weights in their plain form: one row a word."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.inputs.gathering import Inputs, Plain
from w2v.inputs.pooling import Contexts
from w2v.inputs.sides import Frequencies, Task
from w2v.kernels.hot_rows import HotRowPlan, HotRows
from w2v.kernels.rows import Matrix, Rows, Scratch, Weights
from w2v.models.parts import Parts
from w2v.runtime.threads import map_in_order

_STARTING_SPREAD = {"skipgram": 0.2, "cbow": 1.0}  # by measured analogies; CBOW averages it down
_ROWS_PER_DRAW = 1 << 12


class Embedding:
    """A subclass composes a word from several rows, or from a narrow one."""

    def __init__(self, task: Task, batch: int, keeps_hot_rows: bool) -> None:
        """The loss trains `batch` windows at a time."""
        self.task, self.batch = task, batch
        self.sharers = task.sharers if keeps_hot_rows else 1
        self.height = self.plain_words = task.words

    def shapes(self) -> dict[str, tuple[int, int]]:
        return {"input": (self.height, self.task.config.dim)}

    def visits(self, shares: Frequencies) -> dict[str, Frequencies]:
        """The expected updates of each row for one token, if the words have these shares."""
        return {"input": shares}

    def has_trained_rows(self, is_trained: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether each word has a row of one of the trained words."""
        return is_trained

    def record(self, parts: Parts) -> Parts:
        """The parts, with whatever gives these rows their meaning."""
        return parts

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

    def set_vectors(self, weights: Weights, vectors: Matrix) -> None:
        """Give the first words these vectors."""
        weights["input"][: len(vectors)] = vectors

    def composer(self, weights: Weights, scratch: Scratch) -> Any:
        """One thread's compiled way to compose a word: see `gathering.Plain`."""
        return Plain()

    @cached_property
    def heat(self) -> HotRowPlan:
        visits = self.visits(self.task.shares)["input"] * self.task.contexts * self.batch
        return HotRowPlan.of(visits, self.sharers, leading=self.plain_words > 0)

    def bind(self, weights: Weights, scratch: Scratch, positions: int) -> Inputs:
        """One thread's inputs, for chunks of up to `positions` tokens."""
        task, dim = self.task, self.task.config.dim
        gathered = min(task.words - self.plain_words, self.batch + 2 * task.reach)
        return Inputs(
            table=HotRows.allocate(scratch, Rows.of(weights["input"]), self.heat),
            plain_words=self.plain_words,
            composer=self.composer(weights, scratch),
            contexts=Contexts.allocate(task, self.batch, weights, scratch),
            addresses=np.zeros(positions, np.int64),
            gathered=scratch.rows(2 * gathered + 2, dim),
            gathered_words=np.zeros(gathered, np.int32),
            occurrences=np.zeros(gathered, np.int32),
            place_of=np.zeros(task.words if gathered else 0, np.int32),
        )
