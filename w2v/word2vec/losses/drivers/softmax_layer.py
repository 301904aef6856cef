"""One softmax layer, trained on a minibatch as three matrix products.

With a row of H for each example, a row of W for each class, n targets an example, T counting
how often each class is an example's target, and the learning rate lr:

    P = softmax(W H')      G = lr * (T - n P)      H += G' W      W += G H

A layer may first narrow its input, H = X U', and then X += dH U and U += dH' X. Scores lie with the
examples along the lanes, so the softmax needs no sums across a register.

If the classes are independent, each has a sigmoid of its own, and G = lr * (T - sigmoid(W H')).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.intrinsics import LANES
from w2v.kernels.compiler.jit import NO, YES, inlined, int64, routine, uint64
from w2v.kernels.products import as_stored, multiply, transpose, transposed
from w2v.kernels.rows import (
    Rows,
    Scratch,
    add_scaled,
    address_of,
    clear,
    copy_scaled,
    dot,
    packed,
    prefetch_row,
    row,
    row_range,
    vectors,
)
from w2v.kernels.simd import FLOAT_BYTES

MINIBATCH = 64
NO_TARGET = -1  # stands in for the targets of an example that has none of the independent classes
CLUSTER_PROJECTION_LR_SCALE = 0.02  # every word of a cluster trains its U, so each does so gently
_MAX_TARGETS, _MAX_STEPS = 32, 16  # of one example; of one input that recurs in a minibatch
_MAX_NATS = 1.0  # that one step of an input may add to a target's log-probability
_BLOCK = 48  # classes whose rows stay in the first-level cache for both backward products
_FACTORS = 120  # of at most 2, whose product a float32 holds
_PAIRS_AHEAD = 12  # whose inputs are being fetched
_SLOT_BITS = 8  # of the table of a minibatch's inputs


class Pairs(NamedTuple):
    """Input rows, by their addresses, and the targets that they predict."""

    inputs: NDArray[np.int64]
    targets: NDArray[np.int32]

    @classmethod
    def allocate(cls, length: int) -> "Pairs":
        return cls(np.zeros(length, np.int64), np.zeros(length, np.int32))


class Layer(NamedTuple):
    classes: Rows  # W
    projection: Rows  # U, with a row for each column of W; or NO_ROWS


class Workspace(NamedTuple):
    """One thread's scratch. An address stands for room that each minibatch shapes anew."""

    capacity: int  # examples in a minibatch
    is_independent: bool  # whether any number of classes may be an example's targets
    dim: int
    firsts: NDArray[np.int64]  # example e has the pairs firsts[e]..firsts[e + 1]-1
    steps: NDArray[np.int64]  # a hash table: an input's address, and its steps so far
    damping: NDArray[np.float32]  # by class
    x: int
    h: int  # if it is not X
    x_change: int
    h_change: int
    x_columns: int
    h_columns: int
    scores: int
    target_counts: int  # this and the rest have one float an example
    peaks: int
    totals: int
    scales: int

    @classmethod
    def allocate(
        cls, scratch: Scratch, dim: int, classes: int, capacity: int, is_independent: bool
    ) -> "Workspace":
        heights = [dim + LANES] * 6 + [classes, 1, 1, 1, 1]
        return cls(
            capacity,
            is_independent,
            dim,
            np.zeros(MINIBATCH + 1, np.int64),
            np.zeros((1 << _SLOT_BITS, 2), np.int64),
            np.zeros(classes, np.float32),
            *(scratch.rows(height, MINIBATCH).address for height in heights),
        )


def log_odds(frequencies: NDArray[np.float64]) -> NDArray[np.float64]:
    """The smallest scores whose softmax has these proportions. A class with none is the rarest."""
    logs = np.log(np.maximum(frequencies, frequencies[frequencies > 0].min(initial=1)))
    return logs - logs.mean()


