"""A loss knows only examples: all four learn from documents with labels, which have no windows."""

from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
import pytest

from tests.support import LOSSES
from w2v.config import catalogue
from w2v.config.settings import Config
from w2v.kernels.compiler.jit import method
from w2v.kernels.rows import Scratch, new_matrix
from w2v.word2vec.batches.batch import Examples
from w2v.word2vec.inputs.embedding import Embedding
from w2v.word2vec.inputs.sides import InputSide, TargetSide
from w2v.word2vec.models.parts import Parts
from w2v.word2vec.training.chunks import new_chunks
from w2v.word2vec.training.decay import Decaying
from w2v.word2vec.training.engine import train_chunks
from w2v.word2vec.training.hogwild import new_cursor

FEATURES, LABELS, LENGTH, DIM, CHUNK = 200, 20, 4, 16, 500


class Documents(NamedTuple):
    """Both a `Source` and its `Chunk`. Document i is LENGTH words, which predict labels[i]."""

    words: np.ndarray
    labels: np.ndarray
    first: int
    last: int
    passes: int
    tokens: int

    @method
    def load(self, start, stop, epoch_key, key, is_training):
        return Documents(self.words, self.labels, start, stop, 1, (stop - start) * LENGTH)

    @method
    def span(self, first, last):
        return first * LENGTH, last * LENGTH

    @method
    def list_examples(self, examples, rows, first, last, pass_number):
        count = last - first
        for place in range(count * LENGTH):
            examples.inputs[place] = rows[first * LENGTH + place]
        for example in range(count):
            examples.targets[example] = self.labels[first + example]
            examples.input_starts[example + 1] = (example + 1) * LENGTH
            examples.target_starts[example + 1] = example + 1
        return count


def documents(count, seed):
    """Each label has ten features of its own."""
    generator = np.random.default_rng(seed)
    labels = generator.integers(LABELS, size=count).astype(np.int32)
    features = labels[:, None] * 10 + generator.integers(10, size=(count, LENGTH))
    return Documents(features.astype(np.int32).ravel(), labels, 0, 0, 1, 0)


class Classifier:
    def __init__(self, loss, is_pooled):
        cutoffs = {"cutoffs": (4, 10), "div": 1.5} if loss == "adaptive" else {}
        config = Config(loss=loss, dim=DIM, arch="cbow", **cutoffs).for_corpus(10**6, LABELS, 1)
        inputs = InputSide(config, np.full(FEATURES, 1 / FEATURES), rows=LENGTH, reach=LENGTH)
        targets = TargetSide(
            config,
            np.full(LABELS, 1 / LABELS),
            counts=np.full(LABELS, 100),
            pairs=1 if is_pooled else LENGTH,
            most_pairs=LENGTH,
            most_targets=1,
            is_pooled=is_pooled,
            has_composed_inputs=False,
            known_words=LABELS,
        )
        self.loss = resolve_name(catalogue.LOSSES[loss].path)(targets, Parts())
        self.embedding = Embedding(inputs, self.loss.batch, self.loss.keeps_hot_rows)
        matrices = self.embedding.matrices(inputs.frequencies) | self.loss.matrices()
        self.weights = {name: new_matrix(*matrix.shape) for name, matrix in matrices.items()}
        self.embedding.initialise(self.weights, np.random.default_rng(0))
        self.loss.initialise(self.weights, np.random.default_rng(0))
        self.examples = Examples.allocate(self.loss.batch, is_pooled, LENGTH, targets=1)

    def mean_loss(self, source, lr):
        scratch, starts = Scratch(), np.arange(0, len(source.labels), CHUNK)
        chunks = new_chunks(starts, CHUNK, lr, starts, epoch_key=0, every=1)
        learner = self.loss.bind(self.weights, scratch)
        inputs = self.embedding.bind(self.weights, scratch, len(source.words))
        cursor, count = new_cursor(0, len(starts)), len(starts)
        train_chunks(learner, inputs, source, self.examples, Decaying.of({}), chunks, cursor, count)
        assert chunks.tokens.sum() == len(source.words)
        return chunks.losses.sum() / chunks.pairs.sum()


@pytest.mark.parametrize("is_pooled", [True, False])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_learns_labels_from_documents(loss, is_pooled):
    model, unseen = Classifier(loss, is_pooled), documents(1000, seed=1)
    assert model.mean_loss(unseen, lr=0.0) == pytest.approx(model.loss.chance, rel=0.15)
    model.mean_loss(documents(20_000, seed=0), lr=0.05)
    assert model.mean_loss(unseen, lr=0.0) < 0.05 * model.loss.chance
    mislabelled = unseen._replace(labels=(unseen.labels + 1) % LABELS)
    assert model.mean_loss(mislabelled, lr=0.0) > model.loss.chance
