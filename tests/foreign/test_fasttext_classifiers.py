"""fastText's classifiers, against its own program."""

from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import w2v
from tests.fasttext_oracle import TEXTS, assert_predicts_alike, needs_fasttext, oracle
from tests.support import labelled_topics, may_warn, run, topic_lines, write_labelled, write_lines
from w2v.compat import fasttext


def trained(flags="", quantise=None, labels=1):
    """With `labels` for each topic, of uneven counts."""
    pairs = [
        (f"{t} é東{n % 7}", f"{y}{n * n % labels}")
        for n, (t, y) in enumerate(labelled_topics(3000))
    ]
    write_labelled(Path("c.txt"), pairs)
    common = ["-input", "c.txt", "-output", "m", "-thread", "1", "-verbose", "0"]
    oracle("supervised", *common, "-dim", "11", "-lr", "0.4", "-bucket", "3000", *flags.split())
    if quantise is None:
        return "m.bin"
    oracle("quantize", *common, *quantise.split())
    return "m.ftz"


@needs_fasttext
@pytest.mark.parametrize("loss", ["softmax", "hs", "ns", "ova"])
@pytest.mark.parametrize("features", ["", "-wordNgrams 3 -minn 1 -maxn 3"])
def test_labels_and_probabilities_equal_fasttext_s(loss, features):
    model = assert_predicts_alike(trained(f"-loss {loss} {features}", labels=5))
    w2v.convert("m.bin", "m.w2v")
    assert w2v.load_model("m.w2v").predict_many(TEXTS) == model.predict_many(TEXTS)
    w2v.convert("m.w2v", "back.bin")
    assert Path("back.bin").read_bytes() == Path("m.bin").read_bytes()


@needs_fasttext
@pytest.mark.parametrize(
    ("flags", "quantise"),
    [
        ("-wordNgrams 2", ""),
        ("-minn 2 -maxn 4 -loss hs", "-cutoff 700 -qnorm -dsub 4"),
        ("-wordNgrams 2", "-cutoff 500 -qnorm -qout -retrain -epoch 1"),
    ],
)
def test_quantised_models(flags, quantise):
    model = assert_predicts_alike(trained(flags, quantise, labels=101))
    words = ["sea1", "seas", "é東3"]
    rows = [row.split()[1:] for row in oracle("print-word-vectors", "m.ftz", texts=words)]
    ours = [fasttext.load_model("m.ftz").get_word_vector(word) for word in words]
    np.testing.assert_allclose(ours, np.array(rows, float), rtol=1e-3, atol=1e-5)
    model.save("m.w2v")
    assert w2v.load_model("m.w2v").predict_many(TEXTS) == model.predict_many(TEXTS)
    w2v.convert("m.w2v", "back.ftz")
    back, own = (
        oracle("predict-prob", name, "-", "3", texts=TEXTS) for name in ("back.ftz", "m.ftz")
    )
    assert back == own or "-qout" in quantise  # whose output rows go back as floats
    assert assert_predicts_alike("back.ftz").predict_many(TEXTS) == model.predict_many(TEXTS)
    assert w2v.info("m.ftz")["labels"] == len(model.labels)


@needs_fasttext
@may_warn("never seen")
def test_compat_answers_as_fasttext_does():
    model = fasttext.load_model(trained("-wordNgrams 2 -minn 3 -maxn 4"))
    later = [
        (text, [f"{label}0", "moon"][: 1 + n % 2])
        for n, (text, label) in enumerate(labelled_topics(200, 1))
    ]
    write_labelled(Path("t.txt"), [*later, ("sea1", "moon")])
    theirs = [float(line.split()[1]) for line in oracle("test", "m.bin", "t.txt", "2")]
    assert model.test("t.txt", k=2) == pytest.approx(theirs, abs=1e-3)
    rows = [row.split() for row in oracle("print-sentence-vectors", "m.bin", texts=TEXTS)]
    ours = list(map(model.get_sentence_vector, TEXTS))
    np.testing.assert_allclose(ours, np.array(rows, float), rtol=1e-3, atol=1e-5)
    output = np.array([row.split() for row in oracle("dump", "m.bin", "output")[1:]], float)
    np.testing.assert_allclose(model.get_output_matrix(), output, rtol=1e-4, atol=1e-6)
    assert model.get_input_matrix().shape == (len(model.words) + 3000, 11)
    labels, values = model.predict(TEXTS[0], k=-1)
    assert sorted(labels) == sorted(model.labels) and type(labels) is tuple
    assert model.predict(TEXTS[:2], k=2)[0][0] == list(labels[:2]) and values.shape == (6,)
    assert run("predict", "m.bin", "-k", 1, input=TEXTS[0]).stdout.split()[1] == labels[0][9:]


