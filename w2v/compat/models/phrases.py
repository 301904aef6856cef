"""`gensim.models.phrases`, with its scores and its results, on w2v's counter of pairs.

A candidate is two words with only connector words between them, such as `bank of the river`.
Candidates above the threshold are joined greedily from the left.
"""

import math
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

import w2v
from w2v.compat import notes
from w2v.compat.files import existing, is_w2v, write
from w2v.compat.refusals import Unsupported

Scored = tuple[str, float] | tuple[None, None]

ENGLISH_CONNECTOR_WORDS = frozenset(
    [
        "a",
        "an",
        "and",
        "at",
        "by",
        "for",
        "from",
        "in",
        "of",
        "on",
        "or",
        "the",
        "to",
        "with",
        "without",
    ]
)


def original_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """word2phrase's score, but scaled by the size of `vocab` and not of the corpus."""
    product = worda_count * wordb_count
    return (bigram_count - min_count) / product * len_vocab if product else -math.inf


def npmi_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """Normalised pointwise mutual information, from -1 to 1."""
    if bigram_count < max(min_count, 1):
        return -math.inf
    a, b, both = (n / corpus_word_count for n in (worda_count, wordb_count, bigram_count))
    return math.log(both / (a * b)) / -math.log(both)


_SCORERS = {"default": original_scorer, "npmi": npmi_scorer}


class _PhrasesTransformation:
    """Joins the phrases that `score_candidate` accepts."""

    scoring: Callable[..., float]
    delimiter = "_"

    def __init__(self, connector_words: Iterable[str]) -> None:
        self.connector_words = frozenset(connector_words)

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> Scored:
        """The phrase and its score, if that is above the threshold."""
        raise NotImplementedError

    def _joined(self, sentence: Iterable[str]) -> tuple[list[str], dict[int, float]]:
        """The tokens once phrases are joined, and the phrases' scores by their places."""
        tokens, scores = list[str](), dict[int, float]()
        connectors, delimiter, candidates = self.connector_words, self.delimiter, self._candidates()
        start, spelt = -1, ""  # of the word that may begin a phrase; it, and any connectors since
        for word in sentence:
            spelt = f"{spelt}{delimiter}{word}"
            if word not in connectors:
                if start >= 0 and (candidates is None or spelt in candidates):
                    phrase, score = self.score_candidate(tokens[start], word, tokens[start + 1 :])
                    if phrase is not None and score is not None:
                        tokens[start:], scores[start], start = [phrase], score, -1
                        continue
                start, spelt = len(tokens), word
            tokens.append(word)
        return tokens, scores

    def _candidates(self) -> Container[str] | None:
        """All that are worth scoring, if that is known."""
        return vars(self).get("phrasegrams", vars(self).get("vocab"))

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token once phrases are joined, with a phrase's score."""
        tokens, scores = self._joined(sentence)
        return ((token, scores.get(place)) for place, token in enumerate(tokens))

    def __getitem__(self, given: Iterable[Any]) -> Any:
        """A sentence with its phrases joined; or for a corpus, an iterable of such."""
        rest = iter(given)
        firsts = list(islice(rest, 1))
        whole = chain(firsts, rest) if rest is given else given
        if firsts and not isinstance(firsts[0], str):
            return TransformedCorpus(self, whole)
        return self._joined(whole)[0]

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """The phrases that are joined in these sentences, with their scores."""
        tokens = chain.from_iterable(map(self.analyze_sentence, sentences))
        return {token: score for token, score in tokens if score is not None}

    def save(self, fname_or_handle: Any, *_: Any, **__: Any) -> None:
        """A `.w2v` file, whatever its name, whose words and counts are those of `vocab`."""
        scoring = next((name for name, f in _SCORERS.items() if f is self.scoring), None)
        if not scoring and isinstance(self, Phrases):
            raise Unsupported(
                "w2v.compat never pickles, so it cannot save a scoring function. Save `freeze()`."
            )
        counts = getattr(self, "vocab", {})
        saved = w2v.Vectors(counts, np.zeros((len(counts), 0)), counts=list(counts.values()))
        saved.notes = {
            "phrases": notes.of_attributes(self, ("vocab", "scoring")),
            "scoring": scoring,
        }
        write(saved, fname_or_handle, "w2v")

    @classmethod
    def load(cls, fname: Any, mmap: str | None = None) -> Any:
        """What `save` wrote, here or in gensim: `Phrases` or `FrozenPhrases`, as it was."""
        attributes = _saved(fname) if is_w2v(existing(fname)) else _pickled(fname)
        if not attributes.keys() & {"phrasegrams", "vocab"} or "delimiter" not in attributes:
            raise Unsupported(f"{fname} holds no phrases")
        kind = FrozenPhrases if "phrasegrams" in attributes else Phrases
        name = attributes["scoring"]
        scorers = _SCORERS | {scorer.__name__: scorer for scorer in _SCORERS.values()}
        if name not in scorers and kind is Phrases:
            raise Unsupported(f"{fname} names the function {name}, and w2v.compat never runs one")
        loaded = object.__new__(cls if issubclass(cls, kind) else kind)
        vars(loaded).update(attributes, scoring=scorers.get(name))
        return loaded


def _saved(path: Any) -> dict[str, Any]:
    saved = w2v.load_any(path)
    if "phrases" not in saved.notes:
        return {}
    attributes = notes.attributes_in(saved.notes["phrases"]) | {"scoring": saved.notes["scoring"]}
    if "phrasegrams" not in attributes and saved.counts is not None:
        attributes["vocab"] = dict(zip(saved.words, saved.counts.tolist(), strict=True))
    return attributes


