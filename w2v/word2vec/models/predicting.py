"""The probability of each target given an input vector x, for each loss.

This is each loss's formula in plain NumPy. The compiled code in `losses` trains the same ones.
"""

import heapq
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.config.catalogue import LossEntry, reach
from w2v.runtime.arrays import Matrix, Weights
from w2v.word2vec.models.layouts import Clusters, children_of
from w2v.word2vec.models.parts import Parts

Values = NDArray[np.float64]
Tally = NDArray[np.int64]

EXAMPLES = 4  # of the targets on each side of a decision


def log_sigmoid(score: float) -> float:
    """log(1 / (1 + e^-score)), which does not overflow."""
    return -float(np.logaddexp(0, -score))


def _log_sigmoids(scores: Matrix) -> Matrix:
    return np.minimum(scores, 0) - np.log1p(np.exp(-np.abs(scores)))


def log_softmax(scores: Matrix) -> Values:
    """log(e^score / the sum of them all), shifted by the maximum so as not to overflow."""
    shifted = scores.astype(np.float64) - scores.max()
    return shifted - np.log(np.exp(shifted).sum())


def _log_softmax_of_rows(scores: Matrix) -> Matrix:
    scores -= scores.max(axis=1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def _descending(values: Values) -> Iterator[tuple[int, float]]:
    order = np.argsort(-values, kind="stable")
    return zip(order.tolist(), values[order].tolist(), strict=True)


class Decision(NamedTuple):
    """One factor of a target's probability."""

    name: str
    probability: float
    chosen: Sequence[int]  # the targets that remain, the most frequent first
    others: Sequence[int]  # and those that it rules out


class Predictor(ABC):
    """P(target | x) under one loss."""

    @abstractmethod
    def __init__(self, weights: Weights, parts: Parts, counts: Tally, config: Any) -> None:
        """From a model's weights and parts, its targets' counts, and its settings."""

    @abstractmethod
    def log_probabilities(self, x: Matrix, targets: Sequence[int]) -> Values:
        """log P(target | x) for each of the targets."""

    @abstractmethod
    def likeliest(self, x: Matrix) -> Iterator[tuple[int, float]]:
        """Every target with its log-probability, likeliest first. Each is found when it is read."""

    @abstractmethod
    def every(self, xs: Matrix) -> Matrix:
        """For each row of `xs`, the log-probabilities of all the targets."""

    def explain(self, x: Matrix, target: int) -> list[Decision]:
        """The decisions whose probabilities multiply to the target's."""
        probability = float(np.exp(self.log_probabilities(x, [target])[0]))
        return [Decision("one step", probability, [target], [])]

    def top(self, x: Matrix, k: int) -> list[tuple[int, float]]:
        """The k likeliest targets, with their log-probabilities."""
        return list(islice(self.likeliest(x), k))


class SoftmaxPredictor(Predictor):
    """The full softmax: P(word | x) is proportional to e^(output[word] . x)."""

    def __init__(self, weights: Weights, parts: Parts, counts: Tally, config: Any) -> None:
        self._output = weights["output"]

    def _scores(self, xs: Matrix) -> Matrix:
        return xs @ self._output.T if xs.ndim > 1 else self._output @ xs

    def every(self, xs: Matrix) -> Matrix:
        return _log_softmax_of_rows(self._scores(xs))

    def log_probabilities(self, x: Matrix, targets: Sequence[int]) -> Values:
        return log_softmax(self._scores(x))[list(targets)]

    def likeliest(self, x: Matrix) -> Iterator[tuple[int, float]]:
        return _descending(log_softmax(self._scores(x)))


class NoisePredictor(SoftmaxPredictor):
    """Negative sampling's estimate: sigmoid(output[word] . x + log(k noise(word))), normalised.

    A word is the target with probability p, and else is one of k negatives k noise(word) times on
    average. So its score tends to log(p / ((1 - p) k noise(word))), which this solves for p.
    """

    def __init__(self, weights: Weights, parts: Parts, counts: Tally, config: Any) -> None:
        self._output = weights["output"]
        noise = np.maximum(counts, 1.0) ** config.ns_exponent  # no count is as the lowest
        self._log_draws = np.log(config.negative * noise / noise.sum()).astype(np.float32)

    def _scores(self, xs: Matrix) -> Matrix:
        return _log_sigmoids(super()._scores(xs) + self._log_draws)

    def unnormalised(self, xs: Matrix, targets: NDArray[np.int32]) -> Matrix:
        """The log of the estimate for each x and its own target, before it is normalised."""
        scores = np.einsum("ij,ij->i", xs, self._output[targets])
        return _log_sigmoids(scores + self._log_draws[targets])

    def log_totals(self, xs: Matrix) -> Matrix:
        """For each x, the log of what its estimates are divided by."""
        return np.log(np.exp(self._scores(xs)).sum(axis=1))


class TreePredictor(Predictor):
    """Hierarchical softmax: the product of the branches' probabilities, from root to leaf."""

    def __init__(self, weights: Weights, parts: Parts, counts: Tally, config: Any) -> None:
        self._tree, self._nodes = parts["tree"], weights["nodes"]
        self._words = len(counts)  # also the root's number, since the nodes follow the words
        self._children = children_of(self._tree)

    def _path(self, x: Matrix, child: int) -> Iterator[tuple[int, float]]:
        """From a word up to the root: each `2 * node + branch` taken, and its log-probability."""
        while child != self._words:
            node, branch = divmod(link := int(self._tree[child]), 2)
            yield link, log_sigmoid((2 * branch - 1) * float(self._nodes[node] @ x))
            child = self._words + node

    def log_probabilities(self, x: Matrix, targets: Sequence[int]) -> Values:
        return np.array([sum(value for _, value in self._path(x, target)) for target in targets])

    def explain(self, x: Matrix, target: int) -> list[Decision]:
        decisions = []
        for link, value in self._path(x, target):
            chosen, others = (self._commonest[self._children[each]] for each in (link, link ^ 1))
            decisions.append(Decision(f"node {link // 2}", float(np.exp(value)), chosen, others))
        return decisions[::-1]

    def every(self, xs: Matrix) -> Matrix:
        """A level of the tree at a time. log sigmoid(s) = log sigmoid(-s) + s."""
        scores, children = self._nodes @ xs.T, self._children.reshape(-1, 2)
        logs, nodes = np.zeros((len(self._tree), len(xs)), np.float32), np.zeros(1, np.int64)
        while len(nodes):
            own = scores[nodes]
            left = logs[self._words + nodes] + _log_sigmoids(-own)
            logs[children[nodes, 0]], logs[children[nodes, 1]] = left, left + own
            below = children[nodes].reshape(-1) - self._words
            nodes = below[below >= 0]
        return np.ascontiguousarray(logs[: self._words].T)

    @cached_property
    def _commonest(self) -> list[list[int]]:
        """The first few words below each word and node. Words come in order of frequency."""
        below: list[list[int]] = [[] for _ in self._tree]
        parents = (self._words + self._tree // 2).tolist()
        for word in range(self._words):
            child = word
            while child != self._words and len(below[child]) < EXAMPLES:
                below[child].append(word)
                child = parents[child]
        return below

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

    def __init__(self, weights: Weights, parts: Parts, counts: Tally, config: Any) -> None:
        clusters = Clusters(parts["cutoffs"], parts["projected"])
        self._head, self._cutoffs = weights["head"], clusters.cutoffs
        self._head_words = len(self._head) - len(self._cutoffs)
        self._clusters = clusters.split(weights, len(counts), self._head.shape[1])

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

    def every(self, xs: Matrix) -> Matrix:
        head = _log_softmax_of_rows(xs @ self._head.T)
        parts = [head[:, : self._head_words]]
        for entry, (rows, projection) in enumerate(self._clusters, self._head_words):
            scores = (xs if projection is None else xs @ projection.T) @ rows.T
            parts.append(head[:, entry, None] + _log_softmax_of_rows(scores))
        return np.concatenate(parts, axis=1)

    def explain(self, x: Matrix, target: int) -> list[Decision]:
        head, cluster = log_softmax(self._head @ x), bisect_right(self._cutoffs, target) - 1
        in_head = [word for word in range(min(self._head_words, EXAMPLES + 1)) if word != target]
        if cluster < 0:
            return [Decision("head", float(np.exp(head[target])), [target], in_head[:EXAMPLES])]
        first, within = int(self._cutoffs[cluster]), np.exp(self._within(x, cluster))
        members = range(first, first + min(len(within), EXAMPLES + 1))
        others = [word for word in members if word != target][:EXAMPLES]
        probability = float(np.exp(head[self._head_words + cluster]))
        return [
            Decision(f"cluster {cluster + 1}", probability, members[:EXAMPLES], in_head[:EXAMPLES]),
            Decision("within it", float(within[target - first]), [target], others),
        ]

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


def predictor_of(loss: LossEntry) -> type[Predictor]:
    """One of those above; or for a loss that brings its own, what "module:name" names."""
    return reach(loss.predictor if ":" in loss.predictor else f"{__name__}:{loss.predictor}")
