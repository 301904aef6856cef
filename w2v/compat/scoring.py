"""`Word2Vec.score`: how likely a model with a tree finds a sentence (Taddy 2015)."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from w2v.config.catalogue import LOSSES
from w2v.runtime.arrays import Array
from w2v.word2vec.models.predicting import predictor_of


def sentence_scores(owner: Any, sentences: Iterable[Any]) -> Array:
    """The sum of log P(word | input), over each word and the inputs that its window gives."""
    wv, model, reach = owner.wv, owner._trained, owner.window
    # Not `model.predictor`, which refuses rows of zeros. gensim scores with those too.
    kind = predictor_of(LOSSES[model.config.loss])
    predictor = kind(model.weights, model.parts, model.counts, model.config)
    trained, scores = len(model.words), []
    for sentence in sentences:
        rows = [row for key in sentence if (row := wv.key_to_index.get(key, trained)) < trained]
        total = 0.0
        for place, word in enumerate(rows):
            inputs = wv.vectors[rows[max(0, place - reach) : place] + rows[place + 1 :][:reach]]
            if not owner.sg:  # where an empty context gives zeros
                inputs = inputs.sum(axis=0, keepdims=True) / max(1, len(inputs))
            total += sum(predictor.log_probabilities(x, [word])[0] for x in inputs)
        scores.append(total)
    return np.array(scores, np.float32)
