"""What an item model keeps beside its weights, for `recommend` and for its baselines."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Config
from w2v.corpus.cooccurrence import Occurrences, add_earlier, sample_of
from w2v.corpus.idfile import Ids
from w2v.corpus.interning import LINE_END
from w2v.corpus.reader import Corpus
from w2v.inputs.task import Tables
from w2v.models.model import Model
from w2v.models.ranking import Counted, Ranker, tie_breakers
from w2v.models.recommending import COMPANIONS, FOLLOWERS, USUAL_RECENCY, counted_in
from w2v.vectors.search import unit_rows

EARLIER = "earlier_"  # before the names of the tables of --init's model, until they are added
ITEM_TABLES = (*COMPANIONS, *FOLLOWERS, "popularity", "recency")

_RECENCIES = (USUAL_RECENCY, 0.3, 0.7, 0.85)  # the first wins a tie
_HOLD_ONE_IN, _STRETCH = 10, 200
_FEWEST_STEPS, _MOST_STEPS, _MOST_SCORES = 200, 4_000, 1 << 27
_LOOK_BACK = 200


def keeps_counts(config: Config) -> bool:
    return config.has_items or config.window == "all"


def count_tables(ids: Ids, items: int, config: Config) -> dict[str, NDArray[Any]]:
    found = Occurrences(ids, items, config.window)
    tables: dict[str, NDArray[Any]] = dict(zip(COMPANIONS, found.companions(), strict=True))
    if not config.has_baskets:
        tables |= zip(FOLLOWERS, found.followers(), strict=True)
    return tables


def to_carry(earlier: Model) -> Tables:
    """A model's counts, for a run that continues it."""
    tables = {"popularity": earlier.tables.get("popularity", earlier.counts)}
    for names in (COMPANIONS, FOLLOWERS):
        if counted := counted_in(earlier.tables, names):
            scale = 1 if names[1] in earlier.tables else earlier.counts[:, None].astype(np.float32)
            tables |= {names[0]: counted.others, names[1]: counted.counts * scale}
    return {EARLIER + name: table for name, table in tables.items()}


def item_tables(corpus: Corpus, config: Config, carried: Tables) -> Tables:
    """The `carried` tables with the corpus's counts, to which those of an earlier model are added.

    They depend on no weight, so they are made before training, and every checkpoint has them.
    """
    if not keeps_counts(config) or COMPANIONS[0] in carried:
        return carried
    tables = {k: v for k, v in carried.items() if not k.startswith(EARLIER)}
    earlier = {k.removeprefix(EARLIER): v for k, v in carried.items() if k not in tables}
    (ids, scale), counts = sample_of(corpus.ids), corpus.vocabulary.counts
    tables |= count_tables(ids, len(counts), config)
    for names in (COMPANIONS, FOLLOWERS):
        if new := counted_in(tables, names):
            np.multiply(new.counts, scale, out=new.counts)
            if old := counted_in(earlier, names):
                add_earlier(new, old)
    if earlier:
        tables["popularity"] = counts.copy()
        tables["popularity"][: len(earlier["popularity"])] += earlier["popularity"]
    if not config.has_baskets:
        tables["recency"] = np.array([_best_recency(ids, counts, config)])
    return tables


def add_unit_rows(model: Model) -> None:
    """Store the rows that `recommend` takes cosines of, so that processes can share them."""
    if keeps_counts(model.config) and (model.config.has_baskets or model.output_rows is None):
        model.tables["units"] = unit_rows(model.vectors.matrix)


def _best_recency(ids: Ids, counts: NDArray[np.int64], config: Config) -> float:
    """By the hits of forward counts on held-out stretches. The vectors have seen every step."""
    is_held = np.arange(len(ids), dtype=np.int32) // _STRETCH % _HOLD_ONE_IN == 0
    items, is_end = len(counts), ids == LINE_END
    steps = 1 + np.flatnonzero(is_held[1:] & ~is_end[1:] & ~is_end[:-1])
    if len(steps) < _FEWEST_STEPS:
        return USUAL_RECENCY
    most = np.clip(_MOST_SCORES // items, _FEWEST_STEPS, _MOST_STEPS)
    steps, ends = steps[:: -(-len(steps) // most)], np.append(-1, np.flatnonzero(is_end))
    starts = np.maximum(ends[np.searchsorted(ends, steps) - 1] + 1, steps - _LOOK_BACK)
    histories = [ids[start:step] for start, step in zip(starts, steps, strict=True)]
    rest = Occurrences(np.where(is_held, np.int32(LINE_END), ids), items, config.window)
    base, counted = tie_breakers(counts), Counted(*rest.followers())
    answers = ids[steps].tolist()

    def hits(recency: float) -> int:
        found = Ranker(items, recency, (), base, counted).rank(histories, 10)
        return sum(answer in best for (best, _), answer in zip(found, answers, strict=True))

    return max(_RECENCIES, key=hits)
