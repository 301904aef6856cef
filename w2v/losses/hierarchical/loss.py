"""Hierarchical softmax: reach a word by a walk down a binary tree.

Each inner node has a row w, and turns one way with probability sigmoid(w . x), the other way with
sigmoid(-w . x). The two add to 1, so the probabilities of all the words do too. With a sign s, +1
or -1, for the way that the word's path turns at each node:

    loss = -sum over the path of log sigmoid(s w . x)

The derivative of -log sigmoid(z) is -sigmoid(-z). So each node on the path has a step

    g = rate * s * sigmoid(-s w . x)        x += g w        w += g x

and no other row moves. A Huffman tree gives common words short paths, about log2(V) on average.
A learned one, from `learned_trees`, also puts words of like meaning under the same nodes.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from w2v.examples.windows import Step, Windows
from w2v.inputs.sides import Frequencies, Task
from w2v.kernels.compiler.jit import method
from w2v.losses.drivers.logistic import LogisticLoss, Terms, ask
from w2v.losses.hierarchical.trees import (
    Paths,
    branch_log_odds,
    build_tree,
    fork_at,
    grow_tree,
    node_frequencies,
    path_to,
    paths_of,
)
from w2v.models.parts import Parts


class PathTerms(NamedTuple):
    paths: Paths

    @method
    def decide(self, windows: Windows, centre: int, step: Step, decisions: Terms) -> None:
        for fork in path_to(self.paths, windows.words, centre):  # the sum over the path
            node, sign = fork_at(self.paths, fork)
            ask(decisions, node, sign)  # of -log sigmoid(sign * w_node . x)


class HierarchicalSoftmax(LogisticLoss):
    matrix = "nodes"

    def __init__(self, task: Task, saved: Parts) -> None:
        self.tree = (
            build_tree(task.shares) if saved.tree is None else grow_tree(saved.tree, task.shares)
        )
        paths = paths_of(self.tree, task.words)
        shares: Frequencies = node_frequencies(paths, task.shares)
        mean_depth, deepest = float(shares.sum()), int(np.diff(paths.starts).max())
        super().__init__(task, PathTerms(paths), shares, mean_depth, deepest)

    def unigram_scores(self) -> dict[str, Frequencies]:
        return {self.matrix: branch_log_odds(self.tree, self.task.shares)}

    def record(self, parts: Parts) -> Parts:
        return replace(parts, tree=self.tree)
