"""Cosines, neighbours and bias scores, with confidence intervals from a bootstrap of documents.

Each of the runs has its own seed, and its own resample of the documents. s is the standard
deviation of their results. A resample repeats some documents and lacks a third of them, which
biases the cosine of related words. So for every seven runs one more model is trained on the
original documents, and the mean is of those. The JSON lists both groups, as `resamples` and `runs`.

The interval runs from t s below the lower of the two groups' means to t s above the higher. t is
Student's quantile for the number of runs or of documents, whichever is smaller.

WEAT's effect size uses the sample standard deviation. It and its interval stay within what the
sizes of X and Y allow: under 2 either way, if they are equal.
"""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.config.declarations import takes
from w2v.config.settings import BOOTSTRAP_RUNS, LOG_COLUMNS, SETTINGS, Config, refuse_settings
from w2v.corpus.sources import Source
from w2v.evaluate.student import student_t
from w2v.files import StrPath
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.runtime.machine import usable_cores
from w2v.runtime.progress import Progress, log
from w2v.studies.documents import RULE, Documents, read_documents
from w2v.studies.ensemble import Job, train_each
from w2v.tables.word_lists import read_four_lists
from w2v.tokens import Tokenizer
from w2v.vectors.search import mean_row, top_k, unit_rows
from w2v.vectors.store import Vectors, close_spellings
from w2v.word2vec.models.words import WordModel

_MIN_DOCUMENTS = 3  # that must have a word: a bootstrap resample lacks all three 1 time in 20
Corpora = Source | Mapping[str, Source]
WordLists = Sequence[Sequence[str]]
Query = tuple[str, str, WordLists]  # its kind, its name and its words

_FEW_DOCUMENTS, _FEW_RUNS = 10, 10
_RUNS_PER_WHOLE = 7  # bootstrap runs, for each run on the whole corpus
_ABSENT = "too few of the bootstrap resamples had its words"


def units_of(model: WordModel) -> Matrix:
    """Centred rows of length 1; NaN for a word that this run's documents do not train."""
    rows = model.input_rows
    units = unit_rows(rows - mean_row(rows[model.is_trained]) if model.config.center else rows)
    units[~model.is_trained] = np.nan
    return units


class Lexicon:
    """Which words one corpus can be asked about."""

    def __init__(self, documents: Documents, tokenizer: Tokenizer, min_count: int) -> None:
        self._documents, self._min_count = documents, max(1, min_count)
        words = documents.words
        self._names = Vectors(words, np.zeros((len(words), 0)), tokenizer=tokenizer)

    def find(self, words: Sequence[str]) -> tuple[list[int], list[str]]:
        """The ids of the words that can be measured, and a reason for each of the rest."""
        ids, reasons = [], []
        for word in words:
            if (found := self._names.index(word)) is None:
                hint = "; --phrases joins several into one" if len(word.split()) > 1 else ""
                hint += close_spellings(word, self._names.words)
                reasons.append(
                    f"{word!r} is not among the words seen {self._min_count} times{hint}"
                )
            elif (having := self._documents.document_frequency(found)) < _MIN_DOCUMENTS:
                reasons.append(f"{word!r} is in only {having} document(s)")
            else:
                ids.append(found)
        return ids, reasons


@dataclass(frozen=True)
class Probe:
    """One query in one corpus. It has no `ids` if it cannot be answered there."""

    kind: str
    query: str
    ids: list[list[int]]
    reason: str | None

    @classmethod
    def of(cls, kind: str, query: str, lists: Sequence[Sequence[str]], lexicon: Lexicon) -> "Probe":
        """The query in one corpus. It is answered if at least half of each list can be measured."""
        ids, reasons = zip(*map(lexicon.find, lists), strict=True)
        is_enough = all(2 * len(kept) >= len(given) for kept, given in zip(ids, lists, strict=True))
        reason = "; ".join(dict.fromkeys(each for some in reasons for each in some))
        if not is_enough:
            return cls(kind, query, [], reason)
        return cls(kind, query, list(ids), f"measured on the rest: {reason}" if reason else None)

    @property
    def limit(self) -> float:
        """The most that it can be. An effect size is at its most where each list is all alike."""
        if self.kind != "weat":
            return 1.0
        x, y = map(len, self.ids[:2])
        return ((x + y) * (x + y - 1) / (x * y)) ** 0.5

    def ask(self, units: Matrix) -> NDArray[np.floating]:
        """A cosine, the cosines to all words, or an effect size."""
        sets = [units[ids] for ids in self.ids]
        if self.kind == "pair":
            return sets[0] @ sets[1][0]
        if self.kind == "neighbours":
            cosines = units @ sets[0][0]
            cosines[self.ids[0]] = np.nan
            return cosines
        return np.array([effect_size(*(rows[np.isfinite(rows[:, 0])] for rows in sets))])


