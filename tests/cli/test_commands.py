import json
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.support import QUICK_FLAGS, run, topic_of


def rows(*arguments, **options):
    return [line.split("\t") for line in run(*arguments, **options).stdout.splitlines()]


def test_similar_answers_the_rest_of_a_stream_after_an_unknown_word(model_file):
    done = run("similar", model_file, "-k", 2, input="\ufeffSea1\r\nmuzic1\n\nfarm1", code=1)
    answers = [line.split("\t") for line in done.stdout.splitlines()]
    assert [(query, topic_of(word)) for query, word, _ in answers] == [("Sea1", "sea")] * 2 + [
        ("farm1", "farm")
    ] * 2
    assert "music1" in done.stderr
    assert len(rows("similar", model_file, "--all", "-k", 3)) == 72 * 3


def test_embed_keeps_rows_in_step_with_lines(model_file):
    found = np.array(
        rows("embed", model_file, input="sea1 sea2\nnothing known\n\nfarm1\n"), np.float32
    )
    vectors = w2v.load(model_file)
    np.testing.assert_allclose(
        found, [vectors.embed("sea1 sea2"), [0] * 16, [0] * 16, vectors["farm1"]], rtol=1e-6
    )


@pytest.mark.parametrize(
    ("arguments", "key"),
    [
        (["similar", "sea1"], "results"),
        (["analogy", "sea0", "sea1", "farm0"], "answers"),
        (["info"], "config"),
        (["cluster", "-k", 3], "classes"),
    ],
)
def test_json_is_one_document(model_file, arguments, key):
    assert json.loads(run(arguments[0], model_file, *arguments[1:], "--json").stdout)[key]


def test_eval_commands_print_their_fields(corpus, held_out):
    run("train", corpus, *QUICK_FLAGS, "--loss", "adaptive", "-o", "m.w2v")
    Path("pairs.csv").write_text("sea0,sea1,9\nsea0,farm1,1\nsky2,court1,2\nsea0,x,5\n")
    similarity = json.loads(run("eval", "similarity", "m.w2v", "pairs.csv", "--json").stdout)
    assert (similarity["answered"], similarity["total"], similarity["pearson"] > 0.9) == (
        3,
        4,
        True,
    )
    assert float(dict(rows("eval", "perplexity", "m.w2v", held_out))["perplexity"]) < 13
    table = rows("compare", corpus, *QUICK_FLAGS, "--losses", "ns,hs", "--plot", "p.png")
    assert [(row[0], 9 < float(row[4]) < 14) for row in table] == [("ns", True), ("hs", True)]
    sized = rows("compare", corpus, *QUICK_FLAGS, "--losses=ns", "--max-vocab=9", "--max-vocab=99")
    assert (len(table[0]), [row[6] for row in sized], float(sized[0][7]) > 0) == (
        6,
        ["9", "72"],
        True,
    )


def test_tokenize_vocab_and_phrases_agree():
    text = "New York, New York!\n...\nThe big apple.\n" * 6
    reading = ["--tokenize", "words", "--lowercase"]
    assert run("tokenize", *reading, input=text).stdout == "new york new york\nthe big apple\n" * 6
    assert rows("vocab", *reading, "--max-vocab", 3, input=text) == [
        ["new", "12"],
        ["york", "12"],
        ["apple", "6"],
    ]
    Path("stop.txt").write_text("The\r\n")
    learning = ["--scoring", "npmi", "--stop-words", "stop.txt", "--save", "p.tsv"]
    assert (
        run("phrases", *reading, *learning, input=text).stdout
        == "new_york new_york\nthe big_apple\n" * 6
    )
    assert run("phrases", "--apply", "p.tsv", input="a big apple\n").stdout == "a big_apple\n"


def test_classic_has_word2vec_c_s_defaults(corpus):
    run(
        "classic",
        "-train",
        corpus,
        "-output",
        "out",
        "-size",
        16,
        "-threads",
        1,
        "-binary",
        1,
        "-save-vocab",
        "v.txt",
    )
    same = {"arch": "cbow", "lr": 0.05, "sample": 1e-3, "epochs": 5, "center": False}
    assert w2v.info("out")["format"] == "binary"
    assert np.array_equal(
        w2v.load("out").matrix, w2v.train(corpus, dim=16, threads=1, **same).vectors.matrix
    )

    for negatives, loss in ((5, "hs+ns"), (0, "hs")):
        flags = ["-hs", 1, "-negative", negatives, "-size", 16, "-threads", 1]
        run("classic", "-train", corpus, "-output", "out.vec", *flags)
        alike = w2v.train(corpus, loss=loss, weight_decay=0, dim=16, threads=1, **same)
        assert np.array_equal(w2v.load("out.vec").matrix, alike.vectors.matrix)

    flags = ["-cbow", 0, "-hs", 1, "-classes", 6, "-read-vocab", "v.txt", "-sample", 0, "-debug", 0]
    done = run("classic", "-train", corpus, "-output", "classes.txt", *flags)
    assert not done.stderr
    lines = [line.split(" ") for line in Path("classes.txt").read_text().splitlines()]
    assert len({(topic_of(word), number) for word, number in lines}) == 6
