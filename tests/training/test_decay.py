import numpy as np
import pytest

import w2v
from tests.support import LOSSES, QUICK, purity
from w2v.training.decay import plan_sweeps


def untrained_rows(corpus, **settings):
    """What is left of the input and output rows of words that the corpus lacks."""
    old = w2v.train([[f"absent{i}" for i in range(500)]] * 5, **QUICK)
    new = w2v.train(corpus, init=old, lr=0.05, **QUICK | settings)
    return [new.weights[name][:500] / rows for name, rows in old.weights.items()]


@pytest.mark.parametrize("decay", [8, 60])
@pytest.mark.parametrize("threads", [{}, {"threads": 4, "deterministic": True}])
def test_a_row_that_is_never_trained_shrinks_by_the_formula(corpus, threads, decay):
    left = untrained_rows(corpus, weight_decay=decay, **threads)
    np.testing.assert_allclose(left, np.exp(-decay * 0.05 / 2 * 3), rtol=1e-4)


def test_so_do_most_when_lock_free_threads_may_overwrite_each_other(corpus):
    left = untrained_rows(corpus, weight_decay=8, threads=3)
    assert np.median(left) == pytest.approx(np.exp(-8 * 0.05 / 2 * 3), rel=1e-4)


@pytest.mark.parametrize("chunks", [1, 3, 257])
def test_every_row_gets_the_same_factor_in_an_epoch(chunks):
    rates = np.linspace(0.05, 0.03, chunks)
    factors = np.ones(1001)
    for start, end, factor in plan_sweeps(10, rates):
        factors[int(start * 1001) : int(end * 1001)] *= factor
    np.testing.assert_allclose(factors, np.exp(-10 * rates.mean()))


@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss_ends_with_smaller_weights_and_still_learns(corpus, loss):
    plain, decayed = (w2v.train(corpus, loss=loss, weight_decay=x, **QUICK) for x in (0, 100))
    before, after = (sum(np.square(w).sum() for w in m.weights.values()) for m in (plain, decayed))
    assert after < 0.9 * before
    assert purity(decayed.vectors) > 0.95


def test_frozen_rows_cannot_decay(corpus, model_file):
    with pytest.raises(w2v.SettingsError, match=r"--weight-decay.*--freeze"):
        w2v.train(corpus, init=model_file, freeze=True, weight_decay=1)
