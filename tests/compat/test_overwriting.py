"""A command that reads stdin, while the file that it has mapped is replaced."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import w2v
from tests.support import QUICK, W2V, topic_lines

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows locks a mapped file")


@pytest.fixture(scope="module")
def models():
    return [w2v.train(topic_lines(), items=True, **QUICK | {"dim": 256}, seed=n) for n in (1, 2)]


def ask_twice(arguments, between, query="sea1\n"):
    """The first answer; and after `between`, the second, the messages and the exit status."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*W2V, *arguments.split()], text=True, **pipes) as process:
        process.stdin.write(query)
        process.stdin.flush()
        first = process.stdout.readline()
        between()
        second, messages = process.communicate(query)
    assert first
    return first, second, messages, process.returncode


@pytest.mark.parametrize("is_cut", [False, True], ids=["copied over", "cut short"])
@pytest.mark.parametrize(
    "arguments",
    [
        "recommend model.w2v -k 1",
        "similar live.w2v -k 1",
        "similar old.vec -k 1 --in live.w2v",
        "embed live.w2v",
        "embed live.npy",
    ],
)
def test_overwritten_in_place(models, arguments, is_cut):
    path = Path(next(name for name in arguments.split() if name.endswith((".w2v", ".npy"))))
    old, new = models if path.stem == "model" else (model.vectors for model in models)
    old.save("old.vec")
    old.save(path)
    new.save(other := "new" + path.suffix)
    _, second, messages, status = ask_twice(
        arguments, lambda: path.write_bytes(b"" if is_cut else Path(other).read_bytes())
    )
    assert (second, status) == ("", 1)
    assert messages.count(f"{path} was overwritten") == 1 and "Traceback" not in messages


@pytest.mark.parametrize(("suffix", "replace"), [(".w2v", os.replace), (".vec", shutil.copy)])
def test_it_goes_on_after_a_rename_or_with_a_file_that_it_read_whole(models, suffix, replace):
    names = "new" + suffix, "live" + suffix
    for model, name in zip(models, names, strict=True):
        model.vectors.save(name)
    first, second, _, status = ask_twice(f"embed {names[1]}", lambda: replace(*names))
    assert (second, status) == (first, 0)
