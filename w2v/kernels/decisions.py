"""Training on yes-or-no decisions, the form that negative sampling and the tree both take.

The loss lists, for each centre of a batch, output rows w and their signs s. Each input x of the
window (skip-gram's context rows, or CBOW's one mean) then descends  -sum log sigmoid(s w . x).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import inputs as input_rows
from w2v.kernels.inputs import Inputs
from w2v.kernels.jit import inlined, routine, signed, unsigned
from w2v.kernels.rows import Scratch, dot
from w2v.kernels.simd import FLOAT_BYTES, LANES
from w2v.kernels.tiles import ADDRESS_BYTES, PREFETCH_AHEAD, TILE, logistic_update
from w2v.kernels.windows import Step, Windows, context_size

BATCH = 256  # windows listed ahead: enough to prefetch from, few enough to stay in cache
MAX_INPUTS = 16  # a wider window takes several steps, since one summed step would overshoot


class Decisions(NamedTuple):
    """Window i of the batch has the decisions starts[i]..starts[i + 1]-1."""

    starts: NDArray[np.int64]
    outputs: NDArray[np.int64]
    signs: NDArray[np.float32]
    inputs: NDArray[np.int64]  # the current window's
    blank: int  # a row of zeros, which pads a list with sign 0
    steps: int

    @classmethod
    def allocate(cls, scratch: Scratch, dim: int, most_per_window: int, reach: int) -> "Decisions":
        length = BATCH * (most_per_window + 1) + PREFETCH_AHEAD + LANES
        return cls(
            starts=np.zeros(BATCH + 1, np.int64),
            outputs=np.zeros(length, np.int64),
            signs=np.zeros(length, np.float32),
            inputs=np.zeros(2 * reach, np.int64),
            blank=scratch.rows(1, dim).address,
            steps=scratch.rows(MAX_INPUTS * (most_per_window // TILE + 1), LANES).address,
        )


@inlined
def ask(decisions: Decisions, index: int, output: int, sign: int) -> int:
    """List a decision at `index`, and return the next index."""
    decisions.outputs[unsigned(index)], decisions.signs[unsigned(index)] = output, sign
    return index + 1


@inlined
def end_window(decisions: Decisions, window: int, index: int) -> int:
    """Close a window's list, padded to an even length, and return where the next one starts."""
    ask(decisions, index, decisions.blank, 0)
    decisions.starts[window + 1] = index + (index & 1)
    return index + (index & 1)


@inlined
def _measure(decisions: Decisions, count: int, start: int, end: int, size: int) -> float:
    loss = 0.0
    for index in range(start, end):
        sign = decisions.signs[index]
        for i in range(count if sign else 0):
            margin = sign * dot(decisions.inputs[i], decisions.outputs[index], size)
            loss += math.log1p(math.exp(-abs(margin))) + (abs(margin) - margin) / 2
    return loss


@routine
def decide(
    decisions: Decisions, windows: Windows, inputs: Inputs, first: int, last: int, step: Step
) -> tuple[float, int]:
    """Train the windows first..last-1. Returns the summed loss of the pairs measured, and those."""
    size, learning = inputs.table.size, step.rate > 0
    loss, pairs = 0.0, 0
    next_measured = first + (step.key % step.measure_every - first) % step.measure_every
    for centre in range(first, last):
        input_rows.slide(inputs, windows, centre, centre + 1, learning)
        measured = centre == next_measured
        next_measured += measured * step.measure_every
        count = context_size(windows, centre)
        if count == 0:
            continue
        if inputs.cbow:
            count, decisions.inputs[0] = 1, input_rows.gather_mean(inputs, windows, centre, 0)
        else:
            for index in range(count):
                decisions.inputs[index] = input_rows.context_row(inputs, windows, centre, index)

        start, end = decisions.starts[centre - first], decisions.starts[centre - first + 1]
        if measured:
            loss += _measure(decisions, count, start, end, size)
            pairs += count
        if not learning:
            continue
        for done in range(0, count, MAX_INPUTS):
            logistic_update(
                signed(decisions.inputs.ctypes.data) + done * ADDRESS_BYTES,
                min(MAX_INPUTS, count - done),
                signed(decisions.outputs.ctypes.data) + start * ADDRESS_BYTES,
                signed(decisions.signs.ctypes.data) + start * FLOAT_BYTES,
                end - start,
                step.rate,
                decisions.steps,
                size,
            )
        if inputs.cbow:
            input_rows.scatter_mean(inputs, windows, centre, 0)
    return loss, pairs