def effect_size(x: Matrix, y: Matrix, a: Matrix, b: Matrix) -> float:
    """The effect size of the Word Embedding Association Test (Caliskan et al. 2017), on unit rows.

    With s(w) = mean cosine to A - mean cosine to B, it is (mean s over X - mean s over Y) / the
    sample standard deviation of s over both.
    """
    if not all(map(len, (x, y, a, b))):
        return np.nan
    s = np.vstack([x, y]) @ (mean_row(a) - mean_row(b))
    return float((s[: len(x)].mean() - s[len(x) :].mean()) / max(s.std(ddof=1), 1e-9))


@dataclass(frozen=True)
class Measurement:
    """One row of `measure`: an estimate and its 95% interval, or None and the `reason` for that."""

    corpus: str
    query: str
    mean: float | None  # of the `runs`
    low: float | None
    high: float | None
    kind: str  # pair, neighbours or weat
    neighbour: str | None = None
    share: float | None = None  # of the runs in which that neighbour was among the nearest k
    reason: str | None = None
    runs: tuple[float, ...] = ()  # the value of each run on the original documents
    resamples: tuple[float, ...] = ()  # and of each on a bootstrap resample that had the words


@takes(SETTINGS)
def measure(
    corpus: Corpora,
    *,
    pair: Sequence[str] | WordLists = (),
    neighbours: str | Sequence[str] = (),
    weat: StrPath | WordLists | None = None,
    by: str | None = None,
    runs: int = BOOTSTRAP_RUNS,
    k: int = 10,
    progress: Progress | None = None,
    **settings: Any,
) -> list[Measurement]:
    """A mean and a 95% bootstrap interval for each query in each corpus, from `runs` trainings.

    `corpus` is one, a list of paths to measure apart, a mapping of names to corpora, or a table
    with `text` and `by`. `pair` is two words or a list of such; `weat` is a file or four lists.
    """
    refuse_settings("measure", settings, "early_stop", "freeze", "preset", *LOG_COLUMNS)
    config = Config.from_options(settings)
    progress = progress or Progress()
    if not 2 <= runs <= 10_000 or k < 1:
        raise SettingsError("measure needs --runs from 2 to 10,000, and -k above 0")
    if not (queries := list(_queries(pair, neighbours, weat))):
        raise SettingsError("name something to measure: --pair, --neighbours or --weat")
    if runs < _FEW_RUNS:
        warn(f"with only {runs} runs, the intervals are wide and uncertain themselves")
    every = read_documents(_named(corpus), replace(config, max_vocab=None), by, progress)
    if not len(every.lengths):
        raise W2VError("the corpus is empty")
    parts = list(every.each_corpus(config))
    _warn_of_few_documents(every.names, parts)
    probes_of, jobs_of = {}, {}
    for name, part in zip(every.names, parts, strict=True):
        probes_of[part] = _probes(name, part, queries, config)
        can_answer = any(probe.ids for probe in probes_of[part])
        jobs_of[part] = list(_jobs(part, config, runs)) if can_answer else []

    def ask(job: Job, model: WordModel) -> list[NDArray[np.floating] | None]:
        units = units_of(model)
        return [probe.ask(units) if probe.ids else None for probe in probes_of[job.documents]]

    jobs = [job for own in jobs_of.values() for job in own]
    answers = iter(list(train_each(jobs, ask, progress)))
    rows = []
    for name, part in zip(every.names, parts, strict=True):
        own = list(islice(answers, len(jobs_of[part])))
        for place, probe in enumerate(probes_of[part]):
            blank = Measurement(
                name, probe.query, None, None, None, probe.kind, reason=probe.reason
            )
            if probe.ids:
                values = np.array([run[place] for run in own], np.float64)
                rows += _summarise(blank, values, runs, part, k, probe.limit)
            else:
                rows.append(blank)
    return rows


def _named(corpus: Corpora) -> list[tuple[str, Source]]:
    if hasattr(corpus, "ngroups"):  # a pandas groupby
        corpus = dict(iter(corpus))  # type: ignore[arg-type]
    if isinstance(corpus, Mapping):
        return [(str(name), each) for name, each in corpus.items()]
    given: Any = corpus if isinstance(corpus, list | tuple) else [corpus]
    if given and all(isinstance(each, str | os.PathLike) for each in given):
        return [(files.display_name(path), path) for path in given]
    return [("corpus", corpus)]


