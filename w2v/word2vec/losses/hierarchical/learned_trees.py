"""A tree whose nodes ask about meaning (after Mnih and Hinton 2008), from a pilot run's vectors.

A group of words is split along its principal direction, refined by 2-means, at the best cut that
leaves each side 40% to 60% of the group's tokens. All groups of a depth go together.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import kernel
from w2v.kernels.rows import Rows, add_scaled, clear, dot, new_matrix, row
from w2v.runtime.arrays import Matrix
from w2v.word2vec.losses.hierarchical.trees import leaf_weights
from w2v.word2vec.models.layouts import Tree

Values = NDArray[np.float64]
Places = NDArray[np.intp]

_POWER_ROUNDS, _MEANS_ROUNDS = 4, 3
_MIN_FRACTION = 0.4


class Groups(NamedTuple):
    """Group g has the words[starts[g]:starts[g + 1]]. Each has two or more."""

    words: Places
    starts: Places

    def each(self, by_group: NDArray[np.generic]) -> Values:
        return np.repeat(by_group, np.diff(self.starts))

    def sums(self, by_word: Values) -> Values:
        return np.add.reduceat(by_word, self.starts[:-1])

    def running_sums(self, by_word: Values) -> Values:
        running = np.cumsum(by_word)
        return running - self.each((running - by_word)[self.starts[:-1]])


def learn_tree(vectors: Matrix, frequencies: Values, seed: int) -> Tree:
    """`vectors` has a row of length 1 for each word."""
    count, generator = len(frequencies), np.random.default_rng(seed)
    units, weights = new_matrix(count + 1, vectors.shape[1]), leaf_weights(frequencies)
    units[:count] = vectors  # the last row is scratch
    groups = Groups(np.arange(count), np.array([0, count]))
    links, node_weights, nodes = np.zeros(2 * count - 1, np.int64), [], 0
    while len(groups.words):
        node_weights.append(groups.sums(weights[groups.words]))
        words, cuts = _split(units, weights, groups, generator)
        edges = np.sort(np.append(groups.starts, cuts))
        sizes, branches = np.diff(edges), 2 * nodes + np.arange(2 * len(cuts))
        nodes, is_node = nodes + len(cuts), sizes > 1
        links[words[edges[:-1][~is_node]]] = branches[~is_node]
        links[count + nodes + np.arange(is_node.sum())] = branches[is_node]
        groups = Groups(words[np.repeat(is_node, sizes)], np.append(0, np.cumsum(sizes[is_node])))
    busiest_first = np.argsort(-np.concatenate(node_weights), kind="stable")
    links = 2 * np.argsort(busiest_first)[links >> 1] + (links & 1)
    return np.append(links[:count], links[count:][busiest_first]).astype(np.int32)


def _split(
    units: Matrix, weights: Values, groups: Groups, generator: np.random.Generator
) -> tuple[Places, Places]:
    """The words in a new order, and where each group's second half starts."""
    frequencies = weights[groups.words] / groups.each(groups.sums(weights[groups.words]))
    scores, words = generator.standard_normal(len(frequencies)), groups.words
    owners = groups.each(np.arange(len(groups.starts) - 1))
    for round in range(_POWER_ROUNDS + _MEANS_ROUNDS):
        _project(Rows.of(units), words, groups.starts, frequencies, scores)
        if round >= _POWER_ROUNDS - 1:
            # A word that is a side's worth by itself goes to the end, where it can be cut off.
            places = 4 * owners + np.where(frequencies >= _MIN_FRACTION, 1.5, scores)
            order = np.argsort(places, kind="stable")
            words, frequencies = words[order], frequencies[order]
            cuts = _best_cuts(groups, frequencies, scores[order])
            scores = (np.arange(len(words)) >= groups.each(cuts)).astype(np.float64)
    return words, cuts


def _best_cuts(groups: Groups, frequencies: Values, scores: Values) -> Places:
    """Of the balanced cuts, that with the most variance between its sides; else the most even."""
    left = groups.running_sums(frequencies)
    means = groups.each(groups.sums(frequencies * scores))
    moment = groups.running_sums(frequencies * (scores - means))
    unevenness = np.abs(left - 0.5)
    between = moment**2 / np.maximum(left * (1 - left), 1e-9)
    merits = np.where(unevenness <= 0.5 - _MIN_FRACTION, between, -unevenness)
    merits[groups.starts[1:] - 1] = -np.inf
    best = np.flatnonzero(merits == groups.each(np.maximum.reduceat(merits, groups.starts[:-1])))
    return 1 + best[np.searchsorted(best, groups.starts[:-1])]


@kernel
def _project(
    units: Rows, words: Places, starts: Places, frequencies: Values, scores: Values
) -> None:
    """Score each word along its group's direction, the sum of frequency x centred score x row.

    From the last scores, that is a step of power iteration. From two sides' 0 and 1, it is the line
    between their means.
    """
    direction, size = row(units, units.height - 1), units.size
    for group in range(len(starts) - 1):
        members, mean = range(starts[group], starts[group + 1]), 0.0
        for i in members:
            mean += frequencies[i] * scores[i]
        clear(direction, size)
        for i in members:
            add_scaled(direction, frequencies[i] * (scores[i] - mean), row(units, words[i]), size)
        length = max(dot(direction, direction, size) ** 0.5, 1e-15)
        for i in members:
            scores[i] = dot(direction, row(units, words[i]), size) / length
