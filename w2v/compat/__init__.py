"""gensim's names, over w2v's public interface. Change the import, and a gensim 4 script runs:

    from w2v.compat.models import FastText, KeyedVectors, Word2Vec

Or call `install()`, and change nothing. What cannot be honoured raises `Unsupported`.
docs/switching.md lists the differences.
"""

from w2v.compat import fasttext, models, utils
from w2v.compat import refusals as unbuilt
from w2v.compat.installing import install
from w2v.compat.models import FastText, KeyedVectors, Phrases, Word2Vec
from w2v.compat.models.callbacks import CallbackAny2Vec
from w2v.compat.models.fasttext import (
    load_facebook_model,
    load_facebook_vectors,
    save_facebook_model,
)
from w2v.compat.models.keyedvectors import FastTextKeyedVectors
from w2v.compat.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser
from w2v.compat.refusals import Unsupported
from w2v.compat.sentences import LineSentence, PathLineSentences, Text8Corpus
from w2v.compat.utils import simple_preprocess

unbuilt.add_modules(__name__)
__getattr__ = unbuilt.stand_ins(__name__, "Doc2Vec TaggedDocument")

__all__ = [
    "ENGLISH_CONNECTOR_WORDS", "CallbackAny2Vec", "FastText", "FastTextKeyedVectors",
    "FrozenPhrases", "KeyedVectors", "LineSentence", "PathLineSentences", "Phraser", "Phrases",
    "Text8Corpus", "Unsupported", "Word2Vec", "fasttext", "install", "load_facebook_model",
    "load_facebook_vectors", "models", "save_facebook_model", "simple_preprocess", "utils",
]  # fmt: skip
