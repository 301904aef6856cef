"""Hierarchical softmax: reach a word by a walk down a binary tree.

Each inner node has a row w, and turns one way with probability sigmoid(w . x), the other way with
sigmoid(-w . x). The two add to 1, so the probabilities of all the words do too:

    loss = -sum over the nodes on the centre's path of log sigmoid(sign_node * w_node . x)

A Huffman tree gives common words short paths, about log2(V) rows on average. With shares
a 1/2, b 1/4, c 1/4:   P(a) = sigmoid(w0 . x),   P(b) = sigmoid(-w0 . x) sigmoid(w1 . x).
"""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.decisions import BATCH, Decisions, ask, decide, end_window, in_turns, takes_part
from w2v.kernels.hot_rows import HotRows, hot_or_shared, publish, refresh
from w2v.kernels.huffman import Paths, build_tree, node_shares, paths_of, prefetch_path
from w2v.kernels.inputs import Inputs, begin, finish
from w2v.kernels.jit import kernel, signed, unsigned
from w2v.kernels.rows import Rows, Scratch, Weights
from w2v.kernels.windows import Step, Windows
from w2v.losses.base import Loop, Loss, Shares, Structure, Task


@kernel
def _train(
    nodes: HotRows, paths: Paths, decisions: Decisions, windows: Windows, inputs: Inputs, step: Step
) -> tuple[float, int]:
    loss, pairs = 0.0, 0
    begin(inputs, windows)
    refresh(nodes)
    for first in range(windows.first, windows.last, BATCH):
        last, index = min(first + BATCH, windows.last), signed(0)
        for centre in range(first, last):
            word = windows.words[centre]
            prefetch_path(paths, windows.words[min(centre + 8, windows.last - 1)])
            if takes_part(windows, centre, step):
                for depth in range(paths.starts[word], paths.starts[word + 1]):
                    fork = paths.forks[unsigned(depth)]
                    node, branch = fork >> 1, fork & 1
                    index = ask(decisions, index, hot_or_shared(nodes, node), 2 * branch - 1)
            index = end_window(decisions, centre - first, index)
        batch_loss, batch_pairs = decide(decisions, windows, inputs, first, last, step)
        loss, pairs = loss + batch_loss, pairs + batch_pairs
        publish(nodes, last - first, last == windows.last, step.rate)
    finish(inputs, windows, step.rate > 0)
    return loss, pairs


class HierarchicalSoftmax(Loss):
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

    def bind(self, weights: Weights, scratch: Scratch) -> Loop:
        task = self.task
        visits = self.node_shares * task.pairs
        nodes = HotRows.allocate(scratch, Rows.of(weights["nodes"]), visits, task.sharers)
        decisions = Decisions.allocate(scratch, task.config.dim, int(self.depths.max()))
        return partial(in_turns, partial(_train, nodes, self.paths, decisions))
