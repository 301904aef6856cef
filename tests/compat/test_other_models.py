"""Models that gensim or fastText saved, through `compat`."""

import pickle

import gensim
import numpy as np
import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import QUICK, may_warn, purity, topic_lines
from w2v import compat
from w2v.compat import FastText, FastTextKeyedVectors, KeyedVectors, Unsupported, Word2Vec

LINES = topic_lines()
LATER = [["sea99" if word == "sea3" else word for word in line] for line in LINES]
SMALL = {"vector_size": 16, "sample": 0, "workers": 1}
MODELS = [
    ("Word2Vec", {"alpha": 0.04}),
    ("Word2Vec", {"sg": 1, "hs": 1, "negative": 0}),
    ("Word2Vec", {"hs": 1}),
    ("FastText", {"bucket": 3000, "min_n": 4}),
    ("FastText", {"max_n": 0}),
]


@pytest.mark.parametrize(("kind", "options"), MODELS, ids=str)
def test_gensim_s_model_loads_whole_and_trains_on(kind, options):
    theirs = getattr(gensim.models, kind)(LINES, **SMALL, **options)
    theirs.source = theirs.wv.source = {"year": 1990}
    theirs.save("m", sep_limit=0)
    ours = Word2Vec.load("m")
    assert type(ours).__name__ == kind and type(ours.wv).__name__ == type(theirs.wv).__name__
    for name in ("alpha", "sg", "hs", "negative", "corpus_count", "train_count", "source"):
        assert getattr(ours, name) == getattr(theirs, name)
    rows = ["syn1"] * theirs.hs + ["syn1neg"] * bool(theirs.negative)
    assert all(np.array_equal(getattr(ours, name), getattr(theirs, name)) for name in rows)
    for name in ("vectors", "vectors_vocab", "vectors_ngrams")[: 3 if kind == "FastText" else 1]:
        np.testing.assert_allclose(getattr(ours.wv, name), getattr(theirs.wv, name), atol=1e-4)
    if theirs.hs:
        sentences = [LINES[0], ["sea1", "x", "sky1"], ["sea1"], []]
        assert ours.score(sentences) == pytest.approx(theirs.score(sentences), rel=0.02)

    ours.build_vocab(LATER, update=True)
    ours.train(LATER, total_examples=ours.corpus_count, epochs=ours.epochs)
    ours.save("again")
    again = Word2Vec.load("again")
    assert again.wv.source == {"year": 1990} and purity(again.wv.as_w2v()) > 0.95
    assert again.wv.most_similar("sea99")[0][0].startswith("sea")


@may_warn("collapsed")
def test_gensim_s_integer_keys_and_frozen_rows():
    walks = np.random.default_rng(0).integers(100, 130, size=(200, 8)).tolist()
    theirs = gensim.models.Word2Vec(walks, **SMALL)
    theirs.wv.vectors_lockf = np.arange(30, dtype=np.float32).clip(0, 1)
    theirs.save("m")
    ours = Word2Vec.load("m")
    assert ours.wv.key_to_index == KeyedVectors.load("m").key_to_index == theirs.wv.key_to_index
    ours.train(walks, epochs=1)
    assert (ours.wv.vectors == theirs.wv.vectors).all(axis=1).tolist() == [True] + [False] * 29


def test_gensim_s_vectors_with_n_grams():
    theirs = gensim.models.FastText(LINES, bucket=3000, **SMALL).wv
    theirs.save("kv")
    ours = KeyedVectors.load("kv")
    assert isinstance(ours, FastTextKeyedVectors) and ours.bucket == 3000
    sentence = ["seas", "sky1"]
    np.testing.assert_allclose(
        ours.get_sentence_vector(sentence), theirs.get_sentence_vector(sentence), atol=1e-6
    )
    with pytest.raises(Unsupported, match=r"KeyedVectors\.load"):
        Word2Vec.load("kv")


def test_gensim_s_attributes_never_fill_one_of_our_classes():
    class Swapping(pickle.Unpickler):
        def find_class(self, module, name):
            return KeyedVectors if name == "KeyedVectors" else super().find_class(module, name)

    gensim.models.KeyedVectors(2).save("kv")
    with open("kv", "rb") as file, pytest.raises(Unsupported, match=r"KeyedVectors\.load"):
        Swapping(file).load()


def test_one_of_our_own_models_loads_if_gensim_could_have_it():
    trained = w2v.train(LINES, center=False, output="raw.w2v", **QUICK)
    assert np.array_equal(Word2Vec.load("raw.w2v").syn1neg, trained.output_rows)
    trained.save("centred.w2v", center=True)
    with pytest.raises(Unsupported, match=r"KeyedVectors\.load"):
        Word2Vec.load("centred.w2v")


