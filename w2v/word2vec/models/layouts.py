"""The two ways to lay out output rows so that a target needs few of them: a tree, and clusters."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.arrays import Array

# Entry i is `2 * parent + branch` for word i, and entry V + n the same for inner node n.
Tree = NDArray[np.int32]
Ranks = NDArray[np.int64]


class Clusters(NamedTuple):
    """The adaptive softmax's layout. The words before the first cut-off are the head's."""

    cutoffs: Ranks  # each cluster's first word
    projected: Ranks  # the width that its input is projected to; 0 if it is used as it is

    def sizes(self, words: int) -> Ranks:
        """The number of words in each cluster."""
        return np.diff(self.cutoffs, append=words)

    def widths(self, dim: int) -> Ranks:
        """The width of each cluster's rows."""
        return np.where(self.projected, self.projected, dim)

    def split(self, weights: Mapping[str, Any], words: int, dim: int) -> list[tuple[Any, Any]]:
        """Each cluster's rows and its projection, or None, as views of the weights.

        The clusters of one width share the matrix `tail<width>`, and all share `projections`.
        """
        used = dict.fromkeys(weights, 0)

        def take(name: str, rows: int) -> Any:
            used[name] += rows
            return weights[name][used[name] - rows : used[name]]

        clusters = []
        layout = zip(self.sizes(words), self.widths(dim), self.projected, strict=True)
        for size, width, projected in layout:
            rows = take(f"tail{width}", size)
            clusters.append((rows, take("projections", width) if projected else None))
        return clusters


def children_of(tree: Tree) -> NDArray[np.int64]:
    """By `2 * node + branch`, the child there. Like `tree`, it numbers the words first."""
    root, children = (len(tree) + 1) // 2, np.empty(len(tree) - 1, np.int64)
    if len(children):
        children[np.delete(tree, root)] = np.delete(np.arange(len(tree)), root)
    return children


def leaf_depths(tree: Tree) -> NDArray[np.int64]:
    """The number of nodes on each word's path. All the words climb together."""
    root = words = (len(tree) + 1) // 2
    depths, places = np.zeros(words, np.int64), np.arange(words)
    climbing = np.arange(words if words > 1 else 0)
    while len(climbing):
        depths[climbing] += 1
        places[climbing] = words + tree[places[climbing]] // 2
        climbing = climbing[places[climbing] != root]
    return depths


def is_tree(tree: Array, words: int) -> bool:
    """Every branch of every node leads to just one child. The root's own entry is not used."""
    return np.array_equal(np.sort(np.delete(tree, words)), np.arange(2 * words - 2))


def fasttext_tree(counts: NDArray[np.int64]) -> NDArray[np.int32]:
    """Huffman's, as fastText rebuilds it: a tie goes to a node. Its nodes come in reverse order."""
    words = len(counts)
    weights, tree = counts.tolist() + [np.inf] * (words - 1), np.zeros(2 * words - 1, np.int32)
    leaf, waiting = words - 1, 2 * words - 2
    for node in range(words - 2, -1, -1):
        total = 0
        for branch in range(2):
            if leaf >= 0 and weights[leaf] < weights[waiting]:
                child, leaf = leaf, leaf - 1
            else:
                child, waiting = waiting, waiting - 1
            tree[child], total = 2 * node + branch, total + weights[child]
        weights[words + node] = total
    return tree
