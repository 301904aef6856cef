"""--format fasttext, and fastText's models of words as whole models."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath

import w2v
from tests.support import QUICK, labelled_topics, may_warn, random_vectors, run, topic_lines

LINES = [[*line, "</s>", "naïve", "東京"] for line in topic_lines(500)]
UNKNOWN = ["seaside", "farm", "naïveté", "東京都", "courtyard7"]
SUBWORDS = {"subwords": "3-6", "buckets": 50_000}
STILL = {"lr": 1e-9, "epochs": 1, "sample": 0, "threads": 1}
needs_fasttext = pytest.mark.skipif(
    not shutil.which("fasttext"), reason="fastText is not installed"
)


def fasttext(*arguments, input=""):
    command = ["fasttext", *map(str, arguments)]
    return subprocess.run(command, input=input, capture_output=True, encoding="utf-8", check=True)


def printed_vectors(path, words):
    lines = fasttext("print-word-vectors", path, input="\n".join(words)).stdout.splitlines()
    return np.array([line.split()[1:] for line in lines], float)


@needs_fasttext
@may_warn("collapsed")
@pytest.mark.parametrize(
    "settings",
    [
        SUBWORDS,
        SUBWORDS | {"center": False, "loss": "hs", "arch": "cbow"},
        {"subwords": "1-2", "buckets": 40, "loss": "hs+ns"},
        {"loss": "adaptive", "adaptive_input": True},
        {"preset": "best"},
    ],
    ids=str,
)
def test_fasttext_s_command_gives_our_vectors(settings):
    ours = w2v.train(LINES, output="m.bin", format="fasttext", **QUICK | settings).vectors
    words = ours.words + (UNKNOWN if ours.compose else [])
    np.testing.assert_allclose(printed_vectors("m.bin", words), ours[words], rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(w2v.load("m.bin")[words], ours[words], atol=1e-5)


def test_aligned_vectors_keep_their_n_grams_and_gensim_reads_them():
    trained = w2v.train(topic_lines(), **QUICK | SUBWORDS).vectors
    ours = w2v.align(trained, random_vectors(trained.words, 16)).vectors
    ours.save("m.bin", "fasttext")
    words = [*ours.words, "seaside"]
    np.testing.assert_allclose(load_facebook_vectors("m.bin")[words], ours[words], atol=1e-5)


def test_a_word_with_a_space_is_respelt_and_keeps_its_vector():
    ours = w2v.train([[*line, "new york"] for line in LINES], **QUICK | SUBWORDS).vectors
    with pytest.warns(w2v.W2VWarning, match="new_york"):
        ours.save("m.bin", "fasttext")
    np.testing.assert_allclose(w2v.load("m.bin")["new_york"], ours["new york"], atol=1e-5)


def test_a_model_of_an_earlier_release_is_said_to_differ_in_length():
    path = Path(__file__).parents[1] / "fixtures/version2/hs-subwords.w2v"
    old = w2v.load(path)
    old.compose = type(old.compose)(**vars(old.compose) | {"buckets": 10_000})
    with pytest.warns(w2v.W2VWarning, match="directions are the same"):
        old.save("m.bin", "fasttext")


def test_what_it_cannot_carry_is_refused(corpus):
    blended = {"preset": "best", **SUBWORDS, "on_epoch": pytest.fail}
    with pytest.raises(w2v.W2VError, match="cannot carry the n-grams of --preset best"):
        w2v.train(corpus, output="m.bin", format="fasttext", **blended)
    w2v.supervised(labelled_topics(), epochs=1, output="c.w2v")
    assert "classifier" in run("convert", "c.w2v", "m.bin", "--format", "fasttext", code=1).stderr
    assert not Path("m.bin").exists()


def test_output_rows_go_along_only_if_they_fit_the_vectors(corpus):
    raw = w2v.train(corpus, center=False, ns_exponent=0.5, **QUICK | SUBWORDS)
    raw.save("raw.bin", "fasttext")
    assert w2v.load_model("raw.bin").predict("sea1") == raw.predict("sea1")
    both = w2v.train(corpus, center=False, loss="hs+ns", output="both.bin", format="fasttext")
    assert np.array_equal(w2v.load_model("both.bin").output_rows, both.output_rows)
    assert w2v.info("both.bin")["config"]["loss"] == "ns"
    raw.save("centred.bin", "fasttext", center=True)
    with pytest.raises(w2v.W2VError, match="cannot predict"):
        w2v.load_model("centred.bin").predict("sea1")


@needs_fasttext
@pytest.mark.parametrize("loss", ["ns", "hs", "softmax"])
def test_fasttext_s_model_predicts_is_trained_further_and_goes_back_unchanged(corpus, loss):
    settings = ["-dim", 16, "-bucket", 50_000, "-t", 1, "-thread", 1, "-epoch", 2, "-loss", loss]
    fasttext("skipgram", "-input", corpus, "-output", "theirs", *settings)
    theirs = w2v.load_model("theirs.bin")
    assert all(word.startswith(("sea", "</s>")) for word, _ in theirs.predict("sea1", 5))
    w2v.convert("theirs.bin", "back.bin", format="fasttext")
    assert Path("back.bin").read_bytes() == Path("theirs.bin").read_bytes()

    further = w2v.train(corpus, init="theirs.bin", **STILL)
    words = theirs.words + UNKNOWN
    expected = printed_vectors("theirs.bin", words)
    np.testing.assert_allclose(further.vectors[words], expected, rtol=1e-4, atol=1e-4)
    assert further.predict("sea1", 1)[0][0] == theirs.predict("sea1", 1)[0][0]


@may_warn("collapsed", "earlier words are not")
def test_weight_decay_spares_the_n_grams_that_no_word_has():
    path = datapath("toy-model.bin")
    old = w2v.load_model(path)
    new = w2v.train([old.words] * 50, init=path, weight_decay=50, sample=0)
    assert (new.weights["input"][-100:] == old.weights["input"][-100:]).all(axis=1).sum() == 15
