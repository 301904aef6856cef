"""The statistics of `diff`'s permutation test.

    residual = log distance - what the word's counts predict - the training's median
    score = (residual - its mean in the control splits) / the spread for words of such counts

Scoring each control split against the others gives the null distribution, and so the p-values.
"""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

_TAIL = 0.01  # the top fraction of the null distribution, to which an exponential tail is fitted


def _trend(x: Values, y: Values, at: Values) -> Values:
    """The means of y in bins of x with equal numbers, interpolated."""
    bins = np.array_split(np.argsort(x, axis=None), int(np.clip(x.size // 300, 1, 20)))
    return np.interp(at, [x.flat[b].mean() for b in bins], [y.flat[b].mean() for b in bins])


def excess_scores(distances: Values, rarity: Values, repeats: int = 1) -> tuple[Values, Values]:
    """The scores of each training of the real split, and those of the control splits.

    The arguments have a row for each training. The first `repeats` rows are of the real split.
    """
    real, controls = slice(repeats), slice(repeats, None)
    logs = np.log(np.maximum(distances, 1e-6))
    residuals = logs - _trend(rarity[controls], logs[controls], rarity)
    medians = np.median(residuals, axis=1, keepdims=True)
    # Corpora that overlap are nearer than chance, which must not make ordinary words stand out.
    medians[real] = np.maximum(medians[real], medians[controls].mean())
    residuals -= medians
    excess = residuals - residuals[controls].mean(axis=0)
    count = len(residuals) - repeats
    # A control is part of the mean taken from it, and the real split is not: match their variances.
    excess[controls] *= np.sqrt((count + 1) / (count - 1))
    spread = np.sqrt(_trend(rarity[controls], excess[controls] ** 2, rarity))
    scores = excess / np.maximum(spread, 1e-9)
    return scores[real], scores[controls]


def signal_fraction(real: Values, by_chance: Values) -> float:
    """The fraction of the mean scores' variance that chance does not explain.

    Chance lies in the documents and in the training. Averaging the repeats lessens the second.
    """
    averaged_out = real.var(axis=0, ddof=1).mean() * (1 - 1 / len(real))
    chance = max(0.0, by_chance.var() - averaged_out)
    return float(max(0.0, 1 - chance / max(real.mean(axis=0).var(), 1e-9)))


def p_values(scores: Values, by_chance: Values) -> Values:
    """The fraction of chance scores that are as high. Past the top 1%, it falls exponentially."""
    chance = np.sort(by_chance, axis=None)
    empirical = (1 + len(chance) - np.searchsorted(chance, scores)) / (1 + len(chance))
    tail = chance[-max(10, int(_TAIL * len(chance))) :]
    beyond = np.maximum(scores - tail[0], 0) / max(tail.mean() - tail[0], 1e-9)
    return np.where(beyond > 0, len(tail) / len(chance) * np.exp(-beyond), empirical)


def q_values(p: Values) -> Values:
    """The least false-discovery rate at which each is significant (Benjamini and Hochberg)."""
    order = np.argsort(p)[::-1]
    q = np.empty_like(p)
    q[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return np.minimum(q, 1)
