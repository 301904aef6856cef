"""Closed pipes, full devices and odd arguments lose nothing, and give no traceback."""

import os
import subprocess
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import w2v
from tests.cli.test_conventions import on_a_terminal
from tests.support import QUICK_FLAGS, W2V, may_warn, random_vectors, run
from w2v.cli.main import cli


def shell(arguments, redirection):
    """Descriptor 9 is a pipe that nobody reads."""
    read_end, write_end = os.pipe()
    os.close(read_end)
    script = f'"$@" 9>&{write_end} {redirection}'
    command = ["bash", "-c", script, "-", *W2V, *map(str, arguments)]
    done = subprocess.run(command, pass_fds=[write_end], capture_output=True, text=True)
    os.close(write_end)
    assert "Traceback" not in done.stderr
    assert "Exception" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("flags", "redirection", "code"),
    [
        ([], "2>&9", 0),
        ([], "2>/dev/full", 0),
        ([], "2>&- >&- <&-", 0),
        (["--save-vocab", "-"], ">&9", 0),
        (["--save-vocab", "/dev/full"], "", 1),
        (["--save-vocab", "/dev/fd/9"], "", 1),
        (["--save-vocab", "-"], ">&-", 1),
    ],
)
def test_trouble_with_a_side_output_loses_no_other(corpus, flags, redirection, code):
    arguments = ["train", corpus, *QUICK_FLAGS, "-o", "o.vec", "--report", "r.json", *flags]
    assert shell(arguments, redirection).returncode == code
    assert (len(w2v.load("o.vec")), Path("r.json").exists()) == (72, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["train", "-o", "-", *QUICK_FLAGS, "--report"],
        ["phrases", "--save"],
        ["compare", "--losses", "ns", *QUICK_FLAGS, "--plot"],
        ["classic", "-output", "-", "-size", 4, "-save-vocab"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_with_stdout_closed_status_0_still_means_that_named_files_were_written(corpus, arguments):
    source = ["-train", corpus] if arguments[0] == "classic" else [corpus]
    assert shell([*arguments, "named.svg", *source], ">&9").returncode == 0
    assert Path("named.svg").exists()


@pytest.mark.parametrize("command", ["train", "vocab", "similar", "embed"])
def test_a_closed_stdin_is_an_error(model_file, command):
    done = shell([command, model_file][: 1 + (command in ("similar", "embed"))], "<&-")
    assert done.returncode == 1
    assert "standard input" in done.stderr


def test_escape_sequences_in_words_are_shown_on_a_terminal_and_kept_in_a_pipe():
    word = "\x1b]0;title\x07\x9b2J"
    random_vectors(["a", word]).save("v.vec")
    Path("c.txt").write_text(f"{word} {word}\n")
    for arguments in (
        ["similar", "v.vec", "a"],
        ["similar", "v.vec", "a", "--json"],
        ["similar", "v.vec", word[1:]],
        ["analogy", "v.vec", "a", "a", word[1:]],
        ["convert", "v.vec", "-"],
        ["tokenize", "c.txt"],
    ):
        shown = on_a_terminal(*arguments)[1]
        assert "title" in shown
        assert not {"\x1b", "\x07", "\x9b"} & set(shown)
    assert word in run("similar", "v.vec", "a").stdout


@may_warn("")  # of anything that such a number leads to
def test_a_huge_number_in_any_option_is_taken_or_refused(corpus, held_out, model_file):
    Path("q.txt").write_text("sea0 sea1 farm0 farm1\n")
    training = [corpus, *QUICK_FLAGS, "--loss", "adaptive"]
    commands = {
        ("train",): training,
        ("similar",): [model_file, "sea0"],
        ("recommend",): [model_file, "sea0"],
        ("cluster",): [model_file, "-k", 2],
        ("convert",): [model_file, "out.vec"],
        ("plot",): [model_file, "sea0", "-o", "p.svg"],
        ("phrases",): [corpus],
        ("vocab",): [corpus],
        ("eval", "analogies"): [model_file, "q.txt"],
        ("eval", "next-item"): [model_file, held_out],
    }
    for names, arguments in commands.items():
        command = cli.commands[names[0]]
        command = command.commands[names[1]] if names[1:] else command
        for option in command.params:
            if isinstance(option, click.Option) and not option.is_flag:
                line = [*names, *map(str, arguments), option.opts[0], "9" * 20]
                result = CliRunner().invoke(cli, line, catch_exceptions=False)
                assert result.exit_code == 0 or "Error: " in result.output, line
                Path("9" * 20).unlink(missing_ok=True)
