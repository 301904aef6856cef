"""A 95% interval from trainings on resampled documents, and a few on the documents as they are.

The resampled values give the spread s. But a resample repeats some documents and lacks a third of
them, which biases a cosine. So the interval runs from t s below the lower of the two means to t s
above the higher, with Student's t for the runs or the documents, whichever are fewer.
"""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]


def student_t(freedom: int) -> float:
    """The 97.5% point. With t = sqrt(freedom) tan(angle), the density is cos^(freedom - 1)."""
    edges = np.linspace(0, np.pi / 2, 20_001)
    shares = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(0.95 * shares[-1], shares, edges[1:])))


def interval(resampled: Values, whole: Values, documents: int) -> tuple[float, float]:
    spread = resampled.std(ddof=1) * np.sqrt(documents / (documents - 1))
    margin = student_t(min(len(resampled), documents) - 1) * spread
    means = resampled.mean(), whole.mean()
    return float(min(means) - margin), float(max(means) + margin)
