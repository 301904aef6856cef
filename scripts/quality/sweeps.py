"""Classifiers on a little more data at each step, to show that no default has a cliff."""

import random
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Executor
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

import w2v

Pairs = list[tuple[str, str]]

MOST_PRECISION_LOST, MOST_ERROR_GAINED = 3, 5  # points, from one step to the next


def _some_documents(train: Pairs, test: Pairs, count: int) -> tuple[Pairs, Pairs]:
    return train[:count], test


def _some_copies(train: Pairs, test: Pairs, copies: int) -> tuple[Pairs, Pairs]:
    return train[:600] * copies, test


def _some_labels(train: Pairs, test: Pairs, count: int) -> tuple[Pairs, Pairs]:
    """The commonest labels, on half of the documents."""
    train = train[::2]
    kept = dict(Counter(label for _, label in train).most_common(count))
    return [pair for pair in train if pair[1] in kept], [pair for pair in test if pair[1] in kept]


class Sweep(NamedTuple):
    corpus: str
    varied: str
    choose: Callable[[Pairs, Pairs, int], tuple[Pairs, Pairs]]
    steps: tuple[int, ...]
    seeds: int

    @property
    def name(self) -> str:
        return f"{self.corpus} task=labels sweep={self.varied}"


_DOCUMENTS = (50, 70, 100, 150, 220, 299, 310, 450, 700, 1_000, 1_400, 2_000, 3_000)
SWEEPS = [
    *(Sweep(name, "documents", _some_documents, _DOCUMENTS, 5) for name in ("chat", "blogs")),
    *(Sweep(name, "copies", _some_copies, (1, 2, 3, 5, 10), 5) for name in ("chat", "blogs")),
    Sweep("hypernyms", "labels", _some_labels, (2_000, 2_001), 2),
]


def _pairs(path: Path) -> Pairs:
    lines = (line.partition(" ") for line in path.read_text(encoding="utf-8").splitlines())
    return [(text, label) for label, _, text in lines]


def _score(sweep: Sweep, folder: Path, step: int, seed: int) -> tuple[float, float]:
    warnings.simplefilter("ignore", w2v.W2VWarning)
    train, test = (_pairs(folder / f"{sweep.corpus}.{part}") for part in ("train", "test"))
    random.Random(seed).shuffle(train)
    train, test = sweep.choose(train, test, step)
    scores = w2v.evaluate_labels(w2v.supervised(train, threads=1, seed=seed), test)
    return 100 * scores.precision, 100 * scores.calibration_error


def check(sweep: Sweep, folder: Path, pool: Executor) -> bool:
    """Whether each step is nearly as good as the one before, as a mean over seeds."""
    jobs = [
        [pool.submit(_score, sweep, folder, step, seed) for seed in range(sweep.seeds)]
        for step in sweep.steps
    ]
    means = [np.mean([job.result() for job in own], axis=0) for own in jobs]
    changes = np.array([after - before for before, after in pairwise(means)])
    holds = changes[:, 0].min() >= -MOST_PRECISION_LOST and changes[:, 1].max() <= MOST_ERROR_GAINED
    shown = ", ".join(
        f"{n}: {p:.1f} ({e:.1f})" for n, (p, e) in zip(sweep.steps, means, strict=True)
    )
    print(f"{'ok    ' if holds else 'CLIFF '}  {sweep.name}: {shown}", flush=True)
    return bool(holds)
