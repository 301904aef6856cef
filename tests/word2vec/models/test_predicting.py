"""A model predicts without the trainer, and agrees with it."""

import subprocess
import sys

import numpy as np
import pytest

import w2v
from tests.support import QUICK, may_warn, run, topic_lines

SOFTMAXES = [
    {"loss": "hs"},
    {"loss": "hs", "tree": "learned"},
    {"loss": "adaptive"},
    {"loss": "adaptive", "cutoffs": "9,30", "div": 2},
    {"loss": "softmax"},
]


@pytest.mark.parametrize("settings", SOFTMAXES, ids=str)
def test_the_probabilities_are_the_trainer_s_and_the_top_k_is_exact(corpus, settings):
    model, pairs = w2v.train(corpus, **QUICK | settings), [line[:2] for line in topic_lines(50)]
    predictor, ids = model.predictor, [[*map(model.words.index, pair)] for pair in pairs]
    both_ways = [(a, b) for pair in ids for a, b in (pair, pair[::-1])]
    ours = [predictor.log_probabilities(model.input_rows[a], [b])[0] for a, b in both_ways]
    assert -np.mean(ours) == pytest.approx(w2v.evaluate_perplexity(model, pairs).loss, rel=1e-4)
    for x in model.input_rows[::9]:
        every = predictor.log_probabilities(x, range(72))
        assert np.exp(every).sum() == pytest.approx(1)
        words, values = zip(*predictor.top(x, 100), strict=True)
        assert list(words) == np.argsort(-every).tolist()
        np.testing.assert_allclose(values, every[list(words)])


def test_predicting_needs_no_compiler(corpus):
    w2v.train(corpus, loss="hs", output="m.w2v", **QUICK)
    code = "m = w2v.load_model('m.w2v'); m.predictor.top(m.input_rows[0], 3)"
    check = "assert 'llvmlite' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"import sys, w2v; {code}; {check}"], check=True)


@pytest.mark.parametrize("loss", ["hs", "adaptive", "softmax"])
@pytest.mark.parametrize(
    "settings",
    [{}, {"arch": "cbow"}, {"arch": "cbow", "positions": True}, {"subwords": "2-3"}],
    ids=str,
)
def test_predict_agrees_with_the_perplexity(corpus, loss, settings):
    model = w2v.train(corpus, loss=loss, window=2, **QUICK | settings)
    lines, losses = [line[:3] for line in topic_lines(20, seed=1)], []
    for line in lines:
        for place, word in enumerate(line):
            context = [*line[:place], "_", *line[place + 1 :]]
            texts = (
                [" ".join(context)]
                if "arch" in settings
                else context[:place] + context[place + 1 :]
            )
            losses += [-np.log(model.probability(text, word)) for text in texts]
    assert np.mean(losses) == pytest.approx(w2v.evaluate_perplexity(model, lines).loss, rel=1e-4)
    every = model.predict("sea1", 100)
    assert sum(value for _, value in every) == pytest.approx(1) and every[0][0].startswith("sea")
    for word, value in every[::20]:
        assert np.prod([step.probability for step in model.explain("sea1", word)]) == pytest.approx(
            value
        )


def test_a_path_is_explained_by_the_words_on_each_side(corpus):
    model = w2v.train(corpus, loss="hs", output="m.w2v", **QUICK)
    steps = model.explain("sea1", "sky5")
    assert steps[0].name == "node 0" and steps[-1].chosen == ["sky5"]
    assert model.words[0] in steps[0].chosen + steps[0].others
    assert not any("sky5" in step.others or {*step.chosen} & {*step.others} for step in steps)
    rows = run("predict", "m.w2v", "sea1", "--target", "sky5", "--explain").stdout.splitlines()
    assert [row.split("\t")[3] for row in rows] == [step.name for step in steps]


@may_warn("no question")
@pytest.mark.parametrize("arch", ["skipgram", "cbow"])
def test_negative_sampling_s_estimate_is_near_the_true_probabilities(arch):
    """Without the noise put back, frequent words would get far too little."""
    settings, later = QUICK | {"arch": arch, "epochs": 5}, topic_lines(200, seed=1)
    ns, softmax = w2v.compare(topic_lines(), losses="ns,softmax", valid=later, **settings)
    assert ns.perplexity == pytest.approx(softmax.perplexity, rel=0.04)
    found, odds = (
        dict(w2v.train(topic_lines(), **settings).predict("sea3", 72)),
        1 / np.arange(2, 14),
    )
    assert sum(found.values()) == pytest.approx(1)
    assert found["sea0"] == pytest.approx(odds[0] / odds.sum(), rel=0.25)


def test_unknown_words_are_reported_and_the_other_lines_answered(model_file):
    done = run("predict", model_file, "-k", 1, input="SEA1\nseaa1\n\nsky1 zzz\n", code=1)
    assert [row.split("\t")[0] for row in done.stdout.splitlines()] == ["1", "4"]
    assert all(part in done.stderr for part in ("estimate", "Close spellings: sea1", "'zzz'"))
    model = w2v.load_model(model_file)
    with pytest.raises(w2v.UnknownWordError):
        model.predict("seaa1")
    with pytest.warns(w2v.W2VWarning, match="1 text"):
        assert model.predict_many(["zzz", "sea1"], 2) == [[], model.predict("sea1", 2)]


@pytest.mark.parametrize("settings", SOFTMAXES[:4], ids=str)
def test_recommend_ranks_by_the_probabilities(corpus, settings):
    model = w2v.train(corpus, items=True, **QUICK | settings)
    items, scores = zip(*model.recommend("sea1", 72, mix=0, keep_seen=True), strict=True)
    np.testing.assert_allclose(np.exp(scores), [model.probability("sea1", i) for i in items], 1e-4)


@may_warn("can answer no question", "collapsed")
def test_negative_sampling_gives_probabilities_and_not_odds():
    lines = [["a", "b"]] * 3000 + [["a", "c"]] * 1000
    lines = [lines[row] for row in np.random.default_rng(0).permutation(len(lines))]
    settings = {"direction": "forward", "window": 1, "sample": 0, "threads": 1, "dim": 8}
    found = dict(w2v.train(lines, **settings).predict("a"))
    assert found == pytest.approx({"b": 0.75, "c": 0.25, "a": 0}, abs=0.03)
    (result,) = w2v.compare(lines, losses=["ns"], valid=lines, **settings)
    assert result.perplexity == pytest.approx(0.75**-0.75 * 0.25**-0.25, rel=0.01)
