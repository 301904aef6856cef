"""One word is one token, and a query is spelt as the corpus was."""

from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import QUICK, may_warn, run

RAW = {"tokenize": "words", "lowercase": True}
STORED = Path(__file__).parent / "fixtures/version2-spelling"


@pytest.mark.parametrize(
    ("forms", "token"),
    [
        (["İstanbul", "I\u0307STANBUL", "istanbul"], "istanbul"),
        (["l'homme", "l’homme", "Lʼhomme"], "l'homme"),
        (["col·legi", "COL·LEGI", "co\u0140legi"], "col·legi"),
        (["צה״ל", 'צה"ל'], "צה״ל"),
        (["ג׳ון", "ג'ון"], "ג'ון"),
        (["co\xadoperate", "co\u2060operate", "\u200ecooperate"], "cooperate"),
        (["e-mail", "e\u2010mail", "e\u2011mail"], "e-mail"),
        (["ինչո՞ւ"], "ինչո՞ւ"),
    ],
)
@may_warn("collapsed")
def test_the_forms_of_a_word_are_one_token(forms, token):
    text = w2v.Texts([f"“{form}” said" for form in forms] * 20)
    assert list(w2v.tokenize(text, **RAW))[: len(forms)] == [[token, "said"]] * len(forms)
    vectors = w2v.train(text, **RAW, **QUICK).vectors
    assert set(vectors) == {token, "said"}
    assert {vectors.index(form) for form in forms} == {vectors.index(token)}


def test_marks_between_words_still_part_them():
    (tokens,) = w2v.tokenize(w2v.Texts(['home·news a"b dogs’ ’tis']), **RAW)
    assert tokens == ["home", "news", "a", "b", "dogs", "tis"]


@pytest.mark.parametrize("name", ["model.w2v", "vectors.w2v"])
def test_a_stored_model_spells_as_it_did(name):
    w2v.convert(STORED / name, "converted.w2v")
    for vectors in (w2v.load(STORED / name), w2v.load("converted.w2v")):
        assert vectors.words[vectors.index("İstanbul")] == "i\u0307stanbul"
        assert vectors.index("L’homme") not in (None, vectors.index("L'homme"))
        np.testing.assert_allclose(vectors.embed("col·legi"), vectors[["col", "legi"]].mean(0))
    later = w2v.train(STORED / "corpus.txt", init=STORED / name, **QUICK | {"dim": None})
    assert later.words == vectors.words and later.counts.all()


def test_a_query_is_tidied_as_a_cell_is():
    names = ["RED  MUG", "TEA TOWEL ", 117.0, "lamp"]
    log = pd.DataFrame({"order": np.arange(400) // 4, "item": names * 100})
    model = w2v.train(log, group_by="order", item="item", output="m.w2v", **QUICK)
    vectors = model.vectors
    for query, word in [*zip(names, ["RED MUG", "TEA TOWEL", "117"], strict=False)] + [
        (number, "117") for number in (np.float32(117), Decimal("117.00"), 117)
    ]:
        assert query in vectors
        for found in (vectors[query], vectors[[query]][0], vectors.embed([query])):
            assert np.array_equal(found, vectors[word])
        assert vectors.similar(query) == vectors.similar(word)
        assert model.recommend(query) == model.recommend([query]) == model.recommend(word)
    assert np.array_equal(vectors.embed(117.0), vectors["117"])
    assert not vectors.embed(np.nan).any() and 117.5 not in vectors
    assert run("similar", "m.w2v", "RED  MUG").stdout.count("\n") == 3


@may_warn("taken as one")
def test_a_converted_fasttext_model_respells_nothing():
    w2v.convert(path := datapath("lee_fasttext_new.bin"), "m.w2v")
    original, converted = w2v.load(path), w2v.load("m.w2v")
    assert not np.allclose(original["cafe\u0301"], original["caf\xe9"])
    for word in ("cafe\u0301", "the\xa0end"):
        np.testing.assert_allclose(converted[word], original[word], atol=1e-6)
        np.testing.assert_allclose(converted.embed(word), original[word], atol=1e-6)


def test_a_stored_phrase_file_joins_what_it_did():
    (tokens,) = w2v.tokenize(
        w2v.Texts(["İstanbul l’homme in New York"]), phrases=STORED / "phrases.tsv", **RAW
    )
    assert tokens == ["istanbul_l'homme", "in", "new_york"]


def test_a_stored_phrase_file_with_a_heading_brings_its_spelling():
    phrases = STORED.with_name("version3") / "phrases.tsv"
    assert list(w2v.tokenize(w2v.Texts(["In New York!"]), phrases=phrases)) == [["in", "new_york"]]
