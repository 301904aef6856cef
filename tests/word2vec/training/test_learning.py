"""Planted structure is learned by every path through the trainer."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes
from gensim.test.utils import datapath

import w2v
from tests.support import (
    ARCHITECTURES,
    LOSSES,
    QUICK,
    TOPICS,
    may_warn,
    noisy_topic_lines,
    purity,
    topic_lines,
    topic_of,
)
from w2v.vectors.subwords import hash_ngrams

PATHS = {
    "plain": {},
    "threads": {"threads": 3},
    "deterministic": {"threads": 3, "deterministic": True},
    "whole-lines": {"window": "all"},
    "bands": {"adaptive_input": True, "cutoffs": "20,40", "div": 1.5},
    "subwords": {"subwords": "5-6"},
}


# Below the worst of three seeds, by about 0.04 for skip-gram and 0.08 for CBOW.
LEAST_PURITY = {  # skip-gram; CBOW with ns; CBOW with a softmax
    "plain": (0.83, 0.54, 0.64),
    "threads": (0.82, 0.45, 0.62),
    "deterministic": (0.82, 0.44, 0.63),
    "whole-lines": (0.89, 0.76, 0.78),
    "bands": (0.74, 0.43, 0.52),
    "subwords": (0.80, 0.59, 0.59),
}


@pytest.fixture(scope="module")
def noisy_purity():
    """Trains on hashed spellings, since n-grams would give the topics away."""
    lines = noisy_topic_lines()
    hashed = {word: f"{zlib.crc32(word.encode()):08x}" for line in lines for word in line}
    words = {spelling: word for word, spelling in hashed.items()}
    corpus = [[hashed[word] for word in line] for line in lines]

    def score(**settings):
        model = w2v.train(corpus, **QUICK | settings)
        assert model.epochs[-1]["loss"] < model.epochs[0]["loss"]
        assert [epoch["tokens"] for epoch in model.epochs] == [40_000] * 3
        vectors = model.vectors
        return purity(w2v.Vectors([words[each] for each in vectors.words], vectors.matrix))

    return score


def least_purity(path, arch, loss):
    skipgram, cbow_ns, cbow_softmax = LEAST_PURITY[path]
    if arch == "skipgram":
        return skipgram
    return cbow_ns if loss == "ns" else cbow_softmax


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", LOSSES)
def test_noisy_topics_are_learned_as_well_as_ever(noisy_purity, loss, arch, path):
    settings = PATHS[path] | ({"cutoffs": "100,300"} if path == "bands" else {})
    assert noisy_purity(loss=loss, arch=arch, **settings) > least_purity(path, arch, loss)


@pytest.mark.parametrize("threads", [{"threads": 1}, {"threads": 4, "deterministic": True}])
@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", LOSSES)
def test_a_seed_gives_the_same_bytes_and_another_does_not(corpus, loss, arch, threads):
    def file(seed):
        w2v.train(corpus, output="m.w2v", loss=loss, arch=arch, seed=seed, **QUICK | threads)
        return Path("m.w2v").read_bytes(), w2v.load("m.w2v").matrix.tobytes()

    assert file(5) == file(5)
    assert file(5)[1] != file(6)[1]


@pytest.mark.parametrize("loss", LOSSES)
def test_whole_long_playlists_train_at_the_default_rate(loss):
    generator = np.random.default_rng(0)
    lists = [[f"{t}{n}" for n in generator.permutation(150)[:120]] for t in TOPICS * 8]
    assert purity(w2v.train(lists, loss=loss, window="all", **QUICK).vectors) > 0.95


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("subwords", ["1-3", "3-6"])
@pytest.mark.parametrize("loss", LOSSES)
def test_ngrams_that_many_common_words_share_do_not_overshoot(corpus, loss, subwords, seed):
    plain, pieces = (
        w2v.train(corpus, loss=loss, subwords=s, seed=seed, **QUICK) for s in (None, subwords)
    )
    assert pieces.epochs[-1]["loss"] < 1.1 * plain.epochs[-1]["loss"]


def test_many_negatives_train_at_the_default_rate(corpus):
    assert purity(w2v.train(corpus, negative=100, **QUICK).vectors) > 0.95


def test_a_generator_trains_like_the_file(corpus):
    from_file = w2v.train(corpus, **QUICK).vectors
    assert np.array_equal(w2v.train(iter(topic_lines()), **QUICK).vectors.matrix, from_file.matrix)


def test_a_corpus_on_one_line_trains_every_token():
    model = w2v.train(
        [[word for line in topic_lines(20_000) for word in line]], **QUICK | {"threads": 2}
    )
    assert model.epochs[0]["tokens"] == 200_000
    assert purity(model.vectors) > 0.95


def test_centring_subtracts_the_mean_and_leaves_the_model_raw(corpus):
    centred, raw = (w2v.train(corpus, center=center, **QUICK) for center in (True, False))
    assert np.array_equal(centred.weights["input"], raw.vectors.matrix)
    np.testing.assert_allclose(
        centred.vectors.matrix, raw.vectors.matrix - raw.vectors.matrix.mean(0), atol=1e-6
    )


def test_a_small_real_corpus_does_not_collapse_at_the_defaults():
    w2v.train(
        datapath("lee_background.cor"),
        tokenize="words",
        lowercase=True,
        output="v.bin",
        center=False,
    )
    assert w2v.info("v.bin")["mean_cosine"] < 0.4
    assert "israeli" in dict(w2v.load("v.bin").similar("palestinian"))


def test_the_report_and_the_vocabulary_file(corpus):
    w2v.train(corpus, report="r.json", save_vocab="vocab.txt", max_vocab=10, **QUICK)
    report = json.loads(Path("r.json").read_text())
    counts = [int(line.split()[1]) for line in Path("vocab.txt").read_text().splitlines()]
    assert report["corpus"] == {"lines": 2000, "tokens": 20_000, "vocabulary": 10}
    assert report["config"]["lr"] > 0
    assert [set(epoch) for epoch in report["epochs"]] == [
        {"loss", "tokens", "pairs", "seconds"}
    ] * 3
    assert report["epochs"][0]["tokens"] == sum(counts)


@pytest.mark.parametrize("loss", LOSSES)
@may_warn("collapsed")
def test_a_vocabulary_file_may_have_counts_past_32_bits(corpus, loss):
    Path("vocab.txt").write_text(
        f"</s> 9\r\nsea0 {2**33}\r\nsea1\t{2**40}\r\nabsent 7\r\nrare 1\r\n"
    )
    model = w2v.train(corpus, read_vocab="vocab.txt", loss=loss, **QUICK)
    assert (model.words, model.counts.tolist()) == (["sea1", "sea0", "absent"], [2**40, 2**33, 7])


@pytest.mark.parametrize("lengths", [(3, 6), (1, 2), (9, 9)])
def test_ngrams_hash_as_in_fasttext(lengths):
    words = ["a", "cat", "naïveté", "日本語", "😀x"]
    pieces = hash_ngrams(words, lengths, 2_000_000)
    ours = [sorted(part) for part in np.split(pieces.buckets, pieces.starts[1:-1])]
    assert ours == [sorted(ft_ngram_hashes(word, *lengths, 2_000_000)) for word in words]


def test_a_subword_model_answers_for_out_of_vocabulary_words(corpus):
    trained = w2v.train(corpus, subwords="3-6", output="m.w2v", **QUICK).vectors
    vectors = w2v.load("m.w2v")
    assert "mussic3" not in vectors
    assert {topic_of(word) for word, _ in vectors.similar("mussic3", 5)} == {"music"}
    assert np.array_equal(vectors.embed("mussic3"), trained["mussic3"])
    assert vectors.get("zzzz") is None


@pytest.mark.parametrize("preset", [None, "best"])
def test_a_word_that_shares_only_buckets_with_the_vocabulary_is_unknown(corpus, preset):
    trained = w2v.train(corpus, subwords="3-6", buckets=500, preset=preset, output="m.w2v", **QUICK)
    w2v.align("m.w2v", "m.w2v").vectors.top(5).save("aligned.w2v")
    strings = ["".join(s) for s in np.random.default_rng(0).choice(list("абвгдежз"), (100, 7))]
    for vectors in (trained.vectors, w2v.load("m.w2v"), w2v.load("aligned.w2v")):
        assert not any(vectors.get(string) is not None for string in strings)
        assert vectors.get("mussic") is not None


def test_adaptive_input_has_fewer_parameters_and_full_width_vectors(corpus):
    model = w2v.train(corpus, adaptive_input=True, cutoffs="10,30", **QUICK)
    assert [model.weights[name].shape for name in ("input", "band1", "band2")] == [
        (10, 16),
        (20, 4),
        (42, 1),
    ]
    assert model.vectors.matrix.shape == (72, 16)
