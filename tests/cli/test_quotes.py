"""Words that start with a quote, in the rows that commands print."""

import csv
import io
from pathlib import Path

import pytest

from tests.support import random_vectors, run
from w2v.corpus.vocabulary import read_vocabulary
from w2v.tokens import Tokenizer

QUOTED = ['"', '""', '"""', '"open', '"both"', '"""doc"""']
ORDINARY = ["cat", 'shut"', 'a"b', "a,b", "a\\b"]
WORDS = QUOTED + ORDINARY


def csv_rows(text):
    return list(csv.reader(io.StringIO(text), delimiter="\t", strict=True))


def test_csv_cut_and_read_vocab_all_read_a_printed_vocabulary():
    printed = run("vocab", "--min-count", 1, input=" ".join(WORDS)).stdout
    assert dict(csv_rows(printed)) == dict.fromkeys(WORDS, "1")
    assert {f"{word}\t1" for word in ORDINARY} < set(printed.splitlines())
    Path("counts").write_text(printed)
    assert read_vocabulary("counts", Tokenizer()) == dict.fromkeys(WORDS, 1)


@pytest.mark.parametrize(("words", "gap"), [(WORDS, "\t"), (WORDS, " "), (['"""doc"""'], " ")])
def test_a_vocabulary_with_bare_words_keeps_their_quotes(words, gap):
    Path("counts").write_text("".join(f"{word}{gap}7\n" for word in words))
    assert read_vocabulary("counts", Tokenizer()) == dict.fromkeys(words, 7)


def test_printed_words_can_be_piped_back():
    words = ['"', '"open', '"both"', *ORDINARY]
    random_vectors([*words, "start"]).save("v.vec")
    printed = run("similar", "v.vec", "start").stdout
    nearest = [row[1] for row in csv_rows(printed)]
    assert sorted(nearest) == sorted(words)
    cut = "".join(line.split("\t")[1] + "\n" for line in printed.splitlines())
    answers = run("similar", "v.vec", "-k", 1, input=cut).stdout
    assert [row[0] for row in csv_rows(answers)] == nearest
    for listed, expected in ((cut, nearest), ('"""open"\n', ['"open'])):
        Path("among").write_text(listed)
        answers = run("similar", "v.vec", "start", "--among", "among").stdout
        assert [row[1] for row in csv_rows(answers)] == expected
