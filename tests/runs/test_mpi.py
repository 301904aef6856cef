"""Real ranks, under the `mpiexec` of the mpich wheel."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.support import LOSSES, QUICK, QUICK_FLAGS, W2V, purity, run
from w2v.runs.mpi import share_of_cores

MPIEXEC = Path(sys.executable).with_name("mpiexec")
RANK_1_DOES = """
import os, signal, sys, w2v
from mpi4py import MPI
from w2v.word2vec.training.hogwild import Worker
real, calls = Worker.run, []
def run(*call):
    calls.append(call)
    if MPI.COMM_WORLD.rank == 1 and len(calls) == 14:
        {action}
    return real(*call)
Worker.run = run
from w2v.cli.main import main
main()
"""


def mpiexec(ranks, *arguments, action=None):
    program = [sys.executable, "-c", RANK_1_DOES.format(action=action)] if action else W2V
    command = [MPIEXEC, "-n", ranks, *program, "train", "--mpi", *arguments]
    return subprocess.run(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
    )


@pytest.mark.parametrize(("loss", "arch"), list(zip(LOSSES, ["skipgram", "cbow"] * 2, strict=True)))
def test_ranks_share_the_work_and_only_the_first_reports(corpus, held_out, loss, arch):
    flags = [
        "--loss",
        loss,
        "--arch",
        arch,
        "--threads",
        2,
        "--valid",
        held_out,
        "--report",
        "r.json",
    ]
    done = mpiexec(3, corpus, *QUICK_FLAGS, *flags)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Epoch 3/3") == done.stderr.count("Wrote") == 1
    assert [e["tokens"] for e in json.loads(Path("r.json").read_text())["epochs"]] == [20_000] * 3
    assert purity(w2v.load("vectors.vec")) > 0.95


def test_ranks_train_both_views_on_one_learned_tree(corpus):
    done = mpiexec(2, corpus, *QUICK_FLAGS, "--preset", "best", "--loss", "hs", "--tree", "learned")
    assert done.returncode == 0, done.stderr
    assert (done.stderr.count("Learned the tree"), done.stderr.count("Epoch 3/3")) == (1, 2)
    assert purity(w2v.load("vectors.vec")) > 0.95


def test_two_ranks_equal_two_deterministic_threads(corpus):
    assert mpiexec(2, corpus, *QUICK_FLAGS).returncode == 0
    threads = w2v.train(corpus, **QUICK | {"threads": 2, "deterministic": True})
    np.testing.assert_allclose(w2v.load("vectors.vec").matrix, threads.vectors.matrix, atol=1e-3)


@pytest.mark.parametrize("flags", [["--deterministic"], [], ["--threads", 2]])
def test_a_signal_to_one_rank_checkpoints_the_job(corpus, flags):
    stop = "os.kill(os.getpid(), signal.SIGTERM)"
    stopped = mpiexec(2, corpus, *QUICK_FLAGS, *flags, "--checkpoint", "run.w2v", action=stop)
    assert "--resume run.w2v" in stopped.stderr
    assert len(w2v.load_model("run.w2v").epochs) < 3
    assert mpiexec(2, corpus, "--resume", "run.w2v", "-o", "resumed.bin").returncode == 0
    assert purity(w2v.load("resumed.bin")) > 0.95
    if "--threads" not in flags:
        mpiexec(2, corpus, *QUICK_FLAGS, *flags, "-o", "whole.bin")
        assert Path("resumed.bin").read_bytes() == Path("whole.bin").read_bytes()


def test_a_failing_rank_ends_the_job_with_its_error(corpus):
    done = mpiexec(2, corpus, *QUICK_FLAGS, action="raise RuntimeError('the disk caught fire')")
    assert done.returncode != 0
    assert "the disk caught fire" in done.stderr
    done = mpiexec(2, "missing.txt")
    assert done.returncode != 0
    assert "missing.txt: no such file" in done.stderr


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_ranks_that_the_library_cannot_join_are_refused(corpus, variable):
    done = run("train", "--mpi", corpus, env=os.environ | {variable: "4"}, code=1)
    assert "sees each alone" in done.stderr
    assert not os.listdir()


def test_a_rank_uses_the_cores_that_it_was_given():
    low, high, every = set(range(8)), set(range(8, 16)), set(range(16))
    assert share_of_cores(low, [low, high], math.inf) == 8
    assert share_of_cores(low, [low, low, high], math.inf) == 4
    assert share_of_cores(every, [every] * 3, math.inf) == 5
    assert share_of_cores(every, [every] * 2, 6) == 3


@pytest.mark.parametrize("variable", ["PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_ranks_that_would_each_write_the_same_file_are_refused(corpus, monkeypatch, variable):
    monkeypatch.setenv(variable, "2")
    assert "--mpi" in run("train", corpus, code=2).stderr
    assert "--mpi" in run("classic", "-train", corpus, "-output", "v.vec", code=2).stderr
    assert not list(Path().iterdir())
    run("train", corpus, *QUICK_FLAGS, "--no-mpi")
    assert len(w2v.train(corpus, **QUICK).words) == len(w2v.load("vectors.vec"))
