"""Building the Huffman tree of a vocabulary, and adding words to a tree.

A tree is one array. Entry i is `2 * parent + branch` for word i, and entry V + n the same for inner
node n. Nodes are numbered from the most frequent, so the root is node 0 and the hot rows lie
together. The nodes of words that were added later come last.
"""

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import kernel
from w2v.word2vec.inputs.sides import Frequencies
from w2v.word2vec.losses.hierarchical.paths import node_frequencies, paths_of
from w2v.word2vec.models.layouts import Tree


def leaf_weights(frequencies: Frequencies) -> Frequencies:
    """A word that never occurs counts as the rarest that does, or such words would form a chain."""
    return np.maximum(frequencies, frequencies[frequencies > 0].min())


def huffman_tree(frequencies: Frequencies) -> Tree:
    weights = leaf_weights(frequencies)
    tree = np.zeros(2 * len(weights) - 1, np.int32)
    rarest_first = np.argsort(-weights, kind="stable")[::-1].copy()
    _join(weights, rarest_first, np.zeros(len(weights) - 1), tree)
    return tree


@kernel
def _join(
    weights: Frequencies, order: NDArray[np.intp], node_weights: Frequencies, tree: Tree
) -> None:
    """Join the two lightest until one is left. Nodes come out in order, so they need no heap."""
    words = len(weights)
    next_word, next_node = 0, words - 2
    for node in range(words - 2, -1, -1):
        for branch in range(2):
            if next_word < words and (
                next_node == node or weights[order[next_word]] <= node_weights[next_node]
            ):
                child, weight = order[next_word], weights[order[next_word]]
                next_word += 1
            else:
                child, weight = words + next_node, node_weights[next_node]
                next_node -= 1
            tree[child] = 2 * node + branch
            node_weights[node] += weight


def grow_tree(tree: Tree, frequencies: Frequencies) -> Tree:
    """A tree for more words, in which every old node keeps its number and its place.

    Each new word splits an old word's leaf, near the depth of -log2(its frequency).
    """
    weights = leaf_weights(frequencies)
    while (words := (len(tree) + 1) // 2) < len(weights):
        added = np.arange(min(words, len(weights) - words))  # one round adds at most one to a leaf
        depths = paths_of(tree, words).depths()
        shallowest_first = np.argsort(depths, kind="stable")
        wanted = np.searchsorted(depths[shallowest_first], -np.log2(weights[words + added]) - 1)
        # Words that want the same leaf take the following ones, as far as there are any.
        places = np.minimum(np.maximum.accumulate(wanted - added), words - len(added)) + added
        split, new_nodes = shallowest_first[places], words - 1 + added
        leaves = tree[:words].copy()
        leaves[split] = 2 * new_nodes
        new_leaves = 2 * new_nodes + 1
        tree = np.concatenate([leaves, new_leaves, tree[words:], tree[split]], dtype=np.int32)
    return tree


def branch_log_odds(tree: Tree, frequencies: Frequencies) -> Frequencies:
    """At each node, the log of how much likelier a token is to take branch 1 than branch 0."""
    words, weights = len(frequencies), leaf_weights(frequencies)
    children = np.append(weights, node_frequencies(paths_of(tree, words), weights))
    branches = np.bincount(np.delete(tree, words), np.delete(children, words))  # all but the root
    return np.log(branches[1::2] / branches[::2])
