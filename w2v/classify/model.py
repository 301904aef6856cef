"""A text classifier: its inputs are a document's features, and its targets are labels."""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.classify.evidence import Evidence, find_evidence
from w2v.classify.label_cells import without_decimals
from w2v.classify.labelled import Labelled, LabelledSource, read_labelled, reading_of
from w2v.classify.parts import FASTTEXT, LINE_END, OURS, Conventions, Labelling, Quantised, Scaled
from w2v.classify.settings import LABEL_PREFIX, ClassifierConfig
from w2v.config.catalogue import FASTTEXT_CLASSIFIER_WRITER, LABEL_LOSSES, reach
from w2v.corpus import sources
from w2v.files import StrPath
from w2v.files.container import stored
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import UnknownWordError, W2VError
from w2v.runtime.threads import map_in_order
from w2v.tables.cells import spell
from w2v.vectors.search import slices
from w2v.vectors.store import Vectors, Word
from w2v.vectors.subwords import hash_keys
from w2v.word2vec.models.loading import any_model
from w2v.word2vec.models.model import Model, Predictions, Step, Text, check_limits
from w2v.word2vec.models.parts import part_in
from w2v.word2vec.models.predicting import Predictor, predictor_of

if TYPE_CHECKING:
    from w2v.classify.serving import Server

_TEXTS_PER_CALL, _RESULTS_PER_CALL = 1 << 11, 1 << 16
_WORDS_PER_BLOCK = 1 << 11


