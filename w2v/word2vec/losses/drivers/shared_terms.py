"""Training pooled examples four at a time, where a loss lets them share terms.

A batch is cut into four streams, and each turn takes the next example of every stream. So the
windows that share terms are far apart. Neighbours would push much the same inputs from the same
rows, which costs three points of analogies.

Each example has one term of its own. A turn's shared terms are trained five at a time, as one of
`shared_tiles`, and the own terms with the first five.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, int64, routine, uint64
from w2v.kernels.hot_rows import HotRows
from w2v.kernels.rows import Scratch, address_of, clear, dot, prefetch_row, row
from w2v.kernels.shared_tiles import (
    CELLS,
    EACH_INPUT,
    INPUTS,
    ROWS,
    SHARED,
    column_of,
    shared_update,
)
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, Addresses
from w2v.word2vec.batches.batch import BatchStep, Examples, input_count
from w2v.word2vec.inputs.pooling import Pooling, spread_mean, take_mean
from w2v.word2vec.losses.drivers.terms import Terms, first_measured, term_loss

STREAMS = INPUTS
_ROWS_BYTES, _CELLS_BYTES = ROWS * ADDRESS_BYTES, CELLS * FLOAT_BYTES  # of one tile
_TURNS_AHEAD = 2  # whose new input rows are prefetched
# Examples before a stream, whose upcoming rows are its first inputs at the usual window.
_WARM_UP = 9


class SharedFormula(Protocol):
    """A loss as terms that examples share. Its methods are compiled, and call `set_term`."""

    def begin_batch(self, targets: int, step: BatchStep) -> None:
        """As in a `Formula`, with the turns for targets."""

    def list_own_term(self, target: int, terms: Terms, at: int) -> None: ...

    def list_shared_term(self, turn: int, number: int, terms: Terms, at: int) -> None:
        """It is left out for an example whose own term has the same row."""


class Sharing(NamedTuple):
    """One thread's tiles for a batch."""

    formula: SharedFormula
    shared: int  # the terms that a turn shares; 0 if this run shares none
    parts: int  # the tiles of one turn
    terms: Terms  # with each tile's rows in turn
    cells: NDArray[np.float32]  # and their weights
    steps: int  # scratch for `shared_update`

    @classmethod
    def allocate(
        cls, formula: SharedFormula, shared: int, table: HotRows, scratch: Scratch, batch: int
    ) -> "Sharing":
        parts = math.ceil(shared / SHARED)
        tiles = parts * (math.ceil(batch / STREAMS) + 1)  # a turn reads the next one's, to prefetch
        terms = Terms.allocate(table, scratch, tiles, ROWS)
        cells = np.zeros((tiles + 1) * CELLS, np.float32)
        return cls(formula, shared, parts, terms, cells, scratch.rows(1, 2 * CELLS).address)


@inlined
def learn_sharing(
    sharing: Sharing, examples: Examples, count: int, pooling: Pooling, step: BatchStep
) -> tuple[float, int]:
    """As a `Learner` does. Turn t has the examples t, t + turns, t + 2 turns and t + 3 turns."""
    turns = (count + STREAMS - 1) // STREAMS
    _fetch_first_inputs(examples, count, turns, sharing.terms.table.shared.size)
    _list_tiles(sharing, examples, count, turns, step)
    measured = _measure(sharing, examples, count, turns, pooling, step)
    if step.lr > 0:
        _train(sharing, examples, count, turns, pooling, step.lr)
    return measured


@inlined
def _has_inputs(examples: Examples, example: int, count: int) -> bool:
    return example < count and input_count(examples, example) > 0


@routine
def _fetch_first_inputs(examples: Examples, count: int, turns: int, size: int) -> None:
    """Those where each stream begins, which no turn before them has asked for."""
    for first in range(0, count, turns):
        for example in range(max(0, first - _WARM_UP), min(count, first + _TURNS_AHEAD)):
            prefetch_row(examples.upcoming[uint64(example)], size)


@inlined
def _clear_term(terms: Terms, place: int) -> None:
    terms.rows[uint64(place)], terms.weights[uint64(place)] = terms.zeros, 0


