"""A run that cannot work says why, and loses nothing."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.support import ARCHITECTURES, LOSSES, QUICK, QUICK_FLAGS, on_a_small_disk, run
from w2v.word2vec.training import network
from w2v.word2vec.training.hogwild import Worker


def unread():
    yield ["first"]
    raise AssertionError("the corpus was read")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("a b c a\n", "--min-count 5"),
        ("a\nb\n" * 9, "no line has two words"),
    ],
)
def test_a_corpus_with_nothing_to_learn(text, cause):
    Path("c.txt").write_text(text)
    with pytest.raises(w2v.W2VError, match=cause):
        w2v.train("c.txt")


def test_subsampling_that_leaves_little_is_warned_of_and_nothing_is_refused(corpus):
    with pytest.warns(w2v.W2VWarning, match="--sample 0"):
        w2v.train(corpus, sample=1e-4, epochs=1)
    with pytest.raises(w2v.W2VError, match="subsampling left"):
        w2v.train(corpus, sample=1e-14, epochs=1)


@pytest.mark.parametrize(
    "settings",
    [
        {"dim": 0},
        {"dim": 2.5},
        {"dim": 10_001},
        {"threads": -1},
        {"lr": float("nan")},
        {"window": "wide"},
        {"loss": "nce"},
        {"loss": "hs", "negative": 5},
        {"cutoffs": "10"},
        {"loss": "adaptive", "cutoffs": "20,10"},
        {"subwords": "6-3"},
        {"buckets": 10},
        {"item": "product"},
        {"freeze": True},
        {"early_stop": True},
        {"encoding": "klingon"},
        {"checkpoint": "run.vec"},
        {"output": "-", "format": "npy"},
    ],
)
def test_bad_settings_are_refused_before_reading(settings):
    with pytest.raises(w2v.SettingsError):
        w2v.train(unread(), **settings)


@pytest.mark.parametrize("option", ["output", "report", "save_vocab", "checkpoint"])
def test_an_output_in_a_missing_folder_is_refused_before_reading(option):
    with pytest.raises(w2v.W2VError, match="does not exist"):
        w2v.train(unread(), **{option: "missing/file.w2v"})


def test_a_read_only_folder_is_refused_before_reading(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root could write anywhere
    with pytest.raises(w2v.W2VError, match="read-only"):
        w2v.train(unread(), output="v.vec")


def test_an_input_is_never_overwritten(corpus):
    os.symlink(corpus, "link.txt")
    with pytest.raises(w2v.W2VError, match="also an input"):
        w2v.train(corpus.parent, output="link.txt")
    with corpus.open() as stdin:
        assert "also an input" in run("train", "-o", corpus, stdin=stdin, code=1).stderr


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", LOSSES)
def test_divergence_stops_the_run_and_writes_nothing(corpus, loss, arch):
    with pytest.raises(w2v.W2VError, match="Lower --lr"):
        w2v.train(
            corpus, output="v.vec", save_vocab="words.txt", loss=loss, arch=arch, lr=50, **QUICK
        )
    assert not os.listdir()


def test_a_model_too_large_for_memory_states_its_size(corpus, monkeypatch):
    monkeypatch.setattr(network, "memory_limit", lambda: 10**6)
    with pytest.raises(w2v.W2VError, match=r"needs 8.64 MB .* 1 MB"):
        w2v.train(corpus, dim=10_000)


@pytest.mark.parametrize("deterministic", [False, True])
def test_a_worker_s_error_fails_the_run(corpus, monkeypatch, deterministic):
    real, calls = Worker.run, itertools.count()
    monkeypatch.setattr(Worker, "run", lambda *call: 1 / 0 if next(calls) == 4 else real(*call))
    with pytest.raises(ZeroDivisionError):
        w2v.train(corpus, **QUICK | {"threads": 3, "deterministic": deterministic})


def test_a_slow_full_softmax_is_warned_of_with_an_estimate():
    class Stop(w2v.Progress):
        def start(self, stage, total, unit):
            if stage == "training":
                raise KeyboardInterrupt

    with pytest.warns(w2v.W2VWarning, match=r"about \d+ hours"), pytest.raises(KeyboardInterrupt):
        w2v.train(
            [map(str, range(50_000))], loss="softmax", min_count=1, epochs=9000, progress=Stop()
        )


@pytest.mark.parametrize(
    ("limit", "message"), [(10_000, "--temp-dir"), (200_000, "cannot write v.vec")]
)
def test_a_full_disk_is_named_and_the_previous_file_is_intact(corpus, limit, message):
    Path("v.vec").write_text("precious")
    flags = [*QUICK_FLAGS, "--dim", 400, "--temp-dir", ".", "-o", "v.vec"]
    assert message in run("train", corpus, *flags, code=1, **on_a_small_disk(limit)).stderr
    assert os.listdir() == ["v.vec"]
    assert Path("v.vec").read_text() == "precious"


@pytest.mark.parametrize("option", ["output", "report", "save_vocab", "checkpoint", "resume"])
def test_an_empty_name_is_refused_before_reading(option):
    with pytest.raises(w2v.SettingsError, match="empty"):
        w2v.train(unread(), **{option: ""})


@pytest.mark.parametrize(("name", "format"), [("m.npy", None), ("m.any", "npy")])
def test_the_word_list_of_an_input_is_an_input(model_file, name, format):
    w2v.convert(model_file, name, format=format)
    with pytest.raises(w2v.W2VError, match="also an input"):
        w2v.train(unread(), init=name, save_vocab="m.words.txt")


@pytest.mark.parametrize(
    "call",
    [
        lambda corpus: w2v.train(corpus, lowercase="false"),
        lambda corpus: w2v.train(corpus, mpi="no"),
        lambda corpus: w2v.train(corpus, loss="adaptive", cutoffs="9" * 20),
        lambda corpus: w2v.convert(corpus, "out", normalize="false"),
        lambda corpus: w2v.compare(corpus, early_stop=True),
        lambda corpus: w2v.compare(corpus, freeze=True),
        lambda corpus: w2v.diff(corpus, corpus, group_by="order", item="item"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(corpus, call):
    with pytest.raises(
        w2v.SettingsError, match=r"lowercase|mpi|cutoffs|normalize|early|freeze|group"
    ):
        call(corpus)


def test_numpy_s_values_are_settings_like_any_other(corpus):
    settings = {"lowercase": np.True_, "dim": np.int64(4), "loss": np.str_("hs")}
    w2v.train(corpus, output="m.w2v", **QUICK | settings | {"lr": np.float32(0.0625)})
    assert w2v.load_model("m.w2v").config.lowercase is True
