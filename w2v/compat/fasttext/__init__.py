"""Stands in for `import fasttext`: its functions, and the methods that pipelines call.

An argument that is left out takes w2v's default, since fastText's train poor classifiers.
"""

import sys

from w2v.compat.fasttext.model import _FastText, load_model
from w2v.compat.fasttext.reading import EOS, tokenize
from w2v.compat.fasttext.training import train_supervised, train_unsupervised

BOW, EOW = "<", ">"
FastText = sys.modules[__name__]  # the binding's inner module, whose names are the same

__all__ = [
    "EOS",
    "FastText",
    "_FastText",
    "load_model",
    "tokenize",
    "train_supervised",
    "train_unsupervised",
]
