"""Labelled documents, a row for each of their features, and a loss over the labels."""

from dataclasses import replace

import numpy as np

from w2v.classify.bags import Bags
from w2v.classify.batches import DocumentSource, documents_of
from w2v.classify.choices import MAX_WIDTH
from w2v.classify.settings import ClassifierConfig
from w2v.classify.weighted import INPUT_LR_SCALE, WeightedEmbedding
from w2v.config.catalogue import LABEL_LOSSES, reach
from w2v.kernels.rows import LIST_PADDING
from w2v.runtime.arrays import Matrix, Weights
from w2v.vectors.search import unit_rows
from w2v.word2vec.batches.batch import Examples
from w2v.word2vec.inputs.sides import InputSide, TargetSide
from w2v.word2vec.losses.drivers.softmax_layer import NO_TARGET
from w2v.word2vec.models.parts import Parts
from w2v.word2vec.training.network import Network

# The longer the output rows start, the less they change against the input rows. Some change helps a
# softmax. In one-vs-all it makes rare labels like their frequent companions, and costs 3 points.
# These are the least and the usual lengths.
_OUTPUT_LENGTHS, _OUTPUT_LENGTHS_OF_OVA = (1.0, 2.0), (2.0, 8.0)
_VECTOR_LENGTH = 3.0  # against the output rows'. The longer, the sooner those learn to use them.
_SCORE_STEP = 6.0  # how far a document moves its own score, for each unit of lr and of error
# A rare label's sigmoid starts so low that its few documents cannot lift it far enough. So its bias
# is afterwards set as if it had so many more of them, or in a small corpus, this share more.
_PADDED_COUNT, _PADDED_SHARE = 30, 0.003


class LabelNetwork(Network):
    """Its weights are one wider than `width`, for the bias."""

    corpus: Bags

    def __init__(
        self,
        config: ClassifierConfig,
        width: int,
        bags: Bags,
        parts: Parts,
        vectors: Matrix | None = None,
    ) -> None:
        """Any word `vectors` fill the last columns, where the output rows start at zero."""
        # To the core, a classifier is CBOW with a document for its context.
        trained = {"dim": width + 1, "epochs": config.epochs, "lr": config.lr}
        self.config = config.as_config(arch="cbow", sample=0, weight_decay=0, **trained).resolved()
        self.corpus, self._vectors, loss = bags, vectors, LABEL_LOSSES[config.loss]
        self._has_sigmoids = not loss.is_normalised
        counts, labels = parts["label_counts"], np.diff(bags.label_starts)
        labels_each = float(labels.mean())
        self._length = _output_length(config, width, len(counts), labels_each)
        self.lr_scale = _SCORE_STEP / (INPUT_LR_SCALE * self._length**2)
        own = bags.labels[bags.label_starts[0] : bags.label_starts[-1]]
        # The shares of the labels, and last that of the documents with none.
        with_none = np.count_nonzero(own == NO_TARGET) / len(own)
        self._shares = np.append(counts / counts.sum() * (1 - with_none), with_none)
        rows = len(parts["idf"]) - 1
        self.inputs = InputSide(self.config, np.full(rows, 1 / rows), bags.tokens / bags.lines, 1)
        self.targets = TargetSide(
            self.config,
            self._shares[:-1],
            counts,
            pairs=labels_each,
            most_pairs=int(labels.max()),
            most_targets=int(labels.max()),
            is_pooled=True,
            has_composed_inputs=False,
            known_words=len(counts),
        )
        self._kind_of_loss = reach(loss.path)
        self.loss = self._kind_of_loss(self.targets, parts)
        self.embedding = WeightedEmbedding(self.inputs, self.loss.batch, keeps_hot_rows=False)

    @property
    def cost(self) -> float:
        """Multiply-adds for each feature, which is what chunks are measured in."""
        return super().cost / self.inputs.rows

    def source(self, chunk_size: int) -> DocumentSource:
        documents = documents_of(self.corpus)
        return DocumentSource(documents, documents.rows[: chunk_size + self.corpus.longest_line])

    def allocate_examples(self, positions: int) -> Examples:
        examples = Examples.allocate(self.loss.batch, True, 0, self.targets.most_targets)
        return examples._replace(inputs=np.zeros(positions + 2 * LIST_PADDING, np.int64))

    def balanced(self, weights: Weights, balance: float) -> Weights:
        """With each label's probability divided by its frequency^balance, through the biases."""
        padding = min(_PADDED_SHARE, _PADDED_COUNT / self.targets.counts.sum()) * self._has_sigmoids
        shares = np.where(self._shares > 0, (self._shares + padding) ** (1 - balance), 0)
        even = replace(self.targets, frequencies=shares[:-1] / shares.sum())
        before = self.loss.unigram_scores()
        outputs = {name: weights[name].copy() for name in before}
        for name, after in self._kind_of_loss(even, self.layout).unigram_scores().items():
            outputs[name][:, 0] += after - before[name]
        return {**weights, **outputs}

    def new_weights(self) -> Weights:
        """The labels' frequencies, and a random direction for each output row."""
        vectors = self._vectors
        weights, generator = super().new_weights(), np.random.default_rng(self.config.seed)
        own = self.config.dim - (0 if vectors is None else vectors.shape[1])
        for name, scores in self.loss.unigram_scores().items():
            weights[name][:, 0] = scores
            weights[name][:, 1:own] = self._length * _directions(len(scores), own - 1, generator)
        if vectors is not None:
            weights["input"][: len(vectors), own:] = _VECTOR_LENGTH * self._length * vectors
        return weights


def _output_length(config: ClassifierConfig, width: int, labels: int, each: float) -> float:
    """`each` document has so many labels, on average."""
    is_normalised = LABEL_LOSSES[config.loss].is_normalised
    least, usual = _OUTPUT_LENGTHS if is_normalised else _OUTPUT_LENGTHS_OF_OVA
    if not (config.sums_subwords or config.takes_mean):  # a run of format version 3 is resumed
        return usual
    if "tree" in LABEL_LOSSES[config.loss].settings:
        return usual * each  # the root takes a step for every label, and would overshoot
    # In few dimensions, random directions crowd each other, and the labels must find their own.
    return max(least, usual * min(1, width / min(labels, MAX_WIDTH)))


def _directions(count: int, dim: int, generator: np.random.Generator) -> Matrix:
    """At right angles, if there is room."""
    if count > dim:
        return unit_rows(generator.standard_normal((count, dim), np.float32))
    return np.eye(count, dim, dtype=np.float32)
