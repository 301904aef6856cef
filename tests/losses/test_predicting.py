"""A model predicts without the trainer, and agrees with it."""

import subprocess
import sys

import numpy as np
import pytest

import w2v
from tests.support import QUICK, topic_lines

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
    check = "assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"import sys, w2v; {code}; {check}"], check=True)