def test_an_early_release_s_classifier():
    model = w2v.load_model(datapath("pang_lee_polarity_fasttext.bin"))
    assert sorted(model.labels) == ["neg", "pos"]
    assert sum(value for _, value in model.predict("a fine film")) == pytest.approx(1, abs=1e-4)


@needs_fasttext
def test_a_file_that_is_cut_short_is_refused():
    content = Path(trained("-wordNgrams 2", "-cutoff 400 -qnorm")).read_bytes()
    for length in np.linspace(10, len(content) - 1, 30, dtype=int):
        Path("cut.ftz").write_bytes(content[:length])
        with pytest.raises(w2v.W2VError, match="truncated"):
            w2v.load_model("cut.ftz")


def test_compat_trains_word_vectors():
    path = write_lines(Path("c.txt"), topic_lines())
    fasttext.train_unsupervised(path, model="cbow", dim=16, t=0, thread=1).save_model("m.bin")
    model = fasttext.load_model("m.bin")
    assert all(word.startswith("sea") for _, word in model.get_nearest_neighbors("seaa1", k=3))
    assert model["sea1"].shape == (16,) and "sea1" in model and model.get_word_id("x") == -1
    assert model.get_output_matrix().shape == (72, 16)
    with pytest.raises(ValueError, match="supervised"):
        model.predict("sea1")


@pytest.mark.parametrize("prefix", ["#", "__label__"])
@pytest.mark.parametrize("space", "\t\v\f\r\0")
def test_a_label_ends_at_any_of_fasttext_s_spaces_and_never_leaks(prefix, space):
    labels = np.random.default_rng(0).choice(["New\xa0York", "Rome"], 800)
    lines = [
        f"{prefix}{y}{space}{t}\n" for (t, _), y in zip(labelled_topics(800), labels, strict=True)
    ]
    Path("train.txt").write_bytes("".join(lines[:400]).encode())
    Path("test.txt").write_bytes("".join(lines[400:]).encode())
    model = fasttext.train_supervised("train.txt", label=prefix)
    assert sorted(model.labels) == [f"{prefix}New\xa0York", f"{prefix}Rome"]
    documents, precision, _ = model.test("test.txt")
    assert documents == 400 and 0.4 < precision < 0.6


@needs_fasttext
def test_a_token_is_a_label_if_the_model_s_dictionary_says_so():
    for name, seed in (("c.txt", 0), ("t.txt", 1)):
        write_lines(Path(name), [[f"#{y}", t] for t, y in labelled_topics(seed=seed, noise=0.7)])
    oracle("supervised", "-input", "c.txt", "-output", "m", "-label", "#", "-thread", "1")
    documents, precision, _ = (float(row.split()[1]) for row in oracle("test", "m.bin", "t.txt"))
    ours = fasttext.load_model("m.bin").test("t.txt")
    assert ours[:2] == pytest.approx((documents, precision), abs=1e-3) and precision > 0.3
    assert w2v.evaluate_labels("m.bin", "t.txt").precision == ours[1]


@needs_fasttext
@pytest.mark.parametrize("flags", ["", "-loss hs"])
def test_fasttext_s_probability_passes_as_its_own_threshold(flags):
    model = w2v.load_model(trained(flags + " -epoch 50"))
    for text in [*TEXTS, "sea1 " * 9]:
        (best,) = model.predict(text, 1)
        assert model.predict(text, 1, threshold=best[1]) == [best]


def test_labels_are_no_words_of_an_unsupervised_model():
    write_labelled(Path("c.txt"), labelled_topics())
    words = fasttext.train_unsupervised("c.txt", dim=4, epoch=3, maxn=0, t=0).words
    assert len(words) == 180 and not any(word.startswith("__label__") for word in words)


def test_a_given_dim_is_the_width_of_every_vector():
    model = fasttext.train_supervised(write_labelled(Path("c.txt"), labelled_topics()), dim=100)
    rows = model.get_input_matrix()[0], model.get_output_matrix()[0], model.get_input_vector(0)
    assert {each.shape for each in (model.get_sentence_vector("sea1"), model["sea1"], *rows)} == {
        (100,)
    }
