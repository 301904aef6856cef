"""`compat.fasttext` as scripts and libraries use it to train and ship a classifier."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.fasttext_oracle import TEXTS, needs_fasttext, oracle
from tests.support import labelled_topics, run, write_labelled, write_lines
from w2v.compat import fasttext
from w2v.compat.fasttext.meter import _Meter


@pytest.fixture(autouse=True)
def labelled(in_own_folder):
    write_labelled(Path("c.txt"), labelled_topics())
    write_labelled(Path("t.txt"), labelled_topics(400, seed=1))


def answers(model):
    labels, values = model.predict(TEXTS, k=2)
    return labels, np.array(values).tolist()


@needs_fasttext
@pytest.mark.parametrize(("prefix", "loss"), [("__label__", "hs"), ("#", "softmax")])
@pytest.mark.parametrize(
    "quantising", [None, {}, {"input": "c.txt", "retrain": True, "cutoff": 400}], ids=str
)
def test_a_model_answers_alike_before_and_after_saving_and_in_fasttext(prefix, loss, quantising):
    write_lines(Path("c.txt"), [[prefix + label, text] for text, label in labelled_topics()])
    model = fasttext.train_supervised(
        input="c.txt", epoch=5, lr=1.0, wordNgrams=2, label=prefix, loss=loss, verbose=0
    )
    if quantising is not None:
        model.quantize(**quantising)
        assert len(model.words) + len(model.as_w2v().parts["buckets"]) <= quantising.get(
            "cutoff", np.inf
        )
    model.save_model("m.model")
    again = fasttext.FastText._FastText("m.model")
    assert answers(again) == answers(model) and again.is_quantized() == (quantising is not None)
    assert oracle("predict", "m.model", "-", texts=TEXTS[:60]) == [
        y for y, _ in answers(model)[0][:60]
    ]
    count, precision, recall = again.test("c.txt")
    assert count == 1500 and precision == recall > 0.9
    assert again.test_label("c.txt")[prefix + "sea"]["f1score"] > 0.85


def test_autotune_gives_a_file_of_its_size():
    model = fasttext.train_supervised(
        "c.txt", autotuneValidationFile="t.txt", autotuneModelSize="30K", autotuneDuration=600
    )
    model.save_model("m.ftz")
    assert os.path.getsize("m.ftz") <= 30_000 and model.test("t.txt")[1] > 0.85


def test_arguments_by_position_and_rare_labels():
    with open("c.txt", "a") as file:
        file.write("__label__moon sea1\n__label__moon __label__sea sea1 sea2\n")
    model = fasttext.train_supervised("c.txt", 0.3, 20, 5, 4, 1, 3)
    assert (model.get_dimension(), len(model.as_w2v().epochs), len(model.labels)) == (20, 4, 6)
    assert model.get_labels(include_freq=True)[1].sum() == 1501
    with pytest.raises(TypeError, match="multiple values"):
        fasttext.train_supervised("c.txt", 0.3, lr=0.3)


def test_a_missing_or_damaged_file_is_a_value_error():
    Path("cut.bin").write_bytes(b"\xba\x16\x4f\x2f\x0c\0")
    model = fasttext.train_supervised("c.txt")
    for call in (
        fasttext.load_model,
        fasttext.train_supervised,
        fasttext.train_unsupervised,
        model.test,
    ):
        with pytest.raises(ValueError, match="cannot be opened"):
            call("none")
    with pytest.raises(ValueError, match="truncated"):
        fasttext.load_model("cut.bin")


@needs_fasttext
def test_the_inner_predict_takes_a_line_s_end_as_it_is_given():
    fasttext.train_supervised("c.txt").save_model("m.bin")
    model = fasttext.load_model("m.bin")
    for text in ("sea1 sky2\n", "sea1 sky2"):
        label, value = subprocess.check_output(
            ["fasttext", "predict-prob", "m.bin", "-"], input=text, text=True
        ).split()
        assert model.f.predict(text, 1, 0.0, "strict") == [
            (pytest.approx(float(value), 1e-4), label)
        ]
    assert model.f.predict("", 1, 0.0, "strict") == []


def test_lines_are_cut_as_fasttext_cuts_them():
    assert fasttext.tokenize("a  b\n\nc\td\0e\xa0f") == [
        "a",
        "b",
        "</s>",
        "</s>",
        "c",
        "d",
        "e\xa0f",
    ]
    model = fasttext.train_supervised("c.txt")
    assert model.get_line("a __label__sea __label__x b") == (["a", "b", "</s>"], ["__label__sea"])
    assert model.get_line(["a", "b"]) == ([["a", "</s>"], ["b", "</s>"]], [[], []])
    assert model.get_meter("t.txt", k=1).recall_at_precision(0) == model.test("t.txt")[2]


def test_a_meter_s_curve():
    meter = _Meter(
        [(["a"], {"a": 0.9}), (["b"], {"a": 0.8}), (["a"], {"a": 0.7}), (["a"], {"b": 0.6})]
    )
    assert np.transpose(meter.score_vs_true("a")).tolist() == [
        [-1, 1],
        [0.7, 1],
        [0.8, 0],
        [0.9, 1],
    ]
    precisions, recalls = meter.precision_recall_curve("a")
    assert [*precisions] == [1, 1 / 2, 2 / 3, 1] and [*recalls] == [1 / 3, 1 / 3, 2 / 3, 0]
    assert (meter.precision_at_recall(0.5, "a"), meter.recall_at_precision(0.6)) == (2 / 3, 1 / 2)


def test_a_classifier_that_an_earlier_release_saved_still_opens():
    model = fasttext.load_model(Path(__file__).with_name("released") / "classifier.bin")
    labels, values = model.predict("sea1 sky2 sea3")
    assert (labels, values[0]) == (("__label__sea",), pytest.approx(0.875883, 1e-5))
    with pytest.raises(w2v.W2VError, match="fastText cannot run"):
        model.save_model("m.bin")
    model.save_model("m.w2v")
    assert answers(fasttext.load_model("m.w2v")) == answers(model)


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("supervised -input c.txt -output m -loss one-vs-all", "-output, give -o.*give ova"),
        ("test m.bin t.txt", "w2v eval labels"),
        ("quantize -output m", "--max-size"),
    ],
)
def test_fasttext_s_spellings_get_a_hint(typed, hint):
    assert re.search(hint, run(*typed.split(), code=2).stderr)
