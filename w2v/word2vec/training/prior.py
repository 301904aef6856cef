"""The weights that a regularised softmax starts from, and that weight decay pulls it towards.

With all its weights at zero a softmax is uniform, which is far worse than the unigram model. Our
losses have no bias term, so one dimension stands in for it: with a constant c first in every input
row, and score / c first in each output row, the model is the unigram model.
"""

import numpy as np
from numpy.typing import NDArray

from w2v.word2vec.training.network import Network

Prior = dict[str, NDArray[np.float32]]  # by matrix: each row's first number. The rest are zero.


def unigram_prior(network: Network) -> Prior:
    if not network.config.weight_decay or network.config.adaptive_input:
        return {}
    scores, matrices = network.loss.unigram_scores(), network.loss.matrices()
    if not scores:
        return {}
    # A side's steps grow with the other side's rows, so neither should be much the larger.
    every = np.concatenate(list(scores.values()))
    weights = np.concatenate([matrices[name].updates for name in scores])
    constant = max(1.0, float(np.average(every**2, weights=weights)) ** 0.25)
    prior = {name: (each / constant).astype(np.float32) for name, each in scores.items()}
    return prior | {"input": np.full(network.shapes["input"][0], constant, np.float32)}
