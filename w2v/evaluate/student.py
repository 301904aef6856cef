"""Student's t, for a correlation's p-value and for `measure`'s confidence intervals."""

import math
from functools import cache

import numpy as np

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(200)  # to integrate over -1 to 1


def two_sided_p(correlation: float, freedom: int) -> float:
    """P(|T| > t) with `freedom` degrees of freedom, for t = r sqrt(freedom / (1 - r^2)).

    With r = cos(angle), the angle's density is proportional to sin^(freedom - 1).
    """

    def integral(angle: float) -> float:
        return angle * float(_WEIGHTS @ np.sin(angle * (_NODES + 1) / 2) ** (freedom - 1))

    return integral(math.acos(min(1, abs(correlation)))) / integral(math.pi / 2)


@cache
def student_t(freedom: int) -> float:
    """The 97.5th percentile, by bisection for the correlation whose p-value is 0.05."""
    low, high = 0.0, 1.0
    while high - low > 1e-14:
        r = (low + high) / 2
        low, high = (r, high) if two_sided_p(r, freedom) > 0.05 else (low, r)
    return low * math.sqrt(freedom / (1 - low**2))
