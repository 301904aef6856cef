"""What the summary says of raw text, and does not say of any other."""

import re
import textwrap
from pathlib import Path

import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import may_warn, run, topic_lines

NEWS = datapath("lee_background.cor")
BRIEF = {"dim": 4, "epochs": 1, "min_count": 2}

pytestmark = may_warn("collapsed")


@pytest.fixture
def summary(caplog):
    def train(corpus, **settings):
        caplog.clear()
        with caplog.at_level("INFO", "w2v"):
            w2v.train(corpus, **BRIEF | settings)
        return caplog.text

    return train


def test_the_shares_are_those_of_the_vocabulary(summary):
    words = list(w2v.count_words(NEWS, min_count=2))
    attached = sum(word.strip(".,;:!?'\"()[]") not in ("", word) for word in words)
    recased = sum(
        word.isalpha() and word != word.lower() and word.lower() in words for word in words
    )
    said = summary(NEWS)
    assert re.findall(r"(\d+%) (?:has punct|differs)", said) == [
        f"{count / len(words):.0%}" for count in (attached, recased)
    ]
    assert "pass --tokenize words --lowercase," in said and "--paragraphs" not in said


def test_only_what_is_left_to_do_is_named(summary):
    assert "pass --tokenize words," in summary(NEWS, lowercase=True)
    assert "pass --lowercase," in summary(NEWS, tokenize="words")
    assert "raw text" not in summary(NEWS, tokenize="words", lowercase=True)


def test_codes_and_items_are_not_raw_text(summary):
    assert "raw text" not in summary(
        [[f"<{word.title()}>" for word in each] for each in topic_lines()]
    )
    assert "raw text" not in summary(
        map(str.split, Path(NEWS).read_text().splitlines()), items=True
    )


@pytest.mark.parametrize("marked", ["#{}", "{}@@", "-{}", "{}.1"])
def test_nor_are_hashtags_pieces_and_signs(summary, marked):
    assert "raw text" not in summary([[*line, *map(marked.format, line)] for line in topic_lines()])


def test_hard_wrapped_lines(summary):
    Path("book.txt").write_text(
        "\n\n".join(map(textwrap.fill, Path(NEWS).read_text().splitlines()))
    )
    assert "Try --paragraphs" in summary("book.txt")
    assert "Try --paragraphs" not in summary("book.txt", paragraphs=True)


def test_measure_suggests_the_spelling_that_is_there():
    done = run("measure", NEWS, "--pair", "palestinian", "leader", "--runs", 2, "--epochs", 1)
    assert "Close spellings: Palestinian" in done.stdout and "raw text" in done.stderr