def _queries(
    pairs: Sequence[str] | WordLists, words: str | Sequence[str], weat: StrPath | WordLists | None
) -> Iterator[Query]:
    for pair in [pairs] if len(pairs) and isinstance(pairs[0], str) else pairs:
        if isinstance(pair, str) or len(pair) != 2:
            raise SettingsError(f"--pair takes two words, not {pair!r}")
        yield "pair", f"{pair[0]} {pair[1]}", [[str(word)] for word in pair]
    for word in [words] if isinstance(words, str) else words:
        yield "neighbours", str(word), [[str(word)]]
    if isinstance(weat, str | os.PathLike):
        lists = read_four_lists(weat)
        for name, words in zip("XYAB", lists, strict=True):
            log.info(f"WEAT's {name} has {len(words)} word(s): {' '.join(words)[:70]}")
        yield "weat", files.display_name(weat), lists
    elif weat is not None:
        if len(weat) != 4 or any(isinstance(each, str) or not len(each) for each in weat):
            raise SettingsError(
                "--weat takes four lists of words: two of targets, two of attributes"
            )
        yield "weat", "weat", weat


def _warn_of_few_documents(names: list[str], parts: list[Documents]) -> None:
    counts = (len(part.lengths) for part in parts)
    if few := [(name, n) for name, n in zip(names, counts, strict=True) if n < _FEW_DOCUMENTS]:
        name, count = few[0]
        others = f", and {len(few) - 1:,} more have under {_FEW_DOCUMENTS}" if few[1:] else ""
        warn(
            f"{name} has only {count} document(s){others}: too few for intervals to be trusted. "
            f"{RULE}"
        )


def _probes(name: str, part: Documents, queries: Iterable[Query], config: Config) -> list[Probe]:
    count = len(part.lengths)
    log.info(f"Read {name}: {count:,} documents, {len(part.words):,} words of the vocabulary")
    lexicon = Lexicon(part, config.tokenizer, config.min_count)
    return [Probe.of(*query, lexicon) for query in queries]


def _jobs(part: Documents, config: Config, runs: int) -> Iterator[Job]:
    """The bootstrap runs, then those on the whole corpus. No other corpus affects their seeds."""
    count = len(part.lengths)
    generator = np.random.default_rng(config.seed)
    tokens = int(np.count_nonzero(part.ids >= 0))
    settled = config.for_corpus(tokens, len(part.words), usable_cores())
    for run in range(runs + math.ceil(runs / _RUNS_PER_WHOLE)):
        drawn = generator.integers(count, size=count) if run < runs else np.arange(count)
        times = np.bincount(drawn, minlength=count).astype(np.uint8)
        yield Job(part, times, replace(settled, seed=int(generator.integers(2**62))))


def _summarise(
    blank: Measurement,
    values: NDArray[np.float64],
    runs: int,
    part: Documents,
    k: int,
    limit: float,
) -> list[Measurement]:
    """`values` has a row for each run: one number, or the cosines to all words."""

    def filled(column: int, **more: Any) -> Measurement:
        resampled, whole = (v[np.isfinite(v)] for v in np.split(values[:, column], [runs]))
        if len(resampled) < 2 or not len(whole):
            return replace(blank, reason=_ABSENT)
        estimates = whole.mean(), *_interval(resampled, whole, len(part.lengths))
        mean, low, high = np.clip(estimates, -limit, limit).tolist()
        more |= {"runs": tuple(whole.tolist()), "resamples": tuple(resampled.tolist())}
        return replace(blank, mean=mean, low=low, high=high, **more)

    if blank.kind != "neighbours":
        return [filled(0)]
    cosines = np.where(np.isnan(values[:runs]), -np.inf, values[:runs]).astype(np.float32)
    nearest = [ids for ids, _ in top_k(cosines, k) if ids]
    fractions = np.bincount([word for ids in nearest for word in ids]) / max(1, len(nearest))
    found = []
    for word in np.flatnonzero(fractions).tolist():
        row = filled(word, neighbour=part.words[word], share=float(fractions[word]))
        if row.mean is not None:
            found.append(row)
    found.sort(key=lambda row: (row.share, row.mean), reverse=True)
    return found[:k] or [replace(blank, reason=_ABSENT)]


def _interval(
    resampled: NDArray[np.float64], whole: NDArray[np.float64], documents: int
) -> tuple[float, float]:
    """A 95% interval, from runs on bootstrap resamples and a few runs on the `whole` corpus.

    The resamples give the standard error s. But each repeats some documents and lacks a third of
    them, which biases a cosine. So the interval spans both means, and t s more on each side.
    """
    standard_error = resampled.std(ddof=1) * np.sqrt(documents / (documents - 1))
    margin = student_t(min(len(resampled), documents) - 1) * standard_error
    means = resampled.mean(), whole.mean()
    return float(min(means) - margin), float(max(means) + margin)