@may_warn("collapsed")
@pytest.mark.parametrize("name", ["lee_fasttext_new.bin", "non_ascii_fasttext.bin"])
def test_fasttext_s_model_trains_on_and_goes_back(name):
    ours = compat.load_facebook_model(datapath(name))
    theirs = gensim.models.fasttext.load_facebook_model(datapath(name))
    for attribute in ("window", "epochs", "negative", "sample", "min_count", "sg", "hs"):
        assert getattr(ours, attribute) == getattr(theirs, attribute)
    assert np.array_equal(ours.syn1neg, theirs.syn1neg)
    np.testing.assert_allclose(ours.wv["governments"], theirs.wv["governments"], atol=1e-5)
    ours.sample = 0
    ours.build_vocab(LINES, update=True)
    ours.train(LINES, epochs=5)
    assert ours.wv.most_similar("sea1")[0][0].startswith("sea")
    compat.save_facebook_model(ours, "m.bin")
    words = ["sea1", "seaside", ours.wv.index_to_key[1]]
    back = gensim.models.fasttext.load_facebook_model("m.bin")
    np.testing.assert_allclose(back.wv[words], ours.wv[words], atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"bucket": 0}], ids=str)
def test_our_fasttext_goes_there_and_back(options):
    model = FastText([*LINES, ["cafe\u0301"] * 9], **{"bucket": 3000} | SMALL | options)
    compat.save_facebook_model(model, "m.bin")
    back = compat.load_facebook_model("m.bin")
    assert (back.hs, back.negative, back.wv.bucket) == (model.hs, model.negative, model.wv.bucket)
    assert back.wv.index_to_key == model.wv.index_to_key
    np.testing.assert_allclose(back.wv.vectors, model.wv.vectors, atol=1e-5)
    back.train(LINES, epochs=1)


def test_hs_with_negatives_is_written_with_the_rows_that_need_no_tree():
    model = FastText(LINES, bucket=3000, hs=1, **SMALL | {"negative": 5})
    compat.save_facebook_model(model, "m.bin")
    back = compat.load_facebook_model("m.bin")
    assert (back.hs, back.negative) == (0, 5)
    np.testing.assert_allclose(back.syn1neg, model.syn1neg)


def test_output_rows_that_fasttext_s_tree_cannot_use_are_not_written_as_zeros():
    model = FastText(LINES, bucket=3000, hs=1, negative=0, **SMALL)
    with pytest.raises(compat.Unsupported, match="as_w2v"):
        compat.save_facebook_model(model, "m.bin")
    model.wv.as_w2v().save("m.bin", "fasttext")
    np.testing.assert_allclose(w2v.load("m.bin")["seaside"], model.wv["seaside"], atol=1e-5)


def test_keys_that_gensim_added_later_cost_the_others_nothing():
    theirs = gensim.models.Word2Vec([[*line, ("a", "N"), b"raw"] for line in LINES], **SMALL)
    theirs.wv.add_vectors(["<unk>"], np.ones((1, 16)))
    theirs.save("m")
    ours = Word2Vec.load("m")
    assert ours.wv.index_to_key == theirs.wv.index_to_key == KeyedVectors.load("m").wv.index_to_key
    assert [ours.wv.get_vecattr(key, "count") for key in (("a", "N"), "<unk>")] == [2000, 0]
    assert np.array_equal(ours.syn1neg[:-1], theirs.syn1neg)


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_vectors_that_a_script_cut_down_are_saved(kind):
    model = kind(LINES, **SMALL)
    wv, counts = model.wv, model.wv.expandos["count"].tolist()
    wv.vectors, wv.index_to_key = wv.vectors[:, :8].copy(), np.array(wv.index_to_key)
    model.save("narrow")
    assert np.array_equal(kind.load("narrow").wv.vectors, wv.vectors)
    wv.vectors, wv.index_to_key = wv.vectors[:9], wv.index_to_key[:9]
    model.save("short")
    assert kind.load("short").wv.expandos["count"].tolist() == counts[:9]


@pytest.mark.parametrize("corpus", [None, LINES[::-1]], ids=["new", "trained"])
def test_another_model_s_wv_brings_its_n_grams(corpus):
    other, model = (FastText(text, bucket=3000, **SMALL) for text in (LINES, corpus))
    expected, model.wv = other.wv["seaside"], other.wv
    model.save("m")
    assert np.array_equal(FastText.load("m").wv["seaside"], expected)
    model.build_vocab([["new"] * 9], update=True)
    model.train(LINES, epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    np.testing.assert_allclose(model.wv["seaside"], expected, atol=1e-5)


def test_a_subclass_is_initialised_when_gensim_would():
    class Tagged(Word2Vec):
        def __init__(self, tag):
            super().__init__(LINES, **SMALL)
            self.tag = tag

    class Caching(KeyedVectors):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.cache = {}

    Tagged("x").save("m")
    loaded = Tagged.load("m")
    assert type(loaded) is Tagged and loaded.tag == "x"
    loaded.wv.save_word2vec_format("v")
    assert Caching.load_word2vec_format("v").cache == {}
