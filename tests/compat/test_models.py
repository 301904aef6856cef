"""Scripts written for gensim's Word2Vec and FastText."""

import pickle

import gensim
import numpy as np
import pytest
from gensim.test.utils import common_texts, datapath

import w2v
from tests.support import may_warn, purity, topic_lines
from w2v import compat
from w2v.compat import FastText, KeyedVectors, Word2Vec

LINES, MORE = topic_lines(), topic_lines(seed=1, words=15)
SMALL = {"vector_size": 16, "workers": 1, "sample": 0}
MODELS = [
    (Word2Vec, {}),
    (Word2Vec, {"sg": 1, "hs": 1, "negative": 0}),
    (Word2Vec, {"hs": 1}),
    (FastText, {"bucket": 999}),
]


def counts(model):
    return {key: model.wv.get_vecattr(key, "count") for key in model.wv.index_to_key}


@pytest.mark.parametrize("options", [{}, {"min_count": 2}, {"max_final_vocab": 500}])
def test_the_vocabulary_and_the_totals_are_gensim_s(options):
    path, facts = datapath("lee_background.cor"), []
    for module in (compat, gensim.models):
        model = module.Word2Vec(vector_size=8, **options)
        model.build_vocab(corpus_file=path)
        first = counts(model), model.corpus_count, model.corpus_total_words, str(model)
        model.build_vocab([*LINES, []], update=True)
        facts.append((first, counts(model), model.corpus_count))
    assert facts[0] == facts[1]
    assert list(compat.LineSentence(path, 50, 9)) == list(
        gensim.models.word2vec.LineSentence(path, 50, 9)
    )


@pytest.mark.parametrize(("kind", "options"), MODELS)
def test_train_save_load_update_and_train_again(kind, options):
    model = kind(LINES, **SMALL, **options)
    assert purity(model.wv.as_w2v()) > 0.95
    known = list(model.wv.index_to_key)
    model.build_vocab(MORE, update=True)
    model.save("m.model")
    again = kind.load("m.model")
    again.save("m.model")
    assert (counts(again), again.corpus_count, again.sg) == (counts(model), len(MORE), model.sg)
    assert np.array_equal(again.wv.vectors, model.wv.vectors)
    for each in (model, again, copy := pickle.loads(pickle.dumps(model))):
        each.train(MORE, total_examples=each.corpus_count, epochs=each.epochs)
    assert np.array_equal(again.wv.vectors, model.wv.vectors)
    assert np.array_equal(copy.wv.vectors, model.wv.vectors)
    assert model.wv.index_to_key[: len(known)] == known and "sea14" in model.wv.key_to_index
    assert purity(model.wv.as_w2v()) > 0.95
    # FastText's new words have vectors from their n-grams before they are trained.
    assert w2v.load("m.model").words == (model.wv.index_to_key if kind is FastText else known)


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
@may_warn("nothing was learned")
def test_gensim_s_own_tiny_example(kind):
    model = kind(vector_size=4, window=3, min_count=1)
    model.build_vocab(corpus_iterable=common_texts)
    model.save("untrained")
    model = kind.load("untrained")
    model.train(corpus_iterable=common_texts, total_examples=len(common_texts), epochs=5)
    assert model.train([["hello", "world"]], total_examples=1, epochs=1) == (0, 2)
    model.wv.save("vectors.kv")
    loaded = KeyedVectors.load("vectors.kv", mmap="r")
    assert loaded.most_similar("computer") == model.wv.most_similar("computer")
    assert ("computation" in loaded) == (kind is FastText)


