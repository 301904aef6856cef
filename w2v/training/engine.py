"""A thread's whole loop, compiled: take a chunk, form its windows, and train them batch by batch.

The interpreter is not needed between chunks, so threads never queue for it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.examples.windows import Reader, Step, form_windows
from w2v.inputs.gathering import Inputs, gather, scatter
from w2v.kernels import simd
from w2v.kernels.compiler.jit import NO, YES, inlined, int64, kernel
from w2v.kernels.hot_rows import curvature_against, publish, take_copies
from w2v.kernels.rows import address_of
from w2v.training.decay import Decaying, shrink

NEXT, END, HALT = range(3)  # the entries of a cursor


class Chunks(NamedTuple):
    """An epoch's work, and what came of it. Nothing here depends on a clock or on a thread."""

    starts: NDArray[np.int64]
    size: int
    rates: NDArray[np.float64]  # 0 only measures the loss, on whole windows
    sweeps: NDArray[np.float64]  # of weight decay
    keys: NDArray[np.int64]
    subsampling_key: int  # the same for all, so that neighbours agree on who is kept
    measure_every: int
    tokens: NDArray[np.int64]  # -1 until the chunk is done
    pairs: NDArray[np.int64]  # whose loss was measured
    losses: NDArray[np.float64]


@inlined
def _even_length(windows: int, most: int) -> int:
    """The length of batches that share the windows evenly: a short last one would be wasteful."""
    return max(1, -(-windows // max(1, -(-windows // most))))


@kernel
def train_chunks(
    learner: Any,
    inputs: Inputs,
    reader: Reader,
    decaying: Decaying,
    chunks: Chunks,
    cursor: NDArray[np.int64],
    most: int,
) -> None:
    """Train up to `most` chunks, taking each from a cursor that other threads may share."""
    take_copies(inputs.table)
    take_copies(learner.outputs)
    inputs.contexts.weighing.take_own()
    batches, input_step, output_step = int64(0), 0.0, 0.0
    for _ in range(most):
        index = cursor[END] if cursor[HALT] else simd.increment_atomically(address_of(cursor))
        if index >= cursor[END]:
            break
        start, rate, key = chunks.starts[index], chunks.rates[index], chunks.keys[index]
        input_step = rate * curvature_against(learner.outputs)
        output_step = rate * curvature_against(inputs.table)
        shrink(decaying, chunks.sweeps, index)
        windows = form_windows(
            reader, start, start + chunks.size, chunks.subsampling_key, ~key, rate > 0
        )
        loss, pairs, length = 0.0, 0, _even_length(windows.last - windows.first, learner.batch)
        for turn in range(learner.turns(windows, inputs)):
            step = Step(rate, key + turn, chunks.measure_every, turn)
            for first in range(windows.first, windows.last, length):
                last = min(first + length, windows.last)
                gathered = gather(inputs, windows, first, last)
                batch_loss, batch_pairs = learner.learn(windows, inputs, first, last, step)
                scatter(inputs, gathered, rate > 0)
                loss, pairs, batches = loss + batch_loss, pairs + batch_pairs, batches + 1
                publish(inputs.table, batches, NO, input_step)
                publish(learner.outputs, batches, NO, output_step)
                inputs.contexts.weighing.exchange(batches, NO, input_step)
        chunks.losses[index], chunks.pairs[index] = loss, pairs
        simd.store_after_the_rest(address_of(chunks.tokens) + 8 * index, windows.tokens)
    publish(inputs.table, batches, YES, input_step)
    publish(learner.outputs, batches, YES, output_step)
    inputs.contexts.weighing.exchange(batches, YES, input_step)
