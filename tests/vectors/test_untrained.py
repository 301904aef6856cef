"""A word that never stands beside another has no trained vector."""

import numpy as np
import pytest

import w2v
from tests.support import LOSSES, QUICK, may_warn, run, topic_lines

ALONE = [["gift_card"], ["piano"], ["voucher", "voucher"]] * 30
LINES = topic_lines() + ALONE
LONERS = {"gift_card", "piano", "voucher"}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("window", ["all", 5])
def test_it_is_nobody_s_neighbour_and_gets_the_popular_items(loss, window):
    model = w2v.train(LINES, items=True, window=window, loss=loss, **QUICK)
    vectors = model.vectors
    assert {w for w, ok in zip(model.words, model.is_trained, strict=True) if not ok} == LONERS
    assert vectors.similar("gift_card") == []
    assert len(near := dict(vectors.similar("sea0", 100))) == 71 and not LONERS & near.keys()
    with pytest.warns(w2v.W2VWarning, match="popular"):
        assert [item for item, _ in model.recommend("gift_card", 5)] == model.words[:5]
        assert "gift_card" not in dict(model.recommend("gift_card", 100))
    mixed = model.recommend(["sea1", "piano", "sea2", "voucher"])
    assert mixed == model.recommend(["sea1", "sea2"])


@pytest.mark.parametrize("settings", [{}, {"preset": "best"}, {"center": False}])
@pytest.mark.parametrize("file", ["v.vec", "v.w2v"])
def test_so_it_is_in_every_file(settings, file):
    w2v.train(LINES, output=file, **QUICK | settings)
    assert w2v.info(file)["zero_rows"] == 3
    assert not w2v.load(file)["piano"].any()


def test_the_command_says_why_there_is_no_answer():
    w2v.train(LINES, output="v.w2v", **QUICK)
    done = run("similar", "v.w2v", "piano")
    assert done.stdout == "" and "occurs alone" in done.stderr


def test_forward_an_item_that_is_always_last_predicts_nothing_but_can_be_predicted():
    lines = [[*line, "sea11", "checkout"] for line in topic_lines()]
    model = w2v.train(lines, items=True, direction="forward", **QUICK)
    assert [model.words[row] for row in np.flatnonzero(~model.is_trained)] == ["checkout"]
    assert model.recommend("sea11", 1)[0][0] == "checkout"


def test_with_subwords_its_n_grams_may_give_it_one():
    vectors = w2v.train(LINES + [["musical"]] * 9, subwords="4-5", **QUICK).vectors
    assert vectors.similar("musical", 1)[0][0].startswith("music")
    assert vectors.similar("piano") == []


@pytest.mark.parametrize("file", ["v.vec", "v.w2v"])
@may_warn("earlier words are not")
def test_a_later_run_can_train_it_and_takes_no_vector_away(file):
    w2v.train(LINES, output=file, **QUICK)
    later = [[*line, "piano"] for line in topic_lines() if line[0].startswith("music")]
    model = w2v.train(later + [["sea0"]] * 9, init=file, **QUICK)
    assert {model.words[row] for row in np.flatnonzero(~model.is_trained)} == LONERS - {"piano"}
