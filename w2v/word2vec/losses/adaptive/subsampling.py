"""Subsampling the adaptive softmax's head, which every example passes through.

Like the top of a tree, it sorts words only by frequency, and gets more updates than it needs. So it
trains on half of each batch, and a cheaper head makes more and smaller clusters worthwhile.
"""

from typing import NamedTuple

from w2v.kernels.compiler.jit import inlined
from w2v.kernels.random import below, random_bits
from w2v.word2vec.batches.batch import BatchStep
from w2v.word2vec.inputs.sides import TargetSide
from w2v.word2vec.losses.hierarchical.subsampling import skipping_strength

_PARTS = 2  # 4 would cost 12% of perplexity
# Of the initial learning rate. Below it the head sees every example, which wins back perplexity.
_WHOLE_BELOW = 0.2
_MIN_EPOCHS = 3  # a shorter run needs every update: one epoch would lose over a point of analogies


def _strength(side: TargetSide) -> float:
    """CBOW predicts much from the head, and would lose several times as much."""
    config = side.config
    is_whole = side.is_pooled or config.cutoffs != "auto" or config.epochs < _MIN_EPOCHS
    return 0.0 if is_whole else skipping_strength(side)


def head_row_cost(side: TargetSide) -> float:
    return side.config.dim / _PARTS ** _strength(side)


class HeadSampling(NamedTuple):
    parts: int  # the head trains on one of so many parts of a batch
    whole_below: float  # a learning rate

    @classmethod
    def of(cls, side: TargetSide) -> "HeadSampling":
        """The lower the strength, the sooner in the run the head sees every example."""
        strength = _strength(side)
        return cls(_PARTS if strength else 1, side.config.lr * _WHOLE_BELOW**strength)


@inlined
def draw_part(sampling: HeadSampling, count: int, step: BatchStep) -> tuple[int, int, int]:
    """The start and the end of the pairs that the head trains, and how many each stands for."""
    parts = sampling.parts if step.lr > sampling.whole_below else 1
    part = below(random_bits(step.key, step.first), parts)
    return count * part // parts, count * (part + 1) // parts, parts
