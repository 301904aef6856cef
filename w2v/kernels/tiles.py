"""The logistic update of a window, as a small matrix product held in registers.

With input rows X, output rows W, and a sign (+1 yes, -1 no, 0 padding) for each output:

    G = rate * sign * sigmoid(-sign * X W')      X += G W      W += G' X

A tile is two inputs by up to six outputs: twelve multiply-adds for eight loads. Threads update
shared rows with no locks. Two seldom hold the same row at once, and then one small step is lost,
which SGD does not notice (Hogwild).
"""

from w2v.kernels import simd
from w2v.kernels.jit import inlined
from w2v.kernels.rows import vectors
from w2v.kernels.simd import FLOAT_BYTES, VECTOR_BYTES, Addresses, Lanes

TILE = 6
ADDRESS_BYTES = 8
PREFETCH_AHEAD = 18  # entries of the output list

_SIX, _FOUR, _TWO = ((0,), (1,), (2,), (3,), (4,), (5,)), ((0,), (1,), (2,), (3,)), ((0,), (1,))
_PAIR, _HALF_TILE = (0, 1), (0, 1, 2)


@inlined
def _score(
    inputs: Addresses, outputs: Addresses, upcoming: Addresses, margins: Addresses, size: int
) -> None:
    """Store X W', one register an input."""
    products = simd.zeros(simd.offset(outputs, inputs, 0))
    for at in vectors(size):
        simd.prefetch(upcoming, at)
        products = simd.fma_loading(outputs, at, simd.load(inputs, at), products)
    simd.store(margins, 0, simd.totals(products))


@inlined
def _update(
    inputs: Addresses, outputs: Addresses, upcoming: Addresses, g: Lanes, size: int
) -> None:
    for at in vectors(size):
        simd.prefetch(upcoming, at)
        simd.accumulate(inputs, at, simd.exchange(outputs, at, g, simd.load(inputs, at)))


@inlined
def _score_tile(
    inputs: int, count: int, tile: int, shape: Addresses, steps: int, size: int
) -> None:
    outputs = simd.pick(tile, shape)
    upcoming = simd.pick(tile + PREFETCH_AHEAD * ADDRESS_BYTES, _HALF_TILE)
    for i in range(0, count - 1, 2):
        pair = simd.offset(i, _PAIR, 1)
        _score(
            simd.pick(inputs, pair), outputs, upcoming, simd.offset(steps, pair, VECTOR_BYTES), size
        )
    if count % 2:
        last = (count - 1,)
        _score(
            simd.pick(inputs, last), outputs, upcoming, simd.offset(steps, last, VECTOR_BYTES), size
        )


@inlined
def _update_tile(
    inputs: int, count: int, tile: int, shape: Addresses, steps: int, size: int
) -> None:
    outputs, lanes = simd.pick(tile, shape), simd.offset(0, shape, FLOAT_BYTES)
    upcoming = simd.pick(tile + (PREFETCH_AHEAD + len(_HALF_TILE)) * ADDRESS_BYTES, _HALF_TILE)
    for i in range(0, count - 1, 2):
        pair = simd.offset(i, _PAIR, 1)
        g = simd.splat(simd.read(simd.offset(steps, pair, VECTOR_BYTES), lanes))
        _update(simd.pick(inputs, pair), outputs, upcoming, g, size)
    if count % 2:
        last = (count - 1,)
        g_last = simd.splat(simd.read(simd.offset(steps, last, VECTOR_BYTES), lanes))
        _update(simd.pick(inputs, last), outputs, upcoming, g_last, size)


@inlined
def logistic_update(
    inputs: int,
    count: int,
    outputs: int,
    signs: int,
    length: int,
    rate: float,
    steps: int,
    size: int,
) -> None:
    """Train `count` inputs against an even `length` of outputs, each a list of row addresses.

    `steps` is scratch for one register an input and tile. The lists of outputs and signs must be
    readable for PREFETCH_AHEAD + LANES entries past their end. Rows that later windows will need
    are fetched on the way.
    """
    g, tile_bytes = steps, count * VECTOR_BYTES
    for start in range(0, length, TILE):
        tile = outputs + start * ADDRESS_BYTES
        if length - start >= 6:
            _score_tile(inputs, count, tile, _SIX, g, size)
        elif length - start == 4:
            _score_tile(inputs, count, tile, _FOUR, g, size)
        else:
            _score_tile(inputs, count, tile, _TWO, g, size)
        tile_signs = simd.load(signs, start * FLOAT_BYTES)
        rates = simd.multiply(tile_signs, simd.splat(rate))
        for at in vectors(tile_bytes):
            odds = simd.exp(simd.multiply(tile_signs, simd.load(g, at)))
            simd.store(g, at, simd.divide(rates, simd.add(simd.splat(1.0), odds)))
        g += tile_bytes
    g = steps
    for start in range(0, length, TILE):
        tile = outputs + start * ADDRESS_BYTES
        if length - start >= 6:
            _update_tile(inputs, count, tile, _SIX, g, size)
        elif length - start == 4:
            _update_tile(inputs, count, tile, _FOUR, g, size)
        else:
            _update_tile(inputs, count, tile, _TWO, g, size)
        g += tile_bytes
