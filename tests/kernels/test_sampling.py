"""Noise words, subsampling and windows follow their stated distributions."""

import numba
import numpy as np
import pytest

from tests.support import OneChunk, encode, network_for
from w2v.kernels.random import build_alias_table, draw, random_bits
from w2v.word2vec.batches.batch import BatchStep
from w2v.word2vec.losses.negative import USES, Negatives, draw_batch, negative_of
from w2v.word2vec.training.chunks import epoch_chunks
from w2v.word2vec.training.schedule import Schedule


@numba.njit
def draws(table, key, count):
    return np.array([draw(table, random_bits(key, index)) for index in range(count)])


@numba.njit
def _negatives(negatives, step, targets, k):
    draw_batch(negatives, step, targets, k)
    return np.array([[negative_of(negatives, t, j) for j in range(k)] for t in range(targets)])


def noise_words(table, key, centres, k, uses=USES, first=0):
    negatives = Negatives.allocate(table, uses, k, centres)
    return _negatives(negatives, BatchStep(0.1, key, first, 1), centres, k)


def assert_binomial(observed, trials, probabilities):
    spread = np.sqrt(trials * probabilities * (1 - probabilities))
    assert (np.abs(observed - trials * probabilities) <= 5 * spread + 1e-9).all()


def all_windows(lines, size, **settings):
    corpus = encode(lines)
    network = network_for(corpus, dim=4, **settings)
    worker = OneChunk(network, network.new_weights(), corpus, size)
    chunks = epoch_chunks(network, size, 0, (0, 1))
    spell = corpus.vocabulary.words.__getitem__
    for start, key in sorted(zip(chunks.starts.tolist(), chunks.keys.tolist(), strict=True)):
        for before, word, after in worker.windows(start, chunks.epoch_key, key):
            yield list(map(spell, before)), spell(word), list(map(spell, after))


@pytest.mark.parametrize("exponent", [0.75, 0, 1, -0.5])
def test_noise_follows_the_counts_to_the_exponent(exponent):
    counts = np.array([5000, 700, 700, 90, 12, 3, 1])
    corpus = encode([[f"w{word}"] * count for word, count in enumerate(counts)])
    noise = network_for(corpus, ns_exponent=exponent).loss.noise
    expected = counts**exponent / (counts**exponent).sum()
    assert_binomial(np.bincount(draws(noise, 5, 400_000)), 400_000, expected)


def test_a_word_with_no_weight_is_never_drawn():
    table = build_alias_table(np.array([0, 1, 0, 3.0, 0]))
    assert set(draws(table, 1, 20_000)) == {1, 3}


def test_subsampling_keeps_each_word_at_the_stated_rate():
    counts = {"a": 60_000, "b": 30_000, "c": 9_900, "d": 100}
    centres = [
        w for _, w, _ in all_windows([[w] * n for w, n in counts.items()], 5000, sample=1e-3)
    ]
    trials = np.array(list(counts.values()))
    ratios = 1e-3 / (trials / trials.sum())
    assert_binomial([centres.count(w) for w in counts], trials, np.minimum(1, ratios**0.5 + ratios))


def test_radii_are_uniform():
    radii = [
        len(left) for left, _, _ in all_windows([["a", "b"] * 20_000], 4096, sample=0, window=4)
    ]
    assert_binomial(np.bincount(radii[4:])[1:], len(radii) - 4, np.full(4, 0.25))


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_every_token_is_a_centre_once_and_windows_stay_in_their_line(size):
    lines = [[f"{line}.{i}" for i in range(length)] for line, length in enumerate([1, 9, 2, 30, 3])]
    expected = [(line[:i], line[i], line[i + 1 :]) for line in lines for i in range(len(line))]
    assert list(all_windows(lines, size, sample=0, window="all")) == expected


def test_a_large_basket_gets_a_bounded_context_drawn_evenly_from_all_of_it():
    lines = [[f"big{i}" for i in range(40)], ["a", "b", "c"]] * 500
    windows = list(all_windows(lines, 10**5, items=True, window="all", max_context=6))
    assert sorted(centre for _, centre, _ in windows) == sorted(w for line in lines for w in line)
    met = dict.fromkeys(lines[0][1:], 0)
    for left, centre, right in windows:
        assert len({*left, centre, *right}) == (7 if centre.startswith("big") else 3)
        for other in left + right if centre == "big0" else ():
            met[other] += 1
    assert_binomial(list(met.values()), 500, np.full(39, 6 / 39))


def test_the_rate_falls_linearly_over_the_whole_run():
    corpus = encode([["a", "b"] * 500])
    network = network_for(corpus, lr=0.1, epochs=2)
    spans = (Schedule(2).next_span(losses) for losses in ([], [1.0]))
    first, second = (epoch_chunks(network, 10, *pair) for pair in enumerate(spans))
    rates = np.append(first.learning_rates, second.learning_rates)
    np.testing.assert_allclose(rates, np.linspace(0.1, 0, len(rates)), atol=3e-4)
    assert first.starts.tolist() != second.starts.tolist()


def test_a_window_s_noise_words_are_independent_and_no_input_meets_a_draw_twice():
    table, k = build_alias_table(np.ones(2**20)), 12
    words = noise_words(table, 7, 400, k)
    repeats = [11 * k - len(set(words[centre : centre + 11].flat)) for centre in range(390)]
    assert np.mean(repeats) < 0.05  # chance alone gives 0.008
    assert len(set(words.flat)) < 0.3 * words.size  # which is what spares the memory
    shares = np.array([0.5, 0.3, 0.2])
    for column in noise_words(build_alias_table(shares), 7, 50_000, k).T:
        assert_binomial(np.bincount(column), 50_000, shares)


def test_noise_words_do_not_depend_on_where_a_batch_begins():
    table = build_alias_table(np.ones(1000))
    assert np.array_equal(
        noise_words(table, 7, 100, 5)[60:], noise_words(table, 7, 40, 5, first=60)
    )


def test_a_run_too_short_to_train_its_noise_words_reuses_none():
    corpus = encode([[f"w{i}" for i in range(1000)]] * 5)
    short, long = (network_for(corpus, epochs=epochs).loss.uses for epochs in (1, 50))
    words = noise_words(build_alias_table(np.ones(2**20)), 7, 400, 12, short)
    assert long == USES and len(set(words.flat)) > 0.99 * words.size


def test_cbow_shares_and_reuses_noise_words_as_its_run_allows():
    corpus = encode([[f"w{i}" for i in range(1000)]] * 5)
    losses = [network_for(corpus, arch="cbow", epochs=epochs).loss for epochs in (1, 50, 100)]
    assert [(each.shares, each.uses) for each in losses] == [(False, 1), (True, 1), (True, USES)]
    of_items = network_for(corpus, arch="cbow", epochs=100, items=True).loss
    assert (of_items.shares, of_items.uses) == (True, 1)


def test_subwords_reuse_no_noise_words():
    corpus = encode([[f"w{i}" for i in range(1000)]] * 5)
    uses = network_for(corpus, epochs=50, subwords="3-6").loss.uses
    words = noise_words(build_alias_table(np.ones(2**20)), 7, 400, 12, uses)
    assert len(set(words.flat)) > 0.99 * words.size
