"""A model with the methods of fastText's."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

import w2v
from w2v.compat.files import existing
from w2v.compat.refusals import Unsupported
from w2v.runtime.arrays import Array

PREFIX = "__label__"
READING: dict[str, Any] = {"encoding_errors": "replace", "delimiter": "none"}  # any bytes are text


class _FastText:
    """A classifier or a model of words. `as_w2v` gives it to the rest of w2v."""

    def __init__(self, found: w2v.Model | w2v.Vectors) -> None:
        self._found, self._prefix, labels, self._slack = found, PREFIX, [], 0.0
        if isinstance(found, w2v.Classifier):
            self._prefix, labels = found.label_prefix, found.labels
            self._slack = found.conventions.slack  # which fastText leaves out of its threshold
        self._spelt = {label: self._prefix + label for label in labels}
        self._labels = list(self._spelt.values())

    def as_w2v(self) -> w2v.Model | w2v.Vectors:
        return self._found

    @cached_property
    def _classifier(self) -> w2v.Classifier:
        if not isinstance(self._found, w2v.Classifier):
            raise ValueError("Model needs to be supervised for prediction!")
        return self._found

    @property
    def _vectors(self) -> w2v.Vectors:
        return self._found.vectors if isinstance(self._found, w2v.Model) else self._found

    def predict(
        self, text: Any, k: int = 1, threshold: float = 0.0, on_unicode_error: str = "strict"
    ) -> tuple[Any, Any]:
        """Labels and their probabilities, or for a list of texts, a list of each. k=-1 is all."""
        model, spelt = self._classifier, self._spelt
        k, threshold = len(spelt) if k == -1 else k, max(threshold, 0.0) + self._slack
        if isinstance(text, str):
            labels, probabilities = model.rank(text, k, threshold)
            return tuple(map(self._labels.__getitem__, labels)), np.array(probabilities)
        lists = model.predict_many(text, k, threshold=threshold)
        values = [np.array([value for _, value in each], np.float32) for each in lists]
        return [[spelt[label] for label, _ in each] for each in lists], values

    def _scores(self, path: Any, k: int, threshold: float) -> w2v.LabelScores:
        """As in fastText, a label that the model lacks is left out, as is a line of only such."""
        model = self._classifier

        def pairs() -> Iterator[tuple[str, str]]:
            for texts, labels, owners, *_ in model.read_labelled(existing(path), READING):
                known: dict[int, list[str]] = {}
                for owner, label in zip(owners, labels, strict=True):
                    if label in model.label_ids:
                        known.setdefault(owner, []).append(self._prefix + label)
                yield from ((texts[owner], " ".join(own)) for owner, own in known.items())

        k, threshold = len(self._labels) if k == -1 else k, max(threshold, 0.0) + self._slack
        return w2v.evaluate_labels(model, pairs(), k=k, threshold=threshold)

    def test(self, path: Any, k: int = 1, threshold: float = 0.0) -> tuple[int, float, float]:
        """The number of documents, the precision and the recall."""
        scores = self._scores(path, k, threshold)
        return scores.documents, _or_nan(scores.precision), scores.recall

    def test_label(self, path: Any, k: int = 1, threshold: float = 0.0) -> dict[str, Any]:
        """Each label's precision, recall and f1score."""
        return {
            self._spelt[label]: {
                "precision": _or_nan(each.precision),
                "recall": _or_nan(each.recall),
                "f1score": _or_nan(each.f1),
            }
            for label, each in self._scores(path, k, threshold).per_label.items()
        }

    def get_labels(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """With their prefix. A model of words gives its words."""
        if not self._spelt:
            return self.get_words(include_freq)
        labels = list(self._labels)
        return (labels, np.array(self._classifier.label_counts)) if include_freq else labels

    def get_words(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        words = list(self._found.words)
        return (words, np.array(self._found.counts)) if include_freq else words

    labels, words = property(get_labels), property(get_words)

    def get_label_id(self, label: str) -> int:
        is_known = self._spelt.get(name := label.removeprefix(self._prefix)) == label
        return self._classifier.label_ids[name] if is_known else -1

    def get_word_id(self, word: str) -> int:
        return -1 if (row := self._vectors.index(word)) is None else row

    def get_dimension(self) -> int:
        found = self._found
        return found.config.dim if isinstance(found, w2v.Model) else found.dim

    dim = property(get_dimension)

    def get_word_vector(self, word: str) -> Array:
        """Zeros for a word that has none."""
        vector = self._vectors.get(word)
        return np.zeros(self.get_dimension(), np.float32) if vector is None else np.array(vector)

    __getitem__ = get_word_vector

    def __contains__(self, word: str) -> bool:
        return word in self._vectors

    def get_sentence_vector(self, text: str) -> Array:
        """A classifier's vector for it; or else the mean of its words' vectors at length 1."""
        if self._spelt:
            return self._classifier.embed(text)
        vectors = map(self.get_word_vector, self._vectors.tokenizer.split(text))
        units = [vector / np.linalg.norm(vector) for vector in vectors if vector.any()]
        return np.mean(units, axis=0) if units else np.zeros(self.get_dimension(), np.float32)

    def _matrix(self, name: str) -> Array:
        if self.is_quantized():
            raise ValueError("Can't get quantized Matrix")
        matrices = getattr(self._found, "weights", {})
        if name not in matrices:
            raise Unsupported(f"this model has no {name} matrix that w2v.compat can give")
        return matrices[name]

    def get_input_matrix(self) -> Array:
        """The words' rows, and then the n-grams'. In our models only those that occur have one."""
        rows = self._matrix("input")
        return self._classifier.feature_rows(slice(None)) if self._spelt else np.array(rows)

    def get_input_vector(self, ind: int) -> Array:
        return np.array(
            self._classifier.feature_rows(ind) if self._spelt else self._matrix("input")[ind]
        )

    def get_output_matrix(self) -> Array:
        """A row for each label, word or node. Our classifiers' biases are left out."""
        if self._spelt and not self._classifier.is_fasttext:
            return self._classifier.at_dim(self._classifier.output_side[0])
        has_nodes = isinstance(self._found, w2v.Model) and "output" not in self._found.weights
        return np.array(self._matrix("nodes" if has_nodes else "output"))

    def get_nearest_neighbors(
        self, word: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> Any:
        found = self._vectors.similar(word, k) if self.get_word_vector(word).any() else []
        return [(cosine, other) for other, cosine in found]

    def get_analogies(
        self, wordA: str, wordB: str, wordC: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> Any:
        """The words nearest to A - B + C."""
        return [(cosine, word) for word, cosine in self._vectors.analogy(wordB, wordA, wordC, k)]

    def is_quantized(self) -> bool:
        return bool(self._spelt and self._classifier.quantised)

    def quantize(self, *_: Any, **__: Any) -> None:
        raise Unsupported(
            "w2v.compat cannot quantize; its classifiers hold only n-grams that occur"
        )

    def save_model(self, path: Any) -> None:
        """fastText's own format; but for a classifier a `.w2v` file, which fastText cannot open."""
        self._found.save(path, "w2v" if self._spelt else "fasttext")


def _or_nan(value: float | None) -> float:
    return float("nan") if value is None else value


def load_model(path: Any) -> _FastText:
    """A model of fastText's, quantised or not, or of w2v's."""
    if not os.path.exists(path):
        raise ValueError(f"{path} cannot be opened for loading!")
    return _FastText(w2v.load_any(path))
