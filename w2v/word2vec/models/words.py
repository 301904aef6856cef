"""A model of words or items: its vectors, and what it predicts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config.catalogue import LOSSES, RECOMMENDER, reach
from w2v.config.settings import MIX, VECTOR_SETS, Config
from w2v.files import StrPath
from w2v.files.container import Stored, stored
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import SettingsError, UnknownWordError, W2VError, warn
from w2v.tokens import VERBATIM
from w2v.vectors.formats import output_format
from w2v.vectors.oov import Composer
from w2v.vectors.projection import Blending
from w2v.vectors.search import mean_row
from w2v.vectors.store import Vectors, Word
from w2v.vectors.subwords import SubwordTable, marked
from w2v.word2vec.models.contexts import Contexts
from w2v.word2vec.models.model import Model, Predictions, Step, Text, check_limits
from w2v.word2vec.models.parts import without
from w2v.word2vec.models.predicting import Predictor, predictor_of

_EXTRAS = {"buckets": "n-grams", "tree": "tree", "cutoffs": "clusters", "companions": "item counts"}


@dataclass(eq=False, repr=False)
class WordModel(Model):
    """What `train` returns, and what `load_model` makes of a model of words or items."""

    config: Config

    def __repr__(self) -> str:
        config = self.config
        return f"<Model: {config.arch}, {config.loss}, {len(self.words):,} words x {config.dim}>"

    @property
    def input_rows(self) -> Matrix:
        """Each word's raw vector. With subwords or adaptive input it is composed of other rows."""
        return self.parts["composed"] if "composed" in self.parts else self.weights["input"]

    @property
    def output_rows(self) -> Matrix | None:
        """Each word's row on the output side, if the loss has one."""
        return self.weights.get("output")

    @property
    def is_trained(self) -> NDArray[np.bool_]:
        """Whether each word was trained. One that never had a context was not, and is zeros."""
        return ~np.isin(np.arange(len(self.words)), self.parts.get("untrained", ()))

    def _mean_of_trained(self, rows: Matrix) -> Matrix:
        is_mixed = "untrained" in self.parts and self.is_trained.any()
        return mean_row(rows[self.is_trained] if is_mixed else rows)

    def _trained_only(self, rows: Matrix) -> Matrix:
        """Zero the untrained rows. They start near zero, so centring would make them all alike."""
        return rows * self.is_trained[:, None] if "untrained" in self.parts else rows

    @property
    def offset(self) -> Matrix:
        """What is subtracted from a raw vector to export it."""
        if self.config.center:
            return self._mean_of_trained(self.input_rows)
        return self.parts.get("offset", np.zeros(self.config.dim, np.float32))

    @cached_property
    def vectors(self) -> Vectors:
        """The words' vectors: centred unless `center=False`, or the blend of `preset="best"`."""
        if "blend" in self.parts:
            return self._as_vectors(self._trained_only(self.parts["blend"]), self._blended_oov())
        offset = self.offset
        compose = self._oov(stored(self.weights, "input"), offset, self.config.skips_missing_ngrams)
        return self._as_vectors(self._trained_only(self.input_rows - offset), compose)

    def _oov(self, rows: Stored, offset: Matrix, skips_missing: bool = True) -> Composer | None:
        """What builds an out-of-vocabulary word's vector. `rows` ends with the n-grams'.

        A blend and a prediction skip the missing n-grams, since they need a word's usual length.
        """
        lengths, used = self.config.subwords, self.parts.get("buckets")
        if not lengths or used is None:
            return None
        known = None if self.config.rules == VERBATIM else marked(self.words)
        return SubwordTable(lengths, self.config.buckets, used, rows, offset, known, skips_missing)

    def _blended_oov(self) -> Composer | None:
        """From the n-grams of both views of --preset best. `runs/best.py` makes these parts."""
        if "blend_maps" not in self.parts:
            return None
        zeros = np.zeros(self.config.dim, np.float32)
        tables = stored(self.weights, "input"), stored(self.parts, "blend_pieces")
        blending = Blending([*self.parts["blend_means"]], [*self.parts["blend_maps"]])
        return blending.composer([self._oov(rows, zeros) for rows in tables])

    def export(self, vectors: str = "input") -> Vectors:
        """The "input" vectors, the "output" ones, or their "sum"."""
        if vectors not in VECTOR_SETS:
            raise SettingsError(
                f"--vectors must be one of {', '.join(VECTOR_SETS)}, not {vectors!r}"
            )
        if vectors == "input":
            return self.vectors
        if self.output_rows is None:
            raise W2VError(
                f"--loss {self.config.loss} has no output vector for each word; "
                f"--vectors {vectors} needs a model trained with ns, hs+ns or softmax"
            )
        matrix = self.output_rows + (self.input_rows if vectors == "sum" else np.float32(0))
        if self.config.center:
            matrix -= self._mean_of_trained(matrix)
        return self._as_vectors(self._trained_only(matrix) if vectors == "sum" else matrix)

    def with_centring(self, center: bool) -> "WordModel":
        """The same weights, whose vectors have their mean subtracted, or are the raw rows."""
        if center and self.config.center:
            return self
        config = replace(self.config, center=center, preset=None)
        return replace(self, config=config, parts=without(self.parts, "offset", "units", "blend"))

    def for_export(self, center: bool | None, format: str) -> "WordModel":
        """The model whose vectors go into a vector file, centred or not as `center` says.

        By default they are `vectors`, but an item model with output rows gives its raw rows: it
        ranks by input . output, and centring the input rows would change that ranking. A static
        folder is there to give `embed`'s vectors, so it keeps those.
        """
        ranks_by_product = self.config.has_items and self.output_rows is not None
        if center is None and ranks_by_product and format not in ("static", "w2v"):
            center = False
        return self if center is None else self.with_centring(center)

    def save(self, path: StrPath, format: str | None = None, *, center: bool | None = None) -> None:
        """`center` overrides whether the mean vector is subtracted; see `for_export`."""
        Model.save(self.for_export(center, output_format(path, format)), path, format)

    @property
    def extras(self) -> list[str]:
        return [name for array, name in _EXTRAS.items() if array in self.parts]

    @cached_property
    def predictor(self) -> Predictor:
        """The probabilities of the words, by their ids, given an input vector."""
        outputs = self.weights.get("nodes", self.output_rows)
        if not self.epochs and outputs is not None and not outputs.any():
            raise W2VError("this model's output rows were saved as zeros, so it cannot predict")
        kind = predictor_of(LOSSES[self.config.loss])
        return kind(self.weights, self.parts, self.counts, self.config)

    @cached_property
    def contexts(self) -> Contexts:
        """What gives `predict` its input vector. It is no part of the public interface."""
        compose = self._oov(stored(self.weights, "input"), np.zeros(self.config.dim, np.float32))
        inputs = self._as_vectors(self.input_rows, compose)
        return Contexts(self.config, inputs, self.weights.get("positions"))

    @property
    def targets(self) -> list[str]:
        return self.words

    def predict(self, text: Text, k: int = 10, *, threshold: float = 0.0) -> Predictions:
        """The k likeliest (target, probability), of those that reach `threshold`.

        Skip-gram predicts the context of a word, and CBOW the word that a context surrounds; a `_`
        may mark its place. Unknown words are skipped, and if all are, that is an UnknownWordError.
        The probabilities are exact, except that those of negative sampling are an estimate.
        """
        check_limits(k, threshold)
        top = self.predictor.top(self.contexts.vector(text), k)
        found = ((self.words[word], math.exp(value)) for word, value in top)
        return [pair for pair in found if pair[1] >= threshold]

    def predict_many(
        self, texts: Iterable[Text], k: int = 10, *, threshold: float = 0.0
    ) -> list[Predictions]:
        """`predict` for each text. One with no known word gets an empty list, and a warning."""
        check_limits(k, threshold, texts)
        lists, unknown = list[Predictions](), 0
        for text in texts:
            try:
                lists.append(self.predict(text, k, threshold=threshold))
            except UnknownWordError:
                lists.append([])
                unknown += 1
        if unknown:
            warn(f"{unknown:,} text(s) had no known word, and got no predictions")
        return lists

    def explain(self, text: Text, target: Word) -> list[Step]:
        return self._steps(self.predictor, self.contexts.vector(text), target)

    def probability(self, text: Text, target: Word) -> float:
        wanted = [self.target_id(target)]
        return math.exp(self.predictor.log_probabilities(self.contexts.vector(text), wanted)[0])

    def target_id(self, target: Word) -> int:
        if (row := self.contexts.inputs.index(target)) is None:
            raise UnknownWordError(self.contexts.inputs.describe_unknown(str(target)))
        return row

    @cached_property
    def recommender(self) -> Any:
        """What computes `recommend`. It is no part of the public interface."""
        return reach(RECOMMENDER)(self)

    def recommend(
        self,
        history: Text,
        k: int = 10,
        *,
        mix: float = MIX,
        recency: float | None = None,
        keep_seen: bool = False,
    ) -> list[tuple[str, float]]:
        """The k best (item, score) after one item or a history, oldest first, or for a basket.

        `mix` weights the log's counts, or in baskets the cosine; at 0 the model alone ranks.
        `recency` is the decay for each step back in the history, by default as training chose.
        Unknown items are skipped, and a history with none known gets the popular items. Both warn.
        """
        lists = self.recommend_for_each([history], k, mix=mix, recency=recency, keep_seen=keep_seen)
        return lists[0]

    def recommend_for_each(
        self,
        histories: Iterable[Text],
        k: int = 10,
        *,
        mix: float = MIX,
        recency: float | None = None,
        keep_seen: bool = False,
    ) -> list[list[tuple[str, float]]]:
        """`recommend` for each history, many times faster than one call for each."""
        return self.recommender.recommend(histories, k, mix, recency, keep_seen)
