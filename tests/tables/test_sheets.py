"""Questions, rated pairs, vocabularies and phrases, in the layouts of public sets and of pandas."""

from pathlib import Path

import pandas as pd
import pytest

import w2v
from tests.support import QUICK, may_warn, run
from w2v.corpus.vocabulary import read_vocabulary
from w2v.evaluate.questions import read_questions
from w2v.tokens import Tokenizer

VERBS = w2v.Vectors(["go", "run", "walk", "sit"], [[1, 0], [1, 0.2], [1, 1], [0, 1]])
RATED = [("go", "run", 8.5), ("go", "walk", 6.1), ("go", "sit", 1.2)]
SAVINGS = [
    {"sep": sep, "index": index, "header": header}
    for sep in ",\t; "
    for index in (True, False)
    for header in (True, False)
]


def saved(text, name="table.txt"):
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize(
    "text",
    [
        "go\trun\tV\t8.5\tSYN\ngo\twalk\tV\t6.1\tNONE\ngo\tsit\tV\t1.2\tANT\n",
        ",similarity,word1,word2\n0,8.5,go,run\n1,6.1,go,walk\n2,1.2,go,sit\n3,,,\n",
        "8.5 go run\n6.1 go walk\n1.2 go sit\n",
        "pos,word1,word2,sim\nV,go,run,8.5\nV,go,walk,6.1\nV,go,sit,1.2\n",
        "score,a,b,sd\n8,go,run,0.1\n6,go,walk,0.2\n1,go,sit,0.3\n",
        '"a" "b" "r"\n"1" "go" "run" 8.5\n"2" "go" "walk" 6.1\n"3" "go" "sit" 1.2\n',
        ",Unnamed: 0,a,b,r\n0,9,go,run,8.5\n1,4,go,walk,6.1\n2,5,go,sit,1.2\n",
        ",,,\n,go,run,8.5\n,go,walk,6.1\n,go,sit,1.2\n",
        *(pd.DataFrame(RATED).to_csv(**saving) for saving in SAVINGS),
    ],
)
@may_warn("taken as a heading")
def test_the_ratings_are_found(text):
    scores = w2v.evaluate_similarity(VERBS, saved(text))
    assert (scores.spearman, scores.total) == (pytest.approx(1), 3)


def test_of_several_numbers_it_says_which_it_used_and_another_can_be_chosen():
    rows = "go,run,1,5,9\ngo,walk,2,9,6\ngo,sit,3,1,1\n"
    saved("word1,word2,mean(trimmed),r1,mean\n" + rows)
    VERBS.save("v.vec")
    done = run("eval", "similarity", "v.vec", "table.txt")
    assert "column 'mean'" in done.stderr
    assert "spearman\t1.0000" in done.stdout
    chosen = run("eval", "similarity", "v.vec", "table.txt", "--score", "mean(trimmed)")
    assert "spearman\t-1.0000" in chosen.stdout
    with pytest.raises(w2v.W2VError, match="--score"):
        w2v.evaluate_similarity(VERBS, saved(rows))
    assert w2v.evaluate_similarity(VERBS, "table.txt", score=4).spearman == pytest.approx(0.5)


@pytest.mark.parametrize("saving", SAVINGS, ids=str)
@may_warn("taken as a heading")
def test_an_index_column_changes_nothing(saving):
    def through(rows, names=None):
        return saved(pd.DataFrame(rows, columns=names).to_csv(**saving))

    fours = [("man", "king", "woman", "queen"), ("go", "went", "sit", "sat"), tuple("wxyz")]
    for names in (None, ["a", "b", "c", "d"]):
        assert read_questions(through(fours, names)) == [("questions", fours)]
    assert len(read_questions(through([row[:2] for row in fours], ["word1", "word2"]))[0][1]) == 6
    counts = {"the": 9, "1990": 5, "cat": 2}
    path = through(counts.items(), ["word", "count"])
    if Path(path).read_text().split()[:2] == ["the", "9"]:  # a vocabulary is no spreadsheet
        assert read_vocabulary(path, Tokenizer()) == counts
    else:
        with pytest.raises(w2v.W2VError, match=r"a word and its count|numbers its lines"):
            read_vocabulary(path, Tokenizer())


def test_any_alternative_is_right_and_a_file_of_a_folder_is_a_section():
    words = ["dog", "cat", "woof", "meow", "purr"]
    vectors = w2v.Vectors(words, [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [-1, 0, 0]])
    Path("set/kinds").mkdir(parents=True)
    saved("dog\tbark/woof\ncat\tpurr/meow\n", "set/kinds/sounds.txt")
    saved("dog\twoof\ncat\tpurr\n", "set/wrong.txt")
    sounds, wrong = w2v.evaluate_analogies(vectors, "set").sections
    assert (sounds.name, sounds.answered, wrong.name) == ("sounds", 2, "wrong")
    saved("dog\twoof\ncat\tmeow/purr\n", "set/kinds/sounds.txt")
    assert w2v.evaluate_analogies(vectors, "set/kinds").correct == 2
    assert w2v.evaluate_analogies(vectors, saved("dog bark/woof cat purr/meow")).correct == 1
    assert w2v.evaluate_analogies(vectors, saved("dog bark/woof cat purr/hiss")).correct == 0


def test_word2vec_c_s_vocabulary_may_hold_words_that_are_not_text(corpus):
    Path("v.txt").write_bytes(b"</s> 9\nsea0 90\n\xc2\xa0 57\nsea1 40\nlong\xe8\xaa 8\n, 7\n")
    with pytest.warns(w2v.W2VWarning, match="passed over 2"):
        assert w2v.train(corpus, read_vocab="v.txt", **QUICK).words == ["sea0", "sea1", ","]
    run("classic", "-train", corpus, "-read-vocab", "v.txt", "-output", "out", "-sample", 0)


@pytest.mark.parametrize("header", ["", "word1,word2,score\n"])
@pytest.mark.parametrize("rating", ["", "n/a", "#DIV/0!"])
def test_a_first_row_with_no_rating_is_not_taken_for_a_heading(header, rating):
    with pytest.raises(w2v.W2VError, match=r"go \| run"):
        w2v.evaluate_similarity(VERBS, saved(f"{header}go,run,{rating}\ngo,walk,6\ngo,sit,1\n"))


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,d,remarks\nman,king,woman,queen,easy\ngo,went,sit,sat,\n",
        "a,b,c,d,remarks\nman,king,woman,queen,easy\ngo,went,sit,sat,hard\n",
        "word4;word3;word2;word1\nqueen;woman;king;man\nsat;sit;went;go\n",
    ],
)
@may_warn("taken as a heading")
def test_a_header_picks_the_four_words_of_a_question(text):
    fours = [("man", "king", "woman", "queen"), ("go", "went", "sit", "sat")]
    assert read_questions(saved(text)) == [("questions", fours)]
