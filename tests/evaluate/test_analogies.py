from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import w2v
from tests.support import may_warn, random_vectors, run
from w2v.evaluate.questions import read_questions

GOOGLE = datapath("questions-words.txt")
ROYALS = w2v.Vectors(
    ["man", "woman", "king", "queen", "pear"],
    [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [-1, -1, 0]],
)
CLEAN = ": royals\nman woman king queen\nking queen man woman\nman king queen pear\n"


def score(text, vectors=ROYALS, **options):
    Path("questions.txt").write_bytes(text.encode())
    scores = w2v.evaluate_analogies(vectors, "questions.txt", **options)
    return scores.correct, scores.answered, scores.total


@pytest.fixture(scope="module")
def half_right(tmp_path_factory):
    """Vectors that answer many of Google's questions, with case variants, among 3,000 others."""
    generator, rows = np.random.default_rng(0), {}
    for _, questions in read_questions(GOOGLE):
        relation = generator.normal(size=24)
        for a, b, _, _ in questions:
            rows.setdefault(
                b,
                rows.setdefault(a, generator.normal(size=24))
                + relation
                + 0.6 * generator.normal(size=24),
            )
    rows |= {
        word.upper(): row + 0.3 * generator.normal(size=24) for word, row in list(rows.items())[::3]
    }
    rows |= {f"other{i}": generator.normal(size=24) for i in range(3000)}
    words = generator.permutation(list(rows)).tolist()
    path = tmp_path_factory.mktemp("vectors") / "v.bin"
    w2v.Vectors(words, [rows[word] for word in words]).save(path)
    return w2v.load(path), KeyedVectors.load_word2vec_format(path, binary=True)


@pytest.mark.parametrize(("top", "case_sensitive"), [(300_000, False), (3000, False), (3500, True)])
def test_counts_equal_gensim_s(half_right, top, case_sensitive):
    ours = w2v.evaluate_analogies(half_right[0], GOOGLE, top=top, case_sensitive=case_sensitive)
    theirs = half_right[1].evaluate_word_analogies(GOOGLE, top, not case_sensitive)[1]
    counts = [
        (section.correct, section.answered - section.correct) for section in [*ours.sections, ours]
    ]
    assert counts == [(len(section["correct"]), len(section["incorrect"])) for section in theirs]
    assert 0.1 < ours.accuracy < 0.9
    assert (ours.total, ours.semantic.total, ours.syntactic.total) == (19_544, 8869, 10_675)


def test_3cosmul_equals_gensim_s_most_similar_cosmul(half_right):
    ours, theirs = half_right
    questions = [q for _, section in read_questions(GOOGLE) for q in section[::25]]
    right = sum(theirs.most_similar_cosmul([b, c], [a], 1)[0][0] == d for a, b, c, d in questions)
    text = "\n".join(map(" ".join, questions))
    assert score(text, ours, method="mul", case_sensitive=True)[0] == right
    assert score(text, ours, method="add", case_sensitive=True)[0] != right


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", " \r\n\r\n"),
        *(
            CLEAN.replace(" ", mark).replace(f":{mark}royals", f": royals{mark * 3}")
            for mark in "\t,;"
        ),
        CLEAN.replace(" ", ", ").replace(":,", ":"),
        "# by me\n" + CLEAN + "# the end",
        "My own analogy questions\n" + CLEAN,
        CLEAN.removeprefix(": royals\n"),
        CLEAN.replace(": royals", "word1 word2 word3 word4"),
        CLEAN.replace(": royals", "a b c d").replace(" ", ","),
        CLEAN.upper(),
    ],
)
@may_warn("taken as a heading")
def test_files_as_people_save_them_score_alike(text):
    assert score(text) == (2, 3, 3)


@may_warn("taken as a heading")
def test_pairs_expand_into_questions():
    assert score(": sex\nman woman\nking queen\nboy girl\n") == (2, 2, 6)
    assert score("Male,Female\nman,woman\nking,queen\n") == (2, 2, 2)


def test_coverage_is_kept_apart_from_accuracy():
    assert score("man woman king queen\n" + "man woman duke duchess\n" * 9) == (1, 1, 10)
    with pytest.raises(w2v.W2VError, match="none of the 1 questions"):
        score("man woman duke duchess\n")


def test_a_short_line_is_named():
    with pytest.raises(w2v.W2VError, match="line 5: expected four words"):
        score(CLEAN + "man woman king\n")


def test_identical_vectors_answer_nothing():
    assert score(CLEAN, w2v.Vectors(ROYALS.words, np.ones((5, 3))))[0] == 0


def test_the_built_in_set_has_a_dozen_relations():
    scores = w2v.evaluate_analogies(random_vectors(["man", "woman", "boy", "girl"]))
    assert len(scores.sections) >= 12
    assert (scores.name, scores.answered) == ("builtin", 2)


@pytest.mark.parametrize("row", range(5))
def test_nan_is_never_a_right_answer(row):
    matrix = ROYALS.matrix.copy()
    matrix[row, 0] = np.nan
    assert score(CLEAN, w2v.Vectors(ROYALS.words, matrix))[0] == 0


@pytest.mark.filterwarnings("error::w2v.W2VWarning")
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("sep", ",\t")
@pytest.mark.parametrize(
    "names", ["type word1 word2 word3 target", "Category a b c d", "section word_1 word_2"]
)
def test_a_column_may_give_the_section(names, sep, index):
    rows = ["young dog pup cat kitten", "sex man woman king queen", "young cow calf hen chick"]
    names = names.split()
    frame = pd.DataFrame([row.split()[: len(names)] for row in rows], columns=names)
    frame.to_csv("q", sep=sep, index=index)
    found = [(name, [*map(" ".join, questions)]) for name, questions in read_questions("q")]
    if len(names) == 3:
        assert found == [("young", ["dog pup cow calf", "cow calf dog pup"]), ("sex", [])]
    else:
        young = ["dog pup cat kitten", "cow calf hen chick"]
        assert found == [("young", young), ("sex", ["man woman king queen"])]


def test_one_question_under_a_header_with_a_section():
    Path("q").write_text(",type,word1,word2,word3,target\n0,young,dog,pup,cat,kitten\n")
    assert read_questions("q") == [("young", [("dog", "pup", "cat", "kitten")])]


@pytest.mark.parametrize("method", ["add", "mul"])
def test_the_wrong_answers_are_gensim_s(method):
    words = [f"w{n}" for n in range(40)]
    vectors, kv = random_vectors(words, 3), KeyedVectors(3)
    kv.add_vectors(words, vectors.matrix)
    ask = kv.most_similar if method == "add" else kv.most_similar_cosmul
    generator = np.random.default_rng(0)
    questions = [generator.choice(words, 4, replace=False).tolist() for _ in range(150)]
    Path("q.txt").write_text(": all\nw1 w2 w3 unknown\n" + "\n".join(map(" ".join, questions)))
    given = [(*q, ask([q[1], q[2]], [q[0]], topn=1)[0][0]) for q in questions]
    expected = [("all", *each) for each in given if each[3] != each[4]]
    scores = w2v.evaluate_analogies(vectors, "q.txt", method=method, errors=True)
    assert scores.errors == expected and 0 < scores.correct == 150 - len(expected)
    vectors.save("v.vec")
    printed = run("eval", "analogies", "v.vec", "q.txt", "--method", method, "--errors").stdout
    assert printed.splitlines() == list(map("\t".join, expected))
