"""Logistic regression on a window, as a small matrix product held in registers.

With input rows X and output rows W, each output has a weight a, which says how often the answer is
yes (a > 0) or no (a < 0). It may also have an offset b.

    G = lr * (max(a, 0) - |a| * sigmoid(X W' + b))      X += G W      W += G' X

A tile is two inputs by up to six outputs: twelve multiply-adds for eight loads. Threads update
shared rows with no locks. Two seldom hold the same row at once, and then one small step is lost,
which SGD does not notice (Hogwild).

A row that another core wrote last takes as long to arrive as a window takes to train. A core can
wait for only a few cache lines at a time, so rows are prefetched a line at a time, in between the
arithmetic.
"""

from typing import NamedTuple

from w2v.kernels import simd
from w2v.kernels.compiler.intrinsics import LANES
from w2v.kernels.compiler.jit import NO, YES, inlined, int64
from w2v.kernels.rows import RowList, prefetch_row, vectors
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, Addresses, Lanes

MAX_INPUTS, MAX_OUTPUTS = 12, 18  # of one step: it sums their pulls, and more would overshoot
STEP_FLOATS = 2 * MAX_OUTPUTS + LANES + 12  # of scratch, for each two inputs

_STEP_BYTES = STEP_FLOATS * FLOAT_BYTES
_TWO, _FOUR, _SIX, _EIGHT, _TEN = (tuple((row,) for row in range(n)) for n in (2, 4, 6, 8, 10))
_PAIR, _ONE = (0, 1), (0,)


class Fetches(NamedTuple):
    """The part of a list of row addresses to prefetch now. The entry at `stop` must be readable."""

    start: int
    stop: int


@inlined
def next_row(fetches: Fetches) -> tuple[int, Fetches]:
    """At the end of the list it gives the same row again, which costs less than a branch."""
    start = min(fetches.start + ADDRESS_BYTES, fetches.stop)
    return simd.pick(fetches.start, 0), Fetches(start, fetches.stop)


@inlined
def catch_up(start: int, overdue: int, size: int) -> int:
    """Prefetch at once the rows that are nearly needed. Returns where the list goes on."""
    while start < overdue:
        prefetch_row(simd.pick(start, 0), size)
        start += ADDRESS_BYTES
    return start


@inlined
def score_tile(
    inputs: Addresses, outputs: Addresses, g: int, size: int, fetches: Fetches
) -> Fetches:
    products = simd.zeros(simd.offset(outputs, inputs, 0))
    upcoming, fetches = next_row(fetches)
    for at in vectors(size):
        simd.prefetch(upcoming, at)
        products = simd.fma_loading(outputs, at, simd.load(inputs, at), products)
    simd.store_totals(g, products)
    return fetches


@inlined
def update_tile(
    inputs: Addresses, outputs: Addresses, cells: Addresses, size: int, fetches: Fetches
) -> Fetches:
    g = simd.splat(simd.read(cells, 0))
    upcoming, fetches = next_row(fetches)
    for at in vectors(size):
        simd.prefetch(upcoming, at)
        simd.accumulate(inputs, at, simd.exchange(outputs, at, g, simd.load(inputs, at)))
    return fetches


@inlined
def _tile(
    updating: bool,
    inputs: RowList,
    tile: int,
    shape: Addresses,
    steps: int,
    first: int,
    size: int,
    fetches: Fetches,
) -> Fetches:
    """Score or update every input against the outputs listed at `tile`, which start at `first`."""
    outputs, listed, count = simd.pick(tile, shape), inputs.address, inputs.length
    while count > 1:  # two inputs' numbers for an output lie side by side
        pair, g = simd.pick(listed, _PAIR), steps + 2 * first * FLOAT_BYTES
        if updating:
            cells = simd.offset(simd.offset(g, shape, 2 * FLOAT_BYTES), _PAIR, FLOAT_BYTES)
            fetches = update_tile(pair, outputs, cells, size, fetches)
        else:
            fetches = score_tile(pair, outputs, g, size, fetches)
        listed, count, steps = listed + 2 * ADDRESS_BYTES, count - 2, steps + _STEP_BYTES
    if count:
        last, g = simd.pick(listed, _ONE), steps + first * FLOAT_BYTES
        if updating:
            return update_tile(last, outputs, simd.offset(g, shape, FLOAT_BYTES), size, fetches)
        return score_tile(last, outputs, g, size, fetches)
    return fetches


