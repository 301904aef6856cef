import numpy as np
import pytest

import w2v
from tests.support import LOSSES, QUICK, purity
from w2v.training.decay import plan_sweeps


@pytest.mark.parametrize("threads", [{}, {"threads": 3}, {"threads": 4, "deterministic": True}])
def test_a_row_that_is_never_trained_shrinks_by_the_formula(corpus, threads):
    start = w2v.Vectors([f"absent{i}" for i in range(500)], np.ones((500, 16)))
    model = w2v.train(corpus, init=start, weight_decay=8, lr=0.05, **QUICK | threads)
    np.testing.assert_allclose(model.input_rows[:500], np.exp(-8 * 0.05 / 2 * 3), rtol=0.01)


@pytest.mark.parametrize("chunks", [1, 3, 257])
def test_every_row_gets_the_same_factor_in_an_epoch(chunks):
    rates = np.linspace(0.05, 0.03, chunks)
    factors = np.ones(1001)
    for start, end, factor in plan_sweeps(10, rates):
        factors[int(start * 1001) : int(end * 1001)] *= factor
    np.testing.assert_allclose(factors, np.exp(-10 * rates.mean()))


@pytest.mark.parametrize("loss", LOSSES)
def test_both_sides_shrink_and_still_learn(corpus, loss):
    plain, decayed = (w2v.train(corpus, loss=loss, weight_decay=x, **QUICK) for x in (0, 30))
    for name, rows in decayed.weights.items():
        assert np.linalg.norm(rows) < 0.95 * np.linalg.norm(plain.weights[name]), name
    assert purity(decayed.vectors) > 0.95


def test_frozen_rows_cannot_decay(corpus, model_file):
    with pytest.raises(w2v.SettingsError, match=r"--weight-decay.*--freeze"):
        w2v.train(corpus, init=model_file, freeze=True, weight_decay=1)
