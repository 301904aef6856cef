"""What every trained model has, whether of words or of labels: all that a `.w2v` file holds."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.files import StrPath
from w2v.files.container import write_container
from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.errors import SettingsError
from w2v.tables.frames import is_frame
from w2v.vectors.formats import output_format, save_vectors
from w2v.vectors.oov import Composer
from w2v.vectors.store import Vectors, Word
from w2v.word2vec.models.parts import Parts
from w2v.word2vec.models.predicting import Predictor

Predictions = list[tuple[str, float]]
Text = Word | Iterable[Word]  # a line, or its tokens
# Every file has these settings. It has any other only if the run gave it another value than the
# default, so that an earlier release can open a file that uses nothing new.
ALWAYS_STORED = frozenset(
    """arch loss dim window negative ns_exponent min_count max_vocab epochs lr sample threads seed
    center tokenize lowercase encoding encoding_errors cutoffs div adaptive_input subwords buckets
    group_by item order_by early_stop freeze deterministic""".split()  # noqa: SIM905
)
# What a reader must understand, each with an array that shows that a model has it.
FEATURES = {
    "tree": "tree", "clusters": "cutoffs", "bands": "bands", "buckets": "buckets",
    "untrained": "untrained", "blend": "blend", "first_view": "blend_inputs",
    "items": "companions", "labelling": "label_counts", "quantised": "codes", "thawed": "thawed",
    "scaled": "scales", "spellings": "spelling_starts",
}  # fmt: skip
CHECKPOINT = "checkpoint"  # one more, which the header shows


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
class Model(ABC):
    """A trained model, with its weights and settings: what `train` returns and `load_model` opens.

    It is a `WordModel` or a `Classifier`. A pickle is for passing it between processes of one
    release. To keep it, use `save`.
    """

    config: Any  # a `Config`, or a classifier's settings
    words: list[str]
    counts: NDArray[np.int64]
    weights: Weights  # as trained: never centred
    parts: Parts  # what gives them meaning: a tree, clusters, hash buckets
    corpus: dict[str, Any]  # its `lines`, `tokens` and `vocabulary`
    epochs: list[dict[str, float]]  # each with `loss`, `tokens`, `pairs`; `seconds` if just run
    checkpoint: dict[str, Any] | None = field(default=None, kw_only=True)  # where to resume
    notes: dict[str, Any] = field(default_factory=dict, kw_only=True)  # any JSON, saved with it

    @property
    def parameters(self) -> int:
        """The number of trained weights."""
        return sum(matrix.size for matrix in self.weights.values())

    @property
    @abstractmethod
    def vectors(self) -> Vectors:
        """Its words' vectors."""

    @property
    @abstractmethod
    def targets(self) -> list[str]:
        """What it predicts: its words, or its labels."""

    @property
    @abstractmethod
    def extras(self) -> list[str]:
        """The names of what it holds beside its words' vectors and its tokenizer."""

    @abstractmethod
    def target_id(self, target: Word) -> int:
        """Its place among `targets`, or an UnknownWordError."""

    @abstractmethod
    def predict(self, text: Text, k: int = 10, *, threshold: float = 0.0) -> Predictions:
        """The k likeliest (target, probability), of those that reach `threshold`."""

    @abstractmethod
    def predict_many(
        self, texts: Iterable[Text], k: int = 10, *, threshold: float = 0.0
    ) -> list[Predictions]:
        """`predict` for each text."""

    @abstractmethod
    def probability(self, text: Text, target: Word) -> float:
        """The probability that `predict` gives this target, whatever its rank."""

    @abstractmethod
    def explain(self, text: Text, target: Word) -> list[Step]:
        """The steps whose probabilities multiply to the target's: tree nodes, or a cluster."""

    def _steps(self, predictor: Predictor, x: Matrix, target: Word) -> list[Step]:
        names = self.targets
        return [
            Step(name, probability, [names[i] for i in chosen], [names[i] for i in others])
            for name, probability, chosen, others in predictor.explain(x, self.target_id(target))
        ]

    def _as_vectors(self, matrix: Matrix, compose: Composer | None = None) -> Vectors:
        tokenizer = self.config.tokenizer
        return Vectors(self.words, matrix, tokenizer=tokenizer, compose=compose, counts=self.counts)

    def report(self) -> dict[str, Any]:
        """The settings, the corpus and each epoch's figures, ready for JSON."""
        return {"config": self.config.for_display(), "corpus": self.corpus, "epochs": self.epochs}

    def save(self, path: StrPath, format: str | None = None) -> None:
        """Write the whole model to a `.w2v` file, or its vectors in any other format."""
        if (format := output_format(path, format)) != "w2v":
            return save_vectors(path, self.vectors, format, self)
        arrays: dict[str, NDArray[Any]] = {"counts": self.counts}
        for group, named in (("weights", self.weights), ("tables", self.parts)):
            arrays |= {f"{group}/{name}": named[name] for name in sorted(named)}
        header = self._header() | ({"notes": self.notes} if self.notes else {})
        own_run = None if self.checkpoint is None else path
        with files.write_together([path], durable=bool(own_run), own_run=own_run) as (file,):
            write_container(file, header, arrays)

    def _header(self) -> dict[str, Any]:
        defaults = {each.name: each.default for each in fields(self.config)}
        settings = {name: getattr(self.config, name) for name in defaults}
        needs = [feature for feature, array in FEATURES.items() if array in self.parts]
        return {
            "needs": needs + [CHECKPOINT] * (self.checkpoint is not None),
            "config": {k: v for k, v in settings.items() if k in ALWAYS_STORED or v != defaults[k]},
            "corpus": self.corpus,
            # Times are left out, so that the same run always gives the same bytes.
            "epochs": [{k: v for k, v in each.items() if k != "seconds"} for each in self.epochs],
            "checkpoint": self.checkpoint,
            "words": self.words,
        }
