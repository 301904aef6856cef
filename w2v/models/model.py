"""A trained model: everything that a `.w2v` file holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import MIX, VECTOR_SETS, Config
from w2v.files import StrPath
from w2v.files.container import Stored, stored
from w2v.models.recommending import COMPANIONS, Gaps, Items, Recommender
from w2v.runtime.errors import SettingsError, W2VError
from w2v.tokens.ngrams import marked
from w2v.vectors.io.formats import output_format
from w2v.vectors.oov import Composer, FromPieces
from w2v.vectors.projection import Blending
from w2v.vectors.search import Matrix, mean_row
from w2v.vectors.store import Vectors

# The tables of --preset best: its vectors, and what it needs for unseen words.
BLEND, BLEND_PIECES, BLEND_MEANS, BLEND_MAPS = "blend", "blend_pieces", "blend_means", "blend_maps"
UNTRAINED = "untrained"  # the ids of the words that never stood beside another


@dataclass(eq=False, repr=False)
class Model:
    """What `train` returns and `load_model` opens. docs/formats.md names the arrays."""

    config: Config
    words: list[str]
    counts: NDArray[np.int64]
    weights: dict[str, Matrix]  # as trained: never centred
    tables: dict[str, NDArray[Any]]  # what gives them meaning: a tree, cut-offs, buckets
    corpus: dict[str, Any]  # its `lines`, `tokens` and `vocabulary`
    epochs: list[dict[str, float]]  # each with `loss`, `tokens`, `pairs`; `seconds` if just run
    checkpoint: dict[str, Any] | None = field(default=None, kw_only=True)  # where to resume
    notes: dict[str, Any] = field(default_factory=dict, kw_only=True)  # any JSON, saved with it

    def __repr__(self) -> str:
        config = self.config
        return f"<Model: {config.arch}, {config.loss}, {len(self.words):,} words x {config.dim}>"

    @property
    def parameters(self) -> int:
        return sum(matrix.size for matrix in self.weights.values())

    @property
    def input_rows(self) -> Matrix:
        """Each word's raw vector. With subwords or adaptive input it is composed of other rows."""
        return self.tables["composed"] if "composed" in self.tables else self.weights["input"]

    @property
    def output_rows(self) -> Matrix | None:
        """Each word's row on the output side, if the loss has one."""
        return self.weights.get("output")

    @property
    def is_trained(self) -> NDArray[np.bool_]:
        """Whether each word has a vector. One that only occurs alone has not, and exports zeros."""
        return ~np.isin(np.arange(len(self.words)), self.tables.get(UNTRAINED, ()))

    def _mean_of_trained(self, rows: Matrix) -> Matrix:
        has_both = 0 < len(self.tables.get(UNTRAINED, ())) < len(rows)
        return mean_row(rows[self.is_trained] if has_both else rows)

    @property
    def offset(self) -> Matrix:
        """What is subtracted from a raw vector to export it."""
        if self.config.center:
            return self._mean_of_trained(self.input_rows)
        return self.tables.get("offset", np.zeros(self.config.dim, np.float32))

    @cached_property
    def vectors(self) -> Vectors:
        """The words' vectors: centred unless `center=False`, or the blend of `preset="best"`."""
        if BLEND in self.tables:
            return self._as_vectors(self._trained_only(self.tables[BLEND]), self._blended_pieces())
        offset = self.offset
        pieces = self._pieces(stored(self.weights, "input"), offset)
        return self._as_vectors(self._trained_only(self.input_rows - offset), pieces)

    def _trained_only(self, rows: Matrix) -> Matrix:
        """Untrained rows are all near zero, so that centring would make them all alike."""
        return rows * self.is_trained[:, None] if UNTRAINED in self.tables else rows

    def _pieces(self, table: Stored, offset: Matrix) -> Composer | None:
        if not (lengths := self.config.subwords):
            return None
        used = self.tables["buckets"]
        return FromPieces(lengths, self.config.buckets, used, table, offset, marked(self.words))

    def _blended_pieces(self) -> Composer | None:
        if not self.config.subwords:
            return None
        tables = stored(self.weights, "input"), stored(self.tables, BLEND_PIECES)
        composers = [self._pieces(table, np.zeros(self.config.dim, np.float32)) for table in tables]
        return Blending([*self.tables[BLEND_MEANS]], [*self.tables[BLEND_MAPS]]).composer(composers)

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
                f"--vectors {vectors} needs a model trained with ns or softmax"
            )
        matrix = self.output_rows + (self.input_rows if vectors == "sum" else np.float32(0))
        if self.config.center:
            matrix -= self._mean_of_trained(matrix)
        return self._as_vectors(self._trained_only(matrix) if vectors == "sum" else matrix)

    def with_centring(self, center: bool) -> "Model":
        """The same weights, whose vectors have their mean subtracted, or are the raw rows."""
        if center and self.config.center:
            return self
        derived = ("offset", "units", BLEND)
        tables = {k: v for k, v in self.tables.items() if not k.startswith(derived)}
        return replace(self, config=replace(self.config, center=center, preset=None), tables=tables)

    def for_export(self, center: bool | None = None) -> "Model":
        """The model whose vectors go into a vector file, centred or not as `center` says.

        By default they are `vectors`, but an item model with output rows gives its raw rows: it
        ranks by input . output, and centring the input rows would change that ranking.
        """
        if center is None and self.config.has_items and self.output_rows is not None:
            center = False
        return self if center is None else self.with_centring(center)

    @property
    def parts(self) -> list[str]:
        """The names of what the model holds beside its words' vectors and its tokenizer."""
        held = {
            "n-grams": self.config.subwords is not None,
            "tree": self.config.loss == "hs",
            "clusters": self.config.loss == "adaptive",
            "item counts": COMPANIONS[0] in self.tables,
        }
        return [name for name, is_held in held.items() if is_held]

    @cached_property
    def recommender(self) -> Recommender:
        """Behind `recommend`, and no part of the public interface."""
        return Recommender(self)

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

        `mix` weights the log's counts, or in baskets the cosine; at 0 the score is input . output.
        Each older item weighs `recency` times the next, by default as training chose. Unknown
        items are passed over, and a history with none known gets the popular items, with warnings.
        """
        return self.recommend_for_each([history], k, mix=mix, recency=recency, keep_seen=keep_seen)[
            0
        ]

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
        ranker, gaps = (
            self.recommender.ranker(mix, recency, keep_seen),
            Gaps(self.recommender.names),
        )
        lists = [gaps.note(each).items for each in self.recommender.answers(histories, k, ranker)]
        gaps.report()
        return lists

    def report(self) -> dict[str, Any]:
        """The settings, the corpus and each epoch's figures, ready for JSON."""
        epochs = [{k: v for k, v in epoch.items() if k != "pairs"} for epoch in self.epochs]
        return {"config": self.config.in_brief(), "corpus": self.corpus, "epochs": epochs}

    def save(self, path: StrPath, format: str | None = None, *, center: bool | None = None) -> None:
        """Write the whole model to a `.w2v` file, or its vectors in any other format.

        `center` overrides whether the mean vector is subtracted; `for_export` gives the default.
        """
        from w2v.models.stored import write_model
        from w2v.vectors.io.writing import write_vectors

        if output_format(path, format) == "w2v":
            write_model(path, self if center is None else self.with_centring(center))
        else:
            write_vectors(path, self.for_export(center).vectors, format, self.parts)