@pytest.mark.parametrize("options", [{"sg": 0}, {"sg": 1}, {"sg": 1, "hs": 1, "negative": 0}])
def test_callbacks_and_the_loss_as_in_gensim(options):
    class Recorder(gensim.models.callbacks.CallbackAny2Vec):
        def __init__(self):
            self.events, self.losses, self.rows = [], [], []

        def on_train_begin(self, model):
            self.events.append(len(model.wv))

        def on_epoch_begin(self, model):
            self.events.append("begin")

        def on_epoch_end(self, model):
            self.events.append("end")
            self.losses.append(model.get_latest_training_loss())
            self.rows.append(model.wv["sea1"].tobytes())

        def on_train_end(self, model):
            self.events.append("done")

    ours, theirs, words = Recorder(), Recorder(), []
    for module, recorder in ((compat, ours), (gensim.models, theirs)):
        model = module.Word2Vec(**SMALL | {"sample": 0.005}, **options)
        model.build_vocab(LINES)
        totals = {"total_examples": len(LINES), "epochs": 4}
        words.append(model.train(LINES, compute_loss=True, callbacks=[recorder], **totals))
    assert ours.events == theirs.events and len(set(ours.rows)) == 4
    assert ours.losses == pytest.approx(theirs.losses, rel=0.15)
    assert words[0] == pytest.approx(words[1], rel=0.01)


def test_rows_written_into_wv_are_where_training_starts():
    model, earlier = Word2Vec(**SMALL), Word2Vec(LINES, **SMALL)
    earlier.wv.save_word2vec_format("earlier.vec")
    model.build_vocab(LINES)
    model.wv.vectors_lockf = np.ones(len(model.wv))
    model.wv.intersect_word2vec_format("earlier.vec", lockf=1.0)
    model.wv.vectors[0] = 2
    model.train(LINES, total_examples=len(LINES), epochs=1, start_alpha=1e-7, end_alpha=1e-7)
    np.testing.assert_allclose(model.wv.vectors[1:], earlier.wv.vectors[1:], atol=1e-3)
    np.testing.assert_allclose(model.wv.vectors[0], 2, atol=1e-3)


def test_the_predicted_words_are_gensim_s_on_the_same_weights():
    ours, theirs = Word2Vec(LINES, **SMALL), gensim.models.Word2Vec(**SMALL)
    theirs.wv.add_vectors(ours.wv.index_to_key, ours.wv.vectors)
    theirs.syn1neg = ours.syn1neg
    found = [dict(model.predict_output_word(["sea1", "sea2", "x"])) for model in (ours, theirs)]
    assert found[0] == pytest.approx(found[1], rel=1e-4)


@may_warn("collapsed")
def test_integer_keys_stay_integers():
    model = Word2Vec(100 + np.random.default_rng(0).integers(30, size=(200, 8)), **SMALL)
    model.save("m")
    model.wv.save("v")
    for kv in (model.wv, Word2Vec.load("m").wv, KeyedVectors.load("v")):
        assert sorted(kv.index_to_key) == list(range(100, 130))
        assert kv.most_similar(105) == model.wv.most_similar(105)


@pytest.mark.parametrize(
    "options",
    [{"negative": 0}, {"cbow_mean": 0}, {"null_word": 1}, {"workers": -1}, {"vector_size": 0}],
    ids=lambda options: next(iter(options)),
)
def test_what_cannot_be_honoured_is_refused_by_name(options):
    with pytest.raises(compat.Unsupported, match=next(iter(options))):
        Word2Vec(**options)


def test_later_requests_are_refused_by_name_too():
    model = Word2Vec(LINES, **SMALL)
    with pytest.raises(AttributeError, match="'cum_table'"):
        model.cum_table.sum()
    with pytest.raises(compat.Unsupported, match="wmdistance"):
        model.wv.wmdistance(["sea1"], ["sea2"])
    with pytest.raises(compat.Unsupported, match="indexer"):
        model.wv.most_similar("sea1", indexer=object())
    model.wv.vectors_lockf = np.full(len(model.wv), 0.5)
    with pytest.raises(compat.Unsupported, match="vectors_lockf"):
        model.train(LINES, epochs=1)


@pytest.mark.parametrize(("kind", "options"), MODELS)
def test_there_is_no_weight_decay_as_in_gensim(kind, options):
    kind(LINES, epochs=1, **SMALL, **options).save("m")
    assert w2v.load_model("m").config.weight_decay == 0


def test_a_tree_predicts_the_output_word():
    model = compat.Word2Vec(LINES, hs=1, negative=0, vector_size=16, sample=0, workers=1)
    found = model.predict_output_word(["sea1", "sea2", "x"], topn=99)
    assert found[0][0].startswith("sea") and sum(value for _, value in found) == pytest.approx(1)
