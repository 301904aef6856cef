"""How often `recommend` finds the next item of held-out sequences, beside the baselines.

A step is an item that follows a different one. In baskets each item is left out in turn, so the
order of the rows cannot matter. An item that the model lacks is a miss. A method's `, history` form
weights the history as `recommend` does, with each item's counts scaled to add up to 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config.declarations import takes
from w2v.config.settings import MAX_STEPS, MIX
from w2v.corpus.idfile import Ids
from w2v.corpus.interning import LINE_END
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Vocabulary
from w2v.evaluate.perplexity import HELD_OUT_SETTINGS, count_as_trained, read_as_trained
from w2v.files import StrPath
from w2v.recommend.counts import count_items, sample_of
from w2v.recommend.ranking import History, Product, Ranker, as_frequencies, tie_breakers
from w2v.recommend.recommending import ItemCounts
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.runtime.progress import Progress, log
from w2v.word2vec.models.loading import as_word_model
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.words import WordModel

_LONGEST_HISTORY = 10_000
_HISTORY = ", history"
_BASELINES = ("popularity", "co-occurrence", "forward counts")


@dataclass(frozen=True, eq=False)
class Steps:
    """Step s asks for ids[places[s]]. Ids from `known` up are items that the model lacks."""

    ids: Ids
    known: int
    places: NDArray[np.intp]
    of_baskets: bool

    @classmethod
    def of(cls, ids: Ids, known: int, of_baskets: bool) -> "Steps":
        """Every item that follows a different one; or in a basket, every one that is not alone."""
        if of_baskets:  # as a sorted set, so that the order of the rows cannot matter
            is_end = ids == LINE_END
            baskets = np.cumsum(is_end) - is_end
            keys = np.unique(baskets << 32 | ids.view(np.uint32))  # by basket, then by item
            ids = keys.astype(np.int32)
        before, after = np.append(LINE_END, ids[:-1]), np.append(ids[1:], LINE_END)
        is_step = (before != LINE_END) & (before != ids) | (of_baskets & (after != LINE_END))
        return cls(ids, known, np.flatnonzero(is_step & (ids != LINE_END)), of_baskets)

    @property
    def answers(self) -> Ids:
        """The item that each step asks for."""
        return self.ids[self.places]

    def histories(self, last_only: bool = False) -> Iterator[History]:
        """The known items before each step; or the rest of its basket."""
        ends = np.append(-1, np.flatnonzero(self.ids == LINE_END))
        lines = np.searchsorted(ends, self.places) - 1
        for place, start, stop in zip(self.places, ends[lines] + 1, ends[lines + 1], strict=True):
            items = self.ids[max(start, place - _LONGEST_HISTORY) : place]
            if self.of_baskets:
                items = np.append(items, self.ids[place + 1 : min(stop, place + _LONGEST_HISTORY)])
            items = items[items < self.known]
            yield items[-1:] if last_only else items


@dataclass(frozen=True)
class Ranking:
    """One method's hit rate in the top k, and its mean reciprocal rank (0 for a miss)."""

    hit_rate: float
    mrr: float
    coverage: float  # the fraction of the steps whose item is known and not left out as seen
    catalogue: float  # the fraction of the model's items that were ever in a top k


@dataclass(frozen=True)
class NextItemScores:
    """The result of `evaluate_next_item`. docs/items.md describes the `methods`."""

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
