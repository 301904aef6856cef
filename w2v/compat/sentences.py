"""Corpora as gensim takes them."""

import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from itertools import chain, islice
from typing import Any

import w2v
from w2v.compat.files import open_file

_READ_AHEAD = 1_000_000  # tokens


class LineSentence:
    """The tokens of each line of a file, which may be compressed or already open."""

    def __init__(self, source: Any, max_sentence_length: int = 10_000, limit: int | None = None):
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def __iter__(self) -> Iterator[list[str]]:
        is_path = isinstance(self.source, str | os.PathLike)
        most = self.max_sentence_length
        if not is_path:
            self.source.seek(0)
        with open_file(self.source, "rb") if is_path else nullcontext(self.source) as file:
            for line in islice(file, self.limit):
                tokens = (line.decode() if isinstance(line, bytes) else line).split()
                yield from (tokens[start : start + most] for start in range(0, len(tokens), most))


class PathLineSentences:
    """`LineSentence` for a file, or for each file in a folder, in the order of their names."""

    def __init__(self, source: Any, max_sentence_length: int = 10_000, limit: int | None = None):
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit
        if not os.path.exists(source):
            raise ValueError(f"{source} is neither a file nor a folder")
        names = sorted(os.listdir(source)) if os.path.isdir(source) else None
        self.input_files = [source] if names is None else [os.path.join(source, n) for n in names]

    def __iter__(self) -> Iterator[list[str]]:
        for path in self.input_files:
            yield from LineSentence(path, self.max_sentence_length, self.limit)


class Text8Corpus:
    """A file's tokens in sentences of one length, wherever its lines end."""

    def __init__(self, fname: Any, max_sentence_length: int = 10_000):
        self.fname, self.max_sentence_length = fname, max_sentence_length

    def __iter__(self) -> Iterator[list[str]]:
        tokens = chain.from_iterable(LineSentence(self.fname))
        return iter(lambda: list(islice(tokens, self.max_sentence_length)), [])


class Sentences:
    """gensim's corpus, with the `count` of sentences and the `words` of its last whole pass."""

    def __init__(self, sentences: Iterable[Any] | None, corpus_file: Any) -> None:
        if (sentences is None) == (corpus_file is None):
            raise TypeError("give either the sentences or corpus_file, and not both")
        if isinstance(sentences, str | os.PathLike):
            raise TypeError("the sentences are lists of tokens; give a path as corpus_file")
        if sentences is None and not isinstance(corpus_file, str | os.PathLike):
            raise TypeError("corpus_file is a path; give lists of tokens as the sentences")
        source = self._source = LineSentence(corpus_file) if sentences is None else sentences
        # Any other iterable, even a subclass of these, may draw new sentences on each pass.
        self.is_in_memory = type(source) in (list, tuple) or hasattr(source, "dtype")
        is_on_disk = type(source) in (LineSentence, PathLineSentences, Text8Corpus)
        self.is_fixed = self.is_in_memory or is_on_disk
        self.count = self.words = 0

    def __iter__(self) -> Iterator[list[Any]]:
        count = words = 0
        for sentence in self._source:
            if isinstance(sentence, str) and not count:
                warnings.warn(
                    "a sentence is a string, so its characters are the tokens, as in gensim. "
                    "Split it, to train on words.",
                    w2v.W2VWarning,
                    stacklevel=2,
                )
            if type(sentence) is not list:
                sentence = sentence.tolist() if hasattr(sentence, "tolist") else list(sentence)
            count += 1
            words += len(sentence)
            yield sentence
        self.count, self.words = count, words

    def measure(self) -> None:
        """Read a whole pass, to learn `count` and `words`."""
        for _ in self:
            pass

    def start_pass(self) -> Iterator[list[Any]]:
        """A stream is read ahead, so that unless it is long its size is known before training."""
        if self.is_fixed:
            return iter(self)
        remaining = iter(self)
        head, size = [], 0
        for sentence in remaining:
            head.append(sentence.copy())  # the stream may fill the same list again
            size += len(sentence) + 1
            if size > _READ_AHEAD:
                break
        return chain(head, remaining)

    def pace(self, total_examples: int | None, total_words: int | None) -> float:
        """The size over the total that `train` was told; 1 if they agree, or one is unknown."""
        size, total = (self.count, total_examples) if total_examples else (self.words, total_words)
        return size / total if size and total and not math.isclose(size, total, rel_tol=0.01) else 1


def spelt(sentences: Iterable[list[Any]], word_of: Mapping[Any, str]) -> Iterator[list[str]]:
    """The sentences with each key as its training word. That is slow, so it is mostly skipped."""
    are_same = all(key == word for key, word in word_of.items())
    for sentence in sentences:
        if are_same and _all_strings(sentence):
            yield sentence
        else:
            yield list(filter(None, map(word_of.get, sentence)))


def _all_strings(sentence: list[Any]) -> bool:
    try:
        "".join(sentence)  # several times as fast as testing each token
    except TypeError:
        return False
    return True
