"""Hierarchical softmax: reach a word by a path down a binary tree.

Each inner node has a row w, and branches one way with probability sigmoid(w . x), the other way
with sigmoid(-w . x). The two add to 1, so the probabilities of all the words do too. With a sign s,
+1 or -1, for the branch that the word's path takes at each node:

    loss = -sum over the path of log sigmoid(s w . x)

The derivative of -log sigmoid(z) is -sigmoid(-z). So with the learning rate lr, each node on the
path has a step

    g = lr * s * sigmoid(-s w . x)        x += g w        w += g x

and no other row moves. A Huffman tree gives common words short paths, about log2(V) on average.
A learned one, from `learned_trees`, also puts words of like meaning under the same nodes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import method
from w2v.word2vec.batches.batch import BatchStep, Examples
from w2v.word2vec.inputs.sides import Frequencies, TargetSide
from w2v.word2vec.losses.drivers.logistic import LogisticLoss
from w2v.word2vec.losses.drivers.terms import Terms, set_term
from w2v.word2vec.losses.hierarchical.subsampling import (
    draw_first_kept,
    first_kept_nodes,
    node_keep_probabilities,
)
from w2v.word2vec.losses.hierarchical.trees import (
    Paths,
    branch_at,
    branch_log_odds,
    grow_tree,
    huffman_tree,
    node_frequencies,
    path_to,
    paths_of,
)
from w2v.word2vec.models.parts import Parts

_ALWAYS_CACHED = 256  # the first nodes are on so many paths that they need no prefetch


class PathTerms(NamedTuple):
    paths: Paths
    first_kept: NDArray[np.int32]  # a table of draws, to subsample the frequent nodes

    @method
    def begin_batch(self, targets: int, step: BatchStep) -> None:
        pass

    @method
    def list_terms(
        self,
        examples: Examples,
        index: int,
        step: BatchStep,
        is_measured: bool,
        terms: Terms,
        at: int,
    ) -> tuple[int, int]:
        first_kept = 0 if is_measured else draw_first_kept(self.first_kept, step, index)
        count = cold = 0
        for place in path_to(self.paths, examples.targets, index):  # from the leaf up
            node, sign = branch_at(self.paths, place)
            if node < first_kept:  # so are all above it, since a parent precedes its children
                break
            set_term(terms, at + count, node, sign)  # -log sigmoid(sign * w_node . x)
            count += 1
            cold += node >= _ALWAYS_CACHED
        return count, cold


class HierarchicalSoftmax(LogisticLoss):
    matrix = "nodes"

    def __init__(self, side: TargetSide, saved: Parts) -> None:
        if "tree" not in saved:
            self.tree = huffman_tree(side.frequencies)  # those after subsampling: shorter paths
        else:
            self.tree = grow_tree(saved["tree"], side.frequencies)
        paths = paths_of(self.tree, side.words)
        frequencies = node_frequencies(paths, side.frequencies)
        mean_depth, greatest_depth = float(frequencies.sum()), int(paths.depths().max())
        keep = node_keep_probabilities(side, frequencies)
        self._formula = PathTerms(paths, first_kept_nodes(keep))
        super().__init__(side, frequencies * keep, usual=mean_depth, most=greatest_depth)

    def formula(self) -> PathTerms:
        return self._formula

    def unigram_scores(self) -> dict[str, Frequencies]:
        return {self.matrix: branch_log_odds(self.tree, self.side.frequencies)}

    def parts(self) -> Parts:
        return {"tree": self.tree}
