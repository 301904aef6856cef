"""A quick version of `make quality`: each kind of model on 315,000 tokens of Wikipedia."""

from pathlib import Path

import pytest
from gensim.test.utils import datapath

import w2v
from scripts.quality import figures
from scripts.quality.cases import CASES

# The held-out loss that each reaches. Seeds move it by up to 0.2%; reusing negatives with
# subwords, by 0.8%.
KINDS = [
    ({}, 2.421),
    ({"arch": "cbow"}, 2.234),
    ({"arch": "cbow", "positions": True}, 2.058),
    ({"subwords": "3-6"}, 2.419),
    ({"subwords": "3-6", "preset": "best"}, 2.436),
    ({"adaptive_input": True}, 2.429),
    ({"loss": "hs"}, 7.856),
    ({"loss": "hs", "arch": "cbow"}, 7.445),
    ({"loss": "hs", "tree": "learned"}, 7.857),
    ({"loss": "adaptive"}, 7.802),
    ({"loss": "adaptive", "arch": "cbow"}, 7.330),
]


@pytest.fixture(scope="module")
def text():
    """The lines to train on, and those held out."""
    articles = Path(datapath("head500.noblanks.cor")).read_text(encoding="utf-8").splitlines()
    lines = [a[i : i + 100] for a in map(str.split, articles) for i in range(0, len(a), 100)]
    return [line for number, line in enumerate(lines) if number % 20], lines[::20]


@pytest.mark.parametrize(("settings", "loss"), KINDS, ids=str)
def test_each_kind_of_model_keeps_its_held_out_loss(text, settings, loss):
    model = w2v.train(text[0], valid=text[1], dim=32, epochs=5, threads=1, **settings)
    assert model.epochs[-1]["valid_loss"] < 1.004 * loss


@pytest.mark.parametrize(("lines", "most"), [(2_600, 0.92), (300, 1)])
@pytest.mark.parametrize("arch", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", ["hs", "adaptive", "softmax"])
def test_at_the_defaults_a_softmax_beats_the_unigram_model(text, loss, arch, lines, most):
    small = {"max_vocab": 400, "dim": 32} if loss == "softmax" else {}  # for the sake of time
    model = w2v.train(text[0][:lines], loss=loss, arch=arch, threads=1, **small)
    scored = w2v.evaluate_perplexity(model, text[1][: lines // 19])
    assert scored.perplexity < most * scored.unigram_perplexity


def test_the_allowed_fall_follows_the_noise_of_the_corpus():
    recorded = {"a x": {"s": [9, 10, 11]}, "a y": {"s": [10, 10, 10]}, "b x": {"s": [0, 50, 99]}}
    assert figures.lowest_allowed(recorded, "a x", "s") == pytest.approx(10 - 4 * (4 / 3) ** 0.5)
    assert figures.lowest_allowed(recorded, "a y", "s") == pytest.approx(10 - 4 * (2 / 3) ** 0.5)
    assert figures.lowest_allowed({"a x": {"s": [10, 10, 10]}}, "a x", "s") == 9.5


def test_every_case_of_make_quality_has_its_figures():
    assert figures.read().keys() == {case.name for case in CASES}
