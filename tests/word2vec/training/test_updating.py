"""Online training, a few sentences at a time."""

import pickle

import numpy as np
import pytest

import w2v
from tests.support import ARCHITECTURES, LOSSES, QUICK, purity, topic_lines

LINES = topic_lines()


def untrained(**settings):
    return w2v.train(LINES, **QUICK | {"epochs": 1, "lr": 1e-6, "center": False} | settings)


@pytest.mark.filterwarnings("ignore::w2v.W2VWarning")
@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", LOSSES)
def test_many_small_calls_learn_the_topics(loss, arch):
    start = untrained(loss=loss, arch=arch)
    before, updater = start.vectors.matrix.copy(), w2v.Updater(start)
    assert purity(updater.model.vectors) < 0.5
    for first in [*range(0, len(LINES), 50)] * 2:
        updater.train(LINES[first : first + 50], lr=0.05, min_lr=0.05, seed=first)
    assert purity(updater.model.vectors) > 0.95
    np.testing.assert_array_equal(start.input_rows, before)


def test_only_the_words_of_the_text_move_and_unknown_ones_are_skipped():
    updater = w2v.Updater(w2v.train(LINES, **QUICK))
    before = updater.model.input_rows.copy()
    epochs = updater.train([["sea1", "kraken", "sky2", "sea3"]], epochs=2)
    moved = np.flatnonzero((updater.model.input_rows != before).any(axis=1))
    assert {updater.model.words[row] for row in moved} == {"sea1", "sky2", "sea3"}
    assert [epoch["tokens"] for epoch in epochs] == [3, 3]
    assert updater.train([["kraken", "sea1"]]) == []


def test_a_pickled_updater_goes_on_alike():
    updater = w2v.Updater(w2v.train(LINES, **QUICK | {"dim": 10}))
    copy = pickle.loads(pickle.dumps(updater))
    for each in (updater, copy):
        each.train(LINES[:20])
    np.testing.assert_array_equal(copy.model.input_rows, updater.model.input_rows)


@pytest.mark.parametrize("settings", [{"subwords": "3-4"}, {"items": True}, {"window": "all"}])
def test_models_with_more_than_a_row_a_word_are_refused(settings):
    with pytest.raises(w2v.SettingsError, match="init="):
        w2v.Updater(w2v.train(LINES, **QUICK | settings))
