"""Splitting documents that were read together back into their corpora."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from w2v.config.settings import Config
from w2v.corpus.documents import Documents
from w2v.corpus.interning import LINE_END


def each_corpus(every: Documents, config: Config) -> Iterator[Documents]:
    """Each corpus in turn, with the vocabulary that it would have alone.

    `Documents.apart` passes over all the text and words that it is given. So each corpus is first
    cut down to its own, and thousands of small ones take no longer than their text does.
    """
    starts = np.cumsum(every.lengths) - every.lengths
    ends_of_corpora = np.cumsum(np.bincount(every.origins, minlength=len(every.names)))
    by_corpus = np.split(np.argsort(every.origins, kind="stable"), ends_of_corpora[:-1])
    for origin, documents in enumerate(by_corpus):
        lengths = every.lengths[documents]
        shifts = starts[documents] - (np.cumsum(lengths) - lengths)
        ids = every.ids[np.arange(lengths.sum()) + np.repeat(shifts, lengths)]
        is_word = ids != LINE_END
        used = np.unique(ids[is_word])
        ids[is_word] = np.searchsorted(used, ids[is_word])
        words = [every.words[word] for word in used.tolist()]
        origins = every.origins[documents]
        own = replace(every, words=words, ids=ids, lengths=lengths, origins=origins)
        yield own.apart(origin, config)
