"""Subsampling the tree's frequent nodes, as word2vec subsamples frequent words.

Half of a path runs through the hundred or so nodes at the top. They get far more updates than they
need, and say little about a word. So a node that a fraction f of the paths pass is trained with
probability min(1, threshold / f). One draw serves a target, which then trains its path's lower end.

Whether a node is skipped does not depend on the branch taken there, so it still learns the right
odds. The model is the same: probabilities are taken over whole paths, and add to 1.
"""

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import inlined, uint64
from w2v.kernels.random import below, random_bits
from w2v.word2vec.batches.batch import BatchStep
from w2v.word2vec.inputs.sides import Frequencies, TargetSide

# These raise perplexity by about 1%. CBOW predicts more from the top nodes: 0.01 would cost it 4%.
THRESHOLD, POOLED_THRESHOLD = 0.01, 0.04
# In a small tree, the top nodes are much of what tells words apart. So between these sizes of
# vocabulary, skipping sets in by degrees.
NONE_UP_TO, WHOLLY_FROM = 5_000, 10_000
_DRAWS = 512


def skipping_strength(side: TargetSide) -> float:
    """From 0, where every update is made, to 1."""
    if side.config.sample == 0:
        return 0.0
    return float(np.interp(side.words, (NONE_UP_TO, WHOLLY_FROM), (0, 1)))


def node_keep_probabilities(side: TargetSide, frequencies: Frequencies) -> Frequencies:
    """They never fall from one node to the next, even in a tree that has grown."""
    threshold = (POOLED_THRESHOLD if side.is_pooled else THRESHOLD) ** skipping_strength(side)
    return threshold / np.maximum(np.minimum.accumulate(frequencies), threshold)


def first_kept_nodes(keep: Frequencies) -> NDArray[np.int32]:
    """For each of some equally likely draws, the first node that is trained."""
    return np.searchsorted(keep, (np.arange(_DRAWS) + 0.5) / _DRAWS).astype(np.int32)


@inlined
def draw_first_kept(first_kept: NDArray[np.int32], step: BatchStep, index: int) -> int:
    return first_kept[uint64(below(random_bits(step.key, step.first + index), _DRAWS))]
