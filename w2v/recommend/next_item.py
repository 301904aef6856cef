"""How often `recommend` finds the next item of held-out sequences, beside the baselines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from w2v.config.declarations import takes
from w2v.config.settings import MAX_STEPS, MIX
from w2v.corpus.interning import LINE_END
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Vocabulary
from w2v.evaluate.perplexity import HELD_OUT_SETTINGS, count_as_trained, read_as_trained
from w2v.files import StrPath
from w2v.recommend.cooccurrence import sample_of
from w2v.recommend.counts import count_items
from w2v.recommend.ranking import Product, Ranker, as_frequencies, tie_breakers
from w2v.recommend.steps import Steps
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.runtime.progress import Progress, log
from w2v.word2vec.models.loading import as_model
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.parts import ItemCounts

_HISTORY = ", history"
_BASELINES = ("popularity", "co-occurrence", "forward counts")
_FOLDS = 5

Trial = tuple[Steps, ItemCounts]  # steps, and the counts that the baselines may use for them


@dataclass(frozen=True)
class Ranking:
    """One method's hit rate in the top k, and its mean reciprocal rank (0 for a miss)."""

    hit_rate: float
    mrr: float
    coverage: float  # the fraction of the steps whose item is known and not left out as seen
    catalogue: float  # the fraction of the model's items that were ever in a top k


@dataclass(frozen=True)
class NextItemScores:
    """The result of `evaluate_next_item`. docs/recommendations.md describes the `methods`."""

    k: int
    steps: int  # how many were scored
    unknown_items: int
    methods: dict[str, Ranking]
    best: str  # by hit rate; a baseline wins a tie
    baseline_wins: bool


@takes(HELD_OUT_SETTINGS)
def evaluate_next_item(
    model: Model | StrPath,
    corpus: Source,
    *,
    k: int = 10,
    train: Source | None = None,
    mix: float = MIX,
    recency: float | None = None,
    keep_seen: bool = False,
    steps: int = MAX_STEPS,
    progress: Progress | None = None,
    **settings: Any,
) -> NextItemScores:
    """Score up to `steps` steps of a corpus read as the model's was. An unknown item is a miss.

    `mix`, `recency` and `keep_seen` are those of `Model.recommend`. The baselines are counted on
    `train`. Item models carry their own counts, and do not need it.
    """
    if k < 1 or steps < 1:
        raise SettingsError(f"-k and --steps must be at least 1, not {min(k, steps)}")
    model = as_model(model, "eval next-item")
    progress = progress or Progress()
    served = model.recommender.ranker(mix, recency, keep_seen)
    every = _read_steps(model, corpus, settings)
    asked = every
    if len(every.places) > steps:
        log.info(f"Sampling {steps:,} of the {len(every.places):,} steps; --steps changes that")
        chosen = np.random.default_rng(0).choice(every.places, steps, replace=False)
        asked = replace(every, places=np.sort(chosen))
    trials = list(_trials(model, asked, train, settings))
    rankers = [_methods(model, served, counts) for _, counts in trials]
    progress.start("scoring", len(rankers[0]), "methods")
    methods: dict[str, Ranking] = {}
    for name in rankers[0]:
        parts = [(part, named[name]) for (part, _), named in zip(trials, rankers, strict=True)]
        uses_history = asked.of_baskets or name == "recommend" or name.endswith(_HISTORY)
        methods[name] = _score(model, parts, k, last_only=not uses_history)
        progress.update(len(methods))
    progress.finish()
    best = max(methods, key=lambda name: (methods[name].hit_rate, name.startswith(_BASELINES)))
    unknown = int(np.count_nonzero(every.ids >= every.known))
    return NextItemScores(k, len(asked.places), unknown, methods, best, best.startswith(_BASELINES))


def _read_steps(model: Model, corpus: Source, settings: dict[str, Any]) -> Steps:
    text = count_as_trained(model, corpus, settings)
    known = set(model.words)
    words = model.words + sorted(set(text.every_word().words) - known)
    file = text.encode(Vocabulary(words, np.zeros(len(words), np.int64))).ids
    steps = Steps.of(file.read(0, file.length), len(known), model.config.has_baskets)
    if not (steps.answers < steps.known).any():
        raise W2VError("no held-out sequence has a step to an item that the model knows")
    return steps


def _trials(
    model: Model, steps: Steps, train: Source | None, settings: dict[str, Any]
) -> Iterator[Trial]:
    if train is not None:
        ids, _ = sample_of(read_as_trained(model, train, settings).ids)
        yield steps, count_items(ids, steps.known, model.config)
    elif model.parts.items:
        yield steps, model.parts.items
    else:
        warn(
            "this model holds no co-occurrence counts, so those baselines are cross-validated on "
            "the held-out sequences, which may understate them. Name the training log with --train."
        )
        is_end = steps.ids == LINE_END
        folds = (np.cumsum(is_end) - is_end) % _FOLDS
        for fold in range(_FOLDS):
            rest = steps.ids[(folds != fold) & (steps.ids < steps.known)]
            own = replace(steps, places=steps.places[folds[steps.places] == fold])
            yield own, count_items(rest, steps.known, model.config)


def _methods(model: Model, served: Ranker, counts: ItemCounts) -> dict[str, Ranker]:
    """Those of the last item alone, then those of the whole history. A basket has no last item."""
    units = model.recommender.units
    vectors = replace(served, counted=None, boost=as_frequencies)
    popular = replace(vectors, products=(), base=tie_breakers(model.recommender.popularity))
    methods = {"cosine": replace(vectors, products=(Product(units, units),))}
    if model.output_rows is not None:
        methods["input.output"] = replace(vectors, products=served.products[:1])
    else:
        alone = Product(model.input_rows, model.predictor.every)
        methods["probability"] = replace(vectors, products=(alone,))
    methods["popularity"] = popular
    if companions := counts.companions:
        methods["co-occurrence"] = replace(popular, counted=companions)
    if followers := counts.followers:
        methods["forward counts"] = replace(popular, counted=followers)
    if not model.config.has_baskets:
        methods |= {name + _HISTORY: ranker for name, ranker in methods.items()}
    return methods | {"recommend": served}


def _score(model: Model, parts: list[tuple[Steps, Ranker]], k: int, last_only: bool) -> Ranking:
    ranks = []
    covered = 0
    offered: set[int] = set()
    for steps, ranker in parts:
        found = model.recommender.serve(ranker, steps.histories(last_only), k)
        asked = zip(steps.histories(last_only), steps.answers.tolist(), strict=True)
        for (ids, _), (history, answer) in zip(found, asked, strict=True):
            ranks.append(ids.index(answer) + 1 if answer in ids else np.inf)
            covered += answer < steps.known and (ranker.keeps_seen or answer not in history)
            offered.update(ids)
    hit_rate = float(np.isfinite(ranks).mean())
    mrr = float(np.reciprocal(ranks, dtype=float).mean())
    return Ranking(hit_rate, mrr, covered / len(ranks), len(offered) / len(model.words))
