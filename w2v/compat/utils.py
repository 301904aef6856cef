"""`gensim.utils`: its tokenizer, and what goes with `trim_rule` and `corpus_file`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from typing import Any

from w2v.compat.files import open_file
from w2v.compat.refusals import stand_ins

__getattr__ = stand_ins(
    __name__,
    """ClippedCorpus FakeDict SaveLoad SlicedCorpus check_output chunkize
    decode_htmlentities deprecated get_random_state grouper is_corpus pickle unpickle""",
)

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)

_LETTERS = re.compile(r"[^\W\d]+")  # and underscores


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    return text if isinstance(text, str) else str(text, encoding, errors)


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    return to_unicode(text, encoding, errors).encode()


any2unicode, any2utf8 = to_unicode, to_utf8


def deaccent(text: str | bytes) -> str:
    """The text without its combining marks."""
    apart = unicodedata.normalize("NFD", to_unicode(text))
    return unicodedata.normalize(
        "NFC", "".join(c for c in apart if unicodedata.category(c) != "Mn")
    )


def simple_tokenize(text: str) -> Iterator[str]:
    """The runs of letters."""
    return iter(_LETTERS.findall(text))


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """The runs of letters, perhaps in lower case or without accents."""
    text = to_unicode(text, encoding, errors)
    text = text.lower() if lowercase or to_lower or lower else text
    return simple_tokenize(deaccent(text) if deacc else text)


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """Lower-case runs of letters, of these lengths, less any that start with an underscore."""
    tokens = tokenize(doc, lower=True, deacc=deacc, errors="ignore")
    return [token for token in tokens if min_len <= len(token) <= max_len and token[0] != "_"]


def keep_vocab_item(word: Any, count: int, min_count: int, trim_rule: Any = None) -> bool:
    """Whether a word is kept: as the rule says, or else by its count."""
    verdict = trim_rule(word, count, min_count) if trim_rule else RULE_DEFAULT
    return bool(verdict == RULE_KEEP or (verdict != RULE_DISCARD and count >= min_count))


class RepeatCorpus:
    """The first `reps` sentences of a corpus that starts over whenever it ends."""

    def __init__(self, corpus: Iterable[Any], reps: int) -> None:
        self.corpus, self.reps = corpus, reps

    def __iter__(self) -> Iterator[Any]:
        return islice(cycle(self.corpus), self.reps)


def open(uri: Any, mode: str = "r", **text: Any) -> Any:
    """A local file, through the compression that its extension names."""
    return open_file(uri, mode if {"b", "t"} & {*mode} else mode + "t", **text)


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: Any) -> None:
    """Write token lists as a `corpus_file`."""
    with open(filename, "w", encoding="utf-8", newline="") as file:
        file.writelines(" ".join(sentence) + "\n" for sentence in corpus)
