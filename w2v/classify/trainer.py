"""A classifier's run in progress, and the classifier that comes of it."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from w2v.classify.bags import Bags
from w2v.classify.calibration import HeldOutLoss, calibrated, fit_sigmoids, fit_softmax
from w2v.classify.labelled import Labelled
from w2v.classify.model import Classifier
from w2v.classify.network import LabelNetwork
from w2v.classify.scoring import score_labels
from w2v.classify.settings import ClassifierConfig
from w2v.runs.starts import Start
from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.progress import log
from w2v.word2vec.models.parts import Calibration
from w2v.word2vec.training.network import Network
from w2v.word2vec.training.state import Origin, State
from w2v.word2vec.training.trainer import Trainer


@dataclass(frozen=True, kw_only=True)
class LabelStart(Start):
    """Its `corpus` and its `valid` are `Bags`."""

    labels: list[str]
    documents: int  # that have a label, with or without features
    width: int  # of the rows that are trained, without the bias
    haste: float = 1.0  # times the learning rate, in a pilot run of fewer epochs
    scored: list[Labelled] | None = None  # the texts of --valid


class Fresh(Origin):
    def __init__(self, vectors: Matrix | None = None) -> None:
        """With any `vectors` that the words start with."""
        self._vectors = vectors

    def state(self, network: Network) -> State:
        return State(cast(LabelNetwork, network).new_weights(self._vectors))


class LabelTrainer(Trainer):
    unit = "features"

    def _network(self, start: Start) -> Network:
        self._start, self._config = cast(LabelStart, start), cast(ClassifierConfig, start.config)
        network = LabelNetwork(
            self._config, self._start.width, cast(Bags, start.corpus), start.parts
        )
        network.lr_scale *= self._start.haste
        return network

    def _prepare(self, start: Start) -> None:
        self._decaying, self._held_out = {}, None

    def announce(self) -> None:
        config = self._config
        subwords = "{}-{}".format(*config.subwords) if config.subwords else "none"
        log.info(
            f"Training {config.loss}: dim {config.dim}, word n-grams {config.word_ngrams}, "
            f"subwords {subwords}, epochs {config.epochs}, lr {config.lr:g}, "
            f"threads {config.threads}, seed {config.seed}"
        )
        if description := self.network.loss.describe():
            log.info(description)

    def _held_out_loss(self) -> HeldOutLoss:
        """Its own network, since its documents may have more labels than any that is trained."""
        valid = cast(Bags, self._start.valid)
        network = LabelNetwork(
            self._config, self._start.width, valid, self.network.loss.record(self._parts)
        )
        return HeldOutLoss(network, self.state.weights, valid)

    def _validate(self) -> dict[str, float] | None:
        if not self._start.scored:
            return {}
        precision = score_labels(self.model(), self._start.scored, 1, 0.0).precision
        return {"valid_loss": self._held_out_loss()(), "valid_precision": precision or 0.0}

    def calibration(self) -> Calibration:
        """By the held-out documents, if it has any; or else as an earlier run found."""
        if self._start.valid and self._config.loss == "ova":
            return fit_sigmoids(self.state.weights, cast(Bags, self._start.valid))
        if self._start.valid:
            return fit_softmax(self._held_out_loss())
        assert self._parts.labelling and self._parts.labelling.calibration is not None
        return Calibration(*self._parts.labelling.calibration.tolist())

    def model(self) -> Classifier:
        """As it stands, for a checkpoint. Its input rows have an unused first column."""
        self._check_weights()
        return self._classifier(self.state.weights)

    def finished(self) -> Classifier:
        """Calibrated, and as narrow as it can be."""
        self._check_weights()
        inputs, calibration = self.state.weights["input"][:, 1:], self.calibration()
        outputs = calibrated(self.state.weights, calibration)
        model = self._classifier(
            _folded(inputs, outputs, self._config.loss in ("softmax", "adaptive"))
        )
        left = np.array(Calibration(ceiling=calibration.ceiling), np.float64)
        model.parts = replace(model.parts, labelling=model.labelling._replace(calibration=left))
        if self._config.keeps_dim:
            model.weights = _narrowed(model.weights, self._config.dim)
        else:
            model.config = replace(model.config, dim=model.weights["input"].shape[1])
        return model

    def _classifier(self, weights: Weights) -> Classifier:
        words, start = self.corpus.vocabulary, self._start
        sizes = {
            "lines": start.documents,
            "tokens": self.corpus.stats.tokens,
            "vocabulary": len(words),
        }
        parts, epochs = self.network.loss.record(self._parts), self.state.epochs
        return Classifier(
            self._config,
            words.words,
            words.counts,
            weights,
            parts,
            sizes,
            epochs,
            labels=start.labels,
        )


def _folded(inputs: Matrix, outputs: Weights, is_softmax: bool) -> Weights:
    """With fewer output rows than dimensions, a feature's row may as well be its scores.

    A softmax needs only the scores' differences, so two labels leave one number for each feature.
    """
    (name, rows), *others = outputs.items()
    kept = len(rows) - is_softmax
    if others or kept >= inputs.shape[1] or (kept > 1 and kept + 1 == inputs.shape[1]):
        return {"input": inputs, **outputs}
    rows = rows - rows[0] if is_softmax else rows
    identity = np.eye(len(rows), kept, -is_softmax, np.float32)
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
