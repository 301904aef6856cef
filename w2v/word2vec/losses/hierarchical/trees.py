"""Trees: building Huffman's, adding words to one, and laying out its paths for the kernels.

A tree is one array. Entry i is `2 * parent + branch` for word i, and entry V + n the same for inner
node n. Nodes are numbered from the most frequent, so the root is node 0 and the hot rows lie
together. The nodes of words that were added later come last.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import float32, inlined, kernel, uint64
from w2v.kernels.rows import address_of
from w2v.runtime.errors import W2VError
from w2v.word2vec.batches.batch import LOOKAHEAD
from w2v.word2vec.inputs.sides import Frequencies
from w2v.word2vec.models.layouts import Tree


class Paths(NamedTuple):
    """Word w has branches[starts[w]:starts[w + 1]], from its leaf up, each `2 * node + branch`."""

    starts: NDArray[np.int64]
    branches: NDArray[np.int32]

    def depths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)


def paths_of(tree: Tree, words: int) -> Paths:
    tree = np.array(tree, np.int32)
    parents = tree >> 1
    # If every node's parent has a lower number than its own, every path ends at the root.
    is_ordered = (
        len(tree) == 2 * words - 1 and (parents[words + 1 :] < np.arange(1, words - 1)).all()
    )
    if parents.min() < 0 or parents.max() > words - 2 or not is_ordered:
        raise W2VError("the model is damaged: its tree does not fit its words")
    starts = np.zeros(words + 1, np.int64)
    _climb(tree, starts, np.empty(0, np.int32))  # only measures the paths
    branches = np.empty(starts[-1], np.int32)
    _climb(tree, starts, branches)
    return Paths(starts, branches)


@kernel
def _climb(tree: Tree, starts: NDArray[np.int64], branches: NDArray[np.int32]) -> None:
    root = words = len(starts) - 1
    listed = 0
    for word in range(words):
        child = word
        while child != root:
            if len(branches):
                branches[listed] = tree[child]
            listed += 1
            child = words + (tree[child] >> 1)
        starts[word + 1] = listed


@inlined
def path_to(paths: Paths, targets: NDArray[np.int32], index: int) -> range:
    """The places of a target's branches. Those of later targets are prefetched meanwhile."""
    later, soon = targets[uint64(index + LOOKAHEAD)], targets[uint64(index + LOOKAHEAD // 2)]
    simd.preread(address_of(paths.starts), paths.starts.itemsize * later)
    soon_start = paths.starts[uint64(max(soon, 0))]
    simd.preread(address_of(paths.branches) + paths.branches.itemsize * soon_start, (0, 60))
    word = targets[uint64(index)]
    return range(paths.starts[uint64(word)], paths.starts[uint64(word + 1)])


@inlined
def branch_at(paths: Paths, place: int) -> tuple[int, float]:
    """The node, and the sign of the branch that the path takes there: +1 or -1."""
    branch = paths.branches[uint64(place)]
    return branch >> 1, float32(2 * (branch & 1) - 1)


def node_frequencies(paths: Paths, frequencies: Frequencies) -> Frequencies:
    """The fraction of the tokens whose path passes each node."""
    totals = np.zeros(len(frequencies) - 1)
    _add_along_paths(paths, frequencies, totals)
    return totals


@kernel
def _add_along_paths(paths: Paths, frequencies: Frequencies, totals: Frequencies) -> None:
    for word in range(len(frequencies)):
        for place in range(paths.starts[word], paths.starts[word + 1]):
            totals[paths.branches[place] >> 1] += frequencies[word]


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
