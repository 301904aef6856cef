"""Hierarchical softmax: reach a word by a walk down a binary tree.

Each inner node has a row w, and turns one way with probability sigmoid(w . x), the other way with
sigmoid(-w . x). The two add to 1, so the probabilities of all the words do too:

    loss = -sum over the nodes on the centre's path of log sigmoid(sign_node * w_node . x)

A Huffman tree gives common words short paths, about log2(V) rows on average. With shares
a 1/2, b 1/4, c 1/4:   P(a) = sigmoid(w0 . x),   P(b) = sigmoid(-w0 . x) sigmoid(w1 . x).
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.decisions import BATCH, Decider, Decisions, ask
from w2v.kernels.hot_rows import Heat, HotRows
from w2v.kernels.huffman import Paths, build_tree, fork_at, node_shares, path_to, paths_of
from w2v.kernels.jit import method
from w2v.kernels.rows import Rows, Scratch, Weights
from w2v.kernels.windows import Step, Windows
from w2v.losses.base import Loss, Shares, Structure, Task


class Walk(NamedTuple):
    paths: Paths

    @method
    def decide(self, windows: Windows, centre: int, step: Step, decisions: Decisions) -> None:
        for depth in path_to(self.paths, windows.words, centre):
            node, sign = fork_at(self.paths, depth)
            ask(decisions, node, sign)


class HierarchicalSoftmax(Loss):
    batch, keeps_hot_rows = BATCH, True

    def __init__(self, task: Task, structure: Structure | None = None) -> None:
        super().__init__(task)
        self.structure = {"tree": structure["tree"] if structure else build_tree(task.shares)}
        self.paths = paths_of(self.structure["tree"], len(task.counts))
        self.node_shares = node_shares(self.paths, task.shares)
        self.depths: NDArray[np.int64] = np.diff(self.paths.starts)
        mean_depth = float(self.node_shares.sum())
        self.chance = mean_depth * math.log(2)
        self.cost = task.pairs * mean_depth * task.config.dim

    def shapes(self) -> dict[str, tuple[int, int]]:
        return {"nodes": (len(self.task.counts) - 1, self.task.config.dim)}

    def visits(self) -> dict[str, Shares]:
        return {"nodes": self.node_shares}

    @cached_property
    def _heat(self) -> Heat:
        return Heat.of(self.node_shares * self.task.pairs * BATCH, self.task.sharers)

    def bind(self, weights: Weights, scratch: Scratch) -> Decider:
        nodes = HotRows.allocate(scratch, Rows.of(weights["nodes"]), self._heat)
        return Decider.allocate(Walk(self.paths), nodes, scratch, int(self.depths.max()))
