"""What `train` reads, the schedule that it follows, and the edits that it keeps."""

import sys
import warnings

import gensim
import numpy as np
import pytest

import w2v
from tests.support import may_warn, purity, topic_lines, write_lines
from w2v import compat
from w2v.compat import CallbackAny2Vec, FastText, Unsupported, Word2Vec

LINES = topic_lines()
SMALL = {"vector_size": 16, "workers": 1, "sample": 0}
STILL = {"epochs": 1, "start_alpha": 1e-9, "end_alpha": 1e-9}
BOTH = (compat, gensim.models)
MODELS = [
    (Word2Vec, {}),
    (Word2Vec, {"sg": 1, "hs": 1, "negative": 0}),
    (Word2Vec, {"sg": 1, "hs": 1}),
    (FastText, {"bucket": 999}),
    (FastText, {"bucket": 999, "min_n": 1, "max_n": 9, "hs": 1, "negative": 0}),
]


@pytest.fixture
def calls(monkeypatch):
    """The keywords of each call of `w2v.train`."""
    seen, train = [], w2v.train
    monkeypatch.setattr(w2v, "train", lambda text, **k: seen.append(k) or train(text, **k))
    return seen


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


class Walks:
    def __init__(self, size=2000):
        self.size, self.passes = size, 0

    def __iter__(self):
        self.passes += 1
        return iter(topic_lines(self.size, seed=self.passes))


class Restartable:
    def __iter__(self):
        self.lines = iter(LINES)
        return self

    def __next__(self):
        return next(self.lines)


class AtEpochEnd(CallbackAny2Vec):
    def __init__(self, act):
        self.on_epoch_end = act


@pytest.mark.parametrize(("kind", "options"), MODELS[:3])
def test_an_iterable_is_read_once_an_epoch(kind, options):
    ours, theirs = Walks(), Walks()
    with warnings.catch_warnings():
        warnings.simplefilter("error", w2v.W2VWarning)
        model = kind(ours, **SMALL, **options)
    gensim.models.Word2Vec(theirs, **SMALL)
    assert ours.passes == theirs.passes and purity(model.wv.as_w2v()) > 0.95


def test_a_list_or_a_file_takes_one_call(calls, tmp_path):
    path, model = write_lines(tmp_path / "text", LINES), Word2Vec(LINES, **SMALL)
    model.train(np.array(LINES), total_examples=len(LINES), epochs=5)
    model.train(compat.LineSentence(path), total_examples=len(LINES), epochs=5)
    assert model.train(corpus_file=path, total_words=20_000, epochs=5) == (100_000, 100_000)
    assert [(c["epochs"], c["lr"]) for c in calls] == [(5, 0.025)] * 4


def test_each_epoch_has_its_slice_of_the_schedule_and_its_own_seed(calls):
    Word2Vec(Walks(), alpha=0.04, min_alpha=0.01, epochs=3, **SMALL)
    rates = [rate for call in calls for rate in (call["lr"], call["min_lr"])]
    assert rates == pytest.approx([0.04, 0.03, 0.03, 0.02, 0.02, 0.01])
    assert len({call["seed"] for call in calls}) == 3


@pytest.mark.parametrize("corpus", [LINES, Restartable()], ids=["list", "stream"])
@pytest.mark.parametrize(
    "total", [{"total_examples": 1}, {"total_examples": 900}, {"total_words": 10**6}], ids=str
)
def test_the_total_sets_the_schedule(corpus, total, calls):
    class Recording(gensim.models.Word2Vec):
        def _do_train_job(self, sentences, alpha, inits):
            rates.append(alpha)
            return 0, 0

    rates = []
    for kind in (Word2Vec, Recording):
        model = kind(batch_words=1000, **SMALL)
        model.build_vocab(LINES)
        model.train(corpus, epochs=3, **total)
    means = [(call["lr"] + call["min_lr"]) / 2 for call in calls]
    assert means == pytest.approx(np.reshape(rates, (3, -1)).mean(axis=1))


