"""Which words moved further between two corpora than they do between random halves of both.

A word's log distance, less what its counts alone predict and less its run's median, is its
residual. Its score is its residual in the real split, less its mean residual in the control splits,
over the spread that words of such counts show. Scoring each control against the others gives the
scores that chance produces, and from those come p-values.
"""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

_TAIL = 0.01  # the share of chance scores from which their tail is extrapolated


def _trend(x: Values, y: Values, at: Values) -> Values:
    """The means of y in bins of x with equal numbers, interpolated."""
    bins = np.array_split(np.argsort(x, axis=None), int(np.clip(x.size // 300, 1, 20)))
    return np.interp(at, [x.flat[b].mean() for b in bins], [y.flat[b].mean() for b in bins])


def excess_scores(distances: Values, rarity: Values) -> tuple[Values, Values]:
    """The real split's scores, and the controls'. The arguments have a row a split, real first."""
    logs = np.log(np.maximum(distances, 1e-6))
    residuals = logs - _trend(rarity[1:], logs[1:], rarity)
    medians = np.median(residuals, axis=1, keepdims=True)
    medians[0] = max(
        medians[0, 0], medians[1:].mean()
    )  # corpora that overlap are nearer than chance
    residuals -= medians
    controls = len(residuals) - 1
    excess = residuals - residuals[1:].mean(axis=0)
    # A control is part of the mean taken from it, and the real split is not: match their variances.
    excess[1:] *= np.sqrt((controls + 1) / (controls - 1))
    scores = excess / np.maximum(np.sqrt(_trend(rarity[1:], excess[1:] ** 2, rarity)), 1e-9)
    return scores[0], scores[1:]


def p_values(scores: Values, by_chance: Values) -> Values:
    """The share of chance scores as high. Past the top 1%, it falls off exponentially."""
    chance = np.sort(by_chance, axis=None)
    shares = (1 + len(chance) - np.searchsorted(chance, scores)) / (1 + len(chance))
    tail = chance[-max(10, int(_TAIL * len(chance))) :]
    beyond = np.maximum(scores - tail[0], 0) / max(tail.mean() - tail[0], 1e-9)
    return np.where(beyond > 0, len(tail) / len(chance) * np.exp(-beyond), shares)


def q_values(p: Values) -> Values:
    """The least false-discovery rate at which each is significant (Benjamini and Hochberg)."""
    order = np.argsort(p)[::-1]
    q = np.empty_like(p)
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return np.minimum(q, 1)