@dataclass(eq=False, repr=False)
class Classifier(Model):
    """What `supervised` returns, and what `load_model` makes of a classifier, ours or fastText's.

    `labels` are those that it can give, the most frequent first, and without `__label__`.
    """

    config: ClassifierConfig
    labels: list[str] = field(kw_only=True)

    def __repr__(self) -> str:
        sizes = f"{len(self.labels):,} labels, {len(self.words):,} words"
        return f"<Classifier: {self.config.loss}, {sizes}>"

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if name not in ("server", "input_rows")
        }

    @property
    def targets(self) -> list[str]:
        return self.labels

    @property
    def labelling(self) -> Labelling:
        """Its labels' counts and its features' weights. It is no part of the public interface."""
        return Labelling._make(map(self.parts.get, Labelling._fields))

    @cached_property
    def quantised(self) -> Quantised | None:
        """Any codes that stand for its input rows. It is no part of the public interface."""
        return part_in(self.parts, Quantised)

    @cached_property
    def input_rows(self) -> Matrix | Scaled | Quantised:
        """A row for each feature, as it is kept. It is no part of the public interface."""
        if self.quantised:
            return self.quantised
        rows: Any = self.weights["input"]
        if "scales" in self.parts:
            return Scaled(rows, self.parts["scales"])
        if "spelling_starts" not in self.parts:
            return rows
        from w2v.classify.spelling import Spellings
        from w2v.kernels.rows import new_matrix

        summed = new_matrix(*rows.shape)
        summed[:] = rows
        Spellings._make(self.parts[name] for name in Spellings._fields).sum_into_words(summed)
        return summed

    @property
    def label_counts(self) -> NDArray[np.int64]:
        """How many of the training documents had each label."""
        return self.labelling.label_counts

    @property
    def is_fasttext(self) -> bool:
        """Whether fastText can run it: it takes a plain mean of a document's rows."""
        return self.labelling.idf is None

    @property
    def conventions(self) -> Conventions:
        """How it computes its answers. It is no part of the public interface."""
        return FASTTEXT if self.config.takes_mean else OURS

    @cached_property
    def output_side(self) -> tuple[Matrix, Matrix]:
        """The output rows and their biases: of the labels, a tree's nodes, or the clusters."""
        names = ["nodes"] if "tree" in self.parts else sorted(self.weights.keys() - {"input"})
        rows = np.concatenate([self.weights[name] for name in names])
        if self.is_fasttext:
            return rows, np.zeros(len(rows), np.float32)
        width = (
            rows.shape[1] - 1
            if self.quantised
            else stored(self.weights, "input").unchecked.shape[1]
        )
        return rows[:, -width:], rows[:, 0].copy()

    def at_dim(self, rows: Matrix) -> Matrix:
        """Stored rows as vectors of `dim` numbers. It is no part of the public interface.

        Unused dimensions are not stored, and a checkpoint's rows start with one for the bias.
        """
        rows = rows[..., self.checkpoint is not None :][..., : self.config.dim]
        return np.pad(rows, [(0, 0)] * (rows.ndim - 1) + [(0, self.config.dim - rows.shape[-1])])

    @property
    def label_prefix(self) -> str:
        """What a label's token has before its name."""
        return self.notes.get("label_prefix", self.config.label_prefix)

    def read_labelled(self, corpus: LabelledSource, given: Mapping[str, Any]) -> Iterator[Labelled]:
        """Documents to score, read as its own were. It is no part of the public interface."""
        resolved, prefix = sources.resolve(corpus), self.label_prefix
        config = reading_of(
            resolved, replace(self.config, label_prefix=prefix or LABEL_PREFIX), given
        )
        lacks_prefix = not prefix and "label_prefix" not in given
        return read_labelled(resolved, config, dict.fromkeys(self.labels), lacks_prefix)

    @cached_property
    def server(self) -> "Server":
        """What computes `predict`. It is no part of the public interface."""
        from w2v.classify.serving import server_for

        return server_for(self)

    def predict(self, text: Text, k: int = 10, *, threshold: float = 0.0) -> Predictions:
        """The k likeliest (label, probability), of those that reach `threshold`.

        A text with no known feature gets the labels' frequencies.
        """
        labels, values = self.rank(text, k, threshold)
        return [*zip(map(self.labels.__getitem__, labels), values, strict=True)]

    def rank(self, text: Text, k: int, threshold: float) -> tuple[list[int], list[float]]:
        """As `predict`: the labels' places among `labels`, and then their probabilities."""
        check_limits(k, threshold)
        return self.server.rank_one(text if type(text) is str else spell(text), k, threshold)

    def predict_many(
        self, texts: Iterable[Text], k: int = 10, *, threshold: float = 0.0
    ) -> list[Predictions]:
        """`predict` for each text, on all the cores."""
        check_limits(k, threshold, texts)
        remaining, names, lists = map(_as_line, texts), self.labels, list[Predictions]()
        batches = iter(lambda: list(islice(remaining, self.texts_per_call(k))), [])
        server = self.server
        for labels, values, _ in map_in_order(
            lambda some: server.rank(some, k, threshold), batches
        ):
            lists += (
                [(names[label], value) for label, value in zip(*row, strict=True) if label >= 0]
                for row in zip(labels.tolist(), values.tolist(), strict=True)
            )
        return lists

    def texts_per_call(self, k: int) -> int:
        """So many that the call's own cost is small, and so few that their results are."""
        return max(1, min(_TEXTS_PER_CALL, _RESULTS_PER_CALL // min(k, len(self.labels))))

    def probability(self, text: Text, target: Word) -> float:
        return float(self.server.rank([_as_line(text)], 1, 0.0, self.target_id(target))[1][0, 0])

    def explain(self, text: Text, target: Word) -> list[Step]:
        vector = self.server.vector(_as_line(text))
        if vector is None or not self.parts.keys() & {"tree", "cutoffs"}:
            label = self.labels[self.target_id(target)]
            return [Step("one step", self.probability(text, target), [label], [])]
        return self._steps(self._predictor, np.append(np.float32(1), vector), target)

    @cached_property
    def _predictor(self) -> Predictor:
        """A predictor has no biases, so they are the first column, and a vector starts with a 1."""
        rows = np.column_stack(self.output_side[::-1])
        head, tail = np.split(rows, [len(self.weights.get("head", ()))])
        weights = {"output": rows, "nodes": rows, "head": head, f"tail{rows.shape[1]}": tail}
        kind = predictor_of(LABEL_LOSSES[self.config.loss])
        return kind(weights, self.parts, self.label_counts, self.config)

    def evidence(self, text: Text, target: Word, k: int = 5) -> list[Evidence]:
        """The k words or word n-grams that count most for the label, and the k most against it.

        Each has its share of the label's log-odds against the likeliest other label, or in
        one-vs-all against its absence. A word's character n-grams count towards that word.
        """
        check_limits(k, 0)
        line, label = _as_line(text), self.target_id(target)
        rivals = [other for other in self.server.rank_one(line, 2, 0.0)[0] if other != label]

        def score(vector: Matrix) -> float:
            if not (rivals and LABEL_LOSSES[self.config.loss].is_normalised):
                return float(self.output_side[0][label] @ vector)
            x = np.append(np.float32(1), vector)
            return float(np.subtract(*self._predictor.log_probabilities(x, [label, rivals[0]])))

        return find_evidence(self.server, line, self.stored_rows, score, k)

    def save(self, path: StrPath, format: str | None = None) -> None:
        """Write it whole, as `.w2v`, `.ftz` or `.bin`; or in another format, its words' vectors."""
        if not is_for_fasttext(path, format):
            return super().save(path, format)
        self.check_is_fasttext()
        reach(FASTTEXT_CLASSIFIER_WRITER)(path, self)

    def check_is_fasttext(self) -> None:
        """Refuse one that fastText cannot run. It is no part of the public interface."""
        if not self.is_fasttext:
            raise W2VError(
                "fastText cannot run this classifier, which has our tokenizer and TF-IDF, or is a "
                "checkpoint. Train one with `w2v supervised -o m.ftz`. For its words' vectors "
                "alone, give --format binary."
            )

    def _header(self) -> dict[str, Any]:
        return super()._header() | {"labels": self.labels}

    def embed(self, text: Text) -> Matrix:
        """The document's vector, from which its labels are scored."""
        vector = self.server.vector(_as_line(text))
        return np.zeros(self.config.dim, np.float32) if vector is None else self.at_dim(vector)

    def embed_many(self, texts: Iterable[Text]) -> Matrix:
        """A matrix with a row for each text, as `embed` gives it."""
        check_limits(1, 0, texts)
        return np.array([*map(self.embed, texts)], np.float32).reshape(-1, self.config.dim)

    @cached_property
    def label_ids(self) -> dict[str, int]:
        """Each label's place among `labels`. fastText's need not be in NFC, and are found in it."""
        places = {label: place for place, label in enumerate(self.labels)}
        return {unicodedata.normalize("NFC", label): at for label, at in places.items()} | places

    def target_id(self, target: Word) -> int:
        name = spell(target)
        bare = name.removeprefix(self.label_prefix or LABEL_PREFIX)
        for spelling in (name, bare, unicodedata.normalize("NFC", bare), without_decimals(bare)):
            if spelling in self.label_ids:
                return self.label_ids[spelling]
        close = difflib.get_close_matches(name, self.labels, 5, 0.5) or self.labels[:5]
        raise UnknownWordError(
            f"{name!r} is no label of this classifier. Some are: {', '.join(close)}"
        )

    @cached_property
    def keys(self) -> list[bytes]:
        """The words as the bytes that are looked up and hashed; for fastText, then the labels."""
        keys = self.labelling.keys
        return [*map(str.encode, self.words)] if keys is None else keys.tobytes().split(b"\n")[:-1]

    def stored_rows(self, chosen: Any) -> Matrix:
        """As `feature_rows`, at their stored width. It is no part of the public interface."""
        if isinstance(rows := self.input_rows, Quantised):
            return rows.rows(chosen, self.output_side[0].shape[1])
        return rows.rows(chosen) if isinstance(rows, Scaled) else rows[chosen]

    def feature_rows(self, chosen: Any) -> Matrix:
        """The input rows that `chosen` indexes: the words', and then the n-grams'."""
        return self.at_dim(self.stored_rows(chosen))

    def _word_vectors(self, keys: list[bytes], own_rows: NDArray[np.intp]) -> Matrix:
        """The mean of a word's own row, unless that is -1, and of those of its n-grams."""
        owners, rows = np.arange(len(keys)), own_rows
        if self.config.subwords:
            starts, buckets = hash_keys(keys, self.config.subwords, self.config.buckets)
            having, used = np.repeat(owners, np.diff(starts)), self.parts.get("buckets")
            is_used = np.array([key != LINE_END.encode() for key in keys])[having]
            if self.config.sums_subwords:  # a known word's row holds them already
                is_used &= own_rows[having] < 0
            if used is not None:
                is_used &= np.searchsorted(used, buckets) < np.searchsorted(used, buckets, "right")
                buckets = np.searchsorted(used, buckets).astype(np.int32)
            owners = np.append(owners, having[is_used])
            rows = np.append(rows, len(self.words) + buckets[is_used])
        owners, rows = owners[rows >= 0], rows[rows >= 0]
        sums = np.zeros((len(keys), self.config.dim), np.float32)
        if len(rows):
            order = np.argsort(owners, kind="stable")
            having, firsts, sizes = np.unique(owners[order], return_index=True, return_counts=True)
            sums[having] = np.add.reduceat(self.feature_rows(rows[order]), firsts) / sizes[:, None]
        return sums

    def _unknown_word(self, word: str) -> Matrix:
        return self._word_vectors([word.encode(errors="replace")], np.array([-1]))[0]

    @cached_property
    def vectors(self) -> Vectors:
        """The words' vectors. Words are alike here if they point to the same labels."""
        keys, rows = self.keys[: len(self.words)], np.arange(len(self.words))
        blocks = slices(len(keys), _WORDS_PER_BLOCK)
        matrix = np.concatenate([self._word_vectors(keys[some], rows[some]) for some in blocks])
        return self._as_vectors(matrix, self._unknown_word if self.config.subwords else None)

    @property
    def extras(self) -> list[str]:
        return ["labels", *(["n-grams"] if self.config.has_ngrams else [])]


def _as_line(text: Any) -> str:
    """A list of tokens is joined, and a missing cell is empty."""
    return text if type(text) is str else spell(text)


def as_classifier(given: Model | StrPath) -> Classifier:
    """The classifier of an argument that may also be a path."""
    if not isinstance(model := any_model(given), Classifier):
        raise W2VError("this needs a classifier, from `w2v supervised`, and not a model of words")
    return model


def is_for_fasttext(path: StrPath, format: str | None = None) -> bool:
    """Whether a classifier's file is to be fastText's."""
    return format == "fasttext" if format else files.plain_suffix(path) in (".bin", ".ftz")
