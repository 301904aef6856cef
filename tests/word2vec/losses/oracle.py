"""Each model's formula in float64 NumPy, with no kernel in it."""

import numpy as np


def log_sigmoid(x):
    return -np.logaddexp(0, -x)


def log_softmax(x):
    return x - np.logaddexp.reduce(x)


def log_probabilities(network, weights, x, targets=None):
    """log P(word | x) for each target, or else for every word."""
    loss, words = network.loss, len(network.corpus.vocabulary)
    targets = range(words) if targets is None else targets
    if network.config.loss == "softmax":
        return log_softmax(weights["output"] @ x)[targets]
    if "hs" in network.config.loss:
        tree, scores = network.layout["tree"], weights["nodes"] @ x

        def walk(child):
            node, branch = divmod(tree[child], 2)
            return (
                0
                if child == words
                else log_sigmoid((2 * branch - 1) * scores[node]) + walk(words + node)
            )

        return np.array([walk(word) for word in targets])
    head = log_softmax(weights["head"] @ x)
    parts = [head[: loss.layout.head_words]]
    for entry, (rows, projection) in zip(
        head[loss.layout.head_words :], loss.layout.clusters(weights), strict=True
    ):
        parts.append(entry + log_softmax(rows @ (x if projection is None else projection @ x)))
    return np.concatenate(parts)[targets]


def undivided_mean(rows, rows_at_start, share=1):
    """Equal to the mean at the start, but passing each row the whole gradient and not 1/n of it."""
    return rows_at_start.mean(axis=0) + share * (rows - rows_at_start).sum(axis=0)


def share_of_gradient(context):
    """Less than all of it, where repeated words would move the mean over twice as far."""
    return min(1, 2 * len(context) / np.square(np.bincount(context)).sum())


def word_vectors(network, weights, start):
    embedding = network.embedding
    if network.config.subwords:
        bags = np.split(embedding.rows, embedding.starts[1:-1])
        return np.array(
            [undivided_mean(weights["input"][bag], start["input"][bag]) for bag in bags]
        )
    bands = [weights[rows] @ weights[up] for rows, up in getattr(embedding, "names", [])]
    return np.concatenate([weights["input"], *bands])


def total_loss(network, weights, start, windows, noise):
    """`windows` are (centre, context) word ids, and `noise` has each one's negatives."""
    vectors, at_start = word_vectors(network, weights, start), word_vectors(network, start, start)
    loss, total = network.config.loss, 0.0
    for (centre, context), negatives in zip(windows, noise, strict=True):
        if not len(context):
            continue
        if network.config.arch == "cbow":
            rows = vectors[context], at_start[context]
            if network.config.positions:
                places = network.config.window - context.before + np.arange(len(context))
                sides = zip(rows, (weights, start), strict=True)
                rows = [x * side["positions"][places] for x, side in sides]
            examples = [(undivided_mean(*rows, share_of_gradient(context)), [centre])]
        elif loss in ("ns", "hs", "hs+ns"):
            examples = [(vectors[word], [centre]) for word in context]
        else:
            examples = [(vectors[centre], context)]
        for x, targets in examples:
            if "ns" in loss:
                wrong = weights["output"][[word for word in negatives if word != centre]]
                total -= log_sigmoid(weights["output"][centre] @ x)
                total -= network.config.negative / len(negatives) * log_sigmoid(-wrong @ x).sum()
            if loss != "ns":
                total -= log_probabilities(network, weights, x, targets).sum()
    return total
