"""Logistic regression on four inputs at once, which share all their output rows but one.

It is the update of `tiles`, for inputs that each have an example to themselves, as CBOW's means do.
A shared row is loaded and stored once for the four, and one sigmoid serves them all.

               5 shared rows     own rows
    input 0    .  .  .  .  .     .
    input 1    .  .  .  .  .        .
    input 2    .  .  .  .  .           .
    input 3    .  .  .  .  .              .

Each dot is a cell, with a weight and a score. `column_of` finds them.
"""

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined
from w2v.kernels.rows import vectors
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, Addresses
from w2v.kernels.tiles import to_steps

INPUTS, SHARED = 4, 5
ROWS, CELLS = SHARED + INPUTS, INPUTS * (SHARED + 1)  # of one tile

EACH_INPUT = (0, 1, 2, 3)
_AS_COLUMN = ((0,), (1,), (2,), (3,), (4,))
# Inputs are scored in pairs. A pair's cells lie column by column, with the own rows as the last.
_COLUMN_BYTES, _PAIR_BYTES = 2 * FLOAT_BYTES, CELLS // 2 * FLOAT_BYTES
_FIRST_CELLS = (0, FLOAT_BYTES, _PAIR_BYTES, _PAIR_BYTES + FLOAT_BYTES)


@inlined
def column_of(cells: int, column: int) -> Addresses:
    """Where each input has its cell for a shared row; or with `column` SHARED, for its own."""
    return simd.offset(cells + column * _COLUMN_BYTES, _FIRST_CELLS, 1)


@inlined
def _score_two(
    inputs: Addresses, rows: int, own: Addresses, scores: int, size: int, upcoming: int
) -> None:
    """Twelve sums are all that sixteen registers have room for."""
    shared = simd.pick(rows, _AS_COLUMN)
    with_shared, with_own = simd.zeros(simd.offset(shared, inputs, 0)), simd.zeros(own)
    for at in vectors(size):
        simd.prefetch(upcoming, at)
        xs = simd.load(inputs, at)
        with_shared = simd.fma_loading(shared, at, xs, with_shared)
        with_own = simd.fma_loading(own, at, xs, with_own)
    simd.store_totals(scores, (*with_shared, with_own))


@inlined
def _update(
    inputs: Addresses, rows: int, own: Addresses, steps: int, size: int, upcoming: Addresses
) -> None:
    shared = simd.pick(rows, _AS_COLUMN)
    g = simd.splat(simd.read(simd.offset(column_of(steps, 0), _AS_COLUMN, _COLUMN_BYTES), 0))
    own_g = simd.splat(simd.read(column_of(steps, SHARED), 0))
    for at in vectors(size):
        simd.prefetch(upcoming, at)
        xs = simd.load(inputs, at)
        changes = simd.fma_loading(own, at, own_g, simd.exchange(shared, at, g, xs))
        simd.accumulate_product(own, at, own_g, xs)
        simd.store(inputs, at, simd.add(xs, changes))


@inlined
def shared_update(
    inputs: Addresses, rows: int, weights: int, lr: float, steps: int, size: int, later: int
) -> None:
    """Train one tile. `rows` lists the shared rows and then the own ones, and `steps` is scratch.

    The shared rows that are listed at `later` are fetched on the way.
    """
    own = simd.pick(rows + SHARED * ADDRESS_BYTES, EACH_INPUT)
    _score_two(inputs[:2], rows, own[:2], steps, size, simd.pick(later, 0))
    _score_two(inputs[2:], rows, own[2:], steps + _PAIR_BYTES, size, simd.pick(later, 1))
    for at in vectors(CELLS * FLOAT_BYTES):
        to_steps(steps, at, simd.multiply(simd.load(weights, at), simd.splat(lr)))
    _update(inputs, rows, own, steps, size, simd.pick(later, (2, 3, 4)))
