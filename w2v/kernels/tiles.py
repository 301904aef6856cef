"""The logistic update of a window, as a small matrix product held in registers.

With input rows X, output rows W, and a sign (+1 yes, -1 no, 0 padding) for each output:

    G = rate * sign * sigmoid(-sign * X W')      X += G W      W += G' X

A tile is up to six outputs, so each row is loaded once a window rather than once a pair.
Threads update shared rows with no locks. Two seldom hold the same row at once, and then one
small step is lost, which SGD does not notice (Hogwild).
"""

from w2v.kernels import simd
from w2v.kernels.jit import inlined
from w2v.kernels.rows import vectors
from w2v.kernels.simd import FLOAT_BYTES, VECTOR_BYTES, Addresses, Lanes

TILE = 6
ADDRESS_BYTES = 8
PREFETCH_AHEAD = 18  # entries of the output list

_SIX, _FOUR, _TWO = (0, 1, 2, 3, 4, 5), (0, 1, 2, 3), (0, 1)


@inlined
def _step(products: Lanes, signs: Lanes, rate: float) -> Lanes:
    margins = simd.multiply(signs, simd.totals(products))
    scaled = simd.multiply(signs, simd.splat(rate))
    return simd.divide(scaled, simd.add(simd.splat(1.0), simd.exp(margins)))


@inlined
def _score(
    inputs: int, count: int, outputs: Addresses, signs: Lanes, rate: float, steps: int, size: int
) -> None:
    """One register of G for each input; two inputs at a time share the loads of W."""
    for i in range(0, count - 1, 2):
        x, y = simd.pick(inputs, i), simd.pick(inputs, i + 1)
        xw = yw = simd.zeros(outputs)
        for at in vectors(size):
            w = simd.load(outputs, at)
            xw, yw = simd.fma(simd.load(x, at), w, xw), simd.fma(simd.load(y, at), w, yw)
        simd.store(steps, i * VECTOR_BYTES, _step(xw, signs, rate))
        simd.store(steps, (i + 1) * VECTOR_BYTES, _step(yw, signs, rate))
    if count % 2:
        x, xw = simd.pick(inputs, count - 1), simd.zeros(outputs)
        for at in vectors(size):
            xw = simd.fma(simd.load(x, at), simd.load(outputs, at), xw)
        simd.store(steps, (count - 1) * VECTOR_BYTES, _step(xw, signs, rate))


@inlined
def _update(inputs: int, count: int, tile: int, shape: Addresses, steps: int, size: int) -> None:
    """X += G W and W += G' X in one pass, fetching the outputs of a later window meanwhile."""
    outputs, lanes = simd.pick(tile, shape), simd.offset(0, shape, FLOAT_BYTES)
    upcoming = simd.pick(tile + PREFETCH_AHEAD * ADDRESS_BYTES, shape)
    for at in vectors(size):
        simd.prefetch(upcoming, at)
        w, change = simd.load(outputs, at), simd.zeros(outputs)
        for i in range(count):
            g = simd.splat(simd.read(steps + i * VECTOR_BYTES, lanes))
            address = simd.pick(inputs, i)
            x = simd.load(address, at)
            change = simd.fma(g, x, change)
            simd.store(address, at, simd.add_products(x, g, w))
        simd.accumulate(outputs, at, change)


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
    readable for PREFETCH_AHEAD + LANES entries past their end.
    """
    for start in range(0, length, TILE):
        tile, g = outputs + start * ADDRESS_BYTES, steps + start // TILE * count * VECTOR_BYTES
        tile_signs = simd.load(signs, start * FLOAT_BYTES)
        if length - start >= 6:
            _score(inputs, count, simd.pick(tile, _SIX), tile_signs, rate, g, size)
        elif length - start == 4:
            _score(inputs, count, simd.pick(tile, _FOUR), tile_signs, rate, g, size)
        else:
            _score(inputs, count, simd.pick(tile, _TWO), tile_signs, rate, g, size)
    for start in range(0, length, TILE):
        tile, g = outputs + start * ADDRESS_BYTES, steps + start // TILE * count * VECTOR_BYTES
        if length - start >= 6:
            _update(inputs, count, tile, _SIX, g, size)
        elif length - start == 4:
            _update(inputs, count, tile, _FOUR, g, size)
        else:
            _update(inputs, count, tile, _TWO, g, size)
