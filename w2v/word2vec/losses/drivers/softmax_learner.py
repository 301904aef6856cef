"""Training a batch through softmax layers, the form of the full and the adaptive softmax."""

from typing import NamedTuple, Protocol

import numpy as np

from w2v.kernels import simd
from w2v.kernels.compiler.jit import method, routine, uint64
from w2v.kernels.hot_rows import NO_HOT_ROWS, HotRows
from w2v.kernels.rows import Scratch
from w2v.word2vec.batches.batch import BatchStep, Examples, input_count, inputs_of
from w2v.word2vec.inputs.pooling import Pooling, spread_mean, take_mean
from w2v.word2vec.inputs.sides import TargetSide
from w2v.word2vec.losses.drivers.softmax_layer import MINIBATCH, Pairs, Workspace


def minibatch_size(side: TargetSide) -> int:
    """As many examples as hold the commonest word about twice: their steps are summed."""
    return int(np.clip(2 / side.frequencies.max(), 4, MINIBATCH))


class Layers(Protocol):
    """A loss as its softmax layers. The method is compiled."""

    def train_pairs(self, work: Workspace, pairs: Pairs, count: int, step: BatchStep) -> float:
        """Send the first `count` pairs through `train_layer`, and return their loss."""


class SoftmaxLearner(NamedTuple):
    """A `Learner`."""

    layers: Layers
    pairs: Pairs
    work: Workspace
    outputs: tuple[HotRows, ...] = (NO_HOT_ROWS,)  # a layer writes all its rows at once

    @classmethod
    def allocate(
        cls,
        layers: Layers,
        side: TargetSide,
        batch: int,
        classes: int,
        scratch: Scratch,
        is_independent: bool = False,
    ) -> "SoftmaxLearner":
        """No layer has more than so many `classes`."""
        work = Workspace.allocate(
            scratch, side.config.dim, classes, minibatch_size(side), is_independent
        )
        return cls(layers, Pairs.allocate(batch * side.most_pairs), work)

    @method
    def learn(
        self, examples: Examples, count: int, pooling: Pooling, step: BatchStep
    ) -> tuple[float, int]:
        pairs = _open_all(self.pairs, examples, count, pooling)
        loss = self.layers.train_pairs(self.work, self.pairs, pairs, step)
        if step.lr > 0 and examples.is_pooled:
            _spread_all(examples, count, pooling)
        return loss, pairs


@routine
def _open_all(pairs: Pairs, examples: Examples, count: int, pooling: Pooling) -> int:
    """List every input with each of its targets, and return how many pairs that makes."""
    listed, starts = 0, examples.target_starts
    for example in range(count):
        if not input_count(examples, example):
            continue
        inputs = inputs_of(examples, example)
        if examples.is_pooled:
            upcoming = examples.upcoming[uint64(example)]
            inputs = take_mean(pooling, examples, example, example, upcoming)
        for i in range(inputs.length):
            for index in range(starts[uint64(example)], starts[uint64(example + 1)]):
                pairs.inputs[uint64(listed)] = simd.pick(inputs.address, i)
                pairs.targets[uint64(listed)] = examples.targets[uint64(index)]
                listed += 1
    return listed


@routine
def _spread_all(examples: Examples, count: int, pooling: Pooling) -> None:
    for example in range(count):
        if input_count(examples, example):
            spread_mean(pooling, examples, example, example, examples.upcoming[uint64(example)])
