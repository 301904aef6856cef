"""An estimate of negative sampling's held-out loss as a softmax, and so of its perplexity.

    -log P(word | x) = log Z(x) - log p(word | x)       Z(x) = the sum of p over all the words

p is `NoisePredictor`'s estimate. Z costs a whole softmax, but it stays near 1 for every x. So a
sample of the inputs gives its mean well. The other term is taken over all the pairs.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import NO, int64, kernel
from w2v.runtime.arrays import Matrix
from w2v.vectors.search import row_blocks
from w2v.word2vec.batches.windows import WindowSource
from w2v.word2vec.inputs.positions import POSITIONS
from w2v.word2vec.models.predicting import NoisePredictor
from w2v.word2vec.models.words import WordModel
from w2v.word2vec.training.heldout import HeldOut

_MULTIPLY_ADDS, _MIN_SAMPLE = 1e10, 500


def estimated_loss(held_out: HeldOut, model: WordModel) -> float:
    """On the pairs that `HeldOut.score` takes."""
    output, predictor = model.weights["output"], model.predictor
    assert isinstance(predictor, NoisePredictor)
    network, generator = held_out.network, np.random.default_rng(0)
    expected = held_out.corpus.tokens * network.kept_fraction * network.targets.pairs
    chance = max(_MIN_SAMPLE, _MULTIPLY_ADDS / output.size) / expected
    total, pairs, sampled = 0.0, 0, []
    for xs, targets in _pairs(held_out, model):
        total += float(predictor.unnormalised(xs, targets).sum(dtype=np.float64))
        sampled.append(
            xs[generator.random(len(xs)) < chance] if pairs else xs[: int(chance * len(xs)) + 1]
        )
        pairs += len(xs)
    sample = np.concatenate(sampled)
    blocks = row_blocks(len(sample), len(output))
    log_z = sum(float(predictor.log_totals(sample[block]).sum()) for block in blocks)
    return log_z / len(sample) - total / pairs


def _pairs(held_out: HeldOut, model: WordModel) -> Iterator[tuple[Matrix, NDArray[np.int32]]]:
    """Input vectors and their targets, in batches."""
    chunks, shape = held_out.chunks(), held_out.network.window_shape
    source = held_out.network.source(chunks.size)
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
