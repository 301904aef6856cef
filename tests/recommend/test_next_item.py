from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import w2v
from tests.runs.test_checkpoints import interrupted
from tests.support import QUICK, may_warn, topic_lines

TRAINING, LATER = topic_lines(), topic_lines(60, seed=1)


def plainly(model, score, k):
    ranks = []
    for query, answer in ((a, b) for line in LATER for a, b in pairwise(line) if a != b):
        ranking = sorted(
            (w for w in model.words if w != query), key=lambda w, q=query: -score(q, w)
        )
        ranks.append(ranking.index(answer) + 1)
    ranks = np.array(ranks)
    return pytest.approx(((ranks <= k).mean(), ((ranks <= k) / ranks).mean()))


def test_each_method_equals_its_plain_definition():
    model = w2v.train(TRAINING, window="all", **QUICK)
    row, unit = model.words.index, model.vectors.normalized()
    together = Counter((a, b) for line in TRAINING for a in line for b in line)
    definitions = {
        "cosine": lambda q, w: unit[q] @ unit[w],
        "input.output": lambda q, w: (
            model.weights["input"][row(q)] @ model.weights["output"][row(w)]
        ),
        "popularity": lambda q, w: model.counts[row(w)],
        "co-occurrence": lambda q, w: together[q, w],
    }
    scores = w2v.evaluate_next_item(model, LATER, k=3)
    for name, score in definitions.items():
        assert (scores.methods[name].hit_rate, scores.methods[name].mrr) == plainly(model, score, 3)
    assert w2v.evaluate_next_item(model, LATER, k=3, train=TRAINING) == scores


def test_a_baseline_that_wins_is_reported():
    untrained = w2v.train(TRAINING, window="all", lr=1e-9, loss="hs", **QUICK)
    scores = w2v.evaluate_next_item(untrained, LATER)
    assert scores.baseline_wins and scores.best.startswith(("co-occurrence", "forward counts"))
    assert "input.output" not in scores.methods


def test_a_model_without_counts_asks_for_its_training_text():
    words = [f"w{i}" for i in range(200)]
    model = w2v.train([words] * 5, **QUICK)
    with pytest.warns(w2v.W2VWarning, match="--train"):
        scores = w2v.evaluate_next_item(model, [words[i : i + 2] for i in range(100, 200, 2)], k=1)
    assert "popularity" in scores.methods and "co-occurrence" not in scores.methods


@pytest.mark.parametrize("options", [{}, {"mix": 0, "recency": 1, "keep_seen": True}])
@may_warn("no known item", "unknown item")
def test_it_scores_exactly_what_recommend_serves(options):
    model, later = w2v.train(TRAINING, items=True, **QUICK), [["new", *s, "odd"] for s in LATER]
    steps = [(s[:i], s[i]) for s in later for i in range(1, len(s)) if s[i] != s[i - 1]]
    served = model.recommend_for_each([history for history, _ in steps], 3, **options)
    hits = [answer in dict(found) for found, (_, answer) in zip(served, steps, strict=True)]
    within_reach = [a != "odd" and (bool(options) or a not in h) for h, a in steps]
    scores = w2v.evaluate_next_item(model, later, k=3, **options)
    assert (scores.steps, scores.unknown_items) == (len(steps), 120)
    assert scores.methods["recommend"].hit_rate == pytest.approx(np.mean(hits))
    assert scores.methods["recommend"].coverage == pytest.approx(np.mean(within_reach))
    offered = {item for found in served for item, _ in found}
    assert scores.methods["recommend"].catalogue == len(offered) / 72


def test_forward_counts_weigh_by_distance():
    model = w2v.train([list("abc"), list("axc"), list("ayc"), list("ab")] * 5, items=True, **QUICK)
    scores = w2v.evaluate_next_item(model, [list("ab")], k=1).methods  # b: 10, c: 15 / 2
    assert (scores["forward counts"].hit_rate, scores["co-occurrence"].hit_rate) == (1, 0)


def test_baskets_leave_each_item_out_whatever_the_order():
    model = w2v.train(TRAINING, items=True, window="all", **QUICK)
    scores = w2v.evaluate_next_item(model, LATER, k=3)
    assert scores == w2v.evaluate_next_item(model, [line[::-1] for line in LATER], k=3)
    steps = [(set(line) - {item}, item) for line in LATER for item in set(line)]
    hits = [item in dict(model.recommend(rest, 3)) for rest, item in steps]
    assert scores.steps == len(steps)
    assert scores.methods["recommend"].hit_rate == pytest.approx(np.mean(hits))


def test_a_long_log_is_sampled():
    model = w2v.train(TRAINING, items=True, **QUICK)
    assert w2v.evaluate_next_item(model, LATER, steps=50).steps == 50


@pytest.mark.parametrize("stopped", [False, True])
def test_after_init_the_baselines_cover_the_old_data_too(stopped):
    week = [[*line, "new"] for line in topic_lines(2000, seed=2)]
    old, settings = w2v.train(TRAINING, items=True, **QUICK), {"threads": 1, "epochs": 3}
    if stopped:
        interrupted(week, init=old, **settings)
    model = w2v.train(week, **{"resume": "run.w2v"} if stopped else {"init": old, **settings})
    assert model.parts["popularity"].sum() == 42_000
    own, given = (w2v.evaluate_next_item(model, LATER, train=t) for t in (None, TRAINING + week))
    assert own == given


def test_a_model_with_companions_but_no_counts_of_them():
    model = w2v.train(TRAINING, window="all", **QUICK)
    whole = w2v.evaluate_next_item(model, LATER, k=3).methods
    old = replace(model, parts={"companions": model.parts["companions"]})
    methods = w2v.evaluate_next_item(old, LATER, k=3).methods
    assert methods["co-occurrence"] == whole["co-occurrence"]
    assert "forward counts" not in methods
    assert w2v.train(LATER, init=old, **QUICK).parts["companion_counts"].max() > 500
