import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import w2v
from tests.support import (
    ARCHITECTURES,
    LOSSES,
    QUICK,
    QUICK_FLAGS,
    W2V,
    on_a_small_disk,
    run,
    topic_lines,
    write_lines,
)
from w2v.word2vec.training.heldout import HeldOut


class Interrupt(w2v.Progress):
    """Ctrl-C once so many words are trained."""

    def __init__(self, words):
        self.words = words

    def update(self, done, **figures):
        if figures and done >= self.words:
            signal.raise_signal(signal.SIGINT)


def interrupted(corpus, words=25_000, **settings):
    with pytest.raises(KeyboardInterrupt):
        w2v.train(corpus, checkpoint="run.w2v", progress=Interrupt(words), **settings)
    return w2v.load_model("run.w2v")


def assert_resumes_exactly(corpus, again=None, **settings):
    w2v.train(corpus, output="whole.w2v", **settings)
    assert len(interrupted(corpus, **settings).epochs) == 1
    assert len(interrupted(corpus, 45_000, resume="run.w2v", **again or {}).epochs) == 2
    w2v.train(corpus, resume="run.w2v", output="resumed.w2v", **again or {})
    assert Path("resumed.w2v").read_bytes() == Path("whole.w2v").read_bytes()


@pytest.mark.parametrize("threads", [{}, {"threads": 2, "deterministic": True}])
@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", LOSSES)
def test_a_run_stopped_twice_in_mid_epoch_ends_with_the_same_bytes(corpus, loss, arch, threads):
    assert_resumes_exactly(corpus, loss=loss, arch=arch, **QUICK | {"sample": 1e-2} | threads)


@pytest.mark.parametrize(
    "settings",
    [
        {"subwords": "3-4"},
        {"adaptive_input": True, "cutoffs": "9"},
        {"window": "all"},
        {"window": "all", "items": True, "max_context": 3},
        {"direction": "forward"},
        {"arch": "cbow", "positions": True, "weight_decay": 5},
        {"arch": "cbow", "positions": True, "weight_decay": 5, "threads": 3, "deterministic": True},
    ],
)
def test_so_does_every_kind_of_input(corpus, settings):
    assert_resumes_exactly(corpus, **QUICK | settings)


def test_so_does_a_run_with_a_learned_tree(corpus):
    settings = {"loss": "hs", "tree": "learned", **QUICK}
    w2v.train(corpus, output="whole.w2v", **settings)
    interrupted(corpus, **settings)  # after the pilot, which has fewer words to train
    w2v.train(corpus, resume="run.w2v", output="resumed.w2v")
    assert Path("resumed.w2v").read_bytes() == Path("whole.w2v").read_bytes()


def test_so_do_early_stopping_and_frozen_runs(corpus, held_out):
    assert_resumes_exactly(corpus, {"valid": held_out}, valid=held_out, early_stop=True, **QUICK)
    assert_resumes_exactly(
        corpus, init=w2v.train(corpus, max_vocab=30, **QUICK), freeze=True, **QUICK
    )


def test_a_lock_free_run_resumes_on_other_threads_and_trains_every_token(corpus):
    interrupted(corpus, **QUICK | {"threads": 3})
    model = w2v.train(corpus, resume="run.w2v", threads=2)
    assert [epoch["tokens"] for epoch in model.epochs] == [20_000] * 3


