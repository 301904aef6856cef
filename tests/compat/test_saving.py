"""Keys and attributes of any plain type, through training and `save`."""

import json
from pathlib import Path

import gensim
import numpy as np
import pytest

from tests.support import may_warn
from w2v.compat import FastText, KeyedVectors, Unsupported, Word2Vec

SMALL = {"vector_size": 8, "workers": 1, "sample": 0}
RELEASED = Path(__file__).with_name("released")  # as release 0.1.0 saved them; never edited
KEYS = [
    ["ann", 2, "bob", 0],
    [2, "ann", np.int64(-7), "2"],
    ["caf\xe9", "cafe\u0301", "", " ", "\n", "\0", "\ufeff", "a\x1fb", "x" * 600, "\ud83d"],
    [(0, 1), 1.5, None, b"raw", "None"],
]


def assert_all_train(model, sentences):
    before = model.wv.vectors.copy()
    model.train(sentences, total_examples=len(sentences), epochs=2)
    assert np.abs(model.wv.vectors - before).max(axis=1).min() > 1e-5


@pytest.mark.parametrize("keys", KEYS)
@may_warn("collapsed")
def test_the_keys_are_the_tokens_as_given(keys):
    sentences = [keys] * 50
    model, theirs = Word2Vec(sentences, **SMALL), gensim.models.Word2Vec(sentences, **SMALL)
    assert model.wv.key_to_index.keys() == theirs.wv.key_to_index.keys()
    assert_all_train(model, sentences)
    model.build_vocab([["late", 99]] * 5, update=True)
    model.save("m")
    model.wv.save("v")
    for kv in (Word2Vec.load("m").wv, KeyedVectors.load("v"), KeyedVectors.load("m")):
        assert kv.index_to_key[: len(keys)] == model.wv.index_to_key[: len(keys)]
        for key in keys:
            assert np.array_equal(kv.get_vector(key), model.wv.get_vector(key))
    assert_all_train(Word2Vec.load("m"), [[*keys, "late", 99]] * 50)


def test_a_token_does_not_train_a_key_that_is_only_spelt_alike():
    for key, token in ((2, "2"), ("2", 2)):
        model = Word2Vec([["a", "b", key]] * 50, **SMALL)
        before = model.wv[key].copy()
        model.train([["a", token, "b", np.nan]] * 50, epochs=1)
        assert np.array_equal(model.wv[key], before)


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_a_counted_key_that_is_not_in_nfc_is_trained(kind):
    model, keys = kind(**SMALL), ["cafe\u0301", "tea", "milk"]
    model.build_vocab_from_freq(dict(zip(keys, (52, 51, 50), strict=True)))
    assert_all_train(model, [keys] * 50)
    assert model.wv.index_to_key == keys


@pytest.mark.parametrize("is_trained", [False, True])
def test_a_script_s_own_attributes_are_saved(is_trained):
    model = Word2Vec(**SMALL, comment=["a", "list"])
    model.build_vocab(KEYS[:1] * 50)
    if is_trained:
        model.train(KEYS[:1] * 50, epochs=1)
    model.labels = model.wv.labels = [{1: ("a", {2.5}), "dict": None}, np.float32(2)]
    model.wv.vectors_lockf = np.arange(4, dtype=np.float32)
    model.wv.key_to_index["anne"] = model.wv.key_to_index["ann"]
    model.save("m")
    model.wv.save("v")
    loaded = Word2Vec.load("m")
    assert (loaded.labels, loaded.comment) == (model.labels, ["a", "list"])
    for kv in (loaded.wv, KeyedVectors.load("v")):
        assert (kv.labels, kv.key_to_index) == (model.labels, model.wv.key_to_index)
        assert kv.vectors_lockf.tolist() == [0, 1, 2, 3]


def test_what_would_need_a_pickle_is_refused_by_name():
    model = Word2Vec(**SMALL)
    for holder in (model, model.wv):
        holder.helpers = {"split": str.split}
        with pytest.raises(Unsupported, match="helpers"):
            holder.save("m")
    assert not Path("m").exists()


@pytest.mark.parametrize(
    "name", ["updated.model", "untrained.model", "fasttext.model", "integers.kv"]
)
@may_warn("collapsed")
def test_released_files_load_whole_and_train_on(name):
    loaded = (KeyedVectors if name.endswith(".kv") else Word2Vec).load(RELEASED / name)
    kv = getattr(loaded, "wv", loaded)
    keys, counts, sums = zip(
        *json.loads((RELEASED / "expected.json").read_text())[name], strict=True
    )
    assert tuple(kv.index_to_key) == keys
    assert tuple(kv.get_vecattr(key, "count") for key in keys) == counts
    assert kv.vectors.sum(axis=1) == pytest.approx(sums, abs=1e-6)
    assert ("unseen" in kv) == (name == "fasttext.model")
    if loaded is not kv:
        assert (loaded.sample, loaded.hs) == (0, name == "untrained.model")
        assert_all_train(loaded, [list(keys)] * 50)
