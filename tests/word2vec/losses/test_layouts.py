"""Trees and clusters."""

import heapq
from itertools import combinations

import numpy as np
import pytest

import w2v
from tests.support import run
from w2v.config.settings import Config
from w2v.word2vec.inputs.sides import TargetSide
from w2v.word2vec.losses.adaptive.clusters import cheapest_cutoffs, cluster_costs
from w2v.word2vec.losses.adaptive.loss import AdaptiveSoftmax
from w2v.word2vec.losses.hierarchical.trees import huffman_tree, paths_of


def zipf_task(words, steepness=1, **settings):
    shares = 1 / np.arange(1, words + 1) ** steepness
    config, counts = Config(**settings).for_corpus(10**6, words, 1), np.ones(words, np.int64)
    return TargetSide(config, shares / shares.sum(), counts, 1.5, 10, 10, False, False, words)


@pytest.mark.parametrize("words", [2, 3, 17, 500])
def test_the_tree_has_huffman_s_least_mean_depth(words):
    shares = np.random.default_rng(0).random(words) ** 4
    heap, least = sorted(shares), 0
    while len(heap) > 1:
        joined = heapq.heappop(heap) + heapq.heappop(heap)
        least += joined
        heapq.heappush(heap, joined)
    assert np.diff(paths_of(huffman_tree(shares), words).starts) @ shares == pytest.approx(least)


def test_automatic_cutoffs_cost_least_of_all():
    task = zipf_task(13, steepness=3)

    def cost(cutoffs):
        starts = np.array([*cutoffs, 13])
        shares = np.diff(np.append(0, np.cumsum(task.frequencies))[starts])
        return (
            100 * starts[0]
            + cluster_costs(task, 500, np.diff(starts), shares, 0 * starts[1:]).sum()
        )

    every = [cuts for count in range(13) for cuts in combinations(range(1, 13), count)]
    chosen = cheapest_cutoffs(task, 500)
    assert len(chosen)
    assert cost(chosen) == pytest.approx(min(map(cost, every)))


def test_a_large_vocabulary_gets_many_clusters_and_a_large_saving():
    loss = AdaptiveSoftmax(zipf_task(50_000), {})
    assert len(loss.layout.sizes) > 20
    assert loss.cost < 50_000 * 100 / 20


def test_given_cutoffs_narrow_as_in_the_paper_with_a_floor():
    loss = AdaptiveSoftmax(zipf_task(100, cutoffs="10,20,30,40"), {})
    assert loss.layout.widths.tolist() == [25, 6, 1, 1]


@pytest.mark.parametrize(
    "settings", [{}, {"cutoffs": "1"}, {"cutoffs": "1", "adaptive_input": True}]
)
def test_two_words_of_one_dimension_train(settings):
    model = w2v.train([["a", "b"]] * 50, loss="adaptive", dim=1, sample=0, epochs=2, **settings)
    assert model.vectors.matrix.shape == (2, 1)
    assert np.isfinite(model.vectors.matrix).all()


def test_a_cutoff_beyond_the_vocabulary_is_named(corpus):
    with pytest.raises(w2v.W2VError, match="cut-off 72 is beyond the vocabulary of 72"):
        w2v.train(corpus, loss="adaptive", cutoffs="10,72")


def test_info_gives_the_tree_s_depths_and_the_clusters():
    counts = {"a": 800, "b": 400, "c": 200, "d": 100, "e": 100}
    lines = [[word, word] for word, count in counts.items() for _ in range(count)]
    quick = {"dim": 16, "epochs": 1, "sample": 0, "output": "m.w2v"}
    w2v.train(lines, loss="hs", **quick)
    assert w2v.info("m.w2v")["tree"] == {"mean_depth": 1.88, "min_depth": 1, "max_depth": 4}
    w2v.train(lines, loss="adaptive", cutoffs=(1, 3), div=2, **quick)
    layout = {"count": 2, "head": 1, "cutoffs": [1, 3], "widths": [8, 4]}
    assert w2v.info("m.w2v")["clusters"] == layout
    assert "clusters.cutoffs\t1,3\n" in run("info", "m.w2v").stdout