def test_what_does_not_match_is_refused_by_name(corpus, model_file):
    interrupted(corpus, **QUICK)
    with pytest.raises(w2v.W2VError, match="corpus differs"):
        w2v.train(topic_lines()[::-1], resume="run.w2v")
    with pytest.raises(w2v.W2VError, match=r"--dim 20 conflicts .* 16"):
        w2v.train(corpus, resume="run.w2v", dim=20)
    with pytest.raises(w2v.W2VError, match="unfinished run"):
        w2v.train(corpus, checkpoint="run.w2v")
    with pytest.raises(w2v.W2VError, match="not a checkpoint"):
        w2v.train(corpus, resume=model_file)
    assert len(w2v.train(corpus, resume="run.w2v", **QUICK).epochs) == 3


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    """Its corpus, its arguments, and the bytes that it gives when left alone."""
    folder = tmp_path_factory.mktemp("long")
    corpus = write_lines(folder / "c.txt", topic_lines(20_000))
    flags = [corpus, *QUICK_FLAGS, "--epochs", 30, "--threads", 2, "--deterministic", "-q"]
    run("train", *flags, "-o", folder / "whole.bin")
    return corpus, flags, (folder / "whole.bin").read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("number", "code"), [(9, -9), (signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signalled_process_resumes_to_the_same_bytes(long_run, number, code):
    corpus, flags, whole = long_run
    command = [
        *W2V,
        "train",
        *map(str, flags),
        "--checkpoint",
        "run.w2v",
        "--checkpoint-every",
        "0.005",
    ]
    with subprocess.Popen(command) as process:
        while not Path("run.w2v").exists() and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(number)
    assert process.returncode == code
    run("train", corpus, "--resume", "run.w2v", "-o", "resumed.bin")
    assert Path("resumed.bin").read_bytes() == whole
    assert sorted(os.listdir()) == ["resumed.bin", "run.w2v"]


def test_no_output_replaces_another_run_s_unfinished_checkpoint(corpus, model_file):
    interrupted(corpus, **QUICK)
    Path("other.w2v").write_bytes(content := Path("run.w2v").read_bytes())
    for call in (
        lambda: w2v.train(corpus, output="run.w2v"),
        lambda: w2v.train(corpus, report="run.w2v"),
        lambda: w2v.train(corpus, resume="other.w2v", checkpoint="run.w2v"),
        lambda: w2v.train(corpus, resume="run.w2v", checkpoint="on.w2v", save_vocab="run.w2v"),
        lambda: w2v.convert("other.w2v", "run.w2v"),
        lambda: w2v.load_model(model_file).save("run.w2v"),
    ):
        with pytest.raises(w2v.W2VError, match="unfinished run"):
            call()
    assert Path("run.w2v").read_bytes() == content
    w2v.train(corpus, resume="run.w2v", output="run.w2v")
    assert w2v.load_model("run.w2v").checkpoint is None


def test_a_checkpoint_inside_the_corpus_folder_resumes():
    write_lines(Path("text.txt"), topic_lines())
    interrupted(".", **QUICK)
    assert len(w2v.train(".", resume="run.w2v").epochs) == 3


def test_a_signal_while_held_out_text_is_scored_stops_the_scoring(corpus, monkeypatch):
    settings, real, scored = {"valid": corpus, "loss": "hs", **QUICK}, HeldOut.score, []
    w2v.train(corpus, output="whole.w2v", **settings)

    def score(*arguments, **options):
        signal.raise_signal(signal.SIGINT)
        scored.append(real(*arguments, **options))

    with monkeypatch.context() as patch:
        patch.setattr(HeldOut, "score", score)
        assert interrupted(corpus, 10**9, **settings).epochs == []
    assert scored == [None]
    w2v.train(corpus, resume="run.w2v", valid=corpus, output="resumed.w2v")
    assert Path("resumed.w2v").read_bytes() == Path("whole.w2v").read_bytes()


def test_a_second_signal_stops_at_once(corpus):
    class Twice(w2v.Progress):
        def update(self, done, **figures):
            for _ in range(2 * bool(figures)):
                time.sleep(0.1)
                signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        w2v.train(corpus, checkpoint="run.w2v", progress=Twice(), **QUICK)
    assert not os.listdir()


def test_a_second_run_with_the_same_checkpoint_is_refused_at_once(corpus):
    def start_another():
        with pytest.raises(w2v.W2VError, match=r"another run is saving to run\.w2v"):
            w2v.train(corpus, checkpoint="run.w2v")
        assert "another run" in run("train", corpus, "--checkpoint", "run.w2v", code=1).stderr

    class Meanwhile(w2v.Progress):
        def start(self, stage, total, unit):
            if stage == "reading":
                start_another()
                started.append(stage)

    started = []
    w2v.train(corpus, checkpoint="run.w2v", progress=Meanwhile(), **QUICK)
    assert started and os.listdir() == ["run.w2v"]
    w2v.train(corpus, checkpoint="run.w2v", **QUICK)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_checkpoint_disk_does_not_lose_the_vectors(corpus):
    flags = ["--dim", 1000, "--epochs", 2, "--checkpoint", "run.w2v", "-o", "v.bin"]
    said = run("train", corpus, *flags, code=1, **on_a_small_disk(400_000)).stderr
    assert said.count("Training goes on") == 1 and "Error: cannot write run.w2v" in said
    assert os.listdir() == ["v.bin"] and len(w2v.load("v.bin")) == 72
