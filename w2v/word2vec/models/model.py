"""A trained model: everything that a `.w2v` file holds."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import MIX, VECTOR_SETS, Config
from w2v.files import StrPath
from w2v.files.container import Stored, stored
from w2v.recommend.recommending import HistoryWarnings, Items, Recommender
from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.errors import SettingsError, UnknownWordError, W2VError, warn
from w2v.tables.frames import is_frame
from w2v.tokens import VERBATIM
from w2v.vectors.io.formats import output_format, save_vectors
from w2v.vectors.oov import Composer
from w2v.vectors.projection import Blending
from w2v.vectors.search import mean_row, unit_rows
from w2v.vectors.store import Vectors, Word, is_word
from w2v.vectors.subwords import SubwordTable, marked
from w2v.word2vec.models.contexts import Contexts, Text
from w2v.word2vec.models.parts import Blend, ItemCounts, Parts
from w2v.word2vec.models.predicting import (
    ClusterPredictor,
    NoisePredictor,
    Predictor,
    SoftmaxPredictor,
    TreePredictor,
)
from w2v.word2vec.models.writing import write_whole

Predictions = list[tuple[str, float]]


class Step(NamedTuple):
    """One factor of a probability, with a few of the targets that it keeps and rules out."""

    name: str
    probability: float
    chosen: list[str]
    others: list[str]


def check_limits(k: int, threshold: float, texts: object = ()) -> None:
    """Refuse the arguments of a prediction that could give nothing sensible."""
    if k < 1 or not 0 <= threshold <= 1.001:  # fastText's probabilities may pass 1 by a little
        raise SettingsError("-k must be at least 1, and --threshold from 0 to 1")
    if isinstance(texts, str):
        raise SettingsError("`predict_many` takes a list of texts; for one, use `predict`")
    if is_frame(texts) or isinstance(texts, Mapping):
        raise SettingsError("`predict_many` takes one column of texts, as --text names one")


@dataclass(eq=False, repr=False)
class Model:
    """A trained model, with its weights and settings: what `train` returns and `load_model` opens.

    A pickle is for passing it between processes of one release. To keep it, use `save`.
    """

    config: Config
    words: list[str]
    counts: NDArray[np.int64]
    weights: Weights  # as trained: never centred
    parts: Parts  # what gives them meaning: a tree, clusters, hash buckets
    corpus: dict[str, Any]  # its `lines`, `tokens` and `vocabulary`
    epochs: list[dict[str, float]]  # each with `loss`, `tokens`, `pairs`; `seconds` if just run
    checkpoint: dict[str, Any] | None = field(default=None, kw_only=True)  # where to resume
    notes: dict[str, Any] = field(default_factory=dict, kw_only=True)  # any JSON, saved with it

    def __repr__(self) -> str:
        config = self.config
        return f"<Model: {config.arch}, {config.loss}, {len(self.words):,} words x {config.dim}>"

    @property
    def parameters(self) -> int:
        """The number of trained weights."""
        return sum(matrix.size for matrix in self.weights.values())

    @property
    def tables(self) -> dict[str, NDArray[Any]]:
        """The parts as arrays, by the names in docs/formats.md."""
        return self.parts.as_tables()

    @property
    def input_rows(self) -> Matrix:
        """Each word's raw vector. With subwords or adaptive input it is composed of other rows."""
        return self.weights["input"] if self.parts.composed is None else self.parts.composed

    @property
    def output_rows(self) -> Matrix | None:
        """Each word's row on the output side, if the loss has one."""
        return self.weights.get("output")

    @property
    def is_trained(self) -> NDArray[np.bool_]:
        """Whether each word was trained. One that never had a context was not, and is zeros."""
        untrained = self.parts.untrained
        return ~np.isin(np.arange(len(self.words)), () if untrained is None else untrained)

    def _mean_of_trained(self, rows: Matrix) -> Matrix:
        is_mixed = self.parts.untrained is not None and self.is_trained.any()
        return mean_row(rows[self.is_trained] if is_mixed else rows)

    def _trained_only(self, rows: Matrix) -> Matrix:
        """Zero the untrained rows. They start near zero, so centring would make them all alike."""
        return rows if self.parts.untrained is None else rows * self.is_trained[:, None]

    @property
    def offset(self) -> Matrix:
        """What is subtracted from a raw vector to export it."""
        if self.config.center:
            return self._mean_of_trained(self.input_rows)
        kept = self.parts.offset
        return np.zeros(self.config.dim, np.float32) if kept is None else kept

    @cached_property
    def vectors(self) -> Vectors:
        """The words' vectors: centred unless `center=False`, or the blend of `preset="best"`."""
        if blend := self.parts.blend:
            return self._as_vectors(self._trained_only(blend.vectors), self._blended_oov(blend))
        offset = self.offset
        compose = self._oov(stored(self.weights, "input"), offset, self.config.skips_missing_ngrams)
        return self._as_vectors(self._trained_only(self.input_rows - offset), compose)

    def _oov(self, rows: Stored, offset: Matrix, skips_missing: bool = True) -> Composer | None:
        """What builds an out-of-vocabulary word's vector. `rows` ends with the n-grams'.

        A blend and a prediction skip the missing n-grams, since they need a word's usual length.
        """
        lengths, used = self.config.subwords, self.parts.buckets
        if not lengths or used is None:
            return None
        known = None if self.config.rules == VERBATIM else marked(self.words)
        return SubwordTable(lengths, self.config.buckets, used, rows, offset, known, skips_missing)

    def _blended_oov(self, blend: Blend) -> Composer | None:
        if not blend.ngrams or blend.means is None or blend.maps is None:
            return None
        zeros = np.zeros(self.config.dim, np.float32)
        views = [self._oov(rows, zeros) for rows in (stored(self.weights, "input"), blend.ngrams)]
        return Blending([*blend.means], [*blend.maps]).composer(views)

    def _as_vectors(self, matrix: Matrix, compose: Composer | None = None) -> Vectors:
        tokenizer = self.config.tokenizer
        return Vectors(self.words, matrix, tokenizer=tokenizer, compose=compose, counts=self.counts)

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

    def with_centring(self, center: bool) -> "Model":
        """The same weights, whose vectors have their mean subtracted, or are the raw rows."""
        if center and self.config.center:
            return self
        config = replace(self.config, center=center, preset=None)
        parts = replace(self.parts, offset=None, units=None, blend=None, first_view=None)
        return replace(self, config=config, parts=parts)

    def for_export(self, center: bool | None, format: str) -> "Model":
        """The model whose vectors go into a vector file, centred or not as `center` says.

        By default they are `vectors`, but an item model with output rows gives its raw rows: it
        ranks by input . output, and centring the input rows would change that ranking. A static
        folder is there to give `embed`'s vectors, so it keeps those.
        """
        ranks_by_product = self.config.has_items and self.output_rows is not None
        if center is None and ranks_by_product and format != "static":
            center = False
        return self if center is None else self.with_centring(center)

    @property
    def extras(self) -> list[str]:
        """The names of what the model holds beside its words' vectors and its tokenizer."""
        held = {
            "n-grams": self.parts.buckets,
            "tree": self.parts.tree,
            "clusters": self.parts.clusters,
            "item counts": self.parts.items,
        }
        return [name for name, part in held.items() if part is not None]

    @cached_property
    def predictor(self) -> Predictor:
        """The probabilities of the words, by their ids, given an input vector."""
        outputs = self.weights.get("nodes", self.output_rows)
        if not self.epochs and outputs is not None and not outputs.any():
            raise W2VError("this model's output rows were saved as zeros, so it cannot predict")
        if self.parts.tree is not None:
            return TreePredictor(self.parts.tree, self.weights["nodes"])
        if self.parts.clusters:
            return ClusterPredictor(self.parts.clusters, self.weights, len(self.words))
        if (exponent := self.config.ns_exponent) is not None and self.config.loss == "ns":
            return NoisePredictor(
                self.weights["output"], self.counts, exponent, self.config.negative
            )
        return SoftmaxPredictor(self.weights["output"])

    @cached_property
    def contexts(self) -> Contexts:
        """What gives `predict` its input vector. It is no part of the public interface."""
        compose = self._oov(stored(self.weights, "input"), np.zeros(self.config.dim, np.float32))
        inputs = self._as_vectors(self.input_rows, compose)
        return Contexts(self.config, inputs, self.weights.get("positions"))

    @property
    def targets(self) -> list[str]:
        """What the model predicts: its words, or a classifier's labels."""
        return self.words

    def predict(self, text: Text, k: int = 10, *, threshold: float = 0.0) -> Predictions:
        """The k likeliest (target, probability), of those that reach `threshold`.

        Skip-gram predicts the context of a word, and CBOW the word that a context surrounds; a `_`
        may mark its place. Unknown words are skipped, and if all are, that is an UnknownWordError.
        The probabilities are exact, except that those of negative sampling are an estimate.
        """
        check_limits(k, threshold)
        top = self.predictor.top(self._input_vector(text), k)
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

    def probability(self, text: Text, target: Word) -> float:
        """The probability that `predict` gives this target, whatever its rank."""
        wanted = [self.target_id(target)]
        return math.exp(self.predictor.log_probabilities(self._input_vector(text), wanted)[0])

    def explain(self, text: Text, target: Word) -> list[Step]:
        """The steps whose probabilities multiply to the target's: tree nodes, or a cluster."""
        wanted, names = self.target_id(target), self.targets
        return [
            Step(name, probability, [names[i] for i in chosen], [names[i] for i in others])
            for name, probability, chosen, others in self.predictor.explain(
                self._input_vector(text), wanted
            )
        ]

    def target_id(self, target: Word) -> int:
        """Its place among `targets`, or an UnknownWordError."""
        if (row := self.contexts.inputs.index(target)) is None:
            raise UnknownWordError(self.contexts.inputs.describe_unknown(str(target)))
        return row

    def _input_vector(self, text: Text) -> Matrix:
        return self.contexts.vector(text if is_word(text) else [*text])  # type: ignore[misc]

    @cached_property
    def recommender(self) -> Recommender:
        """What computes `recommend`. It is no part of the public interface."""
        units, items = self.parts.units, self.parts.items or ItemCounts()
        return Recommender(
            inputs=Vectors(self.words, self.input_rows, tokenizer=self.config.tokenizer),
            outputs=self.output_rows,
            predictor=self.predictor if self.output_rows is None else None,
            unit_rows=partial(_unit_rows, self) if units is None else units.view,
            items=items,
            popularity=self.counts if items.popularity is None else items.popularity,
            is_trained=self.is_trained,
            has_baskets=self.config.has_baskets,
        )

    def recommend(
        self,
        history: Items,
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
        histories: Iterable[Items],
        k: int = 10,
        *,
        mix: float = MIX,
        recency: float | None = None,
        keep_seen: bool = False,
    ) -> list[list[tuple[str, float]]]:
        """`recommend` for each history, many times faster than one call for each."""
        if isinstance(histories, str):
            raise SettingsError(
                "`recommend_for_each` takes many histories; for one, use `recommend`"
            )
        ranker = self.recommender.ranker(mix, recency, keep_seen)
        gaps = HistoryWarnings(self.recommender.inputs)
        lists = [gaps.note(each).items for each in self.recommender.answers(histories, k, ranker)]
        gaps.report()
        return lists

    def report(self) -> dict[str, Any]:
        """The settings, the corpus and each epoch's figures, ready for JSON."""
        return {"config": self.config.for_display(), "corpus": self.corpus, "epochs": self.epochs}

    def save(self, path: StrPath, format: str | None = None, *, center: bool | None = None) -> None:
        """Write the whole model to a `.w2v` file, or its vectors in any other format.

        `center` overrides whether the mean vector is subtracted; `for_export` gives the default.
        """
        if (format := output_format(path, format)) == "w2v":
            write_whole(path, self if center is None else self.with_centring(center))
        else:
            model = self.for_export(center, format)
            save_vectors(path, model.vectors, format, model)


def _unit_rows(model: Model) -> Matrix:
    return unit_rows(model.vectors.matrix)
