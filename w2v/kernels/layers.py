"""One softmax layer, trained on a minibatch as three matrix products.

With a row of H for each example, a row of W for each class, n targets an example, and T counting
how often each class is an example's target:

    P = softmax(W H')      G = rate * (T - n P)      H += G' W      W += G H

A layer may first narrow its input, H = X U', and then X += dH U and U += dH' X. Scores lie with the
examples along the lanes, so the softmax needs no sums across a register.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.jit import inlined, routine
from w2v.kernels.pairs import Pairs
from w2v.kernels.products import multiply, transpose
from w2v.kernels.rows import Rows, Scratch, add_scaled, clear, copy_scaled, dot, row, vectors
from w2v.kernels.simd import FLOAT_BYTES, LANES, VECTOR_BYTES

MINIBATCH = 64
_MOST_TARGETS, _MOST_STEPS = 32, 16  # of one example; of one input that recurs in a minibatch
PROJECTION_RATE = 0.02  # every word of a cluster trains its projection, so each does so gently
_BLOCK = 48  # classes whose rows stay in the first-level cache for both backward products
_ADD: Any = np.True_  # with Python's True and False, `multiply` would be compiled once for each
_SET: Any = np.False_


class Workspace(NamedTuple):
    """One thread's scratch. The last four are addresses of one float an example."""

    capacity: int  # examples in a minibatch
    firsts: NDArray[np.int64]  # example e has the pairs firsts[e]..firsts[e + 1]-1
    damping: NDArray[np.float32]  # by class
    wide: Rows  # X
    narrow: Rows  # H, if it is not X
    wide_change: Rows
    narrow_change: Rows
    wide_columns: int  # X'
    narrow_columns: int
    scores: int
    target_counts: int
    peaks: int
    totals: int
    scales: int

    @classmethod
    def allocate(cls, scratch: Scratch, dim: int, classes: int, capacity: int) -> "Workspace":
        examples = [scratch.rows(MINIBATCH, dim) for _ in range(4)]
        columns = [
            scratch.rows(height, MINIBATCH).address for height in (dim, dim, classes, 1, 1, 1, 1)
        ]
        firsts, damping = np.zeros(MINIBATCH + 1, np.int64), np.zeros(classes, np.float32)
        return cls(capacity, firsts, damping, *examples, *columns)  # type: ignore[arg-type]


@inlined
def _take_examples(work: Workspace, pairs: Pairs, start: int, end: int) -> int:
    """Fill the minibatch. Neighbouring pairs that have the same input are one example.

    An input's steps in a minibatch are summed, and too many would overshoot. So the minibatch
    ends where an input would come back to pass _MOST_STEPS.
    """
    clear(work.target_counts, MINIBATCH * FLOAT_BYTES)
    count, firsts = 0, work.firsts
    firsts[0] = pair = start
    while pair < end and count < work.capacity:
        source, earlier_steps = pairs.inputs[pair], 0
        while pair < min(end, firsts[count] + _MOST_TARGETS) and pairs.inputs[pair] == source:
            pair += 1
        for other in range(count):
            if pairs.inputs[firsts[other]] == source:
                earlier_steps += firsts[other + 1] - firsts[other]
        if earlier_steps and earlier_steps + pair - firsts[count] > _MOST_STEPS:
            break
        copy_scaled(row(work.wide, count), 1.0, source, work.wide.size)
        simd.write(work.target_counts, count * FLOAT_BYTES, np.float32(pair - firsts[count]))
        count += 1
        firsts[count] = pair
    return count


@inlined
def _softmax(work: Workspace, pairs: Pairs, count: int, classes: int, stride: int) -> float:
    """Turn the scores into e^(score - peak), total them, and return -sum log P(target)."""
    copy_scaled(work.peaks, 1.0, work.scores, stride)
    for scores in range(work.scores, work.scores + classes * stride, stride):
        for at in vectors(stride):
            simd.store(
                work.peaks, at, simd.maximum(simd.load(work.peaks, at), simd.load(scores, at))
            )
    loss = 0.0
    for example in range(count):
        at = example * FLOAT_BYTES
        for pair in range(work.firsts[example], work.firsts[example + 1]):
            loss += simd.read(work.peaks, at) - simd.read(
                work.scores + pairs.targets[pair] * stride, at
            )
    clear(work.totals, stride)
    for scores in range(work.scores, work.scores + classes * stride, stride):
        for at in vectors(stride):
            odds = simd.exp(simd.subtract(simd.load(scores, at), simd.load(work.peaks, at)))
            simd.store(scores, at, odds)
            simd.accumulate(work.totals, at, odds)
    for at in range(0, count * FLOAT_BYTES, FLOAT_BYTES):
        loss += simd.read(work.target_counts, at) * math.log(simd.read(work.totals, at))
    return loss


