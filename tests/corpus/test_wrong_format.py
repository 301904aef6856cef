"""What is plainly not running text is refused, and prose never is."""

from pathlib import Path

import pytest

import w2v
from tests.support import may_warn, random_vectors, run


def tokens(name, content, **settings):
    Path(name).write_text(content)
    return list(w2v.tokenize(name, **settings))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t", '{"t": "one line"}'),
        ("t", '{"t": "a b"}\n\n{"t": "c d"}\n'),
        ("t", '{"t": "' + "long " * 300_000 + '"}\n'),
        ("t.json", '[\n  {\n    "t": "a b"\n  }\n]\n'),
        ("t", 'id,text\n1,"Good, fine"\n2,Bad film\n'),
        ("t.csv", '1,"Good, fine"\n2,"Bad\nfilm"\n'),
        ("t.csv", "id;text\n1;Good, fine\n"),
        ("t.tsv", "pos\tGood, fine\nneg\tBad film\n"),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("tokenize", ["whitespace", "words"])
def test_a_table_without_its_column_is_refused(name, content, tokenize):
    with pytest.raises(w2v.W2VError, match="--text"):
        tokens(name, content, tokenize=tokenize)


def test_lines_that_are_arrays_can_only_be_cut_into_words():
    assert tokens("t", "[1, 2]\n[3, 4]\n", tokenize="words") == [["1", "2"], ["3", "4"]]
    with pytest.raises(w2v.W2VError, match="is JSON"):
        w2v.count_words("t")


def test_piped_json_lines_train_nothing():
    assert "--text" in run("train", input='{"t": "a b c"}\n' * 50, code=1).stderr
    assert not Path("vectors.vec").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "Well, yes\nWell, no\nOh, maybe\n"),
        ("t.csv", "Well, yes\nWell, no\nOh, maybe\n"),
        ("t.csv", "text\nGood, fine\nBad\n"),
        ("t.txt", "It cost 1,000 pounds.\nSome 2,500 came.\nOnly 3,000 left.\n"),
        ("t.tsv", "a\tb\tc\nb\tc\ta\nc\ta\tb\n"),
        ("t.md", '{"title": "A post"}\nIt starts with its metadata.\n'),
        ("t.txt", "[1, 2] are the sources.\nSee them.\n"),
        ("t.txt", "1 2\n3 4 5\n6 7 8\n"),
        ("t.txt", "250.00 401.9 272.4\n401.9 272.4 530.81\n"),
    ],
)
@may_warn("starts as JSON")
def test_prose_and_sequences_are_read(name, content):
    assert tokens(name, content) == [line.split() for line in content.splitlines()]


@pytest.mark.parametrize("format", ["text", "glove", "binary"])
def test_vectors_are_no_corpus(format):
    random_vectors([f"word{n}" for n in range(200)]).save("v", format)
    with pytest.raises(w2v.W2VError, match=r"holds vectors|line 2: byte 0x.. is not valid utf-8"):
        w2v.count_words("v")


@pytest.mark.parametrize(
    "content",
    [
        "ALICE\tHello\nBOB\tHow are you\nALICE\tFine\n",
        "user\titem\ttime\nu1\ttea\t3\nu2\tmilk\t4\n",
        "Well,said he\nNo,said she\nOh,said they\nYes,said I\n",
    ],
)
def test_a_pipe_is_judged_as_a_file_is_and_delimiter_none_settles_it(content):
    Path("t.txt").write_text(content)
    piped, named = run("tokenize", input=content, code=1), run("tokenize", "t.txt", code=1)
    assert piped.stderr.replace("standard input", "t.txt") == named.stderr
    assert "--text" in named.stderr and "--delimiter none" in named.stderr
    assert tokens("t", content, delimiter="none") == [x.split() for x in content.splitlines()]


@pytest.mark.parametrize("more", [0, 1, 50])
def test_one_comma_does_not_make_lines_of_items_a_table(more):
    content = "a b c\nb Paris,TX c\nc a b\n" + "a c b\n" * more
    assert tokens("t", content, items=True) == [line.split() for line in content.splitlines()]
    assert tokens("t", content, items=True, delimiter=",")[:2] == [["a b c"], ["b Paris", "TX c"]]
