"""What a program that drives `train` can set and see."""

import numpy as np
import pytest

import w2v
from tests.support import LOSSES, QUICK


@pytest.mark.parametrize("last", [0.01, 0.04])
def test_the_rate_ends_at_min_lr(corpus, last):
    progress, rates = w2v.Progress(), []
    progress.update = lambda done, lr=None, **_: lr and rates.append(lr)
    w2v.train(corpus, lr=0.04, min_lr=last, progress=progress, **QUICK)
    assert (rates[0], rates[-1]) == pytest.approx((0.04, last), abs=1e-3)


@pytest.mark.parametrize("loss", LOSSES)
def test_each_epoch_is_shown_with_its_number_of_predictions(corpus, loss):
    seen = []
    model = w2v.train(
        corpus, loss=loss, window=1, on_epoch=lambda so_far: seen.append(so_far.vectors), **QUICK
    )
    assert [np.array_equal(v.matrix, model.vectors.matrix) for v in seen] == [False, False, True]
    assert model.epochs[0]["pairs"] == pytest.approx(2000 * 18, rel=0.03)


def test_given_counts_hold_also_when_continuing(corpus, model_file):
    counts = {"sea1": 900, "sea2": 1000, "novel": 7}
    assert w2v.train(corpus, read_vocab=counts, **QUICK).counts.tolist() == [1000, 900, 7]
    model = w2v.train(corpus, init=model_file, read_vocab=counts, epochs=1)
    found = dict(zip(model.words, model.counts.tolist(), strict=True))
    assert found == w2v.count_words(corpus) | counts


def test_notes_are_saved(model_file):
    for holder, load in (
        (w2v.load_model(model_file), w2v.load_model),
        (w2v.load(model_file), w2v.load),
    ):
        holder.notes["source"] = ["here", 1]
        holder.save(name := f"{load.__name__}.w2v")
        assert load(name).notes == {"source": ["here", 1]}
