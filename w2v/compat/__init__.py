"""gensim's names, over w2v's public interface. Change the import, and a gensim 4 script runs:

    from w2v.compat import FastText, KeyedVectors, Word2Vec

What cannot be honoured raises `Unsupported`. docs/switching.md lists the differences.
"""

from w2v.compat.models.keyedvectors import KeyedVectors, load_facebook_vectors
from w2v.compat.models.word2vec import CallbackAny2Vec, FastText, Word2Vec
from w2v.compat.refusals import Unsupported
from w2v.compat.sentences import LineSentence

__all__ = [
    "CallbackAny2Vec", "FastText", "KeyedVectors", "LineSentence", "Unsupported", "Word2Vec",
    "load_facebook_vectors",
]  # fmt: skip
