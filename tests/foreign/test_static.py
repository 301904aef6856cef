"""--format static, read by the libraries that it is for."""

import unicodedata
from pathlib import Path

import numpy as np
import pytest
from model2vec import StaticModel
from tokenizers import Tokenizer

import w2v
from tests.support import QUICK, QUICK_FLAGS, may_warn, random_vectors, run
from w2v import tokens as spelling

TEXTS = [
    "The cat, the CAT and the dog’s well‑known (co\xadop) bill: 1,250.50 (a+b)* [UNK] c:\\x41 ^$",
    'ΟΔΟΣ ΣΟΦΟΣ. Σ İstanbul Straße col·legi coŀlegi צה"ל हिन्दी می‌خواهم 東京 😀',
    "cafe\u0301 café\xa0tab\there\u2003wide\x1fapart a ab abc abcd abcde abcdef",
    "cat " * 600 + "dog " * 600,
]
UNKNOWN = ["", "zebra", "the zebra cat abcdefg ca", "a axe"]


def with_every_token(tokenizer):
    words = dict.fromkeys(token for text in TEXTS for token in tokenizer.split(text))
    vectors = random_vectors(list(words))
    vectors.tokenizer = tokenizer
    return vectors


@pytest.mark.parametrize("rules", [spelling.VERBATIM, spelling.FIRST_RULES, spelling.RULES])
@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("words", [False, True])
def test_model2vec_gives_embed_s_vectors(words, lowercase, rules):
    vectors = with_every_token(spelling.Tokenizer(words, lowercase, rules=rules))
    vectors.save("static", "static")
    texts, theirs = TEXTS + UNKNOWN, Tokenizer.from_file("static/tokenizer.json")
    for text in texts:  # no unknown word is left, which sentence-transformers would count
        known = [token for token in vectors.tokenizer.split(text) if token in vectors]
        assert theirs.encode(text).tokens == known
    model = StaticModel.from_pretrained("static")
    np.testing.assert_allclose(model.encode(texts), vectors.embed_many(texts), atol=1e-4)
    assert not model.embedding[-1].any()


def test_sentence_transformers_gives_embed_s_vectors():
    library = pytest.importorskip("sentence_transformers")
    vectors = with_every_token(spelling.Tokenizer(words=True, lowercase=True))
    vectors.save("static", "static")
    found = library.SentenceTransformer("static", device="cpu").encode(TEXTS + UNKNOWN)
    np.testing.assert_allclose(found, vectors.embed_many(TEXTS + UNKNOWN), atol=1e-4)


def test_a_key_in_nfd_is_found():
    vectors = random_vectors([unicodedata.normalize("NFD", "café"), "tea"])
    vectors.save("static", "static")
    found = StaticModel.from_pretrained("static").encode("café")
    np.testing.assert_allclose(found, vectors.matrix[0])


def test_the_commands_write_a_folder_and_replace_it(corpus, model_file):
    run("train", corpus, "-o", "static/", "--format", "static", *QUICK_FLAGS, "--seed", 9)
    run("convert", model_file, "static", "--format", "static")
    found = StaticModel.from_pretrained("static").encode("sea1 sky2")
    np.testing.assert_allclose(found, w2v.load(model_file).embed("sea1 sky2"), atol=1e-6)
    for target in ("-", corpus):
        assert "a folder" in run("convert", model_file, target, "--format", "static", code=2).stderr


@may_warn("collapsed")
@pytest.mark.parametrize(
    ("settings", "name"),
    [({"subwords": "3-4"}, "n-grams"), ({"phrases": [(1, "sea0", "sea1")]}, "phrases")],
)
def test_what_it_cannot_carry_is_refused_before_any_training(corpus, settings, name):
    with pytest.raises(w2v.W2VError, match=f"cannot carry the {name}"):
        w2v.train(corpus, output="static", format="static", on_epoch=pytest.fail, **settings)
    with pytest.raises(w2v.W2VError, match=f"cannot carry the {name}"):
        w2v.train(corpus, **QUICK, **settings).save("static", "static")
    assert not Path("static").exists()


def test_a_folder_of_other_files_is_left_alone(model_file):
    Path("mine").mkdir()
    Path("mine/config.json").write_text("{}")
    with pytest.raises(w2v.SettingsError, match="holds other files"):
        w2v.convert(model_file, "mine", format="static")
    assert [path.read_text() for path in Path("mine").iterdir()] == ["{}"]


@pytest.mark.parametrize("top", [None, 72])
def test_an_item_model_gives_embed_s_vectors_too(corpus, top):
    model = w2v.train(corpus, items=True, output="m.w2v", **QUICK)
    w2v.convert("m.w2v", "static", format="static", top=top)
    found = StaticModel.from_pretrained("static").encode("sea1")
    np.testing.assert_allclose(found, model.vectors.embed("sea1"), atol=1e-6)
