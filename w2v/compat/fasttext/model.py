"""A model with the methods of fastText's."""

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

import w2v
from w2v.compat.fasttext.meter import _Meter
from w2v.compat.fasttext.reading import (
    EOS,
    PREFIX,
    READING,
    as_pairs,
    opened,
    tokenize,
    with_labels,
)
from w2v.compat.refusals import Unsupported
from w2v.runtime.arrays import Array


class _Binding:
    """The compiled object inside fastText's model, which scripts call to dodge its use of NumPy."""

    def __init__(self, model: "_FastText") -> None:
        self._model = model

    def predict(
        self, text: str, k: int, threshold: float, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """(probability, label) pairs for the first line, whose end is a token if it has one."""
        model, (line, line_end, _) = self._model, text.partition("\n")
        server = model._classifier.server if line_end else model._without_line_end
        if not line_end and server.vector(line) is None:
            return []
        labels, values = server.rank_one(line, *model._limits(k, threshold))
        return [*zip(values, map(model._labels.__getitem__, labels), strict=True)]


class _FastText:
    """A classifier or a model of words. `as_w2v` gives it to the rest of w2v."""

    def __init__(self, model_path: Any) -> None:
        """Open a file; or here, take what w2v has opened or trained."""
        if isinstance(model_path, w2v.Model | w2v.Vectors):
            self._hold(model_path)
            return
        try:
            self._hold(w2v.load_any(opened(model_path, "loading")))
        except w2v.W2VError as error:  # libraries catch fastText's ValueError, and download anew
            raise w2v.SettingsError(str(error)) from error

    def _hold(self, found: w2v.Model | w2v.Vectors) -> None:
        self._found, self._prefix, labels, self._slack = found, PREFIX, [], 0.0
        if isinstance(found, w2v.Classifier):
            self._prefix, labels = found.label_prefix, found.labels
            self._slack = found.conventions.slack  # which fastText leaves out of its threshold
        self._spelt = {label: self._prefix + label for label in labels}
        self._labels = list(self._spelt.values())
        vars(self).pop("_without_line_end", None)

    f = property(_Binding)

    @cached_property
    def _without_line_end(self) -> Any:
        from w2v.classify.serving import server_for

        return server_for(self._classifier, ends_lines=False)

    def as_w2v(self) -> w2v.Model | w2v.Vectors:
        return self._found

    @property
    def _classifier(self) -> w2v.Classifier:
        if not isinstance(self._found, w2v.Classifier):
            raise ValueError("Model needs to be supervised for prediction!")
        return self._found

    @property
    def _vectors(self) -> w2v.Vectors:
        return self._found.vectors if isinstance(self._found, w2v.Model) else self._found

    def _limits(self, k: int, threshold: float) -> tuple[int, float]:
        if k < 1 and k != -1:
            raise ValueError("k needs to be 1 or higher!")
        return len(self._labels) if k == -1 else k, max(threshold, 0.0) + self._slack

    def predict(
        self, text: Any, k: int = 1, threshold: float = 0.0, on_unicode_error: str = "strict"
    ) -> tuple[Any, Any]:
        """Labels and their probabilities, or for a list of texts, a list of each. k=-1 is all."""
        model, spelt = self._classifier, self._spelt
        k, threshold = self._limits(k, threshold)
        if isinstance(text, str):
            labels, probabilities = model.rank(text, k, threshold)
            return tuple(map(self._labels.__getitem__, labels)), np.array(probabilities)
        lists = model.predict_many(text, k, threshold=threshold)
        values = [np.array([value for _, value in each], np.float32) for each in lists]
        return [[spelt[label] for label, _ in each] for each in lists], values

    def _documents(self, path: Any, purpose: str) -> Iterator[tuple[str, list[str]]]:
        """With only the labels that the model has."""
        model = self._classifier
        batches = model.read_labelled(opened(path, purpose), READING)
        return with_labels(batches, model.label_ids.__contains__)

    def _scores(self, path: Any, k: int, threshold: float) -> w2v.LabelScores:
        pairs = as_pairs(self._documents(path, "testing"), self._prefix)
        k, threshold = self._limits(k, threshold)
        return w2v.evaluate_labels(self._classifier, pairs, k=k, threshold=threshold)

    def get_meter(self, path: Any, k: int = -1) -> _Meter:
        model, spelt = self._classifier, self._spelt
        documents = list(self._documents(path, "testing"))
        found = model.predict_many([text for text, _ in documents], self._limits(k, 0)[0])
        return _Meter(
            ([self._labels[model.label_ids[y]] for y in right], {spelt[y]: p for y, p in own})
            for (_, right), own in zip(documents, found, strict=True)
        )

    def get_line(self, text: Any, on_unicode_error: str = "strict") -> tuple[Any, Any]:
        """A line's words and its labels, or for a list of lines, a list of each."""
        if not isinstance(text, str):
            both = list(map(self.get_line, text))
            return [words for words, _ in both], [labels for _, labels in both]
        tokens, known = tokenize(text.replace("\n", " ") + "\n"), set(self._labels)
        tokens = tokens[: tokens.index(EOS) + 1]
        words = [token for token in tokens if not (token in known or token.startswith(PREFIX))]
        return words, [token for token in tokens if token in known]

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
        """The words' rows, and then the n-grams'. A `.w2v` classifier has only those that occur."""
        rows = self._matrix("input")
        return self._classifier.feature_rows(slice(None)) if self._spelt else np.array(rows)

    def get_input_vector(self, ind: int) -> Array:
        return np.array(
            self._classifier.feature_rows(ind) if self._spelt else self._matrix("input")[ind]
        )

    def get_output_matrix(self) -> Array:
        """A row for each label, word or node. A `.w2v` classifier's biases are left out."""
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

    def quantize(
        self,
        input: Any = None,
        qout: bool = False,
        cutoff: int = 0,
        retrain: bool = False,
        epoch: int | None = None,
        lr: float | None = None,
        thread: int | None = None,
        verbose: int | None = None,
        dsub: int = 2,
        qnorm: bool = False,
    ) -> None:
        """Keep up to `cutoff` features, in a byte for each `dsub` numbers.

        A row's length is always coded apart, as by `qnorm`, and the output rows never are.
        """
        from w2v.classify.shipping.budget import Target
        from w2v.classify.shipping.resizing import resized

        if not self._spelt:
            raise ValueError("For now we only support quantization of supervised models")
        if retrain and not input:
            raise ValueError("Need input file path if retraining")
        if dsub < 1 or cutoff < 0:
            raise ValueError("dsub must be at least 1, and cutoff at least 0")
        target = Target(is_fasttext=True, is_quantised=True, features=cutoff or None, piece=dsub)
        if retrain:
            self._hold(
                self._retrained(target, input, {"epochs": epoch, "lr": lr, "threads": thread})
            )
        else:
            self._classifier.check_is_fasttext()
            self._hold(resized(self._classifier, target))

    def _retrained(self, target: Any, path: Any, settings: dict[str, Any]) -> w2v.Classifier:
        from w2v.classify.train import train_for

        # A file does not say what its labels' prefix was, and their first character will do.
        config, prefix = self._classifier.config, self._prefix or self._labels[0][0]
        settings |= {name: getattr(config, name) for name in ("word_ngrams", "min_count", "seed")}
        settings |= {"subwords": config.subwords or "none", "label_prefix": prefix}
        settings |= {"loss": None if config.loss == "adaptive" else config.loss}
        pairs = as_pairs(self._documents(path, "training"), self._prefix)
        return train_for(target, pairs, settings, w2v.Progress())

    def save_model(self, path: Any) -> None:
        """As fastText's own file; but a classifier as ours, if the name ends in `.w2v`."""
        is_ours = self._spelt and os.fspath(path).endswith(".w2v")
        self._found.save(path, "w2v" if is_ours else "fasttext")


def _or_nan(value: float | None) -> float:
    return float("nan") if value is None else value


def load_model(path: Any) -> _FastText:
    """A model of fastText's, quantised or not, or of w2v's."""
    return _FastText(path)
