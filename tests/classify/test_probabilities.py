"""A classifier's probabilities, on the data that could mislead them."""

import numpy as np
import pytest

import w2v
from tests.support import TOPICS, labelled_topics, may_warn
from w2v.classify import choices, holding_out, pilots
from w2v.classify.parts import Calibration

LATER = labelled_topics(1000, seed=1, noise=0.75)


def ranking(model, text):
    return [label for label, _ in model.predict(text, 99)]


@pytest.mark.parametrize("loss", ["softmax", "ova"])
def test_calibration_keeps_the_ranking(loss, monkeypatch):
    pairs = labelled_topics(310, noise=0.75) + [("sea1 sky1", "sea")] * 99
    fitted = w2v.supervised(pairs, loss=loss, threads=1)
    monkeypatch.setattr(pilots, "calibration_of", lambda runs: Calibration())
    plain = w2v.supervised(pairs, loss=loss, threads=1)
    texts = [text for text, _ in LATER[:200]]
    assert [ranking(fitted, text) for text in texts] == [ranking(plain, text) for text in texts]
    assert fitted.probability(texts[0], "sea") != pytest.approx(plain.probability(texts[0], "sea"))


@pytest.mark.parametrize("is_large", [False, True])
def test_copies_do_not_make_it_overconfident(is_large, monkeypatch):
    if is_large:
        monkeypatch.setattr(holding_out, "SPARE", 4)
        monkeypatch.setattr(holding_out, "ENOUGH", 500)
    scores = w2v.evaluate_labels(w2v.supervised(labelled_topics(400, noise=0.75) * 8), LATER)
    assert scores.precision < 0.8 and scores.calibration_error < 0.08


def test_one_document_for_each_label():
    pairs = [(f"a{n} b{n} c{n} common", f"l{n}") for n in range(310)]
    for some in (pairs[:299], pairs):
        label, probability = w2v.supervised(some).predict(pairs[7][0], 1)[0]
        assert label == "l7" and probability > 0.8


def test_several_labels_do_not_compete_however_many_there_are(monkeypatch):
    monkeypatch.setattr(choices, "_MANY_LABELS", 2)
    model = w2v.supervised([("a b", ["x", "y", "z"]), ("c", "w")] * 50)
    assert len(model.predict("a b", threshold=0.7)) == 3


@pytest.mark.parametrize("tags", [1, 2])
def test_documents_with_no_label_teach_none(tags):
    def tagged(seed):
        pairs = labelled_topics(1000, seed, noise=0.2)
        return [(text, [label] if label in TOPICS[:tags] else []) for text, label in pairs]

    model = w2v.supervised(tagged(0))
    passed = [(bool(model.predict(text, threshold=0.5)), bool(own)) for text, own in tagged(1)]
    assert np.mean([given == has for given, has in passed]) > 0.97
    assert model.probability("", TOPICS[0]) == pytest.approx(1 / 6, abs=0.04)


@may_warn("no label")
def test_a_null_is_unlabelled_and_teaches_nothing():
    model = w2v.supervised([("a", ["x", "y"]), ("b", ["z"]), ("a", None), ("c", [])] * 50)
    assert model.probability("a", "x") > 0.9 and not model.predict("c", threshold=0.5)


@pytest.mark.parametrize("loss", ["softmax", "ova", "hs", "adaptive"])
def test_balance_finds_more_of_a_rare_label_and_is_stored(loss):
    pairs, later = (
        [(text, label == "sea") for text, label in each]
        for each in (labelled_topics(noise=0.8), labelled_topics(seed=1, noise=0.8))
    )
    recalls = []
    for balance in (0, 0.5, 1):
        w2v.supervised(pairs, loss=loss, balance=balance, output="m.w2v")
        recalls.append(w2v.evaluate_labels("m.w2v", later).per_label["True"].recall)
    assert recalls[0] + 0.05 < recalls[1] < recalls[2] - 0.05
    assert w2v.load_model("m.w2v").probability("", True) == 0.5
