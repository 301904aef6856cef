"""Keys: words as the bytes that a vector file holds."""

from collections.abc import Callable
from typing import NamedTuple

from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import W2VError, warn

BOM = b"\xef\xbb\xbf"
LONGEST_ROW = 1 << 24


class Block(NamedTuple):
    """Some rows, and what is wrong with the one after them, if anything."""

    keys: list[bytes]
    matrix: Matrix
    problem: str | None = None


def is_utf8(content: bytes) -> bool:
    """Whether the bytes could be a key. That tells a binary file's keys from its numbers."""
    return content.decode(errors="ignore").encode() == content


def decode_keys(
    keys: list[bytes], encoding: str, name: str, errors: str | None = None
) -> list[str]:
    """The words of any flat file. Invalid bytes become escapes, unless `errors` names a handler."""
    try:
        return [key.decode(encoding, errors or "strict") for key in keys]
    except UnicodeDecodeError as error:
        if errors:
            raise
        example = error.object.decode(encoding, "backslashreplace")
        warn(
            f"{name}: some keys are not valid {encoding.upper()}, and are spelt with escapes, such "
            f"as {example}. If the file has another encoding, name it with --encoding; or for "
            "--init, first rewrite it with `w2v convert --encoding`."
        )
        return decode_keys(keys, encoding, name, "backslashreplace")


def encode_keys(words: list[str], separators: str, mend: Callable[[str], str]) -> list[bytes]:
    """The words in UTF-8. `mend` respells those that hold `separators`, and all stay distinct."""
    everything = "".join(words)
    if not all(words) or any(character in everything for character in separators):
        words = _mended(words, mend)
    try:
        return [word.encode() for word in words]
    except UnicodeEncodeError as error:
        raise W2VError(f"the word {error.object!r} is not valid Unicode") from None


def _mended(words: list[str], mend: Callable[[str], str]) -> list[str]:
    """A word that is only spaces or tabs is left alone, since w2v reads it back correctly."""
    taken = set(words)
    keys, changed = [], []
    for word in words:
        key = word if word and not word.strip(" \t\v\f") else mend(word)
        if key != word:
            while key in taken:
                key += "_"
            taken.add(key)
            changed.append((word, key))
        keys.append(key)
    if changed:
        warn(
            f"this format cannot hold the whitespace in {len(changed):,} of the words, so "
            f"{changed[0][0]!r} is written as {changed[0][1]!r}, and so on. A .w2v file keeps them."
        )
    return keys


def bom_before(keys: list[bytes]) -> bytes:
    """A byte-order mark, if the first key starts with one: a reader drops only the first."""
    return BOM if keys and keys[0].startswith(BOM) else b""
