"""How often a tree's nodes and an adaptive softmax's head are trained."""

from dataclasses import replace

import numpy as np
import pytest

import w2v
from tests.runs.test_checkpoints import interrupted
from tests.support import OneChunk, encode, network_for
from w2v.corpus.idfile import IdFile
from w2v.word2vec.losses.hierarchical.subsampling import NONE_UP_TO, WHOLLY_FROM
from w2v.word2vec.losses.hierarchical.trees import node_frequencies, paths_of
from w2v.word2vec.training.chunks import new_chunks
from w2v.word2vec.training.decay import Decaying
from w2v.word2vec.training.hogwild import Worker, new_cursor

LR, TOKENS = 1e-6, 400_000


def pairs_of_words(words, tokens=TOKENS):
    ids = np.random.default_rng(0).integers(words, size=tokens)
    return ids.reshape(-1, 2).tolist()


def fractions_trained(words, measure_every=10**9, **settings):
    """For each node on one word's path, whose row moves by LR / 2 a visit; and its frequency."""
    corpus = encode(pairs_of_words(words))
    network = network_for(corpus, loss="hs", dim=1, **settings)
    weights, tree = network.new_weights(), network.loss.tree
    weights["input"][:] = 1
    paths = paths_of(tree, words)
    path = paths.branches[paths.starts[0] : paths.starts[1]]
    ids = IdFile()
    ids.append(np.tile(np.array([0, 0, -1], np.int32), TOKENS // 20))
    one_word = replace(corpus, ids=ids)
    network.corpus = one_word
    worker = Worker(network, weights, ids.length, Decaying.of({}))
    chunks = new_chunks([0], ids.length, LR, [3], 0, measure_every)
    worker.run(chunks, new_cursor(0, 1), 1)
    visits = np.abs(weights["nodes"][path >> 1, 0]) / (LR / 2)
    return visits / (TOKENS // 10), node_frequencies(paths, network.targets.frequencies)[path >> 1]


@pytest.mark.parametrize(
    ("arch", "words", "threshold"),
    [
        ("skipgram", WHOLLY_FROM, 0.01),
        ("cbow", WHOLLY_FROM, 0.04),
        ("skipgram", (NONE_UP_TO + WHOLLY_FROM) // 2, 0.1),
        ("skipgram", NONE_UP_TO + 1, 0.999),
    ],
)
def test_a_frequent_node_is_trained_in_inverse_proportion_to_its_frequency(arch, words, threshold):
    trained, frequencies = fractions_trained(words, sample=1, arch=arch)
    assert frequencies[-1] == pytest.approx(1) and frequencies[0] < threshold
    np.testing.assert_allclose(trained, np.minimum(1, threshold / frequencies), rtol=0.15)


@pytest.mark.parametrize(
    "settings",
    [
        {"words": WHOLLY_FROM, "sample": 0},
        {"words": NONE_UP_TO, "sample": 1},
        {"words": WHOLLY_FROM, "sample": 1, "measure_every": 1},
    ],
)
def test_whole_paths_are_trained_with_no_subsampling_in_a_small_tree_or_when_measured(settings):
    np.testing.assert_allclose(fractions_trained(**settings)[0], 1, rtol=0.02)


@pytest.mark.parametrize("settings", [{}, {"tree": "learned"}, {"deterministic": True}])
def test_the_loss_is_of_whole_paths_and_the_probabilities_add_to_one(settings):
    lines = pairs_of_words(WHOLLY_FROM + 500)
    model = w2v.train(lines, loss="hs", dim=8, epochs=1, threads=2, **settings)
    assert model.epochs[0]["loss"] == pytest.approx(np.log(len(model.words)), rel=0.02)
    logs = model.predictor.log_probabilities(model.input_rows[0], range(len(model.words)))
    assert np.exp(logs).sum() == pytest.approx(1, abs=1e-4)


def test_a_resumed_run_skips_the_same_nodes():
    lines, settings = pairs_of_words(WHOLLY_FROM + 500), {"loss": "hs", "dim": 8, "threads": 1}
    whole = w2v.train(lines, epochs=2, **settings)
    assert len(interrupted(lines, epochs=2, **settings).epochs) < 2
    resumed = w2v.train(lines, resume="run.w2v")
    np.testing.assert_array_equal(resumed.weights["nodes"], whole.weights["nodes"])


@pytest.mark.parametrize(
    ("settings", "steps"),
    [
        ({}, 2**0.5 / 2),
        ({"lr": 10 * LR}, 1),
        ({"sample": 0}, 1),
        ({"epochs": 2}, 1),
        ({"cutoffs": "100", "div": 1}, 1),
        ({"arch": "cbow"}, 1),
        ({"words": NONE_UP_TO}, 1),
        ({"words": NONE_UP_TO + 1, "lr": 1.01 * LR}, 1),
        ({"words": WHOLLY_FROM, "lr": 1.01 * LR}, 2**0.5 / 2),
    ],
    ids=str,
)
def test_skip_gram_s_adaptive_head_trains_on_half_of_the_pairs_early_in_a_run(settings, steps):
    """From zero, the row of a target that is always the same moves by about LR a pair."""
    settings = {"words": WHOLLY_FROM, "sample": 1, "lr": LR} | settings
    corpus = encode(pairs_of_words(settings.pop("words")))
    network = network_for(corpus, loss="adaptive", dim=1, **settings)
    weights, ids = network.new_weights(), IdFile()
    weights["input"][:] = 1
    ids.append(np.tile(np.array([0, 0, -1], np.int32), 2_000))
    OneChunk(network, weights, replace(corpus, ids=ids)).train(LR)
    assert weights["head"][0, 0] / LR / 4_000 == pytest.approx(steps, rel=0.05)
