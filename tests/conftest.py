import gc
import signal

import pytest

import w2v
from tests.support import QUICK, topic_lines, write_lines

gc.set_threshold(200_000)  # as the command does: collecting took a third of each compile


@pytest.fixture(scope="session", autouse=True)
def hearing_ctrl_c():
    """A shell's background job starts with SIGINT ignored, and so would our child processes."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("corpus") / "topics.txt", topic_lines())


@pytest.fixture(scope="session")
def held_out(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("corpus") / "held.txt", topic_lines(200, seed=1))


@pytest.fixture(scope="session")
def model_file(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "topics.w2v"
    w2v.train(corpus, output=path, lowercase=True, **QUICK)
    return path


@pytest.fixture(scope="session")
def news_vectors(tmp_path_factory):
    """Vectors of real text, with words in both cases."""
    from gensim.test.utils import datapath  # the kernels' tests also run where gensim cannot

    path = tmp_path_factory.mktemp("news") / "news.vec"
    w2v.train(
        datapath("lee_background.cor"),
        output=path,
        tokenize="words",
        min_count=2,
        dim=32,
        threads=1,
    )
    return path
