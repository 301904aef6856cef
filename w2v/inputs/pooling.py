"""What predicts what. No other compiled code knows skip-gram from CBOW.

In CBOW the mean of a context predicts its centre. In skip-gram every word of a window is paired
with the centre, and since each pair is met from both ends, either may be the input. Terms take
the context words, which then share the centre's output rows. Layers take the centre, so that one
softmax serves a whole window.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.examples.repeats import mean_repeats, until_repeated
from w2v.examples.windows import Windows, context_position, context_size, is_repetitive
from w2v.inputs.gathering import Inputs
from w2v.inputs.positions import bind_weighing, first_offset_of
from w2v.inputs.sides import Task
from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, int64, routine, uint64
from w2v.kernels.rows import RowList, Rows, Scratch, Weights, address_of, row, vectors
from w2v.kernels.sums import Summing
from w2v.kernels.tiles import MAX_INPUTS

_MOST_REPEATS = 2  # of one word in a window, whose steps may be added up
_MOST_REPEATS_IN_BATCH = 16  # and in a batch of CBOW's means


class Contexts(NamedTuple):
    cbow: bool
    means: Rows  # two rows for each CBOW window of a batch: as it is, and as it was
    summing: Summing
    weighing: Any  # of the context in a mean: `positions.Even` or `ByPosition`

    @classmethod
    def allocate(cls, task: Task, batch: int, weights: Weights, scratch: Scratch) -> "Contexts":
        dim, weighing = task.config.dim, bind_weighing(task, batch, weights, scratch)
        means, summing = (
            scratch.rows(2 * batch, dim),
            Summing.allocate(scratch, dim, 2 * task.reach),
        )
        return cls(task.config.arch == "cbow", means, summing, weighing)


class Pairs(NamedTuple):
    """Input rows, and the words that they predict."""

    inputs: NDArray[np.int64]
    targets: NDArray[np.int32]

    @classmethod
    def allocate(cls, batch: int, reach: int) -> "Pairs":
        return cls(np.zeros(2 * batch * reach, np.int64), np.zeros(2 * batch * reach, np.int32))


@inlined
def _list_context(inputs: Inputs, windows: Windows, centre: int, first: int, step: int) -> int:
    count, index, listed = 0, first, inputs.contexts.summing.listed
    while index < context_size(windows, centre):
        position = context_position(windows, centre, index)
        listed[uint64(count)] = inputs.addresses[uint64(position)]
        index, count = index + step, count + 1
    return count


@inlined
def _gather_mean(inputs: Inputs, windows: Windows, centre: int, slot: int) -> int:
    """The mean of the context's rows, of which there must be some."""
    contexts, count = inputs.contexts, _list_context(inputs, windows, centre, int64(0), int64(1))
    mean = row(contexts.means, 2 * slot)
    contexts.weighing.take_mean(contexts.summing, count, first_offset_of(windows, centre), mean)
    return mean


@inlined
def _scatter_mean(inputs: Inputs, windows: Windows, centre: int, slot: int) -> None:
    """Each context row gets the mean's whole change, not 1/n of it, as in every other word2vec."""
    contexts, count = inputs.contexts, _list_context(inputs, windows, centre, int64(0), int64(1))
    mean = row(contexts.means, 2 * slot)
    if is_repetitive(windows, centre):
        _limit_change(contexts.means, windows, centre, slot)
    contexts.weighing.spread(contexts.summing, count, first_offset_of(windows, centre), mean)


@routine
def _limit_change(means: Rows, windows: Windows, centre: int, slot: int) -> None:
    """A word that is m times in a context gets the change m times, and weighs m in the mean.

    So the mean would move sum(m^2) / n times as far as was asked. Hold that to _MOST_REPEATS.
    """
    left, right = int64(windows.left[centre]), int64(windows.right[centre])
    share = _MOST_REPEATS / mean_repeats(windows.repeats, windows.words, left, right, centre)
    if share < 1:
        changed, original = row(means, 2 * slot), row(means, 2 * slot + 1)
        for at in vectors(means.size):
            before = simd.load(original, at)
            change = simd.subtract(simd.load(changed, at), before)
            simd.store(changed, at, simd.fma(simd.splat(share), change, before))


# For decisions: a window at a time.


@inlined
def turns_for(inputs: Inputs, context: int) -> int:
    """A window with many inputs trains a few on each of several turns over the chunk.

    All at once they would drag the same few outputs far off, and would share one draw of noise.
    """
    is_narrow = inputs.contexts.cbow or context <= MAX_INPUTS
    return 1 if is_narrow else (context + MAX_INPUTS - 1) // MAX_INPUTS


@inlined
def takes_part(windows: Windows, centre: int, turn: int) -> bool:
    return context_size(windows, centre) > turn * MAX_INPUTS


@inlined
def open_window(inputs: Inputs, windows: Windows, centre: int, turn: int) -> RowList:
    """The rows that predict the centre: CBOW's mean, or this turn's share of the context."""
    count, listed = 1, inputs.contexts.summing.listed
    if inputs.contexts.cbow:
        listed[0] = _gather_mean(inputs, windows, centre, int64(0))
    else:
        turns = turns_for(inputs, context_size(windows, centre))
        count = _list_context(inputs, windows, centre, turn, turns)
    return RowList(address_of(listed), count)


@inlined
def inputs_per_step(windows: Windows, centre: int) -> int:
    """A window that repeats a word is trained a few inputs at a time, each step scored afresh."""
    return _MOST_REPEATS if is_repetitive(windows, centre) else MAX_INPUTS


@inlined
def close_window(inputs: Inputs, windows: Windows, centre: int) -> None:
    if inputs.contexts.cbow:
        _scatter_mean(inputs, windows, centre, int64(0))


# For layers: a batch at a time.


@inlined
def put_pair(pairs: Pairs, index: int, source: int, target: int) -> int:
    pairs.inputs[index], pairs.targets[index] = source, target
    return index + 1


@inlined
def batch_end(windows: Windows, inputs: Inputs, first: int, last: int) -> int:
    """CBOW's means are all taken before any is trained, so a burst of one word ends their batch."""
    if not inputs.contexts.cbow:
        return last
    return until_repeated(windows.repeats, windows.words, first, last, _MOST_REPEATS_IN_BATCH)


@routine
def open_batch(pairs: Pairs, windows: Windows, inputs: Inputs, first: int, last: int) -> int:
    """List the pairs of the centres first..last-1, and return how many there are."""
    count = 0
    for centre in range(first, last):
        if not inputs.contexts.cbow:
            for index in range(context_size(windows, centre)):
                target = windows.words[context_position(windows, centre, index)]
                count = put_pair(pairs, count, inputs.addresses[centre], target)
        elif context_size(windows, centre):
            mean = _gather_mean(inputs, windows, centre, centre - first)
            count = put_pair(pairs, count, mean, windows.words[centre])
    return count


@routine
def close_batch(windows: Windows, inputs: Inputs, first: int, last: int) -> None:
    for centre in range(first, last if inputs.contexts.cbow else first):
        _scatter_mean(inputs, windows, centre, centre - first)
