"""How far copies of a row may be trusted when each was trained without seeing the others."""

import math

from w2v.kernels.compiler.jit import inlined

MIN_CURVATURE, CURVATURE_PER_ENERGY = 0.3, 0.1


def curvature(energy: float) -> float:
    """One update closes about this times the learning rate of a row's gap to its optimum.

    It grows with `energy`, the mean squared length of the rows on the other side of the product.
    Taken as a constant, it lets many replicas overshoot once the rows have grown.
    """
    return MIN_CURVATURE + CURVATURE_PER_ENERGY * energy


compiled_curvature = inlined(curvature)


@inlined
def overlap_factor(closed: float, copies: int) -> float:
    """How much of their summed change is safe, if each copy closed 1 - e^-`closed` of a row's gap.

    One after another they would have closed 1 - e^(-copies x closed). The factor runs from 1 (add)
    down to 1 / copies (average).
    """
    x = max(closed, 1e-9)
    return math.expm1(-copies * x) / (copies * math.expm1(-x))