@may_warn("nothing was learned", "ran out")
def test_iterators():
    assert purity(Word2Vec(Restartable(), **SMALL).wv.as_w2v()) > 0.95
    for once in (iter(LINES), (line for line in LINES)):
        with pytest.raises(TypeError, match="generator"):
            Word2Vec(once, **SMALL)
    for module in BOTH:
        model = module.Word2Vec(LINES, **SMALL)
        with pytest.raises(TypeError, match="generator"):
            model.train((line for line in LINES), total_examples=2000, epochs=2)
        for once, epochs in (((line for line in LINES), 1), (iter(LINES), 3)):
            assert model.train(once, total_examples=2000, epochs=epochs) == (20_000, 20_000)


@pytest.mark.parametrize(("kind", "options"), MODELS)
def test_a_callback_s_edits_to_the_vectors_and_the_rate_are_kept(kind, options):
    model = kind(**SMALL, **options)
    model.build_vocab(LINES)
    vectors, seen = model.wv.vectors, []

    def edit(model):
        seen.append(model.wv.as_w2v())
        if len(seen) == 1:
            vectors[3] = 0.5
            model.alpha = model.min_alpha = 0

    model.train(LINES, total_examples=len(LINES), epochs=3, callbacks=[AtEpochEnd(edit)])
    assert np.abs(seen[0].matrix[3] - 0.5).max() > 0.1
    np.testing.assert_allclose(model.wv.vectors[3], 0.5, atol=1e-5)
    np.testing.assert_allclose(model.wv.vectors[4:], seen[0].matrix[4:], atol=1e-5)


@pytest.mark.parametrize("epochs", [0, 1])
@pytest.mark.parametrize(("kind", "options"), MODELS)
def test_edits_to_wv_outlive_saving_and_training(kind, options, epochs):
    model = kind(**SMALL, **options)
    model.build_vocab(LINES)
    if epochs:
        model.train(LINES, epochs=epochs)
    w2v.Vectors(["farm1"], np.full((1, 16), -0.25)).save("other.vec")
    model.wv.intersect_word2vec_format("other.vec", lockf=1.0)
    model.wv["sea1"] = np.full(16, 0.5)
    model.wv.add_vectors(["zebra", "a"], np.eye(2, 16))
    model.build_vocab([["sea1", "seaweed"]] * 9, update=True)
    model.wv["added"] = np.full(16, 0.125)
    assert model.wv[["farm1", "sea1", "zebra", "added"]][:, 0].tolist() == [-0.25, 0.5, 1, 0.125]
    keys, vectors = list(model.wv.index_to_key), model.wv.vectors.copy()
    model.save("m")
    for each in (model, kind.load("m")):
        assert np.array_equal(each.wv.vectors, vectors)
        each.train(LINES, **STILL)
        assert each.wv.index_to_key == keys
        np.testing.assert_allclose(each.wv.vectors, vectors, atol=1e-5)


def test_a_renamed_key_keeps_its_output_row():
    model = Word2Vec(LINES, **SMALL)
    output = model.syn1neg
    model.wv.key_to_index["renamed"] = model.wv.key_to_index.pop(model.wv.index_to_key[0])
    model.wv.index_to_key[0] = "renamed"
    model.train(LINES, **STILL)
    np.testing.assert_allclose(model.syn1neg, output, atol=1e-5)


@pytest.mark.parametrize(
    "name", ["vectors_vocab_lockf", "vectors_ngrams_lockf", "vectors_ngrams", "index_to_key"]
)
def test_edits_that_cannot_be_kept_are_refused_by_name(name):
    model = FastText(LINES, bucket=999, epochs=1, **SMALL)
    value = model.wv.index_to_key[::-1] if name == "index_to_key" else np.zeros(len(model.wv))
    with pytest.raises(Unsupported, match=name):
        setattr(model.wv, name, value)
        model.train(LINES, epochs=1)


