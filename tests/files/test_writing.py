import os
import threading
from pathlib import Path

import pytest

import w2v
from tests.support import random_vectors
from w2v import files


@pytest.mark.parametrize("names", [["a" + "x" * 70, "b" + "x" * 70], ["same", "same"]])
def test_writes_at_the_same_time_never_share_a_partial_file(names):
    both_open = threading.Barrier(2)

    def write(name, content):
        with files.write_atomically(name) as file:
            file.write(content)
            file.flush()
            both_open.wait()
            file.write(content)

    threads = [
        threading.Thread(target=write, args=job) for job in zip(names, [b"1", b"2"], strict=True)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    contents = {Path(name).read_bytes() for name in os.listdir()}
    assert contents <= {b"11", b"22"}
    assert len(contents) == len(set(names))


@pytest.mark.parametrize("failing", [0, 1])
@pytest.mark.parametrize("name", ["k.npy", "k.tsv"])
def test_a_matrix_and_its_words_change_together(name, failing, monkeypatch):
    random_vectors(["old", "words"]).save(name)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    closed = []

    def fail_on_closing(*_):
        closed.append(None)
        if len(closed) > failing:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr("shutil.copymode", fail_on_closing)
    with pytest.raises(w2v.W2VError, match="No space"):
        random_vectors(["new", "ones", "too"]).save(name)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("name", "cause"), [("loop", "symbolic links"), ("x" * 300, "too long"), ("", "empty")]
)
def test_a_name_that_cannot_be_written_is_refused_before_the_work(name, cause):
    os.symlink("loop", "loop")
    with pytest.raises(w2v.W2VError, match=cause):
        files.check_outputs([name])
