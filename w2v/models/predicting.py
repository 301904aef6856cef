"""The probability of each target given an input vector x, for the three exact softmaxes.

This is each loss's formula in plain NumPy. The compiled code in `losses` trains the same ones.
"""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from w2v.models.parts import Clusters, Tree
from w2v.runtime.arrays import Matrix, Weights

Values = NDArray[np.float64]


def log_sigmoid(score: float) -> float:
    """log(1 / (1 + e^-score)), which does not overflow."""
    return -float(np.logaddexp(0, -score))


def log_softmax(scores: Matrix) -> Values:
    """log(e^score / the sum of them all), shifted by the maximum so as not to overflow."""
    shifted = scores.astype(np.float64) - scores.max()
    return shifted - np.log(np.exp(shifted).sum())


def _descending(values: Values) -> Iterator[tuple[int, float]]:
    order = np.argsort(-values, kind="stable")
    return zip(order.tolist(), values[order].tolist(), strict=True)


class Predictor(ABC):
    """P(target | x) under one loss."""

    @abstractmethod
    def log_probabilities(self, x: Matrix, targets: Sequence[int]) -> Values:
        """log P(target | x) for each of the targets."""

    @abstractmethod
    def likeliest(self, x: Matrix) -> Iterator[tuple[int, float]]:
        """Every target with its log-probability, likeliest first. Each is found when it is read."""

    def top(self, x: Matrix, k: int) -> list[tuple[int, float]]:
        """The k likeliest targets, with their log-probabilities."""
        return list(islice(self.likeliest(x), k))


class SoftmaxPredictor(Predictor):
    """The full softmax: P(word | x) is proportional to e^(output[word] . x)."""

    def __init__(self, output: Matrix) -> None:
        self._output = output

    def log_probabilities(self, x: Matrix, targets: Sequence[int]) -> Values:
        return log_softmax(self._output @ x)[list(targets)]

    def likeliest(self, x: Matrix) -> Iterator[tuple[int, float]]:
        return _descending(log_softmax(self._output @ x))


class TreePredictor(Predictor):
    """Hierarchical softmax: the product of the branches' probabilities, from root to leaf."""

    def __init__(self, tree: Tree, nodes: Matrix) -> None:
        self._tree, self._nodes = tree, nodes
        self._words = len(nodes) + 1  # also the root's number, since the nodes follow the words
        # By `2 * node + branch`, the child there. Like `tree`, it numbers the words first.
        self._children = np.empty(2 * len(nodes), np.int64)
        self._children[np.delete(tree, self._words)] = np.delete(np.arange(len(tree)), self._words)

    def _log_probability(self, x: Matrix, child: int) -> float:
        total = 0.0
        while child != self._words:  # the root
            node, branch = divmod(int(self._tree[child]), 2)
            total += log_sigmoid((2 * branch - 1) * float(self._nodes[node] @ x))
            child = self._words + node
        return total

    def log_probabilities(self, x: Matrix, targets: Sequence[int]) -> Values:
        return np.array([self._log_probability(x, target) for target in targets])

    def likeliest(self, x: Matrix) -> Iterator[tuple[int, float]]:
        """Best-first search. No word is likelier than a node above it, so the order is exact."""
        frontier = [(0.0, self._words)]  # each with its negative log-probability
        while frontier:
            cost, child = heapq.heappop(frontier)
            if (node := child - self._words) < 0:
                yield child, -cost
                continue
            score = float(self._nodes[node] @ x)
            for branch, sign in enumerate((-1, 1)):
                below = int(self._children[2 * node + branch])
                heapq.heappush(frontier, (cost - log_sigmoid(sign * score), below))


class ClusterPredictor(Predictor):
    """Adaptive softmax: outside the head, P(word) = P(its cluster) P(word | its cluster)."""

    def __init__(self, clusters: Clusters, weights: Weights, words: int) -> None:
        self._head, self._cutoffs = weights["head"], clusters.cutoffs
        self._head_words = len(self._head) - len(self._cutoffs)
        self._clusters = clusters.split(weights, words, self._head.shape[1])

    def _within(self, x: Matrix, cluster: int) -> Values:
        rows, projection = self._clusters[cluster]
        return log_softmax(rows @ (x if projection is None else projection @ x))

    def log_probabilities(self, x: Matrix, targets: Sequence[int]) -> Values:
        head, wanted = log_softmax(self._head @ x), np.array(targets, np.int64)
        clusters = np.searchsorted(self._cutoffs, wanted, "right") - 1  # -1 for the head
        result = head[np.where(clusters < 0, wanted, self._head_words + clusters)]
        for cluster in np.unique(clusters[clusters >= 0]).tolist():
            members = clusters == cluster
            result[members] += self._within(x, cluster)[wanted[members] - self._cutoffs[cluster]]
        return result

    def likeliest(self, x: Matrix) -> Iterator[tuple[int, float]]:
        """Best-first search. A cluster is scored only once it is likelier than every word left."""
        waiting: list[tuple[float, int]] = []  # words of the clusters so far, by negative log
        for entry, value in _descending(log_softmax(self._head @ x)):
            while waiting and -waiting[0][0] >= value:
                cost, word = heapq.heappop(waiting)
                yield word, -cost
            if (cluster := entry - self._head_words) < 0:
                yield entry, value
                continue
            costs = (-value - self._within(x, cluster)).tolist()
            for word, cost in enumerate(costs, int(self._cutoffs[cluster])):
                heapq.heappush(waiting, (cost, word))
        yield from ((word, -cost) for cost, word in sorted(waiting))