@pytest.mark.parametrize("module", BOTH)
def test_a_new_word_of_fasttext_starts_from_its_ngrams(module):
    model = module.FastText(LINES, bucket=99_999, **SMALL)
    unseen = model.wv["music1x"].copy()
    model.build_vocab([["music1x", "sea1"]] * 9, update=True)
    assert "music1x" in model.wv.key_to_index and cosine(model.wv["music1x"], unseen) > 0.98


@pytest.mark.parametrize("sample", [0.003, 40])
def test_an_update_counts_and_subsamples_as_gensim_does(sample, calls):
    texts = [LINES, [["sea11", "new", f"rare{n % 40}"] for n in range(400)] + [["sky0", "sky11"]]]
    models, words = [module.Word2Vec(**SMALL | {"sample": sample}) for module in BOTH], []
    for model in models:
        model.build_vocab(texts[0])
        model.build_vocab(texts[1], update=True, min_count=2)
    models[0].save("m")
    ours, theirs = Word2Vec.load("m"), models[1]
    for model in (ours, theirs):
        words.append(model.train(texts[1], total_examples=len(texts[1]), epochs=20))
    assert words[0] == pytest.approx(words[1], rel=0.03) and ours.min_count == theirs.min_count
    counts, threshold = calls[-1]["read_vocab"], calls[-1]["sample"]
    for key in theirs.wv.index_to_key:
        assert ours.wv.get_vecattr(key, "count") == theirs.wv.get_vecattr(key, "count")
        ratio = threshold * sum(counts.values()) / counts[key]
        if sample < 1 or key in ("sea11", "new", "rare0"):
            kept = theirs.wv.get_vecattr(key, "sample_int") / 2**32
            assert min(1, ratio**0.5 + ratio) == pytest.approx(kept, abs=0.01)


@pytest.mark.parametrize(
    "options",
    [{"seed": None}, {"window": 5.0, "negative": 5.0, "workers": 1.0}, {"min_count": 1.5}],
    ids=str,
)
def test_arguments_that_gensim_takes(options):
    for module in BOTH:
        assert len(module.Word2Vec(LINES, epochs=1, **SMALL | options).wv) == 72


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_under_a_debugger(kind):
    def trace(frame, event, argument):
        frame.f_locals  # noqa: B018  (reading them is what refreshes `locals()`)
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        model = kind(window=7)
    finally:
        sys.settrace(previous)
    assert model.window == 7


@pytest.mark.parametrize(("kind", "options"), MODELS[:2])
def test_a_few_sentences_are_trained_without_a_whole_run(kind, options, calls):
    model = kind(LINES, **SMALL, **options)
    few, before = [["sea1", "kraken", "sky2", "sea3"]] * 3, model.wv.vectors.copy()
    model.wv["farm1"] = edited = before[model.wv.key_to_index["farm1"]] = np.ones(16, np.float32)
    assert model.train(few, total_examples=3, epochs=2) == (18, 24)
    moved = np.flatnonzero((model.wv.vectors != before).any(axis=1))
    assert {model.wv.index_to_key[row] for row in moved} == {"sea1", "sky2", "sea3"}

    model.wv["sea1"] = edited
    model.train(few, total_examples=3, **STILL)
    np.testing.assert_allclose(model.wv["sea1"], edited, atol=1e-5)
    assert len(calls) == 1

    model.save("online.model")
    np.testing.assert_array_equal(kind.load("online.model").wv.vectors, model.wv.vectors)
    trained = model.wv.vectors.copy()
    model.train(LINES, total_examples=len(LINES), **STILL)
    np.testing.assert_allclose(model.wv.vectors, trained, atol=1e-5)
    assert len(calls) == 2


def test_new_words_are_trained_by_small_calls_too():
    model, few = Word2Vec(LINES, min_count=1, **SMALL), [["sea1", "kraken", "sea3"]] * 3
    model.train(few, total_examples=3, epochs=1)
    model.build_vocab(few, update=True)
    for _ in range(2):
        before = model.wv["kraken"].copy()
        model.train(few, total_examples=3, epochs=1)
        assert (model.wv["kraken"] != before).any()