@inlined
def _tiles(
    updating: bool, inputs: RowList, outputs: RowList, steps: int, size: int, fetches: Fetches
) -> Fetches:
    start = 0
    while start < outputs.length:
        left, tile = outputs.length - start, outputs.address + start * ADDRESS_BYTES
        if left == 2:
            fetches = _tile(updating, inputs, tile, _TWO, steps, start, size, fetches)
            start += 2
        elif left == 4 or left == 8:
            fetches = _tile(updating, inputs, tile, _FOUR, steps, start, size, fetches)
            start += 4
        else:
            fetches = _tile(updating, inputs, tile, _SIX, steps, start, size, fetches)
            start += 6
    return fetches


@inlined
def to_steps(scores: int, at: int, a: Lanes) -> None:
    """Turn a register of scores into G. `a` is the weights times the learning rate."""
    odds_against = simd.exp(simd.subtract(simd.zeros(0), simd.load(scores, at)))
    expected = simd.divide(simd.absolute(a), simd.add(simd.splat(1.0), odds_against))
    simd.store(scores, at, simd.subtract(simd.maximum(simd.zeros(0), a), expected))


@inlined
def _add_offsets(steps: int, inputs: int, offsets: int, outputs: int) -> None:
    last = steps + (inputs >> 1) * _STEP_BYTES
    for pair in range(steps, last, _STEP_BYTES):
        for at in vectors(2 * outputs * FLOAT_BYTES):
            simd.accumulate(pair, at, simd.twice(simd.load(offsets, at >> 1)))
    for at in vectors(outputs * FLOAT_BYTES if inputs & 1 else 0):
        simd.accumulate(last, at, simd.load(offsets, at))


@inlined
def gradient(
    steps: int, inputs: int, weights: int, to_offset: int | None, outputs: int, lr: float
) -> None:
    """Turn the scores at `steps` into G."""
    if to_offset is not None:  # settled when this is compiled
        _add_offsets(steps, inputs, weights + to_offset, outputs)
    last = steps + (inputs >> 1) * _STEP_BYTES
    for at in vectors(2 * outputs * FLOAT_BYTES if inputs > 1 else 0):
        a = simd.multiply(simd.twice(simd.load(weights, at >> 1)), simd.splat(lr))
        pair = steps
        while pair < last:
            to_steps(pair, at, a)
            pair += _STEP_BYTES
    for at in vectors(outputs * FLOAT_BYTES if inputs & 1 else 0):
        to_steps(last, at, simd.multiply(simd.load(weights, at), simd.splat(lr)))


@inlined
def logistic_update(
    inputs: RowList,
    outputs: RowList,
    weights: int,
    to_offset: int | None,
    lr: float,
    steps: int,
    size: int,
    fetches: Fetches,
) -> Fetches:
    """Train the inputs against an even number of outputs, up to MAX_OUTPUTS.

    `weights` has a float for each output, and must be readable for a register past its end. Any
    offsets lie `to_offset` bytes after the weights. `steps` is scratch. Rows that later
    windows will need are fetched on the way.
    """
    fetches = _tiles(NO, inputs, outputs, steps, size, fetches)
    gradient(steps, inputs.length, weights, to_offset, outputs.length, lr)
    return _tiles(YES, inputs, outputs, steps, size, fetches)


# The same for one input, such as CBOW's mean. The registers then hold up to ten outputs at a time.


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
