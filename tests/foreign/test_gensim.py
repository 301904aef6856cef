"""Models that gensim saved. Its wheel has files of many releases, and gensim 4 is the oracle."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from zoneinfo import ZoneInfo

import gensim.models
import numpy as np
import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import may_warn, purity, run, topic_lines
from w2v import compat

LINES = [[*line, "café"] if n % 50 == 0 else line for n, line in enumerate(topic_lines())]
SMALL = {"vector_size": 16, "sample": 0, "workers": 1, "epochs": 3}
STILL = {"lr": 1e-9, "epochs": 1, "sample": 0, "threads": 1}
KINDS = {
    "cbow": (gensim.models.Word2Vec, {}),
    "hs": (gensim.models.Word2Vec, {"sg": 1, "hs": 1, "negative": 0}),
    "both": (gensim.models.Word2Vec, {"hs": 1, "shrink_windows": False}),
    "fasttext": (gensim.models.FastText, {"sg": 1, "bucket": 5000}),
}


@pytest.fixture(scope="module", params=KINDS)
def theirs(request):
    kind, options = KINDS[request.param]
    return kind(LINES, **SMALL, **options)


def assert_same(ours, wv):
    assert ours.words == wv.index_to_key
    assert ours.counts.tolist() == [wv.get_vecattr(word, "count") for word in ours.words]
    np.testing.assert_allclose(ours.matrix, wv.vectors, atol=1e-6)
    for word in ("seaside", "cafés", "zzz") if hasattr(wv, "bucket") else ():
        np.testing.assert_allclose(ours[word], wv[word], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "saving"),
    [
        ("m.model", {}),
        ("m.model", {"sep_limit": 0, "pickle_protocol": 2}),
        ("m.model.gz", {"sep_limit": 0}),
        ("m.w2v", {"pickle_protocol": 5}),
        ("m.bin", {"pickle_protocol": 0}),
    ],
    ids=str,
)
def test_a_model_and_its_vectors_open_however_they_were_saved(theirs, name, saving):
    theirs.save(name, **saving)
    theirs.wv.save(f"wv-{name}", **saving)
    for vectors in (w2v.load(name), w2v.load(f"wv-{name}"), w2v.load_model(name).vectors):
        assert_same(vectors, theirs.wv)


def test_it_predicts_as_gensim_s_weights_say(theirs):
    theirs.save("m")
    ours, x = w2v.load_model("m"), theirs.wv["sea1"]
    if theirs.negative:
        assert np.array_equal(ours.output_rows, theirs.syn1neg)
    for word in ours.words if theirs.hs else ():
        nodes, code = (theirs.wv.get_vecattr(word, name) for name in ("point", "code"))
        signs = 1 - 2.0 * code
        expected = np.prod(1 / (1 + np.exp(-signs * (theirs.syn1[nodes] @ x))))
        assert ours.probability("sea1", word) == pytest.approx(expected, rel=1e-4)
    assert ours.predict("sea1", 1)[0][0].startswith("sea")


def test_it_is_converted_whole_and_trained_further(theirs):
    theirs.save("m", sep_limit=0)
    w2v.convert("m", "m.w2v")
    old = w2v.load_model("m.w2v")
    assert_same(old.vectors, theirs.wv)
    assert (old.config.shrink_windows, old.config.epochs) == (theirs.shrink_windows, 3)
    still = w2v.train(LINES, init="m", **STILL)
    assert_same(still.vectors, theirs.wv)
    assert still.config.loss == old.config.loss
    for name, rows in old.weights.items():
        np.testing.assert_allclose(still.weights[name], rows, atol=1e-4)
    later = [["sea99" if word == "sea3" else word for word in line] for line in LINES]
    further = w2v.train(later, init="m", sample=0).vectors
    assert purity(further) > 0.9 and further.similar("sea99", 1)[0][0].startswith("sea")


OLD = [f"old_w2v_models/w2v_{v}.mdl" for v in ("1.0.1", "2.3.0", "3.0.0", "3.2.0", "3.4.0")]
OLD += ["word2vec_3.3", "word2vec_old_sep", "model-from-gensim-3.8.0.w2v"]


@may_warn("collapsed")
@pytest.mark.parametrize("name", OLD)
def test_earlier_releases(name):
    loaded, ours = gensim.models.Word2Vec.load(datapath(name)), w2v.load_model(datapath(name))
    assert_same(ours.vectors, loaded.wv)
    assert np.array_equal(ours.output_rows, loaded.syn1neg)
    assert w2v.train([ours.words] * 9, init=datapath(name), **STILL).words == ours.words


@pytest.mark.parametrize("name", ["compatible-hash-true.model", "fasttext_old_sep"])
def test_n_grams_of_gensim_3_compose_its_stored_vectors(name):
    ours = w2v.load_model(datapath(name))
    for row, word in enumerate(ours.words):
        ngrams = sum(max(0, len(word) + 3 - n) for n in range(3, 7))
        total = ours.weights["input"][row] + ngrams * ours.vectors.compose(word)
        np.testing.assert_allclose(total / (1 + ngrams), ours.vectors[word], atol=1e-6)


def test_keys_that_are_numbers_and_rows_that_were_never_filled():
    kv = gensim.models.KeyedVectors(2, count=5, dtype=np.float64)
    for key, row in zip([np.int64(7), "7", "a b"], np.eye(3, 2), strict=True):
        kv.add_vector(key, row)
    kv.save("kv")
    ours = w2v.load("kv")
    assert ours.words == ["7", "7#1", "a b"] and np.array_equal(ours.matrix, np.eye(3, 2))


def test_the_commands_need_no_gensim():
    gensim.models.Word2Vec(LINES, hs=1, **SMALL).save("m.model", sep_limit=0)
    Path("gensim.py").write_text("raise ImportError")
    Path("later.txt").write_text("\n".join(map(" ".join, LINES)), encoding="utf-8")
    assert run("similar", "m.model", "sea1", "-k", 1).stdout.split()[1].startswith("sea")
    assert "hs+ns" in run("info", "m.model").stdout
    run("predict", "m.model", "sea1")
    run("eval", "perplexity", "m.model", "later.txt")
    run("train", "later.txt", "--init", "m.model", "-o", "new.w2v")
    assert "input" in run("convert", "m.model", "m.model.wv.vectors.npy", code=1).stderr


def test_a_missing_side_file_is_named():
    gensim.models.Word2Vec(LINES, **SMALL).save("m", sep_limit=0)
    os.remove("m.syn1neg.npy")
    assert len(w2v.load("m")) == 73
    with pytest.warns(w2v.W2VWarning, match="only the vectors.*m.syn1neg.npy is missing"):
        w2v.train(LINES, init="m", **STILL)
    np.save("m.wv.vectors.npy", np.array([Exploit()]), allow_pickle=True)
    with pytest.raises(w2v.W2VError, match=r"cannot read m\.wv\.vectors\.npy"):
        w2v.load("m")
    os.remove("m.wv.vectors.npy")
    with pytest.raises(w2v.W2VError, match=r"m\.wv\.vectors\.npy is missing"):
        w2v.load("m")
    assert not Path("ran").exists()


class Exploit:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize("protocol", [2, 4])
def test_a_pickle_that_names_a_function_runs_nothing(protocol):
    Path("alone").write_bytes(pickle.dumps(Exploit(), protocol))
    with pytest.raises(w2v.W2VError, match="a pickle of 'mkdir'"):
        w2v.load("alone")
    model = gensim.models.Word2Vec(LINES, **SMALL)
    model.comment, model.wv.norms = Exploit(), np.array([Exploit()])
    model.save("within", pickle_protocol=protocol)
    assert len(w2v.load_model("within").words) == 73
    assert w2v.unpickle("within")["comment"] is None
    assert not Path("ran").exists()
    pickle.loads(Path("alone").read_bytes())
    assert Path("ran").exists()  # so it would have shown


def test_a_module_that_a_pickle_names_is_not_imported():
    Path("planted.py").write_text("open('ran', 'w')\ndef f(): pass")
    Path("p").write_bytes(b"\x80\x02cplanted\nf\n)R.")
    assert "a pickle of 'f'" in run("info", "p", code=1).stderr
    assert not Path("ran").exists()
    subprocess.run(
        [sys.executable, "-c", "import pickle; pickle.load(open('p', 'rb'))"], check=True
    )
    assert Path("ran").exists()


@pytest.mark.filterwarnings("ignore")
def test_damage_gives_an_error_or_a_model_and_no_traceback():
    gensim.models.Word2Vec([list("abcabcab")], hs=1, min_count=1, vector_size=2).save("m")
    content, refused = Path("m").read_bytes(), 0
    places = [p for p in range(2, len(content), 5) if content[p] < 128]
    for place in places:
        for damaged in (content[:place], content[:place] + b"N" + content[place + 1 :]):
            Path("bad").write_bytes(damaged)
            try:
                w2v.load_model("bad").save("copy.w2v")
            except w2v.W2VError:
                refused += 1
    assert len(places) < refused < 2 * len(places)


def test_spare_rows_dates_and_numpy_s_numbers_in_keys():
    model = gensim.models.FastText(LINES, bucket=500, **SMALL)
    model.wv.vectors_vocab = np.pad(model.wv.vectors_vocab, ((0, 3), (0, 0)))  # as 3.8's update did
    model.zone, model.day = ZoneInfo("UTC"), np.datetime64("2020-01-01")
    model.days = np.array(["2020-01-01"], "datetime64[D]")
    model.save("m")
    assert_same(w2v.load("m"), model.wv)
    assert compat.FastText.load("m").wv.index_to_key == model.wv.index_to_key
    keyed = gensim.models.KeyedVectors(2)
    keyed.add_vectors([("u", np.int64(1)), "a"], np.eye(2))
    keyed.save("k")
    assert w2v.load("k").words == ["('u', 1)", "a"]
    assert compat.KeyedVectors.load("k").index_to_key == [("u", 1), "a"]
