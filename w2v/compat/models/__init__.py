"""`gensim.models`."""

from w2v.compat.models import callbacks, fasttext, keyedvectors, phrases, word2vec
from w2v.compat.models.fasttext import FastText
from w2v.compat.models.keyedvectors import KeyedVectors
from w2v.compat.models.phrases import Phrases
from w2v.compat.models.word2vec import Word2Vec
from w2v.compat.refusals import stand_ins

__getattr__ = stand_ins(
    __name__,
    """AuthorTopicModel BackMappingTranslationMatrix CoherenceModel Doc2Vec EnsembleLda HdpModel
    LdaModel LdaMulticore LdaSeqModel LogEntropyModel LsiModel Nmf NormModel OkapiBM25Model RpModel
    TfidfModel TranslationMatrix""",
)

__all__ = [
    "FastText", "KeyedVectors", "Phrases", "Word2Vec", "callbacks", "fasttext", "keyedvectors",
    "phrases", "word2vec",
]  # fmt: skip
