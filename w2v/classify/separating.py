"""A classifier's `wordpunct`, compiled: it puts a space between the tokens of UTF-8 text.

The tokens are those of `tokens.wordpunct_pattern`, but for the scripts that are written without
spaces. There each character is a token, and the word n-grams stand in for words.
"""

from functools import cache
from itertools import compress, count
from operator import not_

import numpy as np

from w2v.corpus.interning import Bytes
from w2v.kernels.compiler.jit import inlined, int64, kernel, uint64
from w2v.tokens import ASCII_SPACES, LETTER, MARK, OTHER_SPACES, Tokenizer

SYMBOL, IN_WORD, ON_ANY, UNSPACED, SPACE = range(5)  # the kinds of character. A mark is ON_ANY.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_CHARACTERS = 0x34000  # after which Unicode has no letter
_BLANK, _NEWLINE, _CAPITAL_A, _TO_LOWER = ord(" "), ord("\n"), ord("A"), ord("a") - ord("A")


@cache
def kinds_of_characters() -> Bytes:
    """By code point. The last stands for all that follow."""
    import regex

    every = np.arange(_CHARACTERS, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.full(_CHARACTERS, SYMBOL, np.uint8)
    for kind, members in ((IN_WORD, LETTER), (UNSPACED, _UNSPACED), (ON_ANY, MARK)):
        for run in regex.finditer(f"[{members}]+", every):
            kinds[run.start() : run.end()] = kind
    kinds[[*map(ord, ASCII_SPACES + OTHER_SPACES + "\0")]] = SPACE
    return kinds


def separated(lines: str, tokenizer: Tokenizer) -> Bytes:
    """The lines normalised, and with a space after each token that has none."""
    encoded = lines.encode("utf-8", "replace") if lines.isascii() else _normalised(lines, tokenizer)
    text = np.frombuffer(encoded, np.uint8)
    spaced = np.empty(2 * len(text) + 1, np.uint8)
    return spaced[: _separate(text, kinds_of_characters(), tokenizer.lowercase, spaced)]


def _normalised(lines: str, tokenizer: Tokenizer) -> bytes:
    """ASCII needs only the loop's lower-casing. So only the other lines are normalised, at once."""
    plainer = lines.encode("utf-8", "replace").replace(
        "\u2019".encode(), b"'"
    )  # often all there is
    each = plainer.split(b"\n")
    places = [*compress(count(), map(not_, map(bytes.isascii, each)))]
    text = b"\n".join([each[place] for place in places]).decode().replace("\ufeff", "")
    for place, line in zip(places, tokenizer.normalize(text).encode().split(b"\n"), strict=False):
        each[place] = line
    return b"\n".join(each)


@inlined
def character_at(kinds: Bytes, text: Bytes, at: int) -> tuple[int, int]:
    """The kind of the character that starts there, and its number of bytes."""
    point, size = int64(text[uint64(at)]), int64(1)
    if point >= 0x80:
        size += 1 + int64(point >= 0xE0) + int64(point >= 0xF0)
        point &= 0x7F >> size
        for more in range(1, size):
            point = point << 6 | int64(text[uint64(at + more)]) & 0x3F
    return int64(kinds[uint64(min(point, len(kinds) - 1))]), size


@kernel
def _separate(text: Bytes, kinds: Bytes, lowercase: bool, spaced: Bytes) -> int:
    """Returns the number of bytes written. Where a token ends is hard to predict, so the loop
    does not branch on it: it writes a space before every character, and keeps those it needs.
    """
    at, place, current = int64(0), int64(0), int64(SPACE)  # the kind of the token's first character
    to_lower = _TO_LOWER if lowercase else 0
    while at < len(text):
        kind, size = character_at(kinds, text, at)
        goes_on = (kind == ON_ANY) | (kind == IN_WORD) & (current == IN_WORD)
        spaced[uint64(place)] = _BLANK
        place += int64(not goes_on) & int64(kind != SPACE) & int64(current != SPACE)
        current = current if (kind == ON_ANY) & (current != SPACE) else kind
        byte = int64(text[uint64(at)])
        byte += to_lower * int64(uint64(byte - _CAPITAL_A) < uint64(26))
        spaced[uint64(place)] = _BLANK if (kind == SPACE) & (byte != _NEWLINE) else byte
        place += 1
        if size > 1 and kind != SPACE:
            for more in range(1, size):
                spaced[uint64(place)] = text[uint64(at + more)]
                place += 1
        at += size
    return place
