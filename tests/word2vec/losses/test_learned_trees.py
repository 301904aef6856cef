import numpy as np
import pytest

import w2v
from tests.support import ARCHITECTURES, QUICK, purity, topic_of
from w2v.vectors.search import unit_rows
from w2v.word2vec.losses.hierarchical.learned_trees import learn_tree
from w2v.word2vec.losses.hierarchical.trees import huffman_tree, paths_of


def mean_depth(tree, shares):
    assert np.array_equal(np.sort(np.delete(tree, len(shares))), np.arange(len(tree) - 1))
    return np.diff(paths_of(tree, len(shares)).starts) @ shares


@pytest.mark.parametrize("alike", [False, True])
@pytest.mark.parametrize("steepness", [0, 1, 2])
@pytest.mark.parametrize("words", [2, 3, 17, 3000])
def test_paths_are_at_most_15_percent_longer_than_huffman_s(words, steepness, alike):
    shares = 1 / np.arange(1, words + 1) ** steepness
    vectors = np.random.default_rng(0).normal(size=(words, 5)) * (not alike)
    tree = learn_tree(unit_rows(vectors.astype(np.float32)), shares, 1)
    assert mean_depth(tree, shares) <= 1.15 * mean_depth(huffman_tree(shares), shares)


def test_words_that_never_occur_form_no_chain():
    shares = np.append([0.5, 0.3, 0.2], np.zeros(500))
    tree = learn_tree(np.zeros((503, 4), np.float32), shares, 1)
    assert np.diff(paths_of(tree, 503).starts).max() <= 11


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_the_words_under_one_node_are_of_one_topic(corpus, arch):
    def alike_siblings(model):
        topics = {}
        for word, fork in zip(model.words, model.parts["tree"], strict=False):
            topics.setdefault(fork >> 1, []).append(topic_of(word))
        return np.mean([len(set(pair)) == 1 for pair in topics.values() if len(pair) == 2])

    huffman, learned, again = (
        w2v.train(corpus, loss="hs", arch=arch, tree=tree, **QUICK)
        for tree in ("huffman", "learned", "learned")
    )
    assert alike_siblings(learned) > 0.85 and alike_siblings(huffman) < 0.4
    assert np.array_equal(learned.parts["tree"], again.parts["tree"])
    assert purity(learned.vectors) > 0.95


def test_only_hs_has_a_tree(corpus):
    with pytest.raises(w2v.SettingsError, match="--tree needs --loss hs"):
        w2v.train(corpus, tree="learned")