def _pickled(path: Any) -> dict[str, Any]:
    """gensim 3 kept words as bytes, and a frozen phrase as a tuple, perhaps with its count."""
    found: dict[str, Any] = {"scoring": "default", "corpus_word_count": 0} | (
        w2v.unpickle(path, ["lifecycle_events"]) or {}
    )

    def text(word: Any) -> str:
        if isinstance(word, tuple):
            return str(found["delimiter"].join(map(text, word)))
        return word.decode() if isinstance(word, bytes) else word

    if "delimiter" in found:
        found["delimiter"] = text(found["delimiter"])
    connectors = found.pop("common_terms", None) or found.get("connector_words", ())
    found["connector_words"] = frozenset(map(text, connectors))
    for name in found.keys() & {"vocab", "phrasegrams"}:
        pairs = found[name].items()
        found[name] = {text(key): n[-1] if isinstance(n, tuple) else n for key, n in pairs}
    return found


class TransformedCorpus:
    """A corpus whose phrases are joined as it is read."""

    def __init__(self, obj: _PhrasesTransformation, corpus: Any) -> None:
        self.obj, self.corpus = obj, corpus

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.obj.__getitem__, self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, index: Any) -> Any:
        return self.obj[self.corpus[index]]


class Phrases(_PhrasesTransformation):
    """The counts of a corpus's words and candidates, in `vocab`, from which phrases are scored."""

    def __init__(
        self,
        sentences: Iterable[Iterable[str]] | None = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Callable[..., float] = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        super().__init__(connector_words)
        if min_count < 1:
            raise ValueError("min_count must be at least 1")
        if isinstance(scoring, str) and scoring not in _SCORERS:
            raise ValueError(f"scoring must be default, npmi or a function, not {scoring!r}")
        if (scoring == "default" and threshold <= 0) or (scoring == "npmi" and abs(threshold) > 1):
            raise ValueError("threshold must be above 0, or for npmi from -1 to 1")
        self.scoring = _SCORERS[scoring] if isinstance(scoring, str) else scoring
        self.min_count, self.threshold, self.delimiter = min_count, threshold, delimiter
        self.max_vocab_size, self.min_reduce, self.corpus_word_count = max_vocab_size, 1, 0
        self.vocab: dict[str, int] = {}
        if sentences is not None:
            self.add_vocab(sentences)

    def __str__(self) -> str:
        return f"Phrases<{len(self.vocab)} vocab, threshold={self.threshold}>"

    def add_vocab(self, sentences: Iterable[Iterable[str]]) -> None:
        """Count more text. Past `max_vocab_size` the rarest entries are dropped."""
        vocab, delimiter = self.vocab, self.delimiter
        for left, right, count in w2v.count_pairs(map(self._steps, sentences)):
            *connectors, word = right if isinstance(right, tuple) else (right,)
            vocab[word] = vocab.get(word, 0) + count
            if left is not None:
                first = left[-1] if isinstance(left, tuple) else left
                phrase = delimiter.join((first, *connectors, word))
                vocab[phrase] = vocab.get(phrase, 0) + count
        while len(self.vocab) > self.max_vocab_size:
            self.min_reduce += 1
            self.vocab = {key: n for key, n in self.vocab.items() if n >= self.min_reduce}

    def _steps(self, sentence: Iterable[str]) -> list[Any]:
        """None, and then each word: in a tuple after the connectors, if any lead up to it."""
        tokens = list(sentence)
        self.corpus_word_count += len(tokens)
        if self.connector_words.isdisjoint(tokens):
            return [None, *tokens]
        steps: list[Any] = [None]
        connectors: tuple[str, ...] = ()
        for token in tokens:
            if token in self.connector_words:
                connectors += (token,)
            else:
                steps.append((*connectors, token) if connectors else token)
                connectors = ()
        return steps

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> Scored:
        vocab, phrase = self.vocab, self.delimiter.join([word_a, *in_between, word_b])
        if not (vocab.get(phrase) and vocab.get(word_a) and vocab.get(word_b)):
            return None, None
        score = self.scoring(
            worda_count=vocab[word_a],
            wordb_count=vocab[word_b],
            bigram_count=vocab[phrase],
            len_vocab=len(vocab),
            min_count=self.min_count,
            corpus_word_count=self.corpus_word_count,
        )
        return (phrase, score) if score > self.threshold else (None, None)

    def export_phrases(self) -> dict[str, float]:
        """Every phrase, with its score. As in gensim, it is first split at every delimiter."""
        # Neither of gensim's scorers passes a rarer candidate.
        least = self.min_count if self.scoring in _SCORERS.values() else 0
        parts = (key.split(self.delimiter) for key, n in self.vocab.items() if n >= least)
        scored = (self.score_candidate(p[0], p[-1], p[1:-1]) for p in parts if len(p) > 1)
        return {phrase: score for phrase, score in scored if phrase and score is not None}

    def freeze(self) -> "FrozenPhrases":
        return FrozenPhrases(self)


class FrozenPhrases(_PhrasesTransformation):
    """Only the phrases and their scores, in `phrasegrams`: smaller and faster."""

    def __init__(self, phrases_model: Phrases) -> None:
        super().__init__(phrases_model.connector_words)
        self.threshold, self.min_count = phrases_model.threshold, phrases_model.min_count
        self.delimiter, self.scoring = phrases_model.delimiter, phrases_model.scoring
        self.phrasegrams = phrases_model.export_phrases()

    def __str__(self) -> str:
        return f"FrozenPhrases<{len(self.phrasegrams)} phrases, threshold={self.threshold}>"

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> Scored:
        phrase = self.delimiter.join([word_a, *in_between, word_b])
        score = self.phrasegrams.get(phrase, -math.inf)
        return (phrase, score) if score > self.threshold else (None, None)


Phraser = FrozenPhrases
