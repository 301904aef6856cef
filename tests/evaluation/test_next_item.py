from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import w2v
from tests.support import QUICK, topic_lines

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
    assert (scores.best, scores.baseline_wins) == ("co-occurrence", True)
    assert "input.output" not in scores.methods


def test_cross_validated_co_occurrence_never_sees_the_sequence_it_predicts():
    words = [f"w{i}" for i in range(200)]
    model = w2v.train([words] * 5, **QUICK)
    with pytest.warns(w2v.W2VWarning, match="--train"):
        scores = w2v.evaluate_next_item(model, [words[i : i + 2] for i in range(100, 200, 2)], k=1)
    assert scores.methods["co-occurrence"].hit_rate < 0.05
