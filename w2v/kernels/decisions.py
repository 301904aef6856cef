"""Training on yes-or-no decisions, the form that negative sampling and the tree both take.

The loss lists, for each centre of a batch, output rows w and their signs s. Each input x of the
window (skip-gram's context rows, or CBOW's one mean) then descends  -sum log sigmoid(s w . x).

A window with many inputs trains a few of them on each of several turns over the chunk. All at once
they would drag the same few outputs far off, and would share one draw of noise.
"""

import math
from collections.abc import Callable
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
MAX_INPUTS = MAX_OUTPUTS = 12  # of one step: it sums their pulls, and more would overshoot


class Decisions(NamedTuple):
    """Window i of the batch has the decisions starts[i]..starts[i + 1]-1."""

    starts: NDArray[np.int64]
    outputs: NDArray[np.int64]
    signs: NDArray[np.float32]
    inputs: NDArray[np.int64]  # the current window's
    blank: int  # a row of zeros, which pads a list with sign 0
    steps: int

    @classmethod
    def allocate(cls, scratch: Scratch, dim: int, most_per_window: int) -> "Decisions":
        length = BATCH * (most_per_window + 1) + PREFETCH_AHEAD + LANES
        return cls(
            starts=np.zeros(BATCH + 1, np.int64),
            outputs=np.zeros(length, np.int64),
            signs=np.zeros(length, np.float32),
            inputs=np.zeros(MAX_INPUTS, np.int64),
            blank=scratch.rows(1, dim).address,
            steps=scratch.rows(MAX_INPUTS * MAX_OUTPUTS // TILE, LANES).address,
        )


def in_turns(
    train: Callable[..., tuple[float, int]], windows: Windows, inputs: Inputs, step: Step
) -> tuple[float, int]:
    """Run a loss's loop as many times as the widest window needs."""
    if inputs.cbow or 2 * windows.reach <= MAX_INPUTS:
        return train(windows, inputs, step)
    widest = (windows.right - windows.left - 1)[windows.first : windows.last].max(initial=1)
    turns = range(-(-widest // MAX_INPUTS))
    done = [train(windows, inputs, step._replace(key=step.key + turn, turn=turn)) for turn in turns]
    return sum(loss for loss, _ in done), sum(pairs for _, pairs in done)


@inlined
def takes_part(windows: Windows, centre: int, step: Step) -> bool:
    return context_size(windows, centre) > step.turn * MAX_INPUTS


@inlined
def _list_inputs(
    decisions: Decisions, windows: Windows, inputs: Inputs, centre: int, turn: int
) -> int:
    """This turn's share of the context: every word of a window that needs only one turn."""
    size, count = context_size(windows, centre), 0
    index, turns = turn, (size + MAX_INPUTS - 1) // MAX_INPUTS
    while index < size:
        decisions.inputs[count] = input_rows.context_row(inputs, windows, centre, index)
        index, count = index + turns, count + 1
    return count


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
        if not takes_part(windows, centre, step):
            continue
        if inputs.cbow:
            count, decisions.inputs[0] = 1, input_rows.gather_mean(inputs, windows, centre, 0)
        else:
            count = _list_inputs(decisions, windows, inputs, centre, step.turn)

        start, end = decisions.starts[centre - first], decisions.starts[centre - first + 1]
        if measured:
            loss += _measure(decisions, count, start, end, size)
            pairs += count
        if not learning:
            continue
        for part in range(start, end, MAX_OUTPUTS):
            logistic_update(
                signed(decisions.inputs.ctypes.data),
                count,
                signed(decisions.outputs.ctypes.data) + part * ADDRESS_BYTES,
                signed(decisions.signs.ctypes.data) + part * FLOAT_BYTES,
                min(MAX_OUTPUTS, end - part),
                step.rate,
                decisions.steps,
                size,
            )
        if inputs.cbow:
            input_rows.scatter_mean(inputs, windows, centre, 0)
    return loss, pairs
