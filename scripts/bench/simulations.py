"""Made-up data for the benchmarks: simulations.py FUNCTION [name=value]..."""

import sys
import warnings
from pathlib import Path

import numpy as np

import w2v

_TOKENS, _TRIALS, _TRUTHS, _PAIRS = 60_000, 10, 40, 100


def coverage(corpus: str, documents: str) -> None:
    """The corpus is a population of documents, from which small corpora are drawn.

    A pair's true cosine is its mean over models of other such corpora.
    """
    warnings.simplefilter("ignore", w2v.W2VWarning)
    tokens, size = Path(corpus).read_text().split(), _TOKENS // int(documents)
    population = [tokens[start : start + size] for start in range(0, len(tokens) - size, size)]
    generator = np.random.default_rng(0)

    def draw() -> list[list[str]]:
        return [population[i] for i in generator.integers(len(population), size=int(documents))]

    whole = w2v.train(population, epochs=2).vectors.top(800)
    close = sorted(((w, *whole.similar(w, 1)[0]) for w in whole.words), key=lambda pair: -pair[2])
    pairs = [tuple(generator.choice(whole.words, 2, replace=False)) for _ in range(_PAIRS)]
    pairs += list(dict.fromkeys(tuple(sorted(pair[:2])) for pair in close))[:_PAIRS]
    models = (w2v.train(draw(), seed=seed).vectors for seed in range(_TRUTHS))
    cosines = np.array(
        [[v.similarity(a, b) if a in v and b in v else np.nan for a, b in pairs] for v in models]
    )
    is_known = np.isfinite(cosines).sum(axis=0) >= _TRUTHS / 4
    truth = np.where(is_known, np.ma.masked_invalid(cosines).mean(axis=0).filled(), np.nan)
    trials = [w2v.measure(draw(), pair=pairs, seed=seed) for seed in range(_TRIALS)]
    low, high = np.array([[(r.low, r.high) for r in rows] for rows in trials], float).T
    holds = np.ma.array((truth >= low.T) & (truth <= high.T), mask=np.isnan(low.T + truth))
    shares = (f"{part.mean():.1%}/{part.count()}" for part in np.split(holds, [_PAIRS], axis=1))
    print(*shares, f"{np.nanstd(cosines - truth):.2f}", f"{np.nanmean(high - low) / 2:.2f}")


if __name__ == "__main__":
    globals()[sys.argv[1]](**dict(argument.split("=", 1) for argument in sys.argv[2:]))
