"""Many replicas, and many threads on shared weights, learn what one thread does."""

from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import ARCHITECTURES
from w2v.runs.replicas import MergeSchedule

TEXT = datapath("head500.noblanks.cor")
SCORED = w2v.Texts(Path(TEXT).read_text(encoding="utf-8").splitlines()[::5])
SMALL = {"dim": 32, "epochs": 5, "max_vocab": 1000, "sample": 0}


def held_out_loss(**settings):
    model = w2v.train(TEXT, valid=SCORED, **SMALL | settings)
    return model.epochs[-1]["valid_loss"]


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", ["ns", "hs"])
def test_many_threads_learn_what_one_does(loss, arch):
    alone = held_out_loss(loss=loss, arch=arch, threads=1)
    for deterministic in (True, False):
        crowd = held_out_loss(loss=loss, arch=arch, threads=32, deterministic=deterministic)
        assert crowd == pytest.approx(alone, rel=0.04)


@pytest.mark.parametrize("loss", ["ns", "hs"])
def test_so_do_they_with_positions_and_decay(loss):
    settings = {"loss": loss, "arch": "cbow", "positions": True, "weight_decay": 6}
    alone = held_out_loss(threads=1, **settings)
    for deterministic in (True, False):
        crowd = held_out_loss(threads=32, deterministic=deterministic, **settings)
        assert crowd == pytest.approx(alone, rel=0.04)


def test_replicas_of_a_small_vocabulary_bear_a_high_learning_rate():
    hard = {"max_vocab": 200, "lr": 0.1, "epochs": 6, "sample": None, "deterministic": True}
    assert held_out_loss(threads=32, **hard) == pytest.approx(
        held_out_loss(threads=1, **hard), rel=0.04
    )


def test_a_round_merges_rows_in_proportion_to_their_updates_and_none_is_forgotten():
    updates = 1e4 / np.arange(1, 200_001)
    schedule = MergeSchedule(updates, 2)
    rounds = [schedule.due(number) for number in range(4096)]
    assert max(map(len, rounds)) < updates.sum() / 10
    merges = np.bincount(np.concatenate(rounds))
    assert (merges[0], merges.min() > 0, len(merges)) == (4096, True, 200_000)
