"""Corpora as gensim takes them."""

import numbers
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from typing import Any

import w2v
from w2v.compat.files import open_file


class LineSentence:
    """The tokens of each line of a file, which may be compressed or already open."""

    def __init__(self, source: Any, max_sentence_length: int = 10_000, limit: int | None = None):
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def __iter__(self) -> Iterator[list[str]]:
        is_path, most = isinstance(self.source, str | os.PathLike), self.max_sentence_length
        if not is_path:
            self.source.seek(0)
        with open_file(self.source, "rb") if is_path else nullcontext(self.source) as file:
            for line in islice(file, self.limit):
                tokens = (line.decode() if isinstance(line, bytes) else line).split()
                yield from (tokens[start : start + most] for start in range(0, len(tokens), most))


class Pass:
    """One pass over gensim's `sentences`, which counts what gensim reports."""

    def __init__(self, sentences: Iterable[Any] | None, corpus_file: Any) -> None:
        if (sentences is None) == (corpus_file is None):
            raise TypeError("give either the sentences or corpus_file, and not both")
        if isinstance(sentences, str | os.PathLike):
            raise TypeError("the sentences are lists of tokens; give a path as corpus_file")
        self._sentences = LineSentence(corpus_file) if sentences is None else sentences
        self.count = self.words = 0
        self.has_integers = False

    def __iter__(self) -> Iterator[list[Any]]:
        for sentence in self._sentences:
            if isinstance(sentence, str) and not self.count:
                warnings.warn(
                    "a sentence is a string, so its characters are the tokens, as in gensim. "
                    "Split it, to train on words.",
                    w2v.W2VWarning,
                    stacklevel=2,
                )
            if type(sentence) is not list:
                sentence = sentence.tolist() if hasattr(sentence, "tolist") else list(sentence)
            if sentence and not self.words:
                self.has_integers = isinstance(sentence[0], numbers.Integral)
            self.count, self.words = self.count + 1, self.words + len(sentence)
            yield sentence
