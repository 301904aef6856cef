"""A thread's whole loop, compiled: take a chunk, list its examples, and train them batch by batch.

The interpreter is not needed between chunks, so threads never queue for it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import NO, YES, inlined, int64, kernel
from w2v.kernels.hot_rows import curvature_against, publish, take_copies
from w2v.kernels.rows import address_of
from w2v.word2vec.batches.batch import BatchStep, Chunk, Examples, ExampleSource
from w2v.word2vec.inputs.gathering import Inputs, gather, scatter
from w2v.word2vec.losses.base import Learner
from w2v.word2vec.training.decay import Decaying, shrink

NEXT, END, HALT = range(3)  # the entries of a cursor: chunk numbers, and a request to stop


class Chunks(NamedTuple):
    """An epoch's work, and what came of it. Nothing here depends on a clock or on a thread."""

    starts: NDArray[np.int64]
    size: int
    learning_rates: NDArray[np.float64]  # 0 only measures the loss
    sweeps: NDArray[np.float64]  # of weight decay
    keys: NDArray[np.int64]  # of each chunk's random draws
    epoch_key: int  # of subsampling, on which neighbouring chunks must agree
    measure_every: int
    tokens: NDArray[np.int64]  # -1 until the chunk is done
    pairs: NDArray[np.int64]  # whose loss was measured
    losses: NDArray[np.float64]


@inlined
def _even_length(examples: int, most: int) -> int:
    """The length of batches that share the examples evenly: a short last one would be wasteful."""
    batches = max(1, (examples + most - 1) // most)
    return max(1, (examples + batches - 1) // batches)


@inlined
def _train_batch(
    learner: Learner,
    inputs: Inputs,
    examples: Examples,
    chunk: Chunk,
    last: int,
    step: BatchStep,
    pass_number: int,
) -> tuple[float, int]:
    """Train the examples step.first..last-1. Returns the loss of the pairs measured, and those."""
    loss, pairs, first = 0.0, 0, step.first
    start, stop = chunk.span(first, last)
    composed = gather(inputs, chunk.words, start, stop)
    while first < last:
        count = chunk.list_examples(examples, inputs.addresses, first, last, pass_number)
        own_step = BatchStep(step.lr, step.key, first, step.measure_every)
        listed_loss, listed_pairs = learner.learn(examples, count, inputs.pooling, own_step)
        loss += listed_loss
        pairs += listed_pairs
        first += count
    scatter(inputs, composed, step.lr > 0)
    return loss, pairs


@inlined
def _steps(learner: Learner, inputs: Inputs, lr: float) -> tuple[float, float]:
    """How far one update moves an input row, and an output row, towards its optimum."""
    of_inputs = 0.0
    for outputs in learner.outputs:
        of_inputs += curvature_against(outputs)
    return lr * of_inputs, lr * curvature_against(inputs.table)


@inlined
def _publish_all(
    learner: Learner, inputs: Inputs, batches: int, everything: bool, steps: tuple[float, float]
) -> None:
    input_step, output_step = steps
    publish(inputs.table, batches, everything, input_step)
    for outputs in learner.outputs:
        publish(outputs, batches, everything, output_step)
    publish(inputs.pooling.weighting.table, batches, everything, input_step)


@kernel
def train_chunks(
    learner: Learner,
    inputs: Inputs,
    source: ExampleSource,
    examples: Examples,
    decaying: Decaying,
    chunks: Chunks,
    cursor: NDArray[np.int64],
    most: int,
) -> None:
    """Train up to `most` chunks, taking each from a cursor that other threads may share."""
    take_copies(inputs.table)
    for outputs in learner.outputs:
        take_copies(outputs)
    take_copies(inputs.pooling.weighting.table)
    batches, steps = int64(0), (0.0, 0.0)
    for _ in range(most):
        index = cursor[END] if cursor[HALT] else simd.increment_atomically(address_of(cursor))
        if index >= cursor[END]:
            break
        start, lr, key = chunks.starts[index], chunks.learning_rates[index], chunks.keys[index]
        steps = _steps(learner, inputs, lr)
        shrink(decaying, chunks.sweeps, index)
        chunk = source.load(start, start + chunks.size, chunks.epoch_key, ~key, lr > 0)
        length = _even_length(chunk.last - chunk.first, len(examples.repeats))
        loss, pairs = 0.0, 0
        for pass_number in range(chunk.passes):
            for first in range(chunk.first, chunk.last, length):
                last = min(first + length, chunk.last)
                step = BatchStep(lr, key + pass_number, first, chunks.measure_every)
                measured = _train_batch(learner, inputs, examples, chunk, last, step, pass_number)
                loss += measured[0]
                pairs += measured[1]
                batches += 1
                _publish_all(learner, inputs, batches, NO, steps)
        chunks.losses[index], chunks.pairs[index] = loss, pairs
        done = address_of(chunks.tokens) + index * chunks.tokens.itemsize
        simd.store_after_the_rest(done, chunk.tokens)
    _publish_all(learner, inputs, batches, YES, steps)