@routine
def train_layer(
    work: Workspace, layer: Layer, pairs: Pairs, start: int, end: int, lr: float
) -> float:
    """Train on pairs start..end-1, whose targets are rows of the layer, and return their loss."""
    (w, u), loss = layer, 0.0
    while start < end:
        count = _take_examples(work, pairs, start, end)
        start = work.firsts[count]
        x, x_columns = packed(work.x, count, work.dim), packed(work.x_columns, work.dim, count)
        transpose(x_columns, x)
        h, h_columns = _narrow(work, u, x_columns) if u.height else (x, x_columns)
        g = packed(work.scores, w.height, count)
        multiply(g, as_stored(w), h_columns, NO)  # W H'
        loss += _sigmoids(work, pairs, g) if work.is_independent else _softmax(work, pairs, g)
        if lr == 0:
            continue

        _gradient(work, pairs, g, lr, dot(h.address, h.address, count * h.stride) / count)
        x_change = packed(work.x_change, count, work.dim)
        h_change = packed(work.h_change, count, h.width) if u.height else x_change
        for top in range(0, w.height, _BLOCK):
            some_g, some_w = row_range(g, top, _BLOCK), row_range(w, top, _BLOCK)
            multiply(h_change, transposed(some_g), some_w, top > 0)  # dH = G' W
            _damp(work, some_g, top)
            multiply(some_w, as_stored(some_g), h, YES)  # W += G H
        _clip(work, h_change, lr)
        if u.height:
            multiply(x_change, as_stored(h_change), u, NO)  # dX = dH U
            copy_scaled(x.address, CLUSTER_PROJECTION_LR_SCALE, x.address, count * x.stride)
            multiply(u, transposed(h_change), x, YES)  # U += dH' X
        for example in range(count):
            add_scaled(pairs.inputs[work.firsts[example]], 1.0, row(x_change, example), x.size)
    return loss


@inlined
def _take_examples(work: Workspace, pairs: Pairs, start: int, end: int) -> int:
    """Fill X. Neighbouring pairs that have the same input are one example.

    An input's steps in a minibatch are summed, and too many would overshoot. So the minibatch
    ends where an input would come back to pass _MAX_STEPS.
    """
    clear(work.target_counts, int64(MINIBATCH * FLOAT_BYTES))
    clear(address_of(work.steps), work.steps.nbytes)
    count, firsts, x = 0, work.firsts, packed(work.x, work.capacity, work.dim)
    firsts[0] = pair = start
    while pair < end and count < work.capacity:
        source, first = pairs.inputs[uint64(pair)], pair
        last = end if work.is_independent else min(end, first + _MAX_TARGETS)
        while pair < last and pairs.inputs[uint64(pair)] == source:
            pair += 1
        slot = _slot_of(work.steps, source)
        if work.steps[slot, 1] and work.steps[slot, 1] + pair - first > _MAX_STEPS:
            break
        work.steps[slot, 0], work.steps[slot, 1] = source, work.steps[slot, 1] + pair - first
        prefetch_row(pairs.inputs[uint64(min(pair + _PAIRS_AHEAD, end - 1))], x.size)
        copy_scaled(row(x, count), 1.0, source, x.size)
        simd.write(work.target_counts, count * FLOAT_BYTES, np.float32(pair - first))
        count += 1
        firsts[count] = pair
    return count


@inlined
def _slot_of(steps: NDArray[np.int64], address: int) -> int:
    slot = uint64(address) * uint64(0x9E3779B97F4A7C15) >> uint64(64 - _SLOT_BITS)
    while steps[slot, 0] != 0 and steps[slot, 0] != address:
        slot = slot + uint64(1) & uint64((1 << _SLOT_BITS) - 1)
    return slot


@inlined
def _narrow(work: Workspace, u: Rows, x_columns: Rows) -> tuple[Rows, Rows]:
    """H = X U', and its transpose."""
    count = x_columns.width
    h, h_columns = packed(work.h, count, u.height), packed(work.h_columns, u.height, count)
    multiply(h_columns, as_stored(u), x_columns, NO)
    clear(row(h_columns, u.height), LANES * h_columns.stride)  # which becomes H's padding
    transpose(h, h_columns)
    return h, h_columns


@inlined
def _softmax(work: Workspace, pairs: Pairs, scores: Rows) -> float:
    """Turn the scores into e^(score - peak), total them, and return -sum log P(target)."""
    for at in vectors(scores.size):
        peak = simd.load(scores.address, at)
        for index in range(1, scores.height):
            peak = simd.maximum(simd.load(row(scores, index), at), peak)
        simd.store(work.peaks, at, peak)
    loss = 0.0
    for example in range(scores.width):
        at = example * FLOAT_BYTES
        for pair in range(work.firsts[example], work.firsts[example + 1]):
            target = row(scores, int64(pairs.targets[uint64(pair)]))
            loss += simd.read(work.peaks, at) - simd.read(target, at)
    for at in vectors(scores.size):
        peak, total = simd.load(work.peaks, at), simd.zeros(0)
        for index in range(scores.height):
            odds = simd.exp(simd.subtract(simd.load(row(scores, index), at), peak))
            simd.store(row(scores, index), at, odds)
            total = simd.add(total, odds)
        simd.store(work.totals, at, total)
    for at in range(0, scores.width * FLOAT_BYTES, FLOAT_BYTES):
        loss += simd.read(work.target_counts, at) * math.log(simd.read(work.totals, at))
    return loss


