"""Streams, exit codes and help, with w2v as its own process."""

import gzip
import json
import os
import pty
import subprocess
from pathlib import Path

import click
import pytest

import w2v
from tests.support import QUICK_FLAGS, W2V, imported_by, run
from w2v.cli.main import cli


def on_a_terminal(*arguments):
    controller, terminal = pty.openpty()
    subprocess.run(["stty", "cols", "120", "rows", "40"], stdin=terminal, check=True)
    process = subprocess.Popen(
        [*W2V, *map(str, arguments)], stdin=terminal, stdout=terminal, stderr=terminal
    )
    os.close(terminal)
    shown = b""
    with pytest.raises(OSError), open(controller, "rb", buffering=0) as screen:
        while block := screen.read(4096):
            shown += block
        raise OSError  # where the end of a terminal is not one already
    return process.wait(), shown.decode()


def test_help_needs_no_numpy_and_a_query_no_compiler(model_file):
    assert not {"numpy", "llvmlite"} & imported_by("train", "--help")
    assert {"numpy", "llvmlite"} & imported_by("similar", model_file, "sea1") == {"numpy"}


def test_every_command_s_help_has_an_example():
    for name, command in [*cli.commands.items(), *cli.commands["eval"].commands.items()]:
        assert "Example: w2v" in command.get_help(click.Context(command, info_name=name))
    assert run("--version").stdout == f"w2v {w2v.__version__}\n"


def test_help_is_in_sections_with_the_common_settings_first():
    common, rest = run("train", "--help").stdout.split("Model and optimisation:")
    assert "Initial learning rate" in common.partition("Common settings:")[2]
    assert "--cutoffs" in rest and "--cutoffs" not in common
    listing = run("--help").stdout.partition("Train and evaluate:")[2]
    assert all(f"\n  {name} " in listing for name in cli.commands)


def test_shell_completion():
    asking = {
        "_W2V_COMPLETE": "bash_complete",
        "COMP_WORDS": "w2v train --loss a",
        "COMP_CWORD": "3",
    }
    assert run(env=os.environ | asking).stdout == "plain,adaptive\n"


def test_train_and_eval_join_by_default_file_and_by_pipe(corpus):
    Path("q.txt").write_text("sea0 farm0 sea1 farm1\nsea0 sea1 x y\n")
    assert run("train", "--loss", "hs", corpus, *QUICK_FLAGS).stdout == ""
    piped = run(
        "train",
        "-o",
        "-",
        "--loss",
        "hs",
        "-q",
        *QUICK_FLAGS,
        input=gzip.compress(corpus.read_bytes()),
    )
    assert (piped.stdout, piped.stderr) == (Path("vectors.vec").read_bytes(), b"")
    scores = json.loads(run("eval", "analogies", "-", "q.txt", "--json", input=piped.stdout).stdout)
    assert (scores["answered"], scores["total"], len(scores["sections"])) == (1, 2, 1)
    assert "builtin" in run("eval", "analogies", code=1).stderr


def test_output_to_a_device_or_a_fifo(model_file):
    assert run("convert", model_file, "/dev/stdout").stdout.startswith("72 16\n")
    os.mkfifo("fifo")
    with subprocess.Popen(["cat", "fifo"], stdout=subprocess.PIPE) as reader:
        run("convert", model_file, "fifo", "--format", "binary")
        assert reader.stdout.read().startswith(b"72 16\n")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["train", "missing.txt"], 1, "missing.txt"),
        (["train", "--dim", "0", "x"], 2, "--dim"),
        (["train", "--loss", "hs", "--negative", "5", "x"], 2, "--negative needs --loss ns"),
        (["train"], 1, "empty"),
        (["eval", "analogies"], 1, "vectors.vec"),
        (["similar", "-"], 2, "stdin"),
    ],
)
def test_exit_codes(arguments, code, message):
    done = run(*arguments, code=code)
    assert done.stdout == ""
    assert message in done.stderr


@pytest.mark.parametrize("arguments", [["similar", "--all"], ["convert", "-"], ["info"]])
def test_a_closed_pipe_ends_quietly(model_file, arguments):
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [*W2V, "-q", arguments[0], model_file, *arguments[1:]]
    done = subprocess.run(command, stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_terminal_gets_bars_and_tables(corpus, model_file):
    code, shown = on_a_terminal("train", corpus, *QUICK_FLAGS)
    assert code == 0
    assert "training:" in shown
    assert "words/s" in shown
    assert on_a_terminal("similar", model_file, "sea1")[1].split()[:3] == [
        "query",
        "word",
        "cosine",
    ]
    assert on_a_terminal("train")[0] == 2


@pytest.mark.parametrize(("command", "fields"), [(["similar", "-k", "1"], 3), (["embed"], 16)])
def test_a_line_is_answered_before_the_next_is_typed(model_file, command, fields):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"}
    with subprocess.Popen([*W2V, *command, model_file], env=environment, **pipes) as process:
        for word in ("sea1", "farm1"):
            process.stdin.write(word + "\n")
            assert len(process.stdout.readline().split("\t")) == fields


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train x -o a.vec --output b.vec", "--output takes one value"),
        ("train x --item a --item=b", "--item takes one value, but was given 'a' and 'b'"),
        ("-q eval next-item m --train a x --train b", "--train takes one value"),
        ("classic -train x -train y", "-train takes one value"),
    ],
)
def test_no_file_or_column_is_dropped_by_repeating_its_option(arguments, message):
    assert message in run(*arguments.split(), code=2).stderr


def test_a_later_setting_overrides_an_earlier_one_and_says_so(corpus):
    done = run("vocab", corpus, "--max-vocab", 9, "--max-vocab", 3, "-q")
    assert len(done.stdout.splitlines()) == 3
    assert "--max-vocab takes one value, but was given '9' and '3'. The last" in done.stderr


def test_the_same_value_twice_is_no_error(corpus):
    flags = ["--max-vocab", 3, "--max-vocab", "03", "-q", "-q"]
    assert len(run("vocab", corpus, *flags).stdout.splitlines()) == 3
