"""Simulated logs whose items follow Zipf's law, and have a structure that a model should find."""

import numpy as np

import w2v

KINDS = STAPLES = 6


def skewed_log(
    generator: np.random.Generator, items: int, exponent: float, length: int, rows: int
) -> list[list[int]]:
    """Item i has the share 1 / rank^exponent. Past the staples, a line's items are of one kind."""
    shares = np.arange(1.0, items + 1) ** -exponent
    drawn = generator.choice(items, (rows // length, length), p=shares / shares.sum())
    kinds = generator.integers(KINDS, size=(len(drawn), 1))
    return np.where(drawn < STAPLES, drawn, drawn // KINDS * KINDS + kinds).tolist()


def kind_purity(vectors: w2v.Vectors, items: int) -> float:
    """The share of the first items' neighbours that are of their own kind; chance is 1/6."""
    common = vectors.subset(range(STAPLES, STAPLES + items))
    found = zip(common, common.similar_to_each(common, 3), strict=True)
    return float(np.mean([(int(a) - int(b)) % KINDS == 0 for a, near in found for b, _ in near]))
