"""The task of learning labels from documents, and the classifier that comes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2v.classify.bags import Bags
from w2v.classify.calibration import HeldOutLoss, calibrated, fit_sigmoids, fit_softmax
from w2v.classify.choices import DISCOUNT
from w2v.classify.labelled import Labelled
from w2v.classify.model import Classifier
from w2v.classify.network import LabelNetwork
from w2v.classify.parts import Calibration
from w2v.classify.scoring import score_labels
from w2v.classify.settings import ClassifierConfig
from w2v.classify.shipping.budget import Budget, Target
from w2v.classify.shipping.for_fasttext import dense, pruned, with_keys
from w2v.classify.shipping.shrinking import folded, narrowed, shrunk
from w2v.classify.spelling import Spellings
from w2v.config.catalogue import LABEL_LOSSES
from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.progress import log
from w2v.vectors.search import row_dots
from w2v.word2vec.models.parts import Parts, part_in, with_parts, without
from w2v.word2vec.training.trainer import Origin, State, Task

# A few epochs teach a rare label's features less than a frequent one's, so the rare label is given
# too seldom. Undoing that much raises both precision and macro F1.
_LEAST_BALANCE = 0.12


@dataclass(frozen=True, eq=False)
class LabelTask(Task):
    unit = "features"

    config: ClassifierConfig
    corpus: Bags
    origin: Origin
    parts: Parts
    labels: list[str]
    documents: int  # that are taught, with or without features
    width: int  # of the rows that are trained, without the bias
    target: Target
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

    def held_out_loss(self, weights: Weights) -> HeldOutLoss:
        """Its own network, since its documents may have more labels than any that is trained."""
        assert self.valid
        parts = {**self.parts, **self.network.layout}
        return HeldOutLoss(LabelNetwork(self.config, self.width, self.valid, parts), weights)

    def validate(self, state: State, pause: Callable[[], bool]) -> dict[str, float]:
        if not self.scored:
            return {}
        precision = score_labels(self.model(state), self.scored, 1, 0.0).precision or 0.0
        return {"valid_loss": self.held_out_loss(state.weights)(), "valid_precision": precision}

    def model(self, state: State) -> Classifier:
        """As it stands, for a checkpoint. Its input rows have an unused first column."""
        words, parts = self.corpus.vocabulary, {**self.parts, **self.network.layout}
        tokens = self.corpus.stats.tokens
        sizes = {"lines": self.documents, "tokens": tokens, "vocabulary": len(words)}
        content = words.words, words.counts, state.weights, parts, sizes, state.epochs
        return Classifier(self.config, *content, labels=self.labels)

    @property
    def _budget(self) -> Budget:
        return Budget(self.target, self.config, self.labels)

    def _key_bytes(self) -> NDArray[np.int64]:
        words = self.corpus.vocabulary.words
        return self._budget.key_bytes(words, len(self.parts["idf"]) - 1 - len(words))

    def holds_every_feature(self) -> bool:
        if not (self.target.size or self.target.features):
            return True
        return self._budget.holds(self._key_bytes(), min(self.width, len(self.labels)))

    def worth_keeping(self, model: Classifier) -> NDArray[np.intp]:
        """The rows that fit in the budget, going by a run on most of the documents."""
        rows = self._as_stored(model, model.weights)["input"]
        squares, uses = row_dots(rows, rows), self.parts["uses"]
        # One that the run never met is taken to be like the other rare ones.
        if (is_rare := (uses < 1) & (squares > 0)).any():
            squares[squares == 0] = np.median(squares[is_rare])
        return self._budget.plan(
            rows, uses * self.parts["idf"][:-1] ** 2 * squares, self._key_bytes()
        ).kept

    def _as_stored(self, model: Classifier, outputs: Weights) -> Weights:
        """The input rows with no spellings and no unused columns, and output rows to fit them."""
        config, outputs = self.config, {k: v for k, v in outputs.items() if k != "input"}
        is_softmax = LABEL_LOSSES[config.loss].is_normalised and "tree" not in model.parts
        if spellings := part_in(model.parts, Spellings):
            spellings.sum_into_words(model.weights["input"])
        weights = folded(model.weights["input"][:, 1:], outputs, is_softmax)
        return narrowed(weights, config.width) if config.keeps_dim else weights

    def finished(self, model: Classifier) -> Classifier:
        """The trained model calibrated and balanced, and as small as it can be. It is used up."""
        config, parts = self.config, model.parts
        if self.valid:
            calibration = calibration_of([(self, model.weights)])
        else:
            calibration = Calibration(*parts["calibration"].tolist())  # as pilot runs found
        balance = _LEAST_BALANCE + (1 - _LEAST_BALANCE) * config.balance
        outputs = calibrated(self.network.balanced(model.weights, balance), calibration)
        weights = self._as_stored(model, outputs)
        model = replace(model, parts=without(parts, "spelling_", "uses"))
        if config.takes_mean:
            return self._for_fasttext(with_keys(model), weights, parts)
        if not config.keeps_dim:
            config = replace(config, dim=weights["input"].shape[1])
        left = np.array(Calibration(ceiling=calibration.ceiling), np.float64)
        model = replace(
            model, config=config, weights=weights, parts=with_parts(model.parts, calibration=left)
        )
        return shrunk(model, parts["uses"], self._budget) if "uses" in parts else model

    def _for_fasttext(self, model: Classifier, weights: Weights, parts: Parts) -> Classifier:
        weights["input"] *= parts["idf"][:-1, None]
        if self.target.is_dense:
            return dense(model, weights)
        # A pilot run's mean was also over features that it had not met, and that new text lacks.
        uses = parts["uses"]
        total = float(uses.sum()) + (0 if self.valid else DISCOUNT * len(uses))
        return pruned(model, weights, uses, total, self._budget)


def calibration_of(runs: Sequence[tuple[LabelTask, Weights]]) -> Calibration:
    """By the documents that each of these runs held out. --balance is no part of it."""
    folds = [(task, task.network.balanced(weights, _LEAST_BALANCE)) for task, weights in runs]
    if LABEL_LOSSES[runs[0][0].config.loss].is_normalised:
        return fit_softmax([task.held_out_loss(weights) for task, weights in folds])
    has_ceiling = not runs[0][0].config.takes_mean  # which fastText's files cannot hold
    return fit_sigmoids(
        [(weights, task.valid) for task, weights in folds if task.valid], has_ceiling
    )
