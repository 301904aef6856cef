"""The scores of `recommend`: the model's own prediction, plus a second term weighted by `mix`.

    in order:    mean over the history's items h of (input_h . output + mix * log(1 + n_h))
    in a basket: mean over its items h of (input_h . output + 3 mix * cosine_h)

n_h counts how often the item followed h: counts are sharp where there are many, and vectors
generalise where there are few. Over a large basket the first term says little but what is popular,
and the cosine says what is like it.

hs and adaptive have no output row for each item. Their own prediction is log P(item | the mean of
the history's inputs), and their second term also takes away mix / 6 * log(the item's frequency).
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import tee
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import MIX
from w2v.recommend.ranking import Cooccurrences, History, Product, Ranked, Ranker
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import SettingsError, warn
from w2v.tables.frames import is_frame
from w2v.vectors.search import unit_rows
from w2v.vectors.store import Vectors, Word, is_word
from w2v.word2vec.models.parts import part_in
from w2v.word2vec.models.words import WordModel

Items = Word | Iterable[Word]

DEFAULT_RECENCY = 0.5
_COSINE_SCALE = 9  # to about the spread of input . output
_DISCOUNT = 0.5  # of popularity, which ns leaves out of its scores and a probability does not
_FORM = "a history is a list of items, and `recommend_for_each` takes a list of histories"


class ItemCounts(NamedTuple):
    """A part of an item model: the counts of its log, for `recommend` and its baselines."""

    companions: NDArray[np.int32] | None = None
    companion_counts: Matrix | None = None
    followers: NDArray[np.int32] | None = None  # only if the log had an order
    follower_counts: Matrix | None = None
    popularity: NDArray[np.int64] | None = None  # after --init: the counts of all the logs
    recency: NDArray[np.float64] | None = None  # one number, chosen in training

    @property
    def together(self) -> Cooccurrences | None:
        """The companions. Version 1 stored only their order, so there a count is 1 / rank."""
        if (ids := self.companions) is None:
            return None
        if self.companion_counts is not None:
            return Cooccurrences(ids, self.companion_counts)
        ranks = np.arange(1, ids.shape[1] + 1, dtype=np.float32)
        return Cooccurrences(ids, np.where(ids >= 0, 1 / ranks, np.float32(0)))

    @property
    def after(self) -> Cooccurrences | None:
        """The followers, if the log had an order."""
        ids, counts = self.followers, self.follower_counts
        return None if ids is None or counts is None else Cooccurrences(ids, counts)


class Answer(NamedTuple):
    """The recommendations for one history."""

    items: list[tuple[str, float]]
    unknown: list[str]  # of the history
    is_popular: bool  # since the history had no item with a trained vector


def _require_list(listed: Any) -> Iterable[Any]:
    """Refuse a mapping or a DataFrame, whose iteration would give its keys or column names."""
    if isinstance(listed, Mapping) or is_frame(listed):
        raise SettingsError(f"{_FORM}, not a {type(listed).__name__}")
    return listed


def _one_item(item: Any) -> Word:
    if not isinstance(item, str) and isinstance(item, Iterable):
        raise SettingsError(f"{_FORM}; found a {type(item).__name__} in place of an item")
    return item


def _mixed(mix: float, counts: Matrix) -> Matrix:
    return np.float32(mix) * np.log1p(counts)


class Recommender:
    """Recommends a model's items. It copies no matrix, so processes share a mapped file's."""

    def __init__(self, model: WordModel) -> None:
        self._model, self.outputs = model, model.output_rows
        self.inputs = Vectors(model.words, model.input_rows, tokenizer=model.config.tokenizer)
        self.items = part_in(model.parts, ItemCounts) or ItemCounts()
        self.popularity = model.parts.get("popularity", model.counts)
        self.is_trained, self.has_baskets = model.is_trained, model.config.has_baskets

    @cached_property
    def units(self) -> Matrix:
        """The vectors at length 1."""
        model = self._model
        return model.parts["units"] if "units" in model.parts else unit_rows(model.vectors.matrix)

    def recommend(
        self, histories: Iterable[Items], k: int, mix: float, recency: float | None, seen: bool
    ) -> list[list[tuple[str, float]]]:
        if isinstance(histories, str):
            raise SettingsError(
                "`recommend_for_each` takes many histories; for one, use `recommend`"
            )
        ranker, gaps = self.ranker(mix, recency, seen), HistoryWarnings(self.inputs)
        lists = [gaps.note(each).items for each in self.answers(histories, k, ranker)]
        gaps.report()
        return lists

    def ranker(self, mix: float = MIX, recency: float | None = None, seen: bool = False) -> Ranker:
        """The scoring formula for these options. With `seen`, a history's own items may come."""
        if not 0 <= mix <= 1e6 or not 0 <= (recency or 0) <= 1:
            raise SettingsError("--mix must be 0 or more, and --recency from 0 to 1")
        if self.has_baskets and recency is not None:
            raise SettingsError("--recency needs an order, and this model was trained on baskets")
        if recency is None:
            chosen = DEFAULT_RECENCY if self.items.recency is None else float(self.items.recency[0])
            recency = 1 if self.has_baskets else chosen
        own = partial(self._log_probabilities, mix) if self.outputs is None else self.outputs
        products = [Product(self.inputs.matrix, own)]
        if self.has_baskets and mix:
            products.append(Product(self.units, self.units, _COSINE_SCALE * mix / MIX))
        return Ranker(
            size=len(self.inputs),
            recency=recency,
            products=tuple(products),
            counted=self.items.after if mix else None,
            boost=partial(_mixed, mix),
            keeps_seen=seen,
            untrained=np.flatnonzero(~self.is_trained),
        )

    def _log_probabilities(self, mix: float, means: Matrix) -> Matrix:
        discount = _DISCOUNT * min(mix / MIX, 2) * self._log_frequencies
        return self._model.predictor.every(means) - discount

    @cached_property
    def _log_frequencies(self) -> Matrix:
        return np.log(np.maximum(self.popularity, 1) / self.popularity.sum()).astype(np.float32)

    def serve(self, ranker: Ranker, histories: Iterable[History], k: int) -> Iterator[Ranked]:
        """As `Ranker.rank`, but a history with no trained item gets the most frequent items."""
        ahead, each = tee(histories)  # the ranker reads a block ahead
        usable = (np.unique(h) if self.has_baskets else h for h in ahead if self._informs(h))
        ranked = ranker.rank(usable, k)
        for history in each:
            seen = history[:0] if ranker.keeps_seen else history
            yield next(ranked) if self._informs(history) else self._popular(k, seen)

    def _informs(self, history: History) -> bool:
        return bool(self.is_trained[history].any())

    @cached_property
    def _by_popularity(self) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        return np.argsort(-self.popularity, kind="stable"), self.popularity / self.popularity.sum()

    def _popular(self, k: int, seen: History) -> Ranked:
        order, frequencies = self._by_popularity
        ids = np.setdiff1d(order[: k + len(seen)], seen, assume_unique=True)[:k]
        return ids.tolist(), frequencies[ids].tolist()

    def answers(self, histories: Iterable[Items], k: int, ranker: Ranker) -> Iterator[Answer]:
        """As `serve`, with the items' names in place of their ids."""
        if k < 1:
            raise SettingsError(f"-k must be at least 1, not {k}")
        words = self.inputs.words
        ahead, each = tee(map(self._looked_up, _require_list(histories)))
        served = self.serve(ranker, (known for known, _ in ahead), k)
        for (ids, scores), (known, unknown) in zip(served, each, strict=True):
            items = [(words[id], score) for id, score in zip(ids, scores, strict=True)]
            yield Answer(items, unknown, not self._informs(known))

    def _looked_up(self, history: Items) -> tuple[History, list[str]]:
        items: Any = [history] if is_word(history) else history
        names = [_one_item(item) for item in _require_list(items)]
        rows = list(map(self.inputs.index, names))
        unknown = [str(name) for name, row in zip(names, rows, strict=True) if row is None]
        return np.array([row for row in rows if row is not None], np.int32), unknown


class HistoryWarnings:
    """Counts unknown items and fallbacks to popularity, so as to warn once for all histories."""

    def __init__(self, names: Vectors) -> None:
        self._names = names
        self._unknown = self._popular = 0
        self._example = ""

    def note(self, answer: Answer) -> Answer:
        """Count what this answer's history lacked, and pass the answer on."""
        self._unknown += len(answer.unknown)
        self._example = self._example or next(iter(answer.unknown), "")
        self._popular += answer.is_popular
        return answer

    def report(self) -> None:
        """Warn of what was counted."""
        if self._unknown:
            hint = self._names.describe_unknown(self._example, len(self._example.split()) < 3)
            warn(f"passed over {self._unknown:,} unknown item(s): {hint}")
        if self._popular:
            which = "1 history has" if self._popular == 1 else f"{self._popular:,} histories have"
            warn(f"{which} no known item with a trained vector, and got the popular items")
