"""hs+ns. Its update is checked with the others', in test_gradients."""

from dataclasses import replace

import numpy as np
import pytest

import w2v
from tests.support import ARCHITECTURES, QUICK, noisy_topic_lines, purity, topic_lines

LINES = topic_lines()


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize(
    "more", [{}, {"threads": 32}, {"threads": 8, "deterministic": True}], ids=str
)
def test_it_learns_as_well_as_the_weaker_half(arch, more):
    lines, settings = noisy_topic_lines(), QUICK | {"arch": arch, "weight_decay": 0} | more
    hs, ns, both = (
        purity(w2v.train(lines, loss=x, **settings).vectors) for x in ("hs", "ns", "hs+ns")
    )
    assert both > min(hs, ns) - 0.05 > 0.2


def test_its_probabilities_and_perplexity_are_the_tree_s():
    w2v.train(LINES, loss="hs+ns", negative=3, output="both.w2v", **QUICK)
    both = w2v.load_model("both.w2v")
    assert both.weights["nodes"].any() and both.export("output").matrix.any()
    weights = {name: both.weights[name] for name in ("input", "nodes")}
    tree = replace(both, config=replace(both.config, loss="hs"), weights=weights)
    assert both.predict("sea1") == tree.predict("sea1")
    held_out = topic_lines(200, seed=1)
    scored = w2v.evaluate_perplexity(both, held_out)
    assert scored == w2v.evaluate_perplexity(tree, held_out)
    assert scored.perplexity < scored.unigram_perplexity / 4


def test_it_goes_on_from_both_output_sides():
    old = w2v.train(LINES, loss="hs+ns", **QUICK)
    new = w2v.train([*LINES, ["new", "sea1"] * 5], init=old, lr=1e-9, epochs=1, sample=0)
    assert new.config.loss == "hs+ns" and new.words[-1] == "new"
    for name, rows in old.weights.items():
        np.testing.assert_allclose(new.weights[name][: len(rows)], rows, atol=1e-5)
