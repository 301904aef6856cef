import numpy as np
import pytest

import w2v
from tests.support import LOSSES, QUICK, may_warn, purity, run
from w2v.word2vec.training.decay import plan_sweeps


def untrained_rows(corpus, **settings):
    """What is left of the starting rows of words that only occur alone."""
    lines = [*w2v.tokenize(corpus), *([f"alone{i}"] for i in range(500))]
    start, end = (
        w2v.train(lines, min_count=1, **QUICK | own).weights["input"][72:] for own in ({}, settings)
    )
    return end / start


@pytest.mark.parametrize("decay", [8, 60])
@pytest.mark.parametrize("threads", [{}, {"threads": 4, "deterministic": True}])
def test_a_row_that_is_never_trained_shrinks_by_the_formula(corpus, threads, decay):
    left = untrained_rows(corpus, weight_decay=decay, **threads)
    np.testing.assert_allclose(left, np.exp(-decay * 0.05 / 2 * 3), rtol=1e-4)


def test_so_do_most_when_lock_free_threads_may_overwrite_each_other(corpus):
    left = untrained_rows(corpus, weight_decay=8, threads=3)
    assert np.median(left) == pytest.approx(np.exp(-8 * 0.05 / 2 * 3), rel=1e-4)


@pytest.mark.parametrize("chunks", [1, 3, 257])
def test_every_row_gets_the_same_factor_in_an_epoch(chunks):
    rates = np.linspace(0.05, 0.03, chunks)
    factors = np.ones(1001)
    for start, end, factor in plan_sweeps(10, rates):
        factors[int(start * 1001) : int(end * 1001)] *= factor
    np.testing.assert_allclose(factors, np.exp(-10 * rates.mean()))


@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss_ends_with_smaller_weights_and_still_learns(corpus, loss):
    plain, decayed = (w2v.train(corpus, loss=loss, weight_decay=x, **QUICK) for x in (0, 100))
    before, after = (sum(np.square(w).sum() for w in m.weights.values()) for m in (plain, decayed))
    assert after < 0.9 * before
    assert purity(decayed.vectors) > 0.95


@pytest.mark.parametrize("threads", [{}, {"threads": 3}, {"threads": 3, "deterministic": True}])
@pytest.mark.parametrize(
    "settings", [{}, {"loss": "hs"}, {"loss": "adaptive"}, {"subwords": "3-4"}]
)
@may_warn("earlier words are not")
def test_words_that_the_new_text_lacks_keep_their_vectors(corpus, settings, threads):
    old = w2v.train(
        [[f"w{(i + j) % 99}w" for j in range(9)] for i in range(500)], **QUICK | settings
    )
    new = w2v.train(corpus, init=old, weight_decay=20, **QUICK | threads)
    np.testing.assert_allclose(new.input_rows[:99], old.input_rows, atol=1e-6)
    assert np.array_equal(new.weights.get("output", [])[:99], old.weights.get("output", []))


@pytest.mark.parametrize(
    ("settings", "tokens", "decay"),
    [
        ({"loss": "hs"}, 7_000_000, 6),
        ({"loss": "softmax"}, 250_000, 14),
        ({"loss": "adaptive", "arch": "cbow"}, 250_000, 4.6),
        ({"loss": "hs"}, 10, 100),
        ({"loss": "hs", "items": True}, 50_000, 21),
        ({"loss": "hs", "items": True}, 150_000, 0.58),
        ({"loss": "hs", "weight_decay": 0}, 250_000, 0),
        ({"loss": "hs", "freeze": True}, 250_000, 0),
        ({"loss": "ns"}, 250_000, 0),
    ],
)
def test_the_softmaxes_decay_by_the_size_of_the_corpus(settings, tokens, decay):
    assert w2v.Config(**settings).for_corpus(tokens, 1000, 1).weight_decay == decay


def test_classic_and_a_continued_run_do_not(corpus):
    said = run("classic", "-train", corpus, "-output", "v.vec", "-hs", 1, "-negative", 0).stderr
    assert "with hs" in said and "weight decay" not in said
    assert "weight decay 26" in run("train", corpus, "--loss", "hs", "--epochs", 1).stderr
    assert w2v.train(corpus, init="vectors.vec", loss="hs").config.weight_decay == 0


def test_frozen_rows_cannot_decay(corpus, model_file):
    with pytest.raises(w2v.SettingsError, match=r"--weight-decay.*--freeze"):
        w2v.train(corpus, init=model_file, freeze=True, weight_decay=1)


@pytest.mark.parametrize("arch", ["skipgram", "cbow"])
@pytest.mark.parametrize("settings", [{}, {"subwords": "3-4"}])
@pytest.mark.parametrize("loss", LOSSES[1:])
def test_a_regularised_softmax_starts_as_the_unigram_model(corpus, held_out, loss, settings, arch):
    model = w2v.train(corpus, loss=loss, arch=arch, lr=1e-9, **QUICK | settings)
    scored = w2v.evaluate_perplexity(model, held_out)
    assert scored.perplexity == pytest.approx(scored.unigram_perplexity, rel=2e-3)


@pytest.mark.parametrize("loss", LOSSES[1:])
def test_and_decays_towards_it_where_there_is_nothing_to_learn(loss):
    shares = 1 / np.arange(1, 201)
    lines = np.random.default_rng(0).choice(200, (3000, 10), p=shares / shares.sum())
    model = w2v.train(lines[:1000], loss=loss, min_count=1, sample=0, dim=16, threads=1)
    scored = w2v.evaluate_perplexity(model, lines[1000:])
    assert scored.perplexity == pytest.approx(scored.unigram_perplexity, rel=0.02)
