"""--paragraphs reads hard-wrapped text as it would the same text with a paragraph to a line."""

import re
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.support import QUICK, QUICK_FLAGS, labelled_topics, may_warn, run, topic_lines
from w2v.corpus.sources import unwrapped

LINES = [" ".join(line) for line in topic_lines(600)]


def wrap(lines, end="\n"):
    text = "\n \t\n\n".join(textwrap.fill(line, 24) for line in lines)
    return f"\n\n{text}".replace("\n", end)


@pytest.fixture(autouse=True)
def texts(in_own_folder):
    labelled = [f"__label__{label} {text}" for text, label in labelled_topics(300)]
    for folder, write in (("plain", "\n".join), ("wrapped", lambda lines: wrap(lines, "\r\n"))):
        Path(folder).mkdir()
        for name, lines in (("a", LINES[:300]), ("b", LINES[300:]), ("labelled", labelled)):
            Path(folder, name).write_bytes(write(lines).encode())


@given(st.lists(st.text("ab \n\t\f", max_size=6), max_size=8))
def test_wherever_the_blocks_are_cut(blocks):
    paragraphs = re.split(r"\n\s*\n", "".join(blocks).strip())
    found = "".join(unwrapped(blocks)).split("\n")
    assert found.pop() == ""
    assert [line.split() for line in found] == [each.split() for each in paragraphs if each]


STUDY = ["--dim", 8, "--epochs", 1, "--threads", 1, "--sample", 0]


@pytest.mark.parametrize(
    "command",
    [
        ["train", "a", "b", "-o", "-", *QUICK_FLAGS],
        ["tokenize", "a", "b"],
        ["vocab", "a"],
        ["phrases", "a", "--threshold", 3],
        ["measure", "a", "--pair", "sea1", "sea2", "--runs", 2, *STUDY],
        ["diff", "a", "b", "--controls", 3, *STUDY],
    ],
    ids=lambda command: command[0],
)
def test_each_command(command):
    expected = run(*command, cwd="plain").stdout
    assert run(*command, "--paragraphs", cwd="wrapped").stdout == expected != ""


def test_compare():
    settings = {"losses": ["hs"], **QUICK, "questions": "q.txt"}
    Path("q.txt").write_text(": s\nsea0 sea1 sky0 sky1\n")
    (plain,) = w2v.compare("plain/a", **settings)
    assert w2v.compare("wrapped/a", paragraphs=True, **settings)[0].perplexity == plain.perplexity


def test_held_out_text_is_read_as_the_corpus_was_unless_told_otherwise():
    w2v.train("wrapped/a", loss="hs", paragraphs=True, output="m.w2v", **QUICK)
    plain = run("eval", "perplexity", "m.w2v", "plain/b", "--no-paragraphs").stdout
    assert run("eval", "perplexity", "m.w2v", "wrapped/b").stdout == plain
    assert "one paragraph" in run("eval", "perplexity", "m.w2v", "plain/b").stderr
    assert w2v.train("wrapped/b", init="m.w2v").corpus["lines"] == 300


def test_a_classifier_s_documents():
    settings = {"epochs": 2, "threads": 1}
    plain = w2v.supervised("plain/labelled", **settings)
    wrapped = w2v.supervised("wrapped/labelled", paragraphs=True, **settings)
    assert np.array_equal(plain.weights["input"], wrapped.weights["input"])
    expected = w2v.evaluate_labels(plain, "plain/labelled")
    assert w2v.evaluate_labels(plain, "wrapped/labelled", paragraphs=True) == expected
    assert w2v.evaluate_labels(wrapped, "wrapped/labelled") == expected
    assert w2v.evaluate_labels(wrapped, "plain/labelled", paragraphs=False) == expected
    with pytest.raises(w2v.W2VError, match="document on each line"):
        w2v.evaluate_labels(wrapped, "plain/labelled")


@may_warn("only 2 runs")
def test_a_cell_s_paragraphs_are_sequences_of_one_document(caplog):
    books = [wrap(LINES[start : start + 20], "\r\n") for start in range(0, 600, 20)]
    pd.DataFrame({"body": books, "era": "old"}).to_csv("books.csv")
    for corpus, more in ((w2v.Texts(books), {}), ("books.csv", {"text": "body"})):
        assert list(map(" ".join, w2v.tokenize(corpus, paragraphs=True, **more))) == LINES
    for by in (None, "era"):
        caplog.clear()
        with caplog.at_level("INFO", "w2v"):
            settings = {"text": "body", "by": by, "paragraphs": True, "runs": 2}
            w2v.measure("books.csv", pair=("sea1", "sea2"), **settings, **QUICK)
        assert ": 30 documents" in caplog.text


def test_it_is_not_for_items():
    with pytest.raises(w2v.SettingsError, match="running text"):
        w2v.train("wrapped/a", items=True, paragraphs=True)
