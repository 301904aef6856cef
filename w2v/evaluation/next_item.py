"""Predicting each item of a held-out sequence from the one before it, beside two baselines."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.corpus import cooccurrence
from w2v.corpus.idfile import IdFile, Ids
from w2v.corpus.interning import LINE_END
from w2v.corpus.reader import Corpus
from w2v.corpus.sources import Source
from w2v.errors import SettingsError, W2VError, warn
from w2v.evaluation.perplexity import HELD_OUT_SETTINGS, read_as_trained
from w2v.files import StrPath
from w2v.settings import takes
from w2v.vectors.io.reading import as_model
from w2v.vectors.model import Model
from w2v.vectors.search import Matrix, largest, row_blocks, unit_rows

Scorer = Callable[[Ids], Matrix]  # queries -> a score for every item

BASELINES = ("popularity", "co-occurrence")


@dataclass(frozen=True)
class Ranking:
    """How often the next item was in the top k, and its mean 1 / rank there (0 if it was not)."""

    hit_rate: float
    mrr: float


@dataclass(frozen=True)
class NextItemScores:
    """`methods` has cosine, input.output if the loss has output rows, and the baselines."""

    k: int
    pairs: int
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
    **settings: Any,
) -> NextItemScores:
    """Score every step from one known item to a different one, in a corpus read as the model's was.

    Co-occurrence is counted on `train`. Item models carry their own counts, and do not need it.
    """
    if k < 1:
        raise SettingsError(f"-k must be at least 1, not {k}")
    model = as_model(model)
    held_out = read_as_trained(model, corpus, settings)
    ids = held_out.ids.read(0, held_out.ids.length)
    steps = np.flatnonzero((ids[:-1] != LINE_END) & (ids[1:] != LINE_END) & (ids[:-1] != ids[1:]))
    if not len(steps):
        raise W2VError("no held-out sequence has two different items that the model knows")

    def ranks(scorer: Scorer, places: NDArray[np.intp] = steps) -> NDArray[np.int64]:
        return _ranks(scorer, ids[places], ids[places + 1], len(model.words), k)

    units, outputs = unit_rows(model.vectors.matrix), model.output_rows
    popularity = (-np.argsort(np.argsort(-model.counts, kind="stable"))).astype(np.float32)
    found = {"cosine": ranks(lambda queries: units[queries] @ units.T)}
    if outputs is not None:
        found["input.output"] = ranks(lambda queries: model.input_rows[queries] @ outputs.T)
    found["popularity"] = ranks(lambda queries: np.tile(popularity, (len(queries), 1)))

    def by_companions(table: NDArray[np.int32]) -> Scorer:
        def score(queries: Ids) -> Matrix:
            scores = np.tile(np.append(popularity, np.float32(0)), (len(queries), 1))
            np.put_along_axis(scores, table[queries], np.arange(table.shape[1], 0, -1), axis=1)
            return scores[:, :-1]  # less the column that took the table's -1

        return score

    window = model.config.window
    if train is not None:
        table = cooccurrence.companions(read_as_trained(model, train, settings), window)
        found["co-occurrence"] = ranks(by_companions(table))
    elif "companions" in model.tables:
        found["co-occurrence"] = ranks(by_companions(model.tables["companions"]))
    else:
        warn(
            "this model holds no co-occurrence counts, so that baseline is cross-validated on "
            "the held-out sequences, which may understate it. Give the training corpus as --train."
        )
        folds = (np.cumsum(ids == LINE_END) - (ids == LINE_END)) % 5
        tables = (
            cooccurrence.companions(_part(held_out, ids[folds != f]), window) for f in range(5)
        )
        by_fold = [ranks(by_companions(t), steps[folds[steps] == f]) for f, t in enumerate(tables)]
        found["co-occurrence"] = np.concatenate(by_fold)

    methods = {
        name: Ranking(float(np.mean(rank > 0)), float((1 / rank[rank > 0]).sum() / len(rank)))
        for name, rank in found.items()
    }
    best = max(methods, key=lambda name: (methods[name].hit_rate, name in BASELINES))
    return NextItemScores(
        k, len(steps), held_out.tally.tokens - held_out.tokens, methods, best, best in BASELINES
    )


def _part(corpus: Corpus, ids: Ids) -> Corpus:
    part = IdFile()
    part.append(ids)
    return replace(corpus, ids=part)


def _ranks(scorer: Scorer, queries: Ids, answers: Ids, items: int, k: int) -> NDArray[np.int64]:
    """Each answer's rank from 1 to k among the items other than its query, or 0."""
    distinct, which = np.unique(queries, return_inverse=True)
    top = np.full((len(distinct), min(k, items)), -1, np.int32)
    for block in row_blocks(len(distinct), items):
        scores = scorer(distinct[block])
        scores[np.arange(len(scores)), distinct[block]] = -np.inf
        for row, (best, _) in zip(top[block], largest(scores, k), strict=True):
            row[: len(best)] = best
    ranks = np.zeros(len(queries), np.int64)
    for rank in range(top.shape[1]):
        ranks[top[which, rank] == answers] = rank + 1
    return ranks
