"""The task of learning labels from documents, and the classifier that comes of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from w2v.classify.bags import Bags
from w2v.classify.calibration import HeldOutLoss, calibrated, fit_sigmoids, fit_softmax
from w2v.classify.labelled import Labelled
from w2v.classify.model import Classifier
from w2v.classify.network import LabelNetwork
from w2v.classify.parts import Calibration
from w2v.classify.scoring import score_labels
from w2v.classify.settings import ClassifierConfig
from w2v.config.catalogue import LABEL_LOSSES
from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.progress import log
from w2v.word2vec.models.parts import Parts, with_parts
from w2v.word2vec.training.trainer import Origin, State, Task


@dataclass(frozen=True, eq=False)
class LabelTask(Task):
    unit = "features"

    config: ClassifierConfig
    corpus: Bags
    origin: Origin
    parts: Parts
    labels: list[str]
    documents: int  # that have a label, with or without features
    width: int  # of the rows that are trained, without the bias
    vectors: Matrix | None = None  # that the words start with
    valid: Bags | None = None
    scored: list[Labelled] | None = None  # the texts of --valid
    haste: float = 1.0  # times the learning rate, in a pilot run of fewer epochs

    @cached_property
    def network(self) -> LabelNetwork:
        network = LabelNetwork(self.config, self.width, self.corpus, self.parts, self.vectors)
        network.lr_scale *= self.haste
        return network

    def announce(self, cores: int) -> None:
        config = self.config
        subwords = "{}-{}".format(*config.subwords) if config.subwords else "none"
        log.info(
            f"Training {config.loss}: dim {config.dim}, word n-grams {config.word_ngrams}, "
            f"subwords {subwords}, epochs {config.epochs}, lr {config.lr:g}, "
            f"threads {config.threads}, seed {config.seed}"
        )
        if description := self.network.loss.describe():
            log.info(description)

    def _held_out_loss(self, weights: Weights) -> HeldOutLoss:
        """Its own network, since its documents may have more labels than any that is trained."""
        assert self.valid
        parts = {**self.parts, **self.network.layout}
        return HeldOutLoss(LabelNetwork(self.config, self.width, self.valid, parts), weights)

    def validate(self, state: State, pause: Callable[[], bool]) -> dict[str, float]:
        if not self.scored:
            return {}
        precision = score_labels(self.model(state), self.scored, 1, 0.0).precision or 0.0
        return {"valid_loss": self._held_out_loss(state.weights)(), "valid_precision": precision}

    def model(self, state: State) -> Classifier:
        """As it stands, for a checkpoint. Its input rows have an unused first column."""
        words, parts = self.corpus.vocabulary, {**self.parts, **self.network.layout}
        tokens = self.corpus.stats.tokens
        sizes = {"lines": self.documents, "tokens": tokens, "vocabulary": len(words)}
        content = words.words, words.counts, state.weights, parts, sizes, state.epochs
        return Classifier(self.config, *content, labels=self.labels)

    def calibration(self, weights: Weights) -> Calibration:
        """By the held-out documents, if it has any; or else as an earlier run found."""
        if not self.valid:
            return Calibration(*self.parts["calibration"].tolist())
        if LABEL_LOSSES[self.config.loss].is_normalised:
            return fit_softmax(self._held_out_loss(weights))
        return fit_sigmoids(weights, self.valid)

    def finished(self, model: Classifier) -> Classifier:
        """The trained model calibrated, and as narrow as it can be."""
        config, calibration = self.config, self.calibration(model.weights)
        is_softmax = LABEL_LOSSES[config.loss].is_normalised and "tree" not in model.parts
        outputs = calibrated(model.weights, calibration)
        weights = _folded(model.weights["input"][:, 1:], outputs, is_softmax)
        if config.keeps_dim:
            weights = _narrowed(weights, config.dim)
        else:
            config = replace(config, dim=weights["input"].shape[1])
        left = np.array(Calibration(ceiling=calibration.ceiling), np.float64)
        parts = with_parts(model.parts, calibration=left)
        return replace(model, config=config, weights=weights, parts=parts)


def _folded(inputs: Matrix, outputs: Weights, is_softmax: bool) -> Weights:
    """With fewer output rows than dimensions, a feature's row may as well be its scores.

    A softmax needs only the scores' differences, so two labels leave one number for each feature.
    """
    (name, rows), *others = outputs.items()
    kept = len(rows) - is_softmax
    if others or kept >= inputs.shape[1] or (kept > 1 and kept + 1 == inputs.shape[1]):
        return {"input": inputs, **outputs}
    rows = rows - rows[0] if is_softmax else rows
    identity = np.eye(len(rows), dtype=np.float32)[:, -kept:]  # a softmax's first score is 0
    return {"input": inputs @ rows[-kept:, 1:].T, name: np.column_stack([rows[:, 0], identity])}


def _narrowed(weights: Weights, dim: int) -> Weights:
    """With the vectors of --init, rows may be wider than `dim`. Keep what most affects scores."""
    if weights["input"].shape[1] <= dim:
        return weights
    outputs = {name: rows for name, rows in weights.items() if name != "input"}
    joined = np.concatenate(list(outputs.values()))[:, 1:]
    axes = np.linalg.svd(joined, full_matrices=False)[2][:dim].T
    outputs = {k: np.column_stack([rows[:, 0], rows[:, 1:] @ axes]) for k, rows in outputs.items()}
    return {"input": weights["input"] @ axes, **outputs}
