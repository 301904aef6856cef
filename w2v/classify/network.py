"""Labelled documents, a row for each of their features, and a loss over the labels."""

from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np

from w2v.classify.bags import Bags
from w2v.classify.batches import DocumentSource, documents_of
from w2v.classify.settings import ClassifierConfig
from w2v.classify.weighted import INPUT_LR_SCALE, WeightedEmbedding
from w2v.config.catalogue import LABEL_LOSSES
from w2v.config.settings import ResolvedConfig
from w2v.corpus.reader import Corpus
from w2v.kernels.rows import LIST_PADDING
from w2v.runtime.arrays import Matrix, Weights
from w2v.vectors.search import unit_rows
from w2v.word2vec.batches.batch import Examples
from w2v.word2vec.inputs.sides import InputSide, TargetSide
from w2v.word2vec.models.parts import Parts
from w2v.word2vec.training.network import Network

# The longer the output rows start, the less they change against the input rows. Some change helps a
# softmax. In one-vs-all it makes rare labels like their frequent companions, and costs 3 points.
_OUTPUT_LENGTH, _OUTPUT_LENGTH_OF_OVA = 2.0, 8.0
_VECTOR_LENGTH = 3.0  # against the output rows'. The longer, the sooner those learn to use them.
_SCORE_STEP = 6.0  # how far a document moves its own score, for each unit of lr and of error


class LabelNetwork(Network):
    """Its weights are one wider than `width`, for the bias."""

    kept_fraction, frozen_words = 1.0, 0

    def __init__(self, config: ClassifierConfig, width: int, bags: Bags, parts: Parts) -> None:
        assert parts.labelling and parts.labelling.idf is not None
        self.config = cast(ResolvedConfig, replace(config, dim=width + 1))
        self._length = _OUTPUT_LENGTH_OF_OVA if config.loss == "ova" else _OUTPUT_LENGTH
        self.lr_scale = _SCORE_STEP / (INPUT_LR_SCALE * self._length**2)
        self.vocabulary, counts = bags.vocabulary, parts.labelling.counts
        rows, labels = len(parts.labelling.idf) - 1, np.diff(bags.label_starts)
        self.inputs = InputSide(self.config, np.full(rows, 1 / rows), bags.tokens / bags.lines, 1)
        self.targets = TargetSide(
            self.config,
            counts / counts.sum(),
            counts,
            pairs=float(labels.mean()),
            most_pairs=int(labels.max()),
            most_targets=int(labels.max()),
            is_pooled=True,
            has_composed_inputs=False,
            known_words=len(counts),
        )
        self.loss = resolve_name(LABEL_LOSSES[config.loss].path)(self.targets, parts)
        self.embedding = WeightedEmbedding(self.inputs, self.loss.batch, keeps_hot_rows=False)

    @property
    def cost(self) -> float:
        """Multiply-adds for each feature, which is what chunks are measured in."""
        return super().cost / self.inputs.rows

    def source(self, corpus: Corpus, chunk_size: int) -> Any:
        assert isinstance(corpus, Bags)
        documents = documents_of(corpus)
        return DocumentSource(documents, documents.rows[: chunk_size + corpus.longest_line])

    def allocate_examples(self, positions: int) -> Examples:
        examples = Examples.allocate(self.loss.batch, True, 0, self.targets.most_targets)
        return examples._replace(inputs=np.zeros(positions + 2 * LIST_PADDING, np.int64))

    def new_weights(self, vectors: Matrix | None = None) -> Weights:
        """The labels' frequencies, and a random direction for each output row.

        Any word `vectors` fill the last columns, where the output rows start at zero.
        """
        weights, generator = super().new_weights(), np.random.default_rng(self.config.seed)
        own = self.config.dim - (0 if vectors is None else vectors.shape[1])
        for name, scores in self.loss.unigram_scores().items():
            weights[name][:, 0] = scores
            weights[name][:, 1:own] = self._length * _directions(len(scores), own - 1, generator)
        if vectors is not None:
            weights["input"][: len(vectors), own:] = _VECTOR_LENGTH * self._length * vectors
        return weights


def _directions(count: int, dim: int, generator: np.random.Generator) -> Matrix:
    """At right angles, if there is room."""
    if count > dim:
        return unit_rows(generator.standard_normal((count, dim), np.float32))
    return np.eye(count, dim, dtype=np.float32)
