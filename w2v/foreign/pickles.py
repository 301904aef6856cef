"""Reading a pickle as data. Nothing that it names is ever imported or called.

A pickle is a program that calls classes and functions by name. Here every name, NumPy's too, gives
a `StandIn`, which only notes what it was given. `plain` turns the notes of an array, a number or a
set into that value, by code of our own choosing.
"""

import io
import os
import pickle
import re
import zipfile
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from w2v.files.paths import StrPath, display_name
from w2v.files.reading import read_bytes
from w2v.runtime.errors import W2VError

_NUMBER_TYPE = re.compile(r"[biufU]\d+")  # NumPy's codes for booleans, numbers and text


class StandIn:
    """What a pickle made by calling `name`."""

    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None
    items: Any = None  # if it is a kind of dict or list

    def __new__(cls, *arguments: Any, **_: Any) -> "StandIn":
        made = super().__new__(cls)
        made.arguments = arguments
        return made

    def __call__(self, *_: Any) -> "StandIn":
        """Some objects are made by a method that the pickle first looks up, as a ZoneInfo is."""
        return self

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items = self.items or {}
        self.items[key] = value

    def append(self, value: Any) -> None:
        self.items = self.items or []
        self.items.append(value)


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes) -> None:
        super().__init__(io.BytesIO(content), encoding="latin-1")  # Python 2's arrays are strings
        self._stand_in = cache(lambda name: type("StandIn", (StandIn,), {"name": name}))

    def find_class(self, module: str, name: str) -> Any:
        return self._stand_in(name)  # the modules have moved from one release to the next


@contextmanager
def opened(blocks: Iterable[bytes], name: str) -> Iterator[Any]:
    """The pickle's content. Whatever does not fit, within the block, is damage."""
    try:
        yield _Unpickler(b"".join(blocks)).load()
    except W2VError:
        raise
    except (
        pickle.UnpicklingError, ArithmeticError, AttributeError, EOFError, LookupError,
        MemoryError, RecursionError, TypeError, ValueError,
    ) as error:  # fmt: skip
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise W2VError(
            f"{name} is a pickle, but damaged or not as gensim's `save` writes it ({cause})"
        ) from error


def name_of(value: Any) -> str:
    """The name of a pickled object's class, or of a class or function that was pickled itself."""
    if not isinstance(value, StandIn) and not isinstance(value, type):
        return type(value).__name__
    is_rebuilt = value.name == "_reconstructor"  # type: ignore[union-attr]
    return value.arguments[0].name if is_rebuilt else value.name  # type: ignore[union-attr]


def attributes(value: Any) -> dict[str, Any]:
    """Those of a pickled object; none for anything else."""
    return value.state if isinstance(value, StandIn) and isinstance(value.state, dict) else {}


def plain(value: Any) -> Any:
    """The array, number, bytes, set or dict that this stands for; or else the value itself.

    The members of a list or a dict are left as they are. An array of objects becomes a list.
    """
    if type(value) is tuple:
        return tuple(map(plain, value))
    if not isinstance(value, StandIn):
        return value
    match value.name, value.arguments:
        case "_reconstruct", _:
            _, shape, kind, is_fortran, content = value.state
            if isinstance(content, list) or not _holds_numbers(kind):
                return content if isinstance(content, list) else value
            return _array(content, kind).reshape(shape, order="F" if is_fortran else "C")
        case "_frombuffer", (content, kind, shape, order) if _holds_numbers(kind):
            return _array(content, kind).reshape(shape, order=order)
        case "scalar", (kind, content) if _holds_numbers(kind):
            return _array(content, kind).item()
        case "encode", (text, "latin1"):  # Python 3's bytes, as protocol 2 spells them
            return text.encode("latin-1")
        case "bytes", ():
            return b""
        case "set" | "frozenset", (members,):
            return (set if value.name == "set" else frozenset)(map(plain, members))
        case "defaultdict" | "OrderedDict", _:
            return value.items or {}
    return value


def _holds_numbers(kind: StandIn) -> bool:
    """Dates and records stay stand-ins, as other objects do."""
    return bool(_NUMBER_TYPE.fullmatch(kind.arguments[0]))


def _array(content: Any, kind: StandIn) -> np.ndarray:
    code, byte_order = kind.arguments[0], kind.state[1]
    content = content.encode("latin-1") if isinstance(content, str) else plain(content)
    return np.frombuffer(content, np.dtype(code).newbyteorder(byte_order))


def unpickle(path: StrPath, skip: Container[str] = ()) -> Any:
    """What a pickle holds, as plain data. Nothing that it names is imported or called.

    An object becomes a dict of its attributes, less those in `skip`, with any arrays that gensim
    saved beside the file. A class or a function becomes its name, and anything else None.
    """
    with opened(read_bytes(path), display_name(path)) as content:
        return as_data(content, path, skip)


def as_data(content: Any, path: StrPath, skip: Container[str]) -> Any:

    def data(value: Any, stem: str) -> Any:
        value = plain(value)
        if isinstance(value, list | tuple | set | frozenset):
            is_plain = set(map(type, value)) <= {str, int}  # as millions of keys are
            return value if is_plain else type(value)(data(each, stem) for each in value)
        if isinstance(value, dict):
            return {data(key, stem): data(each, stem) for key, each in value.items()}
        if not isinstance(value, StandIn):
            return name_of(value) if isinstance(value, type) else value
        held = attributes(value)
        beside = [name for name in held.get("__numpys", ()) if name not in skip]
        own = [name for name in held if name not in skip and not name.startswith("__")]
        if not all(map(str.isidentifier, beside + own)):  # they are parts of files' names
            raise ValueError("an attribute's name is no name")
        found = {name: data(held[name], f"{stem}.{name}") for name in own}
        return found | {name: side_array(stem, name) for name in beside} if held else None

    return data(content, os.fspath(path))


class MissingArrayError(W2VError):
    """A file that should lie beside the pickle does not."""


def side_array(holder: str, name: str, is_mapped: bool = False) -> np.ndarray:
    """One that gensim saved beside a pickle, as in a.model.wv.vectors.npy; .npz if compressed."""
    stem = f"{holder}.{name}"
    path = next(filter(os.path.isfile, (f"{stem}.npy", f"{stem}.npz")), None)
    if not path:
        raise MissingArrayError(f"{stem}.npy is missing: gensim saves large arrays beside a model")
    try:
        found = np.load(path, mmap_mode="r" if is_mapped else None, allow_pickle=False)
        if isinstance(found, np.ndarray):
            return np.asarray(found)
        with found:
            return found["val"]
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise W2VError(f"cannot read {path}: it is truncated or damaged ({error})") from error
