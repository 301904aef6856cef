"""The real update of every loss, architecture and embedding against finite differences."""

from dataclasses import replace

import numpy as np
import pytest

from tests.kernels.test_sampling import noise_words
from tests.support import ARCHITECTURES, OneChunk, encode, network_for
from tests.word2vec.losses import oracle
from w2v.corpus.idfile import IdFile
from w2v.kernels.tiles import MAX_INPUTS
from w2v.word2vec.inputs.bands import BAND_PROJECTION_LR_SCALE
from w2v.word2vec.inputs.positions import POSITION_LR_SCALE
from w2v.word2vec.losses import negative as negative_sampling
from w2v.word2vec.losses.drivers import softmax_layer as layers
from w2v.word2vec.losses.drivers.shared_terms import STREAMS
from w2v.word2vec.losses.negative import LOW_LR

RATE = 1e-4  # small, so that the steps of one chunk barely see each other
SLOW_RATE = 1e-3  # for projections, whose gentler steps would drown in float32 rounding
LINES = [
    line.split() for line in ["gnu cat ant bee ant", "elk fox dog cat ibis hen ant", "jay bee kid"]
]
LOSSES = {
    "ns": {"loss": "ns"},
    "ns-many": {"loss": "ns", "negative": 14},
    "ns-few": {"loss": "ns", "negative": 3},
    "ns-hot-rows": {"loss": "ns", "threads": 2},
    "hs": {"loss": "hs"},
    "hs-hot-rows": {"loss": "hs", "threads": 2},
    "hs+ns-hot-rows": {"loss": "hs+ns", "threads": 2},
    "softmax": {"loss": "softmax"},
    "adaptive": {"loss": "adaptive", "cutoffs": (2, 6), "div": 2},
}
EMBEDDINGS = {
    "plain": {},
    "subwords": {"subwords": "2-3", "buckets": 20},
    "bands": {"adaptive_input": True, "cutoffs": (2, 6), "div": 2},
}


class Context(list):
    def __init__(self, before, after):
        super().__init__(before + after)
        self.before = len(before)


def random_model(settings, lines=LINES):
    corpus = encode(lines)
    network = network_for(corpus, **{"dim": 9, "window": 3, "sample": 0, "lr": RATE, **settings})
    weights, generator = network.new_weights(), np.random.default_rng(0)
    for matrix in weights.values():
        matrix[:] = generator.normal(scale=0.4, size=matrix.shape)
    return corpus, network, weights


def step(corpus, network, weights, rate, size=None):
    """Train one chunk. Returns its totals, its windows, and the weights before."""
    start = {name: matrix.astype(np.float64) for name, matrix in weights.items()}
    chunk = OneChunk(network, weights, corpus, size)
    windows = [(word, Context(before, after)) for before, word, after in chunk.windows()]
    return chunk.train(rate), windows, start


def in_turns(network, windows, draws):
    """Negative sampling splits a wide window, and draws fresh noise for each part."""
    if "ns" not in network.config.loss:
        return windows, [[]] * len(windows)
    parts, noise, is_cbow = [], [], network.config.arch == "cbow"
    for place, (centre, context) in enumerate(windows):
        turns = 1 if is_cbow else -(-len(context) // MAX_INPUTS)
        for turn in range(turns):
            parts.append((centre, context[turn::turns] if turns > 1 else context))
            negatives = getattr(network.loss, "ns", network.loss)
            table, uses = negatives.noise, negatives.uses
            drawn = place % -(-len(windows) // STREAMS) if negatives.shares else place
            noise.append(noise_words(table, 3 + turn, drawn + 1, draws, uses)[-1])
    return parts, noise


def relative_rate(name):
    if name == "positions":
        return POSITION_LR_SCALE
    if name == "projections":
        return layers.CLUSTER_PROJECTION_LR_SCALE
    return BAND_PROJECTION_LR_SCALE if name.endswith("_projection") else 1


def check_gradient(settings, lines=LINES):
    for name in random_model(settings, lines)[2]:
        check_matrix(name, settings, lines, RATE if relative_rate(name) == 1 else SLOW_RATE)


def check_matrix(name, settings, lines, rate, size=None):
    corpus, network, weights = random_model(settings, lines)
    totals, windows, start = step(corpus, network, weights, rate, size)
    k = network.config.negative
    is_fewer = rate <= LOW_LR and network.config.arch == "skipgram"
    windows, noise = in_turns(network, windows, {3: 3, 5: 3, 14: 9, 40: 25}[k] if is_fewer else k)

    def loss(shift):
        moved = {**start, name: start[name] + shift}
        return oracle.total_loss(network, moved, start, windows, noise)

    assert totals.loss == pytest.approx(loss(0), rel=1e-2)
    descent = (start[name] - weights[name]) / (rate * relative_rate(name))
    length, generator = np.linalg.norm(descent), np.random.default_rng(1)
    for direction in [descent / length, *generator.normal(size=(4, *descent.shape))]:
        slope = (loss(1e-5 * direction) - loss(-1e-5 * direction)) / 2e-5
        assert (descent * direction).sum() == pytest.approx(slope, abs=0.03 * length), name


@pytest.mark.parametrize("embedding", EMBEDDINGS)
@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", LOSSES)
def test_the_update_is_the_gradient(loss, arch, embedding):
    """CBOW's context rows and a word's pieces get the undivided gradient, as the oracle states."""
    check_gradient({**LOSSES[loss], **EMBEDDINGS[embedding], "arch": arch})


@pytest.mark.parametrize("loss", LOSSES)
def test_the_update_with_positions_is_the_gradient(loss):
    check_gradient({**LOSSES[loss], "arch": "cbow", "positions": True})


@pytest.mark.parametrize("arch", [{}, {"arch": "cbow"}, {"arch": "cbow", "positions": True}])
@pytest.mark.parametrize("loss", ["ns", "softmax"])
def test_the_update_forward_is_the_gradient(loss, arch):
    check_gradient({"loss": loss, "direction": "forward", **arch})


@pytest.mark.parametrize(("dim", "window"), [(1, 1), (17, 5), (33, 8)])
@pytest.mark.parametrize("embedding", ["plain", "subwords"])
def test_positions_at_awkward_sizes(dim, window, embedding):
    lines = [[f"w{i * i % 11}" for i in range(19)], ["w1", "w2"]]
    settings = {"arch": "cbow", "positions": True, "dim": dim, "window": window}
    check_gradient(settings | EMBEDDINGS[embedding], lines)


@pytest.mark.parametrize("loss", ["ns", "hs", "softmax", "adaptive"])
def test_a_window_wider_than_one_step(loss):
    check_gradient({"loss": loss, "window": "all"}, [[f"w{i * 7 % 60}" for i in range(40)]])


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", ["ns", "hs", "softmax", "adaptive"])
def test_windows_and_batches_that_repeat_a_word(loss, arch):
    lines = [list("aabaaaacaaaaaaadaaaaaaaeb"), list("fgfgfgh")]
    check_gradient({**LOSSES[loss], "arch": arch}, lines)


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_more_negatives_than_one_step_holds(arch):
    check_gradient({"negative": 40, "arch": arch})


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"negative": 3, "dim": 17},
        {"negative": 14, "threads": 2},
        {"window": 8},
        {"positions": True},
        {"loss": "hs+ns"},
    ],
    ids=str,
)
def test_cbow_s_windows_that_share_their_negatives(settings, monkeypatch):
    """One line is a word alone, and one is wider than any sum that is taken at once."""
    monkeypatch.setattr(negative_sampling, "_DRAWS_FOR_A_USE", 1e-9)
    lines, settings = (
        [*LINES, ["owl"], [f"w{i * 7 % 11}" for i in range(26)]],
        {"arch": "cbow", **settings},
    )
    loss = random_model(settings, lines)[1].loss
    assert getattr(loss, "ns", loss).shares
    check_gradient(settings, lines)


