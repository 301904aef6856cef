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


def excess_scores(distances: Values, rarity: Values, repeats: int = 1) -> tuple[Values, Values]:
    """The scores of each training of the real split, and the controls'.

    The arguments have a row a training, and the first `repeats` are of the real split.
    """
    real, controls = slice(repeats), slice(repeats, None)
    logs = np.log(np.maximum(distances, 1e-6))
    residuals = logs - _trend(rarity[controls], logs[controls], rarity)
    medians = np.median(residuals, axis=1, keepdims=True)
    # Corpora that overlap are nearer than chance.
    medians[real] = np.maximum(medians[real], medians[controls].mean())
    residuals -= medians
    excess, count = residuals - residuals[controls].mean(axis=0), len(residuals) - repeats
    # A control is part of the mean taken from it, and the real split is not: match their variances.
    excess[controls] *= np.sqrt((count + 1) / (count - 1))
    spread = np.sqrt(_trend(rarity[controls], excess[controls] ** 2, rarity))
    scores = excess / np.maximum(spread, 1e-9)
    return scores[real], scores[controls]


def signal_share(real: Values, by_chance: Values) -> float:
    """The share of the mean scores' variance that is beyond chance.

    A control varies by its documents and by its training, and the mean has less of the second.
    """
    averaged_out = real.var(axis=0, ddof=1).mean() * (1 - 1 / len(real))
    chance = max(0.0, by_chance.var() - averaged_out)
    return float(max(0.0, 1 - chance / max(real.mean(axis=0).var(), 1e-9)))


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
