"""An estimate of negative sampling's held-out loss as a softmax, and so of its perplexity.

    -log P(word | x) = log Z(x) - w_word . x - log noise(word)       Z(x) = sum of noise e^(w . x)

Z costs a whole softmax. But negative sampling keeps it nearly the same for every x, so a sample of
the inputs gives its mean well. The other terms are taken over all the pairs.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from w2v.examples.windows import WindowSource
from w2v.inputs.positions import POSITIONS
from w2v.kernels.compiler.jit import NO, int64, kernel
from w2v.models.model import Model
from w2v.models.predicting import log_noise
from w2v.runtime.arrays import Matrix
from w2v.training.heldout import HeldOut
from w2v.vectors.search import row_blocks, row_dots

_MULTIPLY_ADDS, _MIN_SAMPLE = 1e10, 500


def estimated_loss(held_out: HeldOut, model: Model) -> float:
    """On the pairs that `HeldOut.score` takes."""
    output, bias = (
        model.weights["output"],
        log_noise(model.counts, held_out.network.config.ns_exponent),
    )
    network, generator = held_out.network, np.random.default_rng(0)
    expected = held_out.corpus.tokens * network.kept_fraction * network.targets.pairs
    chance = max(_MIN_SAMPLE, _MULTIPLY_ADDS / output.size) / expected
    total, pairs, sampled = 0.0, 0, []
    for xs, targets in _pairs(held_out, model):
        total += float((row_dots(xs, output[targets]) + bias[targets]).sum())
        sampled.append(
            xs[generator.random(len(xs)) < chance] if pairs else xs[: int(chance * len(xs)) + 1]
        )
        pairs += len(xs)
    sample, log_z = np.concatenate(sampled), 0.0
    for block in row_blocks(len(sample), len(output)):
        scores = sample[block] @ output.T + bias.astype(np.float32)
        peaks = scores.max(axis=1, keepdims=True)
        log_z += float((peaks[:, 0] + np.log(np.exp(scores - peaks).sum(axis=1))).sum())
    return log_z / len(sample) - total / pairs


def _pairs(held_out: HeldOut, model: Model) -> Iterator[tuple[Matrix, NDArray[np.int32]]]:
    """Input vectors and their targets, in batches."""
    chunks, shape = held_out.chunks(), held_out.network.window_shape
    source = held_out.network.source(held_out.corpus, chunks.size)
    offsets = [*range(-shape.reach, 0), *range(1, shape.reach + 1)]
    weights = model.weights.get(POSITIONS, np.ones((len(offsets), 1), np.float32))
    for start, key in zip(chunks.starts.tolist(), chunks.keys.tolist(), strict=True):
        centres = np.arange(*_load(source, start, start + chunks.size, chunks.epoch_key, ~key))
        left, right, targets = source.left[centres], source.right[centres], source.words[centres]
        sums = np.zeros((len(centres), model.config.dim), np.float32)
        for offset, weight in zip(offsets, weights, strict=True):
            has_it = (left <= centres + offset) & (centres + offset < right)
            rows = model.input_rows[source.words[centres[has_it] + offset]]
            if shape.is_pooled:
                sums[has_it] += weight * rows
            else:
                yield rows, targets[has_it]
        if shape.is_pooled:
            sizes = (right - left - 1).astype(np.float32)
            yield sums[sizes > 0] / sizes[sizes > 0, None], targets[sizes > 0]


@kernel
def _load(source: WindowSource, start: int, stop: int, epoch_key: int, key: int) -> tuple[int, int]:
    windows = source.load(start, stop, epoch_key, key, NO)
    return int64(windows.first), int64(windows.last)