@routine
def _sigmoids(work: Workspace, pairs: Pairs, scores: Rows) -> float:
    """As `_softmax`. The loss is the sum of log(1 + e^score), less the targets' scores.

    That is max(score, 0) + log(1 + e^-|score|), and many of those logs are taken as one.
    """
    loss, one = 0.0, simd.splat(1.0)
    for example in range(scores.width):
        for pair in range(work.firsts[example], work.firsts[example + 1]):
            target = int64(pairs.targets[uint64(pair)])
            if target != NO_TARGET:
                loss -= simd.read(row(scores, target), example * FLOAT_BYTES)
    for top in range(0, scores.height, _FACTORS):
        for at in vectors(scores.size):
            positive, product = simd.zeros(0), one
            for index in range(top, min(top + _FACTORS, scores.height)):
                score = simd.load(row(scores, index), at)
                small = simd.exp(simd.subtract(simd.zeros(0), simd.absolute(score)))
                above = simd.maximum(score, simd.zeros(0))
                positive, product = simd.add(positive, above), simd.fma(product, small, product)
                odds = simd.exp(simd.subtract(score, above))
                simd.store(row(scores, index), at, simd.divide(odds, simd.add(one, small)))
            simd.store(work.peaks, at, positive)
            simd.store(work.totals, at, product)
        for at in range(0, scores.width * FLOAT_BYTES, FLOAT_BYTES):
            loss += simd.read(work.peaks, at) + math.log(simd.read(work.totals, at))
    for at in vectors(scores.size):  # so that `_gradient` scales each example's by 1
        simd.store(work.totals, at, simd.maximum(simd.load(work.target_counts, at), one))
    return loss


@inlined
def _gradient(work: Workspace, pairs: Pairs, scores: Rows, lr: float, energy: float) -> None:
    """Turn the scores into G, and work out `damping`. `energy` is the mean of |h|^2."""
    for at in vectors(scores.size):
        weights = simd.multiply(simd.splat(-lr), simd.load(work.target_counts, at))
        simd.store(work.scales, at, simd.divide(weights, simd.load(work.totals, at)))
    for index in range(scores.height):
        mass = simd.zeros(0)
        for at in vectors(scores.size):
            expected = simd.multiply(simd.load(row(scores, index), at), simd.load(work.scales, at))
            simd.store(row(scores, index), at, expected)
            mass = simd.subtract(mass, expected)
        work.damping[uint64(index)] = simd.total(mass) * energy
    for example in range(scores.width):
        at = example * FLOAT_BYTES
        for pair in range(work.firsts[example], work.firsts[example + 1]):
            target = int64(pairs.targets[uint64(pair)])
            if target != NO_TARGET:
                simd.write(row(scores, target), at, simd.read(row(scores, target), at) + lr)
                work.damping[uint64(target)] += lr * energy / 4


@inlined
def _damp(work: Workspace, g: Rows, first_class: int) -> None:
    """Hold each class's summed step to what does not overshoot.

    It would once lr * |h|^2 * sum(n P + T / 4), a bound on its curvature, passed 1, as it does
    for a very likely class or a burst of targets.
    """
    for index in range(g.height):
        damping = work.damping[uint64(first_class + index)]
        if damping > 1:
            copy_scaled(row(g, index), 1 / damping, row(g, index), g.size)


@inlined
def _clip(work: Workspace, h_change: Rows, lr: float) -> None:
    """Gradient clipping for the inputs, whose steps grow with the rows of W and with the targets.

    To first order, a step dh raises the log-probabilities of its n targets by |dh|^2 / lr in all.
    Far beyond a nat each, the softmax is no longer linear, and the step overshoots.
    """
    for example in range(h_change.height):
        change, size = row(h_change, example), h_change.size
        most = _MAX_NATS * lr * simd.read(work.target_counts, example * FLOAT_BYTES)
        squared = dot(change, change, size)
        if squared > most:
            copy_scaled(change, most / squared, change, size)
