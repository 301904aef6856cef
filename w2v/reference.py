"""word2vec in plain NumPy, to be read from top to bottom.

    python -m w2v.reference small.txt --loss hs

Every word has an input vector x. Training makes x good at predicting the words near it, and the
four losses are four ways to predict. The rest of w2v follows the same gradients far faster, with
some shortcuts, and its tests compare it with this file.

`xs` holds the inputs that predict one target, one in each row: the window's other words, or in CBOW
just their mean. `lr` is the learning rate. Each `loss` measures the error, and the `learn` beside
it takes one step of gradient descent to lower that error.
"""

import argparse
import heapq
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]

DIM, WINDOW, MIN_COUNT, SAMPLE, FIRST_LR = 50, 5, 5, 1e-3, 0.05
PROJECTION_LR = 0.02  # times lr: smaller steps, since a whole cluster shares one projection


def vocabulary(lines: list[list[str]], limit: int) -> tuple[list[str], Array]:
    """The words, the most frequent first, and their counts. A word's id is its place here."""
    counts = Counter(word for line in lines for word in line)
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    words = [word for word in ranked[:limit] if counts[word] >= MIN_COUNT]
    return words, np.array([counts[word] for word in words])


def keep_probabilities(counts: Array) -> Array:
    """Subsampling: skip most uses of very frequent words, which say little of their neighbours."""
    ratio = SAMPLE / (counts / counts.sum())
    return np.minimum(1, np.sqrt(ratio) + ratio)  # word2vec.c's rule of thumb


def windows(line: Array, keep: Array, rng: Generator) -> Iterator[tuple[int, Array]]:
    """Each word that subsampling keeps, and its context: the kept words on either side."""
    line = line[rng.random(len(line)) < keep[line]]
    radii = rng.integers(1, WINDOW + 1, len(line))  # random widths, so near words count more often
    for place, radius in enumerate(radii if len(line) > 1 else []):
        before, after = line[max(0, place - radius) : place], line[place + 1 : place + 1 + radius]
        yield line[place], np.concatenate([before, after])


def softmax(scores: Array) -> Array:
    """e^score / the sum of all the e^scores. The shift only prevents an overflow."""
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def softmax_loss(xs: Array, rows: Array, answer: int) -> float:
    """Which row is the right one? -log P(answer | x), with P the softmax of the scores w . x."""
    return -np.log(softmax(xs @ rows.T)[:, answer]).sum()


def softmax_learn(xs: Array, rows: Array, answer: int, lr: float) -> Array:
    """Move the rows, and return how far each x should move.

    A row's step g is lr * (1 for the answer and 0 for the rest, minus its probability).
    """
    g = lr * ((np.arange(len(rows)) == answer) - softmax(xs @ rows.T))
    change = g @ rows  # x += g w
    rows += g.T @ xs  # w += g x
    return change


def sigmoid(scores: Array) -> Array:
    """1 / (1 + e^-score), in a form that cannot overflow."""
    return np.exp(-np.logaddexp(0, -scores))


class FullSoftmax:
    """Which of all V words is the target? Exact, but every step reads and moves V rows."""

    def __init__(self, counts: Array, rng: Generator) -> None:
        self.rows = np.zeros((len(counts), DIM), np.float32)

    def loss(self, xs: Array, target: int) -> float:
        return softmax_loss(xs, self.rows, target)

    def learn(self, xs: Array, target: int, lr: float) -> Array:
        return softmax_learn(xs, self.rows, target, lr)


class YesOrNo:
    """Ask only a few rows, each a question of its own. P(yes) = sigmoid(w . x)."""

    rows: Array

    def questions(self, target: int) -> tuple[Array, Array]:
        """The rows to ask, and their right answers: 1 for yes, 0 for no."""
        raise NotImplementedError

    def loss(self, xs: Array, target: int) -> float:
        """-log P(all the right answers | x), where P(no) = 1 - P(yes) = sigmoid(-w . x)."""
        asked, answers = self.questions(target)
        return -np.log(sigmoid(xs @ self.rows[asked].T * np.where(answers, 1, -1))).sum()

    def learn(self, xs: Array, target: int, lr: float) -> Array:
        """As in the softmax, a row's step g is lr * (its answer, minus its probability)."""
        asked, answers = self.questions(target)
        g = lr * (answers - sigmoid(xs @ self.rows[asked].T)).astype(xs.dtype)
        change = g @ self.rows[asked]  # x += g w
        np.add.at(self.rows, asked, g.T @ xs)  # w += g x, twice for a row that is asked twice
        return change


class NegativeSampling(YesOrNo):
    """Is this word the target? Ask the target, and k random words. That is k + 1 rows."""

    def __init__(self, counts: Array, rng: Generator, k: int = 5) -> None:
        self.rows = np.zeros((len(counts), DIM), np.float32)
        noise = np.cumsum(counts**0.75)  # the power gives rare words more than their share
        self.draw = lambda: np.searchsorted(noise, noise[-1] * rng.random(k))

    def questions(self, target: int) -> tuple[Array, Array]:
        negatives = self.draw()
        words = np.append(target, negatives[negatives != target])
        return words, words == target


class HierarchicalSoftmax(YesOrNo):
    """Walk down a tree to the word. At each node: go right? That is about log2(V) rows."""

    def __init__(self, counts: Array, rng: Generator) -> None:
        self.rows = np.zeros((len(counts) - 1, DIM), np.float32)  # one for each node
        self.paths = huffman_paths(counts)

    def questions(self, target: int) -> tuple[Array, Array]:
        return self.paths[target][:, 0], self.paths[target][:, 1]


