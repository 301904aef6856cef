"""The Huffman tree of a vocabulary, and the path from its root to each word.

A tree is one array. Entry i is `2 * parent + branch` for word i, and entry V + n the same for inner
node n. Nodes are numbered from the busiest, so the root is node 0 and the hot rows lie together.
Those of words that were added later come last.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.examples.windows import LOOKAHEAD
from w2v.kernels import simd
from w2v.kernels.compiler.jit import float32, inlined, kernel, uint64
from w2v.kernels.rows import address_of
from w2v.models.parts import Tree
from w2v.runtime.errors import W2VError


class Paths(NamedTuple):
    """Word w is reached by forks[starts[w]:starts[w + 1]], each `2 * node + branch`."""

    starts: NDArray[np.int64]
    forks: NDArray[np.int32]


def leaf_weights(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """A word that never occurs counts as the rarest that does, or such words would form a chain."""
    return np.maximum(shares, shares[shares > 0].min())


def build_tree(shares: NDArray[np.float64]) -> Tree:
    weights = leaf_weights(shares)
    tree = np.zeros(2 * len(shares) - 1, np.int32)
    rarest_first = np.argsort(-weights, kind="stable")[::-1].copy()
    _join(weights, rarest_first, np.zeros(len(shares) - 1), tree)
    return tree


@kernel
def _join(
    weights: NDArray[np.float64],
    order: NDArray[np.intp],
    node_weights: NDArray[np.float64],
    tree: Tree,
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


def grow_tree(tree: Tree, shares: NDArray[np.float64]) -> Tree:
    """A tree for more words, in which every old node keeps its number and its question.

    Each new word splits an old word's leaf, at about the depth that its share deserves.
    """
    weights = leaf_weights(shares)
    while (words := (len(tree) + 1) // 2) < len(shares):
        count = min(words, len(shares) - words)  # at most one for each leaf, in one round
        depths = np.diff(paths_of(tree, words).starts)
        shallowest_first, turn = np.argsort(depths, kind="stable"), np.arange(count)
        wanted = np.searchsorted(depths[shallowest_first], -np.log2(weights[words:][:count]) - 1)
        places = np.minimum(np.maximum.accumulate(wanted - turn), words - count) + turn  # distinct
        hosts, new_nodes = shallowest_first[places], words - 1 + turn
        leaves = tree[:words].copy()
        leaves[hosts] = 2 * new_nodes
        tree = np.concatenate(
            [leaves, 2 * new_nodes + 1, tree[words:], tree[hosts]], dtype=np.int32
        )
    return tree


def paths_of(tree: Tree, words: int) -> Paths:
    tree = np.array(tree, np.int32)
    parents = tree >> 1
    ordered = len(tree) == 2 * words - 1 and (parents[words + 1 :] < np.arange(1, words - 1)).all()
    if parents.min() < 0 or parents.max() > words - 2 or not ordered:
        raise W2VError("the model is damaged: its tree does not fit its words")
    starts = np.zeros(words + 1, np.int64)
    _walk(tree, starts, np.empty(0, np.int32))  # measures the paths
    forks = np.empty(starts[-1], np.int32)
    _walk(tree, starts, forks)
    return Paths(starts, forks)


@kernel
def _walk(tree: Tree, starts: NDArray[np.int64], forks: NDArray[np.int32]) -> None:
    words, index = len(starts) - 1, 0
    for word in range(words):
        child = word
        while child != words:
            if len(forks):
                forks[index] = tree[child]
            child, index = words + (tree[child] >> 1), index + 1
        starts[word + 1] = index


@inlined
def path_to(paths: Paths, words: NDArray[np.int32], centre: int) -> range:
    """The forks on the way to a centre's word. Those of later centres are fetched meanwhile."""
    soon, later = words[uint64(centre + LOOKAHEAD // 2)], words[uint64(centre + LOOKAHEAD)]
    simd.preread(address_of(paths.starts), paths.starts.itemsize * later)
    simd.preread(address_of(paths.forks) + 4 * paths.starts[uint64(max(soon, 0))], (0, 60))
    word = words[uint64(centre)]
    return range(paths.starts[uint64(word)], paths.starts[uint64(word + 1)])


@inlined
def fork_at(paths: Paths, index: int) -> tuple[int, float]:
    """The node, and the way that the path turns there: +1 or -1."""
    fork = paths.forks[uint64(index)]
    return fork >> 1, float32(2 * (fork & 1) - 1)


def node_frequencies(paths: Paths, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """The share of the tokens whose path passes each node."""
    totals = np.zeros(len(shares) - 1)
    _add_along_paths(paths, shares, totals)
    return totals


def branch_log_odds(tree: Tree, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """At each node, how much likelier a token's path is to turn +1 than -1."""
    words, weights = len(shares), leaf_weights(shares)
    children = np.append(weights, node_frequencies(paths_of(tree, words), weights))
    sides = np.bincount(np.delete(tree, words), np.delete(children, words))  # all but the root
    return np.log(sides[1::2] / sides[::2])


@kernel
def _add_along_paths(
    paths: Paths, shares: NDArray[np.float64], totals: NDArray[np.float64]
) -> None:
    for word in range(len(shares)):
        for index in range(paths.starts[word], paths.starts[word + 1]):
            totals[paths.forks[index] >> 1] += shares[word]
