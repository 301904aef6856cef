from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import LOSSES, QUICK, topic_lines, write_lines
from w2v.word2vec.training.schedule import Schedule


@pytest.mark.parametrize("loss", LOSSES)
def test_a_run_that_overfits_ends_early_with_a_better_model(held_out, loss):
    few = write_lines(Path("few.txt"), topic_lines(40))
    settings = QUICK | {"loss": loss, "min_count": 1, "epochs": 300, "weight_decay": 0}
    whole = w2v.train(few, valid=held_out, **settings)
    model = w2v.train(few, valid=held_out, early_stop=True, checkpoint="run.w2v", **settings)
    losses = [epoch["valid_loss"] for epoch in model.epochs]
    assert len(losses) < 100
    assert min(losses[33:]) < 0.97 * whole.epochs[-1]["valid_loss"]  # 34 is 2/3 of the usual 50
    assert ("valid_perplexity" in model.epochs[0]) == (loss != "ns")
    if loss != "ns":
        assert w2v.evaluate_perplexity(model, held_out).loss == pytest.approx(min(losses[33:]))
    assert np.array_equal(w2v.load("run.w2v").matrix, model.vectors.matrix)
    assert len(w2v.train(few, valid=held_out, resume="run.w2v").epochs) == len(losses)


@pytest.mark.parametrize("loss", ["ns", "hs"])
def test_skip_gram_is_not_cut_off_while_its_learning_rate_is_high(loss):
    lines = Path(datapath("lee_background.cor")).read_text(encoding="utf-8").lower().splitlines()
    text, valid = w2v.Texts(lines[30:]), w2v.Texts(lines[:30])
    settings = {"loss": loss, "tokenize": "words", "dim": 32, "threads": 1, "valid": valid}
    whole, stopped = (w2v.train(text, early_stop=stops, **settings) for stops in (False, True))
    cosines = [(unit := m.vectors.normalized().matrix) @ unit.T for m in (whole, stopped)]
    assert np.corrcoef(cosines[0].ravel(), cosines[1].ravel())[0, 1] > 0.95
    if loss == "hs":
        before, after = (w2v.evaluate_perplexity(m, valid).perplexity for m in (whole, stopped))
        assert after < 1.02 * before


def test_after_a_stall_the_learning_rate_is_annealed():
    schedule = Schedule.with_early_stopping(planned=100, usual=9)
    losses = [1, 2, 3, 4, 5, 6, 5.5, 5.6, 5.7, 5.4, 5.3, 5.2]
    assert [schedule.epochs(losses[:done]) for done in (5, 8, 9, 12)] == [100, 100, 12, 12]
    spans = [schedule.next_span(losses[:done]) for done in (8, 9, 11)]
    np.testing.assert_allclose(spans, [(0.08, 0.09), (0.09, 0.09 + 0.91 / 3), (1 - 0.91 / 3, 1)])
    assert [schedule.best_epoch(losses[:done]) for done in (5, 9, 12)] == [None, 6, 11]
