"""Tokenization and normalisation, shared by training and queries so that their tokens match."""

import numbers
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

MAX_TOKEN_BYTES = 512

# ASCII's own separators end tokens and sequences wherever a token may hold a space.
TOKEN_END, SEQUENCE_END = "\x1f", "\x1e"

ASCII_SPACES = " \t\n\v\f\r\x1c\x1d\x1e\x1f"
OTHER_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)

# Versions of the normalisation rules. A stored model keeps the version that it was trained with.
VERBATIM = 0  # as in fastText: no normalisation
FIRST_RULES = 1  # of files in format versions 1 and 2: NFC, and lower case if asked
RULES = 2  # also unifies the variants below

VARIANTS_IN_WORDS = [
    (re.compile(pattern), standard)
    for pattern, standard in (
        (r"[\xad\u061c\u180e\u200e\u200f\u2060]", ""),  # the soft hyphen, and other invisible marks
        (r"[\u2019\u05f3]", "'"),  # the curly apostrophe, and Hebrew's geresh
        (r"\u02bc(?<=\w\u02bc)(?=\w)", "'"),  # the apostrophe that counts as a letter
        (r"[\u2010\u2011]", "-"),
        (r'"(?<=[\u05d0-\u05ea]")(?=[\u05d0-\u05ea])', "\u05f4"),  # Hebrew's gershayim, as typed
        (r"\u0140", "l\xb7"),  # Catalan's l with a middle dot, as one character
    )
]


@cache
def word_pattern(rules: int) -> Any:
    """Letters, marks and numbers, joined across an inner ' - ZWNJ or ZWJ, and . , in numbers."""
    import regex  # `re` has no class for marks, and its \w breaks most Indic words

    run = r"[\p{L}\p{M}\p{N}]+"
    joiner = r"['\u2019\u2010\u2011\u200c\u200d-]|(?<=\d)[.,](?=\d)"
    if rules >= RULES:  # Catalan's middle dot, Hebrew's acronyms, and Armenian's marks in a word
        joiner += r"|(?<=[lL])\xb7(?=[lL])|[\u05f4\u055a-\u055c\u055e]"
    return regex.compile(rf"{run}(?:(?:{joiner}){run})*|{SEQUENCE_END}")


# With the marks go the two joiners, which Persian words and some emoji have inside them.
LETTER, MARK = r"\p{L}\p{N}_", r"\p{M}\u200c\u200d"


@cache
def wordpunct_pattern() -> Any:
    """A run of letters and numbers, or any other single symbol, each with its marks."""
    import regex

    return regex.compile(rf"[{LETTER}][{LETTER}{MARK}]*|[^\s\x1c-\x1f][{MARK}]*|{SEQUENCE_END}")


class Phrases(tuple[tuple[int, str, str], ...]):
    """Pairs of words to join, each as its pass, its left word and its right."""

    spelling: Mapping[str, Any] = {}  # the `tokenize` and `lowercase` that they were found with

    def __repr__(self) -> str:
        return f"({len(self):,} phrases)"


@dataclass(frozen=True)
class Tokenizer:
    words: bool = False  # cut out words, rather than split at whitespace
    lowercase: bool = False
    phrases: Phrases | None = None
    rules: int = RULES
    symbols: bool = False  # with `words`: each symbol between them is a token too

    @classmethod
    def named(
        cls, name: str, lowercase: bool, phrases: Phrases | None = None, rules: int = RULES
    ) -> "Tokenizer":
        """`name` is a value of --tokenize."""
        return cls(name != "whitespace", lowercase, phrases, rules, name == "wordpunct")

    @property
    def name(self) -> str:
        return "wordpunct" if self.symbols else "words" if self.words else "whitespace"

    @property
    def pattern(self) -> Any:
        """That of a token, if it cuts out words."""
        return wordpunct_pattern() if self.symbols else word_pattern(self.rules)

    def normalize(self, text: str) -> str:
        # lower(), since casefold() respells ordinary Greek and German words.
        text = text.lower() if self.lowercase else text
        if text.isascii() or self.rules == VERBATIM:
            return text
        if self.rules >= RULES and self.lowercase:
            text = text.replace("i\u0307", "i")  # lower() gives Turkish's dotted I a second dot
        if self.rules >= RULES and self.words:
            for variant, standard in VARIANTS_IN_WORDS:
                text = variant.sub(standard, text)
        return unicodedata.normalize("NFC", text)

    def spell(self, query: object) -> str:
        """One word or item, as the corpus would have given it."""
        text = spell_number(query) if isinstance(query, numbers.Number) else str(query)
        return self.normalize(text if self.rules == VERBATIM else tidy(text))

    def split(self, line: str) -> list[str]:
        """The tokens of a line, before any phrases are joined."""
        line = self.normalize(line)
        if self.words:
            return list(self.pattern.findall(line.replace(SEQUENCE_END, " ")))
        return re.findall(r"\S+", line, re.ASCII) if self.rules == VERBATIM else line.split()

    @cached_property
    def passes(self) -> dict[int, set[tuple[str, str]]]:
        """The pairs that each pass joins, in order, spelt as tokens are."""
        passes: dict[int, set[tuple[str, str]]] = {}
        for stage, left, right in sorted(self.phrases or ()):
            passes.setdefault(stage, set()).add((self.normalize(left), self.normalize(right)))
        return passes

    def join(self, tokens: Iterable[str]) -> list[str]:
        """The tokens with their phrases joined: in each pass, greedily from the left."""
        joined = list(tokens)
        for pairs in self.passes.values():
            tokens, joined = joined, []
            can_join = False  # a phrase made in this pass is not extended in it
            for token in tokens:
                if can_join and (joined[-1], token) in pairs:
                    joined[-1] += f"_{token}"
                    can_join = False
                else:
                    joined.append(token)
                    can_join = True
        return joined

    def refine(self, raw_tokens: str) -> str:
        """Turn each raw token, ended by SEQUENCE_END, into its tokens, separated by TOKEN_END."""
        text = self.normalize(raw_tokens)
        return TOKEN_END.join(self.pattern.findall(text)) if self.words else text


def tidy(item: str) -> str:
    """With one space between its words, and none around them."""
    return " ".join(item.split())


def spell_number(number: Any) -> str:
    """A whole number has no decimals: pandas makes ids floats if one is missing. NaN is empty."""
    if number != number:
        return ""
    if isinstance(number, Decimal):  # SQL's decimals keep their scale: 7 comes as 7.0000000000
        text = f"{number:f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    is_float = isinstance(number, numbers.Real) and not isinstance(number, numbers.Integral)
    return str(int(float(number)) if is_float and float(number).is_integer() else number)


def distinct_words(words: Iterable[str]) -> list[str]:
    """The words, with a suffix such as #7 on any that came before: 2 and "2" are both "2"."""
    distinct: dict[str, None] = {}
    for row, word in enumerate(words):
        while word in distinct:
            word += f"#{row}"
        distinct[word] = None
    return list(distinct)


def replace_spaces(word: str) -> str:
    """The word as one field of a space-separated file."""
    return re.sub(r"[ \t\n\v\f\r]", "_", word) or "_"
