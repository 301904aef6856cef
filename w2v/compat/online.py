"""`train` on a few sentences, at a cost that does not grow with the vocabulary."""

from dataclasses import replace
from typing import Any

import numpy as np

import w2v

# Preparing a whole run takes as long as training so many tokens for each word of the vocabulary.
_TOKENS_PER_WORD = 2
_EACH_CALL = ("epochs", "lr", "min_lr", "seed")


def is_small(owner: Any, tokens: int) -> bool:
    """Whether so many tokens are few, for a model that has a trained row for each key."""
    model, words = owner._trained, len(owner.wv)
    fits = model and len(model.words) == words and not owner._subwords()
    return bool(fits) and 0 < tokens <= _TOKENS_PER_WORD * words


def fixed_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Those that an `Online` is made for."""
    return {name: value for name, value in settings.items() if name not in _EACH_CALL}


class Online:
    """An `Updater` that a `Word2Vec` keeps between calls, until its vocabulary or settings change.

    A script may edit `wv.vectors` at any time. So the rows of a call's words are copied from there
    before it, and back afterwards. No other input row is read or changed.
    """

    def __init__(self, model: w2v.WordModel, settings: dict[str, Any], sample: float, kept: float):
        self.settings, self.kept = fixed_settings(settings), kept
        config = replace(replace(model.config, **self.settings), sample=sample)
        self.updater = w2v.Updater(replace(model, config=config))

    def train(self, wv: Any, sentences: list[list[Any]], settings: dict[str, Any]) -> Any:
        index_of, model = wv.key_to_index, self.updater.model
        lines = [[index_of[key] for key in line if key in index_of] for line in sentences]
        rows = np.unique(np.array([row for line in lines for row in line], np.intp))
        wv.vectors, wv.norms = np.require(wv.vectors, np.float32, "W"), None
        model.weights["input"][rows] = wv.vectors[rows]
        spelt = [[model.words[row] for row in line] for line in lines]
        epochs = self.updater.train(spelt, **{name: settings[name] for name in _EACH_CALL})
        wv.vectors[rows] = model.weights["input"][rows]
        return epochs