@routine
def _list_tiles(
    sharing: Sharing, examples: Examples, count: int, turns: int, step: BatchStep
) -> None:
    formula, terms = sharing.formula, sharing.terms
    formula.begin_batch(
        turns, BatchStep(step.lr, step.key, step.first // STREAMS, step.measure_every)
    )
    place, cells = int64(0), address_of(sharing.cells)
    for turn in range(turns):
        own_rows = address_of(terms.rows) + (place + SHARED) * ADDRESS_BYTES
        for first in range(0, sharing.shared, SHARED):
            for stream in range(STREAMS):
                example, at = turn + stream * turns, place + SHARED + stream
                _clear_term(terms, at)
                if first == 0 and _has_inputs(examples, example, count):
                    formula.list_own_term(int64(examples.targets[uint64(example)]), terms, at)
            own_weights = simd.offset(address_of(terms.weights), EACH_INPUT, FLOAT_BYTES)
            simd.write(
                column_of(cells, SHARED), 0, simd.read(own_weights, (place + SHARED) * FLOAT_BYTES)
            )
            for column in range(SHARED):
                _clear_term(terms, place + column)
                if first + column < sharing.shared:
                    formula.list_shared_term(turn, first + column, terms, place + column)
                _fill_column(
                    terms, place + column, column_of(cells, column), simd.pick(own_rows, EACH_INPUT)
                )
            place, cells = place + ROWS, cells + _CELLS_BYTES


@inlined
def _fill_column(terms: Terms, place: int, cells: Addresses, own_rows: Addresses) -> None:
    output = terms.rows[uint64(place)]
    simd.write(cells, 0, terms.weights[uint64(place)])
    if (
        output == own_rows[0]
        or output == own_rows[1]
        or output == own_rows[2]
        or output == own_rows[3]
    ):
        for stream in range(STREAMS):
            if own_rows[stream] == output:
                simd.write(cells[stream], 0, 0.0)


@routine
def _train(
    sharing: Sharing, examples: Examples, count: int, turns: int, pooling: Pooling, lr: float
) -> None:
    """Each step prefetches a row of the next turn's."""
    size, ahead = sharing.terms.table.shared.size, sharing.parts * _ROWS_BYTES
    means = simd.offset(pooling.means.address, EACH_INPUT, 2 * pooling.means.stride)
    rows, cells = address_of(sharing.terms.rows), address_of(sharing.cells)
    for turn in range(turns):
        for stream in range(STREAMS):
            example = turn + stream * turns
            if _has_inputs(examples, example, count):
                take_mean(
                    pooling, examples, example, stream, simd.pick(rows + ahead, SHARED + stream)
                )
            else:  # a mean of zeros moves no output row
                clear(row(pooling.means, 2 * stream), size)
        for _ in range(sharing.parts):
            shared_update(means, rows, cells, lr, sharing.steps, size, rows + ahead)
            rows, cells = rows + _ROWS_BYTES, cells + _CELLS_BYTES
        for stream in range(STREAMS):
            example = turn + stream * turns
            if _has_inputs(examples, example, count):
                upcoming = examples.upcoming[uint64(min(example + _TURNS_AHEAD, count - 1))]
                spread_mean(pooling, examples, example, stream, upcoming)


@routine
def _measure(
    sharing: Sharing, examples: Examples, count: int, turns: int, pooling: Pooling, step: BatchStep
) -> tuple[float, int]:
    terms, loss, pairs = sharing.terms, 0.0, 0
    for example in range(first_measured(step), count, step.measure_every):
        if not input_count(examples, example):
            continue
        take_mean(pooling, examples, example, int64(0), terms.zeros)
        stream, turn = divmod(example, turns)
        for tile in range(turn * sharing.parts, (turn + 1) * sharing.parts):
            for column in range(SHARED + 1):
                output = terms.rows[tile * ROWS + column + stream * (column == SHARED)]
                cell = column_of(address_of(sharing.cells) + tile * _CELLS_BYTES, column)[stream]
                score = dot(pooling.means.address, output, terms.table.shared.size)
                loss += term_loss(score, simd.read(cell, 0))
        pairs += 1
    return loss, pairs
