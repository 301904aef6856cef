"""How often `recommend` finds the next item of held-out sequences, beside the baselines."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from w2v.config.declarations import takes
from w2v.config.settings import MAX_STEPS, MIX
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Vocabulary
from w2v.evaluate.perplexity import HELD_OUT_SETTINGS, count_as_trained, read_as_trained
from w2v.files import StrPath
from w2v.recommend.cooccurrence import sample_of
from w2v.recommend.counts import count_items
from w2v.recommend.ranking import Product, Ranker, as_frequencies, tie_breakers
from w2v.recommend.recommending import ItemCounts
from w2v.recommend.steps import Steps
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.runtime.progress import Progress, log
from w2v.word2vec.models.loading import as_word_model
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.words import WordModel

_HISTORY = ", history"
_BASELINES = ("popularity", "co-occurrence", "forward counts")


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

    `mix`, `recency` and `keep_seen` are those of `recommend`. The baselines are counted on
    `train`. Item models carry their own counts, and do not need it.
    """
    if k < 1 or steps < 1:
        raise SettingsError(f"-k and --steps must be at least 1, not {min(k, steps)}")
    model = as_word_model(model, "eval next-item")
    progress = progress or Progress()
    served = model.recommender.ranker(mix, recency, keep_seen)
    every = _read_steps(model, corpus, settings)
    asked = every
    if len(every.places) > steps:
        log.info(f"Sampling {steps:,} of the {len(every.places):,} steps; --steps changes that")
        chosen = np.random.default_rng(0).choice(every.places, steps, replace=False)
        asked = replace(every, places=np.sort(chosen))
    rankers = _methods(model, served, _counts(model, train, settings))
    progress.start("scoring", len(rankers), "methods")
    methods: dict[str, Ranking] = {}
    for name, ranker in rankers.items():
        uses_history = asked.of_baskets or name == "recommend" or name.endswith(_HISTORY)
        methods[name] = _score(model, asked, ranker, k, last_only=not uses_history)
        progress.update(len(methods))
    progress.finish()
    best = max(methods, key=lambda name: (methods[name].hit_rate, name.startswith(_BASELINES)))
    unknown = int(np.count_nonzero(every.ids >= every.known))
    return NextItemScores(k, len(asked.places), unknown, methods, best, best.startswith(_BASELINES))


def _read_steps(model: WordModel, corpus: Source, settings: dict[str, Any]) -> Steps:
    text = count_as_trained(model, corpus, settings)
    known = set(model.words)
    words = model.words + sorted(set(text.every_word().words) - known)
    file = text.encode(Vocabulary(words, np.zeros(len(words), np.int64))).ids
    steps = Steps.of(file.read(0, file.length), len(known), model.config.has_baskets)
    if not (steps.answers < steps.known).any():
        raise W2VError("no held-out sequence has a step to an item that the model knows")
    return steps


def _counts(model: WordModel, train: Source | None, settings: dict[str, Any]) -> ItemCounts:
    """Those that the baselines rank by."""
    if train is not None:
        ids, _ = sample_of(read_as_trained(model, train, settings).ids)
        return count_items(ids, len(model.words), model.config)
    if not model.recommender.items.together:
        warn("this model has no co-occurrence counts: for those baselines, give its --train text")
    return model.recommender.items


def _methods(model: WordModel, served: Ranker, counts: ItemCounts) -> dict[str, Ranker]:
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
    if companions := counts.together:
        methods["co-occurrence"] = replace(popular, counted=companions)
    if followers := counts.after:
        methods["forward counts"] = replace(popular, counted=followers)
    if not model.config.has_baskets:
        methods |= {name + _HISTORY: ranker for name, ranker in methods.items()}
    return methods | {"recommend": served}


def _score(model: WordModel, steps: Steps, ranker: Ranker, k: int, last_only: bool) -> Ranking:
    ranks, covered, offered = [], 0, set[int]()
    found = model.recommender.serve(ranker, steps.histories(last_only), k)
    asked = zip(steps.histories(last_only), steps.answers.tolist(), strict=True)
    for (ids, _), (history, answer) in zip(found, asked, strict=True):
        ranks.append(ids.index(answer) + 1 if answer in ids else np.inf)
        covered += answer < steps.known and (ranker.keeps_seen or answer not in history)
        offered.update(ids)
    hit_rate = float(np.isfinite(ranks).mean())
    mrr = float(np.reciprocal(ranks, dtype=float).mean())
    return Ranking(hit_rate, mrr, covered / len(ranks), len(offered) / len(model.words))