@inlined
def _gradient(
    work: Workspace, pairs: Pairs, count: int, classes: int, stride: int, rate: float, energy: float
) -> None:
    """Turn the scores into G.

    A class's summed step overshoots once rate * |h|^2 * sum(n P + T / 4), a bound on its curvature,
    passes 1, as it does for a very likely class or a burst of targets. `damping` holds it to that.
    """
    for at in vectors(stride):
        weights = simd.multiply(simd.splat(-rate), simd.load(work.target_counts, at))
        simd.store(work.scales, at, simd.divide(weights, simd.load(work.totals, at)))
    for index in range(classes):
        scores, mass = work.scores + index * stride, simd.zeros(0)
        for at in vectors(stride):
            expected = simd.multiply(simd.load(scores, at), simd.load(work.scales, at))
            simd.store(scores, at, expected)
            mass = simd.subtract(mass, expected)
        work.damping[index] = simd.total(mass) * energy
    for example in range(count):
        at = example * FLOAT_BYTES
        for pair in range(work.firsts[example], work.firsts[example + 1]):
            scores = work.scores + pairs.targets[pair] * stride
            simd.write(scores, at, simd.read(scores, at) + rate)
            work.damping[pairs.targets[pair]] += rate * energy / 4


@inlined
def _descend(
    work: Workspace, classes: Rows, hidden: Rows, change: Rows, count: int, stride: int
) -> None:
    """change = G' W, and W += G H."""
    for top in range(0, classes.height, _BLOCK):
        height = min(_BLOCK, classes.height - top)
        g, w = work.scores + top * stride, (row(classes, top), classes.stride)
        multiply(change[:2], (g, FLOAT_BYTES, stride), w, count, height, classes.size, top > 0)
        for index in range(height):
            if work.damping[top + index] > 1:
                copy_scaled(
                    g + index * stride, 1 / work.damping[top + index], g + index * stride, stride
                )
        multiply(w, (g, stride, FLOAT_BYTES), hidden[:2], height, count, classes.size, _ADD)


@routine
def train_layer(
    work: Workspace, classes: Rows, projection: int, pairs: Pairs, start: int, end: int, rate: float
) -> float:
    """Train on pairs start..end-1, whose targets are rows of `classes`, and return their loss.

    `projection` is the address of U, with a row for each column of `classes`, or 0.
    """
    wide, width, loss = work.wide, classes.width, 0.0
    hidden, change = (work.narrow, work.narrow_change) if projection else (wide, work.wide_change)
    while start < end:
        count = _take_examples(work, pairs, start, end)
        start, stride = work.firsts[count], -(-count // LANES) * VECTOR_BYTES
        columns = (work.wide_columns, stride)
        transpose(columns, wide[:2], count, wide.width)
        if projection:
            u = (projection, wide.stride, FLOAT_BYTES)
            multiply((work.narrow_columns, stride), u, columns, width, wide.width, stride, _SET)
            columns = (work.narrow_columns, stride)
            clear(hidden.address, count * hidden.stride)
            transpose(hidden[:2], columns, width, count)
        w = (classes.address, classes.stride, FLOAT_BYTES)
        multiply((work.scores, stride), w, columns, classes.height, width, stride, _SET)
        loss += _softmax(work, pairs, count, classes.height, stride)
        if rate == 0:
            continue

        energy = dot(hidden.address, hidden.address, count * hidden.stride) / count
        _gradient(work, pairs, count, classes.height, stride, rate, energy)
        _descend(work, classes, hidden, change, count, stride)
        if projection:
            u_rows, dh = (projection, wide.stride), (change.address, change.stride, FLOAT_BYTES)
            multiply(work.wide_change[:2], dh, u_rows, count, width, wide.size, _SET)
            copy_scaled(wide.address, PROJECTION_RATE, wide.address, count * wide.stride)
            multiply(u_rows, (dh[0], dh[2], dh[1]), wide[:2], width, count, wide.size, _ADD)
        for example in range(count):
            add_scaled(
                pairs.inputs[work.firsts[example]], 1.0, row(work.wide_change, example), wide.size
            )
    return loss
