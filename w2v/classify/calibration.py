"""Making the probabilities fit documents that were not trained on (Platt 1999; Guo et al. 2017).

Training drives its own documents' probabilities towards 1, which says little about the next ones.
So a few numbers are chosen to give held-out documents the least loss:

    score = scale * (w . x + bias) + shift          P(label) = ceiling * sigmoid(score)

A softmax has only the scale. The ceiling is for labels that people do not always give, however
plainly they fit. All labels share these numbers, so they keep their order. And each number has a
prior that it changes nothing, so a few documents move it little.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from w2v.classify.bags import Bags
from w2v.classify.network import LabelNetwork
from w2v.classify.parts import Calibration
from w2v.kernels.rows import new_matrix
from w2v.runtime.arrays import Weights
from w2v.vectors.search import top_k
from w2v.word2vec.training.chunks import Totals, new_chunks
from w2v.word2vec.training.hogwild import Hogwild

Point = NDArray[np.float64]  # the scale's logarithm, and any shift

_LOWEST, _HIGHEST = np.array([-3.0, -8.0]), np.array([1.5, 8.0])
_SPREADS = np.array([0.35, 1.0])  # the standard deviations of their normal priors
_CEILING_PRIOR = 20  # as if so many more labels that plainly fit had been given
_DIFFERENCE, _ROUNDS, _SMALL_STEP = 0.04, 12, 0.03
_CEILINGS = (1, 0.995, 0.99, 0.98, 0.96, 0.93, 0.9, 0.85, 0.8, 0.7, 0.6)
_SPARE_LABELS = 2  # one-vs-all is fitted to each document's likeliest: its own number, and these
_FEATURES_PER_CHUNK = 1 << 15
_MOST_FITTED = 5_000  # documents


def calibrated(weights: Weights, calibration: Calibration) -> Weights:
    """New output matrices, whose first column is the bias. The ceiling is left for serving."""
    outputs = {
        name: rows * np.float32(calibration.scale)
        for name, rows in weights.items()
        if name != "input"
    }
    for name, rows in outputs.items():
        rows[:, 0] = calibration.bias_scale * weights[name][:, 0] + calibration.shift
    return outputs


class HeldOutLoss:
    """The mean loss of some documents, with the output rows and their biases scaled."""

    def __init__(self, network: LabelNetwork, weights: Weights) -> None:
        self._trained, bags = weights, network.corpus
        self._size = min(_FEATURES_PER_CHUNK, bags.tokens)
        threads = min(network.config.threads, math.ceil(bags.tokens / self._size))
        self.documents = bags.lines
        self._own = {name: new_matrix(*weights[name].shape) for name in weights.keys() - {"input"}}
        self._starts = np.arange(bags.starts[0], bags.starts[-1], self._size)
        self._team = Hogwild(network, weights | self._own, self._size, {}, threads)

    def __call__(self, scale: float = 1.0) -> float:
        for name, matrix in calibrated(self._trained, Calibration(scale, scale)).items():
            self._own[name][:] = matrix
        chunks = new_chunks(self._starts, self._size, 0.0, self._starts, 0, 1)
        *_, totals = self._team.run(chunks, Totals(), lambda: False)
        return totals.mean_loss


def _surprise(point: Point) -> float:
    """-log of the prior, but for a constant."""
    return float(((point / _SPREADS[: len(point)]) ** 2).sum() / 2)


def fit_softmax(folds: Sequence[HeldOutLoss]) -> Calibration:
    def loss_of(point: Point) -> float:
        return _surprise(point) + sum(fold.documents * fold(math.exp(point[0])) for fold in folds)

    scale = math.exp(_minimise(loss_of, np.zeros(1))[1][0])
    return Calibration(scale, scale)


def fit_sigmoids(folds: Sequence[tuple[Weights, Bags]], has_ceiling: bool) -> Calibration:
    found = [_likeliest(weights, bags.part(0, _MOST_FITTED)) for weights, bags in folds]
    scores, is_right = map(np.concatenate, zip(*found, strict=True))

    def loss_of(ceiling: float, point: Point) -> float:
        log_sigmoids = -np.logaddexp(0, -math.exp(point[0]) * scores - point[1])
        misses = np.maximum(1 - ceiling * np.exp(log_sigmoids), 1e-12)
        fit = np.where(is_right, np.log(ceiling) + log_sigmoids, np.log(misses)).sum()
        return _surprise(point) - _CEILING_PRIOR * math.log(ceiling) - float(fit)

    ceilings = _CEILINGS if has_ceiling else _CEILINGS[:1]
    fits = {each: _minimise(partial(loss_of, each), np.zeros(2)) for each in ceilings}
    ceiling = min(fits, key=lambda each: fits[each][0])
    log_scale, shift = fits[ceiling][1]
    return Calibration(math.exp(log_scale), math.exp(log_scale), shift, ceiling)


def _likeliest(weights: Weights, bags: Bags) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The scores of each document's top labels, and whether it has them."""
    rows, shares = bags.ids.mapped(), bags.weights.mapped().view(np.float32)
    bounds = zip(bags.starts[:-1].tolist(), bags.starts[1:].tolist(), strict=True)
    vectors = np.array([shares[a:b] @ weights["input"][rows[a:b]] for a, b in bounds])
    vectors[:, 0] = 1
    k = round(np.diff(bags.label_starts).mean()) + _SPARE_LABELS
    owned = np.split(bags.labels, bags.label_starts)[1:-1]
    scores, is_right = list[float](), list[bool]()
    for (labels, values), own in zip(top_k(vectors @ weights["output"].T, k), owned, strict=True):
        scores += values
        is_right += map(own.tolist().__contains__, labels)
    return np.array(scores), np.array(is_right)


def _minimise(loss_of: Callable[[Point], float], best: Point) -> tuple[float, list[float]]:
    """The least loss and its point, by Newton's method on finite differences."""
    least, axes = loss_of(best), _DIFFERENCE * np.eye(len(best))
    for _ in range(_ROUNDS):
        above, below = (
            np.array([loss_of(best + side * axis) for axis in axes]) for side in (1, -1)
        )
        curvature = np.diag(above + below - 2 * least)
        for i, j in combinations(range(len(axes)), 2):
            both = loss_of(best + axes[i] + axes[j])
            curvature[i, j] = curvature[j, i] = both - above[i] - above[j] + least
        values, directions = np.linalg.eigh(curvature)  # a step goes downhill along each of these
        step = directions @ (directions.T @ (below - above) / 2 / (np.abs(values) + 1e-12)) @ axes
        step = np.clip(best + step, _LOWEST[: len(best)], _HIGHEST[: len(best)]) - best
        while (loss := loss_of(best + step)) >= least and np.abs(step).max() > _SMALL_STEP:
            step /= 2
        if loss < least:
            best, least = best + step, loss
        if np.abs(step).max() <= _SMALL_STEP:
            break
    return least, best.tolist()
