"""A model's parts: the arrays that give its weights their meaning, such as a tree.

They are kept by the names that they are stored under, which files/FORMAT.md lists. A part of
several arrays is a NamedTuple whose fields are those names, and is defined beside its feature.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from w2v.runtime.arrays import Array

Parts = Mapping[str, Array]
Part = TypeVar("Part", bound=NamedTuple)


def part_in(parts: Parts, kind: type[Part], prefix: str = "") -> Part | None:
    """The part of this kind, if its arrays are there."""
    names = [name for name in kind._fields if prefix + name in parts]
    if not names or {*kind._fields} - {*names, *kind._field_defaults}:
        return None
    return kind._make(parts.get(prefix + name) for name in kind._fields)


def with_parts(parts: Parts, *more: NamedTuple, prefix: str = "", **arrays: Any) -> Parts:
    """The parts with some added or replaced. An array of None is left out."""
    added = {prefix + name: array for part in more for name, array in part._asdict().items()}
    return {
        name: array for name, array in {**parts, **added, **arrays}.items() if array is not None
    }


def without(parts: Parts, *prefixes: str) -> Parts:
    """The parts whose names start with none of these."""
    return {name: parts[name] for name in parts if not name.startswith(prefixes)}
