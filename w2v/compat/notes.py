"""Keys and attributes as the JSON `notes` of a `.w2v` file, where gensim would pickle them."""

import base64
import io
import numbers
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from w2v.compat.refusals import Unsupported

Notes = dict[str, Any]

_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}


def to_json(value: Any, name: str) -> Any:
    """A type that JSON lacks becomes an object with one entry, whose key names the type."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    kind = type(value)
    if value is None or isinstance(value, int | float | str):
        return value
    if kind is list:
        return [to_json(each, name) for each in value]
    if kind is dict:
        return {"dict": to_json([list(pair) for pair in value.items()], name)}
    if kind in _COLLECTIONS.values():
        return {kind.__name__: to_json(list(value), name)}
    if kind is bytes:
        return {"bytes": base64.b64encode(value).decode()}
    if kind is np.ndarray and value.dtype.hasobject and value.ndim == 1:
        return {"objects": to_json(value.tolist(), name)}
    if kind is np.ndarray and not value.dtype.hasobject:
        np.save(file := io.BytesIO(), value, allow_pickle=False)
        return {"array": to_json(file.getvalue(), name)}
    raise Unsupported(
        f"w2v.compat never pickles, so it cannot save the {kind.__name__} in {name}. Delete that "
        "first, or make it of numbers, strings, lists, dicts and arrays."
    )


def from_json(value: Any) -> Any:
    """The value that `to_json` was given."""
    if isinstance(value, list):
        return list(map(from_json, value))
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "bytes":
        return base64.b64decode(content)
    if kind == "objects":
        return np.fromiter(from_json(content), object)
    if kind == "array":
        return np.load(io.BytesIO(from_json(content)), allow_pickle=False)
    return (dict if kind == "dict" else _COLLECTIONS[kind])(from_json(content))


def of_attributes(holder: object, skipped: Collection[str]) -> Notes:
    """An object's attributes, as JSON."""
    return {name: to_json(v, name) for name, v in vars(holder).items() if name not in skipped}


def attributes_in(notes: Notes) -> dict[str, Any]:
    """The attributes that `of_attributes` stored."""
    return {name: from_json(value) for name, value in notes.items()}


def of_keys(keys: Sequence[Any], words: Sequence[str]) -> Notes:
    """What gives the keys back from the words that a file has for them."""
    if len(keys) and all(isinstance(k, numbers.Integral) and not isinstance(k, bool) for k in keys):
        return {"integer_keys": True}
    others = [
        [row, to_json(key, "index_to_key")]
        for row, (key, word) in enumerate(zip(keys, words, strict=True))
        if key != word
    ]
    return {"integer_keys": False, "other_keys": others}


def keys_in(notes: Notes, words: Sequence[str]) -> list[Any]:
    """The keys that `of_keys` described."""
    keys: list[Any] = list(words)
    if notes.get("integer_keys"):
        keys = [int(word) if word.removeprefix("-").isdecimal() else word for word in words]
    for row, key in notes.get("other_keys", ()):
        keys[row] = from_json(key)
    return keys
