"""What a token is. Training and queries share this, so a query is spelt as the corpus was."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

MAX_TOKEN_BYTES = 512

# ASCII's own separators end tokens and sequences wherever a token may hold a space.
TOKEN_END, SEQUENCE_END = "\x1f", "\x1e"

ASCII_SPACES = " \t\n\v\f\r\x1c\x1d\x1e\x1f"
OTHER_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)


@cache
def _word_pattern() -> Any:
    """Letters, marks and numbers, joined across an inner ' - ZWNJ or ZWJ, and . , in numbers."""
    import regex  # `re` has no class for marks, and its \w breaks most Indic words

    run = r"[\p{L}\p{M}\p{N}]+"
    joiner = r"['\u2019\u2010\u2011\u200c\u200d-]|(?<=\d)[.,](?=\d)"
    return regex.compile(rf"{run}(?:(?:{joiner}){run})*|{SEQUENCE_END}")


class Phrases(tuple[tuple[int, str, str], ...]):
    """Pairs of words to join, each as its pass, its left word and its right."""

    def __repr__(self) -> str:
        return f"({len(self):,} phrases)"


@dataclass(frozen=True)
class Tokenizer:
    words: bool = False  # cut out words, rather than split at whitespace
    lowercase: bool = False
    phrases: Phrases | None = None

    def normalize(self, text: str) -> str:
        # lower(), since casefold() respells ordinary Greek and German words.
        return unicodedata.normalize("NFC", text.lower() if self.lowercase else text)

    def split(self, line: str) -> list[str]:
        """The tokens of a line, before any phrases are joined."""
        line = self.normalize(line)
        if self.words:
            return list(_word_pattern().findall(line.replace(SEQUENCE_END, " ")))
        return line.split()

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
            tokens, joined, is_free = joined, [], False
            for token in tokens:
                if is_free and (joined[-1], token) in pairs:
                    joined[-1], is_free = f"{joined[-1]}_{token}", False
                else:
                    joined.append(token)
                    is_free = True
        return joined

    def refine(self, raw_tokens: str) -> str:
        """Turn each raw token, ended by SEQUENCE_END, into its tokens, parted by TOKEN_END."""
        text = self.normalize(raw_tokens)
        return TOKEN_END.join(_word_pattern().findall(text)) if self.words else text


def is_too_long(token: str) -> bool:
    return 4 * len(token) > MAX_TOKEN_BYTES and len(token.encode()) > MAX_TOKEN_BYTES


def replace_spaces(word: str) -> str:
    """The word as one field of a space-separated file."""
    return re.sub(r"[ \t\n\v\f\r]", "_", word) or "_"
