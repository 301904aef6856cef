"""A network's loss, in float64, by the formulas of `w2v.reference` on the network's own weights."""

from itertools import product

import numpy as np

from w2v import reference


def reference_model(network, weights, loss):
    """The reference's model for this loss, with the network's weights, tree and clusters."""
    counts = network.targets.counts
    model = reference.LOSSES[loss](counts, np.random.default_rng(0))
    if loss == "adaptive":
        layout, model.head = network.loss.layout, weights["head"]
        model.cutoffs = layout.starts[1:]  # with the end, which a head of all the words needs
        model.clusters = [
            (rows, np.eye(rows.shape[1]) if projection is None else projection)
            for rows, projection in layout.clusters(weights)
        ]
    elif loss == "hs":
        model.rows, model.paths = weights["nodes"], paths_in(network.layout["tree"], len(counts))
    else:
        model.rows = weights["output"]
    return model


def paths_in(tree, words):
    """Entry i of a stored tree is `2 * parent + branch`. The words come first, then the nodes."""

    def path(child):
        return [] if child == words else [step := divmod(tree[child], 2), *path(words + step[0])]

    return [np.array(path(word)) for word in range(words)]


def log_probabilities(network, weights, x):
    """log P(word | x) for every word."""
    model = reference_model(network, weights, network.config.loss.partition("+")[0])
    return -np.array([model.loss(x[None], word) for word in range(len(network.corpus.vocabulary))])


def noise_loss(model, xs, centre, negatives, k):
    """However many negatives are drawn, they count as k."""
    model.draw = lambda: np.array([], int)
    alone = model.loss(xs, centre)
    model.draw = lambda: np.array(negatives)
    return alone + k / len(negatives) * (model.loss(xs, centre) - alone)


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
    config, total = network.config, 0.0
    models = {loss: reference_model(network, weights, loss) for loss in config.loss.split("+")}
    for (centre, context), negatives in zip(windows, noise, strict=True):
        if not len(context):
            continue
        if config.arch == "cbow":
            rows = vectors[context], at_start[context]
            if config.positions:
                places = config.window - context.before + np.arange(len(context))
                sides = zip(rows, (weights, start), strict=True)
                rows = [x * side["positions"][places] for x, side in sides]
            examples = [(undivided_mean(*rows, share_of_gradient(context))[None], centre)]
        elif config.loss in ("ns", "hs", "hs+ns"):
            examples = [(vectors[context], centre)]
        else:  # the same pairs, each from its other end
            examples = [(vectors[[centre]], word) for word in context]
        for (xs, target), (loss, model) in product(examples, models.items()):
            if loss == "ns":
                total += noise_loss(model, xs, target, negatives, config.negative)
            else:
                total += model.loss(xs, target)
    return total