@pytest.mark.parametrize("negative", [3, 5])
@pytest.mark.parametrize("matrix", ["input", "output"])
def test_skip_gram_with_all_its_draws(matrix, negative):
    """They need a real learning rate. So that few steps meet, only 14 of 900 words are trained."""
    lines = [[f"w{i}" for i in range(start, start + 2)] for start in range(0, 900, 2)]
    check_matrix(matrix, {"negative": negative}, lines, 1.01 * LOW_LR, size=21)


def test_automatic_clusters_at_full_width():
    lines = [[f"w{i}" for i in range(start, start + 3)] for start in range(0, 150, 3)]
    assert len(random_model({"loss": "adaptive"}, lines)[1].loss.layout.sizes) > 1
    check_gradient({"loss": "adaptive"}, lines)


@pytest.mark.parametrize("loss", ["hs", "softmax", "adaptive"])
def test_the_kernel_s_probabilities_sum_to_one(loss):
    corpus, network, weights = random_model({**LOSSES[loss], "arch": "cbow"})
    probabilities = []
    for word in range(len(network.corpus.vocabulary)):
        ids = IdFile()
        ids.append(np.array([word, 1, 2, -1], np.int32))
        totals = OneChunk(network, weights, replace(corpus, ids=ids), size=1).train(0.0)
        probabilities.append(np.exp(-totals.loss))
    assert totals.pairs == 1
    assert np.ptp(probabilities) > 0.01
    assert sum(probabilities) == pytest.approx(1, abs=1e-4)


def test_adaptive_softmax_agrees_with_pytorch():
    torch = pytest.importorskip("torch")
    corpus, network, weights = random_model({"loss": "adaptive", "cutoffs": (2, 6), "dim": 33})
    totals, windows, start = step(corpus, network, weights, SLOW_RATE)
    theirs = torch.nn.AdaptiveLogSoftmaxWithLoss(
        33, len(network.corpus.vocabulary), [2, 6]
    ).double()
    layers_of = [(theirs.head, start["head"], weights["head"], 1)]
    clusters = network.loss.layout.clusters
    views = zip(theirs.tail, clusters(start), clusters(weights), strict=True)
    for (down, out), before, after in views:
        layers_of += [
            (out, before[0], after[0], 1),
            (down, before[1], after[1], layers.CLUSTER_PROJECTION_LR_SCALE),
        ]
    for layer, before, _, _ in layers_of:
        assert layer.weight.shape == before.shape
        layer.weight.data = torch.tensor(before)
    table = torch.tensor(start["input"], requires_grad=True)
    ours = [oracle.log_probabilities(network, start, x) for x in start["input"]]
    np.testing.assert_allclose(theirs.log_prob(table).detach(), ours, atol=1e-9)

    centres, targets = torch.tensor([(c, word) for c, context in windows for word in context]).T
    loss = -theirs(table[centres], targets).output.sum()
    loss.backward()
    assert totals.loss == pytest.approx(loss.item(), rel=1e-2)
    gradients = [(layer.weight.grad, *rest) for layer, *rest in layers_of]
    for gradient, before, after, rate in [
        *gradients,
        (table.grad, start["input"], weights["input"], 1),
    ]:
        np.testing.assert_allclose(
            (before - after) / (SLOW_RATE * rate), gradient, atol=0.03 * gradient.abs().max()
        )
