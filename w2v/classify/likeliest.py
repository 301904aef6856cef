"""A document's likeliest labels, from its vector. These are `predicting`'s formulas, compiled.

A tree or clusters are searched exactly, and a branch is skipped once it is less likely than the
k-th best label so far.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.classify.parts import Conventions
from w2v.kernels import simd
from w2v.kernels.compiler.intrinsics import LANES
from w2v.kernels.compiler.jit import inlined, int64, routine, uint64
from w2v.kernels.rows import Rows, address_of, dot, row, vectors
from w2v.kernels.simd import FLOAT_BYTES
from w2v.runtime.arrays import Matrix

SOFTMAX, SIGMOIDS, TREE, FREQUENCIES = range(4)  # a softmax may have clusters
_DEEPEST = 100  # branches on a path, each of which may gain the slack
_TABLE_EDGE, _TABLE_STEPS = 8, 32  # of the sigmoid: the greatest score, and steps to 1


class Outputs(NamedTuple):
    """The output side of a classifier."""

    kind: int
    rows: Rows  # for each label or node. For clusters: the head's, and then the clusters' own.
    bias: Matrix  # for each row
    # A tree's child at each 2 * node + branch; or each cluster's first label, and then their end.
    layout: NDArray[np.int64]
    frequencies: Matrix  # of the labels, which serve a document that has no features
    ceiling: float  # of the sigmoids
    conventions: Conventions


class Query(NamedTuple):
    k: int
    least: float  # probability
    wanted: int  # the only label to report, or -1


class Search(NamedTuple):
    """One thread's scratch. The best labels so far are a heap, with the worst of them first."""

    scores: Matrix
    labels: NDArray[np.int64]  # the heap, and from the middle on a stack of a tree's branches
    values: NDArray[np.float64]  # their probabilities

    @classmethod
    def allocate(cls, labels: int) -> "Search":
        size = 2 * (labels + LANES)
        return cls(np.zeros(size, np.float32), np.zeros(size, np.int64), np.zeros(size))


@inlined
def _is_worse(outputs: Outputs, search: Search, place: int, label: int, value: float) -> bool:
    """Whether the heap's entry ranks below this label."""
    other, theirs = search.labels[uint64(place)], search.values[uint64(place)]
    return theirs < value or (
        theirs == value and (other < label) == outputs.conventions.later_wins_ties
    )


@routine
def _replace_worst(outputs: Outputs, search: Search, size: int, label: int, value: float) -> None:
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size:
            child += _is_worse(
                outputs, search, child + 1, search.labels[child], search.values[child]
            )
        if not _is_worse(outputs, search, child, label, value):
            break
        search.labels[place], search.values[place] = search.labels[child], search.values[child]
        place = child
    search.labels[place], search.values[place] = label, value


@inlined
def _offer(outputs: Outputs, search: Search, query: Query, label: int, value: float) -> None:
    is_wanted = query.wanted < 0 or query.wanted == label
    if value >= query.least and is_wanted and _is_worse(outputs, search, 0, label, value):
        _replace_worst(outputs, search, query.k, label, value)


@routine
def _score(outputs: Outputs, scores: Matrix, hidden: int, first: int, count: int) -> float:
    """Score so many rows, and return the greatest score."""
    peak = -math.inf
    for index in range(count):
        score = dot(row(outputs.rows, first + index), hidden, outputs.rows.size)
        scores[uint64(index)] = score + outputs.bias[uint64(first + index)]
        peak = max(peak, scores[uint64(index)])
    return peak


@routine
def _softmax(outputs: Outputs, odds: Matrix, hidden: int, first: int, count: int) -> float:
    """Fill `odds` with e^(score - peak), and return their sum."""
    peak, total = simd.splat(_score(outputs, odds, hidden, first, count)), 0.0
    for at in vectors(count * FLOAT_BYTES):
        shifted = simd.subtract(simd.load(address_of(odds), at), peak)
        simd.store(address_of(odds), at, simd.exp(shifted))
    for index in range(count):
        total += odds[uint64(index)]
    return total