def huffman_paths(counts: Array) -> list[Array]:
    """Each word's path, from its leaf up. A step of it is (node, whether it goes right).

    Join the two rarest subtrees under a new node until one is left. So frequent words are joined
    last, and get the shortest paths.
    """
    paths: list[list[tuple[int, int]]] = [[] for _ in counts]
    subtrees = [(count, [word]) for word, count in enumerate(counts)]
    heapq.heapify(subtrees)
    for node in range(len(counts) - 1):
        left, right = heapq.heappop(subtrees), heapq.heappop(subtrees)
        for goes_right, (_, words) in enumerate([left, right]):
            for word in words:
                paths[word].append((node, goes_right))
        heapq.heappush(subtrees, (left[0] + right[0], left[1] + right[1]))
    return [np.array(path) for path in paths]


class AdaptiveSoftmax:
    """Choose a frequent word or a cluster of rare words; and in a cluster, choose the word.

    The first softmax is the head. Clusters are seldom needed, and a projection shortens x
    for them, so they are cheap.
    """

    def __init__(self, counts: Array, rng: Generator) -> None:
        self.cutoffs = np.unique([1 + len(counts) // 20, 1 + len(counts) // 4])  # clusters' starts
        self.head = np.zeros((self.cutoffs[0] + len(self.cutoffs), DIM), np.float32)
        self.clusters = []
        for number, size in enumerate(np.diff(self.cutoffs, append=len(counts)), 1):
            width = max(1, DIM // 2**number)
            projection = rng.standard_normal((width, DIM), np.float32) / DIM**0.5
            self.clusters.append((np.zeros((size, width), np.float32), projection))

    def loss(self, xs: Array, target: int) -> float:
        if target < self.cutoffs[0]:
            return softmax_loss(xs, self.head, target)
        entry, rows, projection, place = self.find(target)
        return softmax_loss(xs, self.head, entry) + softmax_loss(xs @ projection.T, rows, place)

    def learn(self, xs: Array, target: int, lr: float) -> Array:
        if target < self.cutoffs[0]:
            return softmax_learn(xs, self.head, target, lr)
        entry, rows, projection, place = self.find(target)
        narrow_change = softmax_learn(xs @ projection.T, rows, place, lr)
        # Turn the change to the short x into changes to x itself and to the projection.
        change = softmax_learn(xs, self.head, entry, lr) + narrow_change @ projection
        projection += PROJECTION_LR * narrow_change.T @ xs
        return change

    def find(self, word: int) -> tuple[int, Array, Array, int]:
        """Returns (the cluster's row in the head, its rows, its projection, the word's place)."""
        cluster = np.count_nonzero(self.cutoffs <= word) - 1
        return self.cutoffs[0] + cluster, *self.clusters[cluster], word - self.cutoffs[cluster]


LOSSES: dict[str, Any] = {
    "ns": NegativeSampling,
    "hs": HierarchicalSoftmax,
    "adaptive": AdaptiveSoftmax,
    "softmax": FullSoftmax,
}


def inputs_of(context: Array, arch: str) -> Array:
    """In skip-gram each of the context's vectors predicts the centre. In CBOW their mean does."""
    return context.mean(axis=0, keepdims=True) if arch == "cbow" else context


def train(lines: list[Array], counts: Array, loss: str, arch: str, epochs: int) -> Array:
    """Stochastic gradient descent: a step for each window, as the learning rate falls to zero."""
    rng, keep = np.random.default_rng(1), keep_probabilities(counts)
    vectors = (rng.random((len(counts), DIM), np.float32) - 0.5) / DIM**0.5
    model = LOSSES[loss](counts, rng)
    for epoch in range(epochs):
        examples = [each for line in lines for each in windows(line, keep, rng)]
        rng.shuffle(examples)
        for done, (centre, context) in enumerate(examples):
            lr = FIRST_LR * (1 - (epoch + done / len(examples)) / epochs)
            change = model.learn(inputs_of(vectors[context], arch), centre, lr)
            # CBOW adds the whole change to each context word, without dividing by their number.
            np.add.at(vectors, context, change)
        some = [(inputs_of(vectors[context], arch), centre) for centre, context in examples[::20]]
        print(f"Epoch {epoch + 1}: loss {np.mean([model.loss(*e) / len(e[0]) for e in some]):.3f}")
    return vectors


def main() -> None:
    parser = argparse.ArgumentParser(description="Train on a small text, and show some neighbours.")
    parser.add_argument("corpus", type=Path, help="UTF-8 text, with spaces between its words")
    parser.add_argument("--loss", choices=LOSSES, default="ns")
    parser.add_argument("--arch", choices=["skipgram", "cbow"], default="skipgram")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--max-vocab", type=int, default=1000, help="the most words to keep")
    options = parser.parse_args()
    try:
        lines = [line.split() for line in options.corpus.read_text("utf-8-sig").splitlines()]
    except (OSError, UnicodeError) as error:
        parser.error(f"cannot read {options.corpus}: {error}")
    words, counts = vocabulary(lines, options.max_vocab)
    id_of = {word: place for place, word in enumerate(words)}
    ids = [np.array([id_of[word] for word in line if word in id_of], int) for line in lines]
    if len(words) < 2 or max(map(len, ids)) < 2:
        parser.error(f"the corpus needs lines of several words that each occur {MIN_COUNT} times")
    vectors = train(ids, counts, options.loss, options.arch, options.epochs)
    vectors -= vectors.mean(axis=0)  # what all words share says nothing about any one
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)  # so a dot product is a cosine
    for word in range(len(words) // 25, len(words), 1 + len(words) // 200)[:20]:
        nearest = np.argsort(-vectors @ vectors[word])[1:6]
        print(f"{words[word]}:", *(words[other] for other in nearest))


if __name__ == "__main__":
    main()
