"""Windows as (input row, target word) pairs, the form that the softmax losses take.

In skip-gram the centre is the input and its context words are the targets, so one softmax serves
a whole window. In CBOW the context's mean is the input and the centre is the target.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.inputs import Inputs, context_position, gather_mean, scatter_mean
from w2v.kernels.jit import inlined, routine
from w2v.kernels.windows import Windows, context_size


class Pairs(NamedTuple):
    inputs: NDArray[np.int64]
    targets: NDArray[np.int32]

    @classmethod
    def allocate(cls, batch: int, reach: int) -> "Pairs":
        return cls(np.zeros(2 * batch * reach, np.int64), np.zeros(2 * batch * reach, np.int32))


@inlined
def put_pair(pairs: Pairs, index: int, source: int, target: int) -> int:
    pairs.inputs[index], pairs.targets[index] = source, target
    return index + 1


@routine
def open_batch(pairs: Pairs, windows: Windows, inputs: Inputs, first: int, last: int) -> int:
    """List the pairs of the centres first..last-1, and return how many there are."""
    count = 0
    for centre in range(first, last):
        if inputs.cbow and context_size(windows, centre):
            mean = gather_mean(inputs, windows, centre, centre - first)
            count = put_pair(pairs, count, mean, windows.words[centre])
        elif not inputs.cbow:
            for index in range(context_size(windows, centre)):
                target = windows.words[context_position(windows, centre, index)]
                count = put_pair(pairs, count, inputs.addresses[centre], target)
    return count


@routine
def close_batch(windows: Windows, inputs: Inputs, first: int, last: int, learning: bool) -> None:
    if inputs.cbow and learning:
        for centre in range(first, last):
            scatter_mean(inputs, windows, centre, centre - first)
