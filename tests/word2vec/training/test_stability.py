"""At the default learning rate, no shape of corpus diverges, and each gives a good model."""

import numpy as np
import pytest

import w2v
from scripts.quality.logs import kind_purity, skewed_log
from tests.support import ARCHITECTURES, LOSSES, purity, topic_lines

ITEMS = 600
CROWDS = [{"threads": 1}, {"threads": 2}, {"threads": 32}, {"threads": 32, "deterministic": True}]


def assert_is_sound(model):
    losses = [epoch["loss"] for epoch in model.epochs]
    assert max(losses[1:]) < 1.1 * losses[0]
    assert np.linalg.norm(model.input_rows, axis=1).max() < 30


@pytest.mark.parametrize("shape", range(8))
@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", LOSSES)
def test_skewed_logs(loss, arch, shape):
    """The shapes cover exponents from 0.8 to 1.5, and the seed draws the rest."""
    generator = np.random.default_rng([shape, LOSSES.index(loss), ARCHITECTURES.index(arch)])
    exponent, length = 0.8 + shape / 10, int(generator.integers(12, 40))
    log, held_out = (skewed_log(generator, ITEMS, exponent, length, n) for n in (60_000, 6_000))
    if generator.random() < 0.5:  # a robot's basket
        log.insert(len(log) // 2, [int(generator.integers(100, ITEMS))] * 5_000)
    window = "all" if shape % 2 == LOSSES.index(loss) % 2 else None
    settings = {"loss": loss, "arch": arch, "window": window, **CROWDS[generator.integers(4)]}
    model = w2v.train(log, items=True, dim=32, epochs=5, **settings)
    assert_is_sound(model)
    assert kind_purity(model.vectors, 60) > 0.9
    if loss != "ns":
        scored = w2v.evaluate_perplexity(model, held_out)
        assert scored.perplexity < scored.unigram_perplexity


BURSTS = {
    "one token": [["N"] * 5_000],
    "two by turns": [["x", "y"] * 2_500],
    "one letter": [["a" * 30] * 5_000],
    "like words": [[f"product_code_{i * 7 % 600:05}" for i in range(600)]] * 8,
}


@pytest.mark.parametrize("burst", BURSTS)
@pytest.mark.parametrize(
    "settings",
    [
        *({"loss": loss, "arch": arch} for loss in LOSSES for arch in ARCHITECTURES),
        {"subwords": "3-6"},
        {"subwords": "3-6", "loss": "hs", "threads": 32},
        {"subwords": "3-6", "preset": "best"},
        {"loss": "hs", "tree": "learned"},
    ],
    ids=str,
)
def test_a_burst_in_text(settings, burst):
    lines = topic_lines(3_000)
    lines[1_500:1_500] = BURSTS[burst]
    model = w2v.train(lines, **{"dim": 32, "epochs": 4, "sample": 0, "threads": 1} | settings)
    assert_is_sound(model)
    assert purity(model.vectors.subset(word for line in topic_lines() for word in line)) > 0.95