@inlined
def _search_sigmoids(outputs: Outputs, search: Search, query: Query, hidden: int) -> None:
    _score(outputs, search.scores, hidden, int64(0), outputs.rows.height)
    for label in range(outputs.rows.height):
        score = float(search.scores[uint64(label)])
        if outputs.conventions.has_sigmoid_table:
            is_in_table = abs(score) <= _TABLE_EDGE
            score = math.floor(score * _TABLE_STEPS) / _TABLE_STEPS if is_in_table else score * 99
        search.scores[uint64(label)] = -score
    for at in vectors(outputs.rows.height * FLOAT_BYTES):
        address = address_of(search.scores)
        simd.store(address, at, simd.exp(simd.load(address, at)))
    for label in range(outputs.rows.height):
        value = outputs.ceiling / (1 + search.scores[uint64(label)])
        _offer(outputs, search, query, label, value + outputs.conventions.slack)


@inlined
def _search_tree(outputs: Outputs, search: Search, query: Query, hidden: int) -> None:
    """Depth first, and the likelier branch first, so that the bound rises early."""
    labels, bottom = len(outputs.frequencies), len(search.labels) // 2
    top = bottom + 1
    search.labels[bottom], search.values[bottom] = labels if labels > 1 else 0, 1.0  # the root
    while top > bottom:
        top -= 1
        child, value = search.labels[top], search.values[top]
        if child < labels:
            _offer(outputs, search, query, child, value)
        elif value * (1 + _DEEPEST * outputs.conventions.slack) >= max(
            query.least, search.values[0]
        ):
            node = child - labels
            score = dot(row(outputs.rows, node), hidden, outputs.rows.size) + outputs.bias[node]
            odds, likelier = math.exp(-abs(float(score))), int64(score > 0)
            search.labels[top] = outputs.layout[2 * node + 1 - likelier]
            search.values[top] = value * (odds / (1 + odds) + outputs.conventions.slack)
            search.labels[top + 1] = outputs.layout[2 * node + likelier]
            search.values[top + 1] = value * (1 / (1 + odds) + outputs.conventions.slack)
            top += 2


@inlined
def _search_clusters(outputs: Outputs, search: Search, query: Query, hidden: int) -> None:
    """The full softmax is a head with no clusters."""
    starts = outputs.layout
    in_head, clusters = starts[0], len(starts) - 1
    head, within = search.scores, search.scores[len(search.scores) // 2 :]
    scale = 1 / _softmax(outputs, head, hidden, int64(0), in_head + clusters)
    for label in range(in_head):
        _offer(
            outputs, search, query, label, scale * head[uint64(label)] + outputs.conventions.slack
        )
    for _ in range(clusters):
        cluster = 0
        for other in range(clusters):
            cluster = other if head[in_head + other] > head[in_head + cluster] else cluster
        value, head[in_head + cluster] = scale * head[in_head + cluster], -1
        if value < max(query.least, search.values[0]):
            break
        first, count = starts[cluster], starts[cluster + 1] - starts[cluster]
        value /= _softmax(outputs, within, hidden, first + clusters, count)
        for index in range(count):
            _offer(outputs, search, query, first + index, value * within[uint64(index)])


@routine
def find_likeliest(outputs: Outputs, search: Search, query: Query, hidden: int, kind: int) -> None:
    """Leave the k best in `search`, the likeliest first, and label -1 where there are fewer."""
    for place in range(query.k):
        search.labels[place], search.values[place] = -1, -1.0
    if kind == FREQUENCIES:
        for label in range(len(outputs.frequencies)):
            _offer(outputs, search, query, label, float(outputs.frequencies[label]))
    elif kind == SIGMOIDS:
        _search_sigmoids(outputs, search, query, hidden)
    elif kind == TREE:
        _search_tree(outputs, search, query, hidden)
    else:
        _search_clusters(outputs, search, query, hidden)
    for size in range(query.k - 1, 0, -1):  # heapsort
        label, value = search.labels[size], search.values[size]
        search.labels[size], search.values[size] = search.labels[0], search.values[0]
        _replace_worst(outputs, search, size, label, value)
