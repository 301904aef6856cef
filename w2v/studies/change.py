"""The words whose use differs between two corpora, by a permutation test.

We train on each corpus, align the two by Procrustes, and take each word's cosine distance. But any
two trainings differ, most of all for rare words. So the documents are also shuffled between the
two sides, several times. These control splits show the distances that chance alone gives.

    residual = log distance - what the word's counts predict - the training's median
    score = (residual - its mean in the control splits) / the spread for words of such counts

Scoring each control split against the others gives the null distribution, and so the p-values.

The Benjamini-Hochberg procedure then holds the false-discovery rate. The real pair is trained 4
times, or 16 times if a side is small, and its scores are averaged. Where chance explains over half
of the scores' variance, their order is mostly noise: see `signal` and `mostly_noise`. That can
happen even when seeds agree, since other documents would give another order.
"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.config.declarations import takes
from w2v.config.settings import LOG_COLUMNS, SETTINGS, Config, refuse_settings
from w2v.corpus.sources import Source
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.runtime.machine import usable_cores
from w2v.runtime.progress import Progress, log
from w2v.studies.documents import RULE, Documents, read_documents
from w2v.studies.ensemble import Job, train_each
from w2v.tools.alignment import procrustes
from w2v.vectors.search import mean_row, row_dots, unit_rows
from w2v.vectors.store import Vectors
from w2v.word2vec.models.words import WordModel

_FEW_DOCUMENTS, _FEW_WORDS = 10, 20
_NEIGHBOURS = 8
_SMALL_CORPUS = 300_000  # tokens a side. It is noisier and cheaper, so it is trained more often.
Values = NDArray[np.float64]

_TAIL = 0.01  # the top fraction of the null distribution, to which an exponential tail is fitted


@dataclass(frozen=True)
class WordChange:
    """One row of `diff`: how far a word moved between the corpora, and its neighbours in each."""

    word: str
    score: float  # its distance beyond the noise, in standard deviations
    significant: bool
    q_value: float  # the least false-discovery rate at which it is significant
    distance: float  # 1 - cosine, after alignment
    count_a: int
    count_b: int
    neighbours_a: list[str]
    neighbours_b: list[str]


class Changes(list[WordChange]):
    """The result of `diff`: a list of words, the most changed first."""

    signal = 0.0  # the fraction of the scores' variance that chance does not explain

    @property
    def is_mostly_noise(self) -> bool:
        """Whether the order of the words that are not significant says little."""
        return self.signal < 0.5


@takes(SETTINGS)
def diff(
    corpus_a: Source,
    corpus_b: Source | None = None,
    *,
    by: str | None = None,
    words: str | Iterable[str] | None = None,
    controls: int | None = None,
    fdr: float = 0.05,
    min_shared: int = 25,
    progress: Progress | None = None,
    **settings: Any,
) -> Changes:
    """How far each word's use differs between two corpora, with a permutation test.

    The words are those seen `min_shared` times in each corpus, or those of them in `words`.
    The corpora are two, or the two values of a table's column `by`. A document is a file if a
    corpus has several, otherwise a row or a line.
    """
    refuse_settings("diff", settings, "early_stop", "freeze", "preset", *LOG_COLUMNS)
    config = Config.from_options(settings)
    progress = progress or Progress()
    if not (controls is None or 3 <= controls <= 10_000) or not 0 < fdr < 1 or min_shared < 1:
        raise SettingsError(
            "diff needs --controls from 3 to 10,000, --fdr in (0, 1), --min-shared above 0"
        )
    documents = _read_sides(corpus_a, corpus_b, config, by, progress)
    counts = np.array([_counts(documents, side) for side in (0, 1)])
    compared = np.flatnonzero(counts.min(axis=0) >= min_shared)
    if len(compared) < _FEW_WORDS:
        raise W2VError(
            f"only {len(compared)} words occur {min_shared} times in both corpora, too few to "
            "align them. Give more text, or lower --min-shared."
        )
    names = [documents.words[word] for word in compared]
    asked = np.arange(len(names)) if words is None else _asked(words, names, config, min_shared)
    tokens = int(counts.sum()) // 2
    usual_controls, repeats_per_control = (20, 0.8) if tokens < _SMALL_CORPUS else (10, 0.4)
    controls = controls or usual_controls
    repeats = max(2, round(repeats_per_control * controls))
    log.info(f"Comparing {len(names):,} words: {repeats} trainings, and {controls} control splits")

    jobs = list(_jobs(documents, config, tokens, repeats, controls))
    sides = iter(train_each(jobs, lambda _, model: _Side(model, min_shared, compared), progress))
    real = [(next(sides), next(sides)) for _ in range(repeats)]
    permuted = zip(sides, sides, strict=True)  # the rest, two at a time
    distances, rarity = np.stack([_measure(a, b) for a, b in chain(real, permuted)], 1)
    each_score, by_chance = excess_scores(distances, rarity, repeats)
    scores = each_score.mean(axis=0)[asked]
    least_rates = q_values(p_values(scores, by_chance))

    listed = [names[place] for place in asked]
    near = (_neighbours(runs, listed) for runs in zip(*real, strict=True))
    distance = distances[:repeats, asked].mean(axis=0)
    columns = (scores, least_rates <= fdr, least_rates, distance, *counts[:, compared[asked]])
    rows = zip(listed, *(column.tolist() for column in columns), *near, strict=True)
    changes = Changes(sorted(starmap(WordChange, rows), key=lambda change: -change.score))
    changes.signal = signal_fraction(each_score, by_chance)
    _report_noise(changes)
    return changes


def _read_sides(
    a: Source, b: Source | None, config: Config, by: str | None, progress: Progress
) -> Documents:
    if b is None and by is None:
        raise SettingsError("diff needs two corpora, or a table with --text and --by")
    named = [
        (files.display_name(each) if isinstance(each, str | os.PathLike) else name, each)
        for name, each in (("corpus A", a), ("corpus B", b))
        if each is not None
    ]
    documents = read_documents(named, config, by, progress)
    if len(values := documents.names) != 2:
        listed = ", ".join(values[:10]) + ("..." if len(values) > 10 else "")
        raise W2VError(f"diff compares two values of --by, and {by} has {len(values)}: {listed}")
    return documents


def _counts(documents: Documents, side: int) -> NDArray[np.int64]:
    name = documents.names[side]
    chosen = documents.origins == side
    count = np.count_nonzero(chosen)
    if count < 2:
        raise W2VError(f"{name} has {count} document(s); the permutation test needs two. {RULE}")
    if count < _FEW_DOCUMENTS:
        warn(f"{name} has only {count} documents, so real changes may be missed. {RULE}")
    counts = documents.counts(chosen)
    tokens = counts.sum()
    log.info(f"{'AB'[side]} is {name}: {count:,} documents, {tokens:,} tokens of the vocabulary")
    return counts


def _asked(
    words: str | Iterable[str], names: list[str], config: Config, least: int
) -> NDArray[np.intp]:
    lookup = Vectors(names, np.zeros((len(names), 0)), tokenizer=config.tokenizer)
    places = {word: lookup.index(word) for word in ([words] if isinstance(words, str) else words)}
    rare = ", ".join(repr(word) for word, place in places.items() if place is None)
    problem = f"not seen {least} times in each corpus (--min-shared), so not compared: {rare[:300]}"
    if not (found := sorted({place for place in places.values() if place is not None})):
        raise W2VError(problem if rare else "--words names no word")
    if rare:
        warn(problem)
    return np.array(found)


def _jobs(
    documents: Documents, config: Config, tokens: int, repeats: int, controls: int
) -> Iterator[Job]:
    """Every run gets the same settings. Many short runs tell more than a few long ones."""
    config = replace(config, epochs=config.epochs or int(np.clip(round(12e6 / tokens), 5, 20)))
    settled = config.for_corpus(tokens, len(documents.words), usable_cores())
    generator = np.random.default_rng(config.seed)
    in_a = documents.origins == 0
    for split in [in_a] * repeats + [generator.permutation(in_a) for _ in range(controls)]:
        own = replace(settled, seed=int(generator.integers(2**62)))
        yield from (Job(documents, side, own) for side in (split, ~split))


class _Side:
    """What is kept of one training."""

    def __init__(self, model: WordModel, least: int, compared: NDArray[np.intp]) -> None:
        def centred(rows: NDArray[np.intp]) -> Matrix:
            return unit_rows(model.input_rows[rows] - mean_row(model.input_rows[rows]))

        common = np.flatnonzero(model.counts >= least)  # enough for a vector to mean something
        self.common = Vectors([model.words[word] for word in common], centred(common))
        self.units = centred(compared)
        self.counts = model.counts[compared]


def _measure(a: _Side, b: _Side) -> NDArray[np.float64]:
    """Each word's distance after alignment, and its rarity, which sets how noisy that is."""
    cosines = row_dots(a.units @ procrustes(a.units, b.units), b.units)
    return np.array([1 - cosines, np.log(1 / (a.counts + 1) + 1 / (b.counts + 1))])


def _neighbours(runs: tuple[_Side, ...], words: list[str]) -> list[list[str]]:
    """By the mean cosine over one side's trainings."""
    joined = Vectors(runs[0].common.words, np.hstack([run.common.matrix for run in runs]))
    return [[word for word, _ in found] for found in joined.similar_to_each(words, _NEIGHBOURS)]


def _report_noise(changes: Changes) -> None:
    if not changes.is_mostly_noise:
        return
    reason = f"chance explains {1 - changes.signal:.0%} of the spread of the scores"
    if any(change.significant for change in changes):
        log.info(f"Below the significant words, the order is mostly noise: {reason}")
    else:
        warn(f"no word changed significantly, and the order is mostly noise: {reason}")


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
