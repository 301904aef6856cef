"""A classifier's real update, and its features' weights, against their formulas."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import w2v
from tests.support import OneChunk, may_warn
from tests.word2vec.losses import oracle
from w2v.classify import starts
from w2v.classify.network import LabelNetwork
from w2v.classify.shipping.budget import Target
from w2v.classify.weighted import INPUT_LR_SCALE
from w2v.config.request import Request
from w2v.word2vec.models.layouts import Clusters
from w2v.word2vec.models.parts import with_parts
from w2v.word2vec.training.trainer import Trainer

RATE = 1e-5
PAIRS = [
    ("ant bee ant cat dog elk fox gnu", ["p", "q"]),
    ("bee cat", "r"),
    ("hen", ["p", "s", "t"]),
    ("ant ant ant ibis jay", "q"),
    ("jay kite", []),  # which only one-vs-all trains on
]


def task_of(**settings):
    start, features = starts.fresh(PAIRS, settings, Request(), Target(), w2v.Progress())
    return start.task(features)


def loss_of(name, network, weights, bags):
    total, shares = 0.0, bags.weights.mapped().view(np.float32).astype(np.float64)
    count = network.targets.words
    model = oracle.reference_model(network, weights, "ns" if name == "ova" else name)
    for document in range(bags.lines):
        own = slice(*bags.starts[document : document + 2])
        x = np.append(1, (shares[own] @ weights["input"][bags.ids.mapped()[own]])[1:])
        labels = bags.labels[slice(*bags.label_starts[document : document + 2])].tolist()
        if name == "ova":  # a question for every label
            model.questions = lambda labels: (np.arange(count), np.isin(np.arange(count), labels))
            total += model.loss(x[None], labels)
        else:
            total += sum(model.loss(x[None], label) for label in labels)
    return total


@may_warn("no label")
@pytest.mark.parametrize("loss", ["softmax", "ova", "hs", "adaptive"])
def test_the_update_is_the_gradient(loss):
    start = task_of(loss=loss, dim=4)
    clusters = Clusters(np.array([1, 3]), np.zeros(2, np.int64))
    parts = with_parts(start.parts, clusters)
    network, bags = LabelNetwork(start.config, start.width, start.corpus, parts), start.corpus
    weights, generator = network.new_weights(), np.random.default_rng(0)
    for matrix in weights.values():
        matrix[:] = generator.normal(
            scale=0.05 if matrix is weights["input"] else 0.5, size=matrix.shape
        )
    before = {name: matrix.astype(np.float64) for name, matrix in weights.items()}
    totals = OneChunk(network, weights, bags).train(RATE)
    assert totals.loss == pytest.approx(loss_of(loss, network, before, bags), rel=1e-3)
    for name, matrix in before.items():
        gradient = np.zeros_like(matrix)
        for place in np.ndindex(matrix.shape):
            matrix[place] += 1e-5
            above = loss_of(loss, network, before, bags)
            matrix[place] -= 2e-5
            gradient[place] = (above - loss_of(loss, network, before, bags)) / 2e-5
            matrix[place] += 1e-5
        moved = (matrix - weights[name]) / (RATE * (INPUT_LR_SCALE if name == "input" else 1))
        assert np.abs(gradient).max() > 0.1
        np.testing.assert_allclose(moved, gradient, atol=0.03 * np.abs(gradient).max())


def test_a_text_s_vector_is_its_tf_idf_sum():
    model = w2v.supervised(PAIRS[:4], word_ngrams=1, subwords="none")
    having = Counter(word for text, _ in PAIRS[:4] for word in set(text.split()))
    weights = {
        word: (1 + math.log(times)) * (1 + math.log(5 / (1 + having[word])))
        for word, times in Counter(ant=3, cat=1).items()
    }
    unknown = 0.6 * (1 + math.log(5))
    length = math.hypot(*weights.values(), unknown)
    expected = sum(weight / length * model.vectors[word] for word, weight in weights.items())
    np.testing.assert_allclose(model.embed("ant cat ant zebra ant"), expected, rtol=1e-5)


def test_a_word_stands_for_its_character_ngrams_in_training_as_it_does_afterwards():
    task = task_of()
    state, bags = Trainer(task).train(), task.corpus
    rows, shares = bags.ids.mapped(), bags.weights.mapped().view(np.float32)
    assert len(rows) > 3 * sum(len(text.split()) for text, _ in PAIRS)
    trained = [
        shares[a:b] @ state.weights["input"][rows[a:b], 1:] for a, b in pairwise(bags.starts)
    ]
    served = [state.server.vector(text)[1:] for text, _ in PAIRS]
    np.testing.assert_allclose(sorted(map(list, trained)), sorted(map(list, served)), atol=1e-5)
