"""The path between each word and the root of a tree, laid out for the compiled loop."""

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
