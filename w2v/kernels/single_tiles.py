"""The update of `tiles` for one input, such as CBOW's mean, with up to ten outputs at a time."""

from w2v.kernels import simd
from w2v.kernels.compiler.jit import NO, YES, inlined, int64
from w2v.kernels.rows import RowList
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, Addresses
from w2v.kernels.tiles import Fetches, catch_up, gradient, score_tile, update_tile

_TWO, _FOUR, _SIX, _EIGHT, _TEN = (tuple((row,) for row in range(n)) for n in (2, 4, 6, 8, 10))
_ONE = (0,)


@inlined
def _single_tiles(
    updating: bool, inputs: RowList, outputs: RowList, steps: int, size: int, fetches: Fetches
) -> Fetches:
    x, start = simd.pick(inputs.address, _ONE), 0
    while start < outputs.length:
        left, tile = outputs.length - start, outputs.address + start * ADDRESS_BYTES
        g = steps + start * FLOAT_BYTES
        if left == 2:
            return _single(updating, x, tile, _TWO, g, size, fetches)
        if left == 4:
            return _single(updating, x, tile, _FOUR, g, size, fetches)
        if left == 8:
            return _single(updating, x, tile, _EIGHT, g, size, fetches)
        if left == 10:
            return _single(updating, x, tile, _TEN, g, size, fetches)
        fetches = _single(updating, x, tile, _SIX, g, size, fetches)
        start += 6
    return fetches


@inlined
def _single(
    updating: bool, x: Addresses, tile: int, shape: Addresses, g: int, size: int, fetches: Fetches
) -> Fetches:
    if updating:
        return update_tile(
            x, simd.pick(tile, shape), simd.offset(g, shape, FLOAT_BYTES), size, fetches
        )
    return score_tile(x, simd.pick(tile, shape), g, size, fetches)


@inlined
def single_update(
    x: RowList,
    outputs: RowList,
    weights: int,
    to_offset: int | None,
    lr: float,
    steps: int,
    size: int,
    fetches: Fetches,
) -> Fetches:
    """As `logistic_update`."""
    fetches = _single_tiles(NO, x, outputs, steps, size, fetches)
    gradient(steps, int64(1), weights, to_offset, outputs.length, lr)
    # The update must wait for the sigmoids, which leaves time to ask for more rows.
    start = catch_up(fetches.start, min(fetches.stop, fetches.start + 2 * ADDRESS_BYTES), size)
    fetches = Fetches(start, fetches.stop)
    return _single_tiles(YES, x, outputs, steps, size, fetches)
