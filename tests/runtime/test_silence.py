"""Work that is a part of something larger says nothing, and silences nobody else."""

import logging
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import w2v
from tests.support import QUICK, topic_lines
from w2v.runtime.errors import warn
from w2v.runtime.progress import log, silenced
from w2v.runtime.threads import map_in_order


def say(message):
    log.info(message)
    warn(message)


@pytest.fixture
def heard(caplog, monkeypatch):
    """The summaries and the warnings so far."""
    monkeypatch.setattr(log, "propagate", True)
    caplog.set_level(logging.INFO, "w2v")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", w2v.W2VWarning)
        yield lambda: (caplog.messages, [str(each.message) for each in caught])


def test_silences_that_overlap_in_two_threads_touch_no_third_and_end(heard):
    def hold(entered, may_leave):
        with silenced():
            entered.set()
            may_leave.wait(10)
            say("inside")

    events = [(threading.Event(), threading.Event()) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        jobs = []
        for entered, may_leave in events:
            jobs.append(pool.submit(hold, entered, may_leave))
            entered.wait(10)
        say("during")
        for job, (_, may_leave) in zip(jobs, events, strict=True):
            may_leave.set()
            job.result()
    say("after")
    assert heard() == (["during", "after"], ["during", "after"])


def test_workers_are_as_silent_as_their_caller(heard):
    with silenced(), silenced(False):
        list(map_in_order(say, ["silent"]))
    list(map_in_order(say, ["loud"]))
    assert heard() == (["loud"], ["loud"])


def test_a_study_silences_its_trainings_but_not_its_caller(heard):
    class Talking(w2v.Progress):
        def start(self, stage, total, unit):
            self.stage = stage

        def update(self, done, **figures):
            if self.stage == "training":
                say("caller")

    w2v.measure(topic_lines(100), pair=("sea0", "sea1"), runs=10, progress=Talking(), **QUICK)
    summaries, warned = heard()
    assert warned == ["caller"] * 12
    assert summaries.count("caller") == 12 and not any("Epoch" in line for line in summaries)
