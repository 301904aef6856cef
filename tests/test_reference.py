"""The plain reference is right by finite differences, and agrees with the product.

The kernels are proved against its losses in `word2vec/losses/test_gradients.py`.
"""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.support import (
    ARCHITECTURES,
    LOSSES,
    QUICK,
    OneChunk,
    encode,
    network_for,
    purity,
    topic_lines,
    topic_of,
    write_lines,
)
from tests.word2vec.losses import oracle
from w2v import reference
from w2v.corpus.vocabulary import keep_probabilities
from w2v.word2vec.training.network import WordNetwork

COUNTS = 600 // np.arange(1, 31)


def random_model(loss):
    """With its matrices, in float64, and how fast each learns."""
    generator = np.random.default_rng(0)
    model = reference.LOSSES[loss](COUNTS, generator)

    def like(matrix):
        return generator.normal(scale=0.3, size=matrix.shape)

    if loss != "adaptive":
        model.rows, model.draw = like(model.rows), lambda: np.array([3, 29, 3, 0, 5])
        return model, [(model.rows, 1)]
    model.head, model.clusters = like(model.head), [tuple(map(like, c)) for c in model.clusters]
    rates = (1, reference.PROJECTION_LR)
    return model, [
        (model.head, 1),
        *(e for c in model.clusters for e in zip(c, rates, strict=True)),
    ]


@pytest.mark.parametrize("target", [0, 5, 29])
@pytest.mark.parametrize("loss", LOSSES)
def test_each_step_is_down_the_gradient_of_the_loss_beside_it(loss, target):
    (model, matrices), (stepped, after) = random_model(loss), random_model(loss)
    generator = np.random.default_rng(1)
    xs = generator.normal(scale=0.5, size=(3, reference.DIM))
    steps = [(xs, stepped.learn(xs.copy(), target, 0.1))]
    steps += [
        (old, (new - old) / rate) for (old, rate), (new, _) in zip(matrices, after, strict=True)
    ]
    for matrix, step in steps:
        nudge, losses = 1e-6 * generator.normal(size=matrix.shape), []
        for shift in (nudge, -2 * nudge):
            matrix += shift
            losses.append(model.loss(xs, target))
        matrix += nudge
        assert (step * nudge).sum() == pytest.approx(-0.1 * (losses[0] - losses[1]) / 2, abs=1e-12)


@pytest.mark.parametrize("loss", LOSSES[1:])
def test_its_probabilities_add_up_to_one_and_are_the_product_s(corpus, loss):
    model, x = random_model(loss)[0], np.linspace(-1, 1, reference.DIM)[None]
    assert sum(np.exp(-model.loss(x, word)) for word in range(30)) == pytest.approx(1)
    trained = w2v.train(corpus, loss=loss, **QUICK)
    network = WordNetwork(trained.config, encode(topic_lines()), trained.parts)
    expected = oracle.log_probabilities(network, trained.weights, trained.input_rows[3])
    np.testing.assert_allclose(trained.predictor.every(trained.input_rows[3:4])[0], expected, 1e-4)


def test_its_vocabulary_subsampling_and_tree_are_the_product_s():
    lines = topic_lines(100, words=40)
    corpus, (words, counts) = encode(lines, reference.MIN_COUNT), reference.vocabulary(lines, 999)
    assert (words, counts.tolist()) == (corpus.vocabulary.words, corpus.vocabulary.counts.tolist())
    keep = reference.keep_probabilities(counts)
    np.testing.assert_allclose(keep, keep_probabilities(counts, reference.SAMPLE))
    assert keep.min() < 0.5
    tree = network_for(corpus, loss="hs", sample=0).layout["tree"]
    ours, theirs = reference.huffman_paths(counts), oracle.paths_in(tree, len(words))
    assert counts @ [*map(len, ours)] == counts @ [*map(len, theirs)]  # ties may fall either way


def test_its_windows_are_as_wide_as_the_product_s():
    corpus = encode([list("abcdefghijkl")] * 3000)
    network = network_for(corpus, window=reference.WINDOW, sample=0)
    windows = OneChunk(network, network.new_weights(), corpus).windows()
    theirs = Counter(other - word for left, word, right in windows for other in left + right)
    generator, line = np.random.default_rng(0), np.arange(12)
    plain = (each for _ in range(3000) for each in reference.windows(line, np.ones(12), generator))
    ours = Counter(other - word for word, context in plain for other in context.tolist())
    assert dict(ours) == pytest.approx(dict(theirs), rel=0.06)


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", LOSSES)
def test_it_finds_the_topics(loss, arch):
    words, counts = reference.vocabulary(lines := topic_lines(1000), 100)
    ids = [np.array([*map(words.index, line)]) for line in lines]
    vectors = reference.train(ids, counts, loss, arch, epochs=2)
    assert purity(w2v.Vectors(words, vectors - vectors.mean(axis=0))) > 0.95


def run_reference(*arguments):
    command = [sys.executable, "-m", "w2v.reference", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_it_runs_as_a_program():
    write_lines(Path("topics.txt"), topic_lines(1000))
    lines = run_reference("topics.txt", "--loss", "hs").stdout.replace(":", "").splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["Epoch"] * 3 and len(lines) == 23
    assert all(len({*map(topic_of, line.split())}) == 1 for line in lines[3:])


@pytest.mark.parametrize("content", [None, b"", b"a\nb\n" * 9, b"caf\xe9"])
def test_a_text_that_it_cannot_use_gets_a_message(content):
    if content is not None:
        Path("text").write_bytes(content)
    done = run_reference("text")
    assert done.returncode == 2 and "error: " in done.stderr and "Traceback" not in done.stderr


def test_it_imports_nothing_else_of_w2v():
    nodes = list(ast.walk(ast.parse(Path(reference.__file__).read_text())))
    names = [each.name for node in nodes if isinstance(node, ast.Import) for each in node.names]
    names += [node.module or "." for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {name.split(".")[0] for name in names} - sys.stdlib_module_names == {"numpy"}
