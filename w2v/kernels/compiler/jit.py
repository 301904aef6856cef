"""How kernels are compiled.

Kernels allocate nothing: the caller owns all memory, scratch included. That lets us turn off
Numba's reference counting, whose atomic counters threads would otherwise fight over. There is no
`fastmath`: the SIMD is explicit, and NaN must stay visible.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload_method

from w2v.kernels.compiler import cache, internals
from w2v.runtime.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", **internals.LEAN}
KERNELS: list[Any] = []  # all that have been imported


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled = numba.njit(**internals.FOR_PYTHON, **_OPTIONS)(function)
    internals.set_cache(compiled, cache.DiskCache(function))
    KERNELS.append(compiled)
    return cast(Function, compiled)


def routine(function: Function) -> Function:
    """Compile a large function that only kernels call. It keeps the registers to itself."""
    compiler = numba.njit(forceinline=False, **internals.ONLY_FOR_KERNELS, **_OPTIONS)
    return cast(Function, compiler(function))


def inlined(function: Function) -> Function:
    """Compile a small function that becomes part of each caller."""
    compiler = numba.njit(forceinline=True, **internals.ONLY_FOR_KERNELS, **_OPTIONS)
    return cast(Function, compiler(function))


_methods: dict[str, set[Callable[..., Any]]] = {}


def method(function: Function) -> Function:
    """Let compiled code call this method of a NamedTuple. The class decides, at compile time.

    Passed as an argument, a function would miss the cache, since it has no name across runs.
    """
    name = function.__name__
    if name not in _methods:

        def choose(kind: Any, *_: Any, **__: Any) -> Any:
            found = getattr(kind.instance_class, name, None)
            return found if found in _methods[name] else None

        choose.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        options = {"forceinline": True, **internals.ONLY_FOR_KERNELS, **_OPTIONS}
        overload_method(numba.types.BaseNamedTuple, name, jit_options=options, strict=False)(choose)
    _methods.setdefault(name, set()).add(function)
    return function


YES: Any = np.True_  # with Python's True and False, a callee would be compiled once for each
NO: Any = np.False_
float32: Any = np.float32  # a Python float would widen the arithmetic around it
int64: Any = np.int64  # a constant cast to this shares its callee's one compiled version
uint64: Any = np.uint64  # an index cast to this skips Numba's test for counting from the end


@functools.cache
def announce_compiling() -> None:
    when = "later runs skip this" if cache.folder() else "set W2V_CACHE_DIR to a writable folder"
    log.info(f"Compiling for this CPU, which takes some seconds ({when})")


internals.on_compiling(lambda module: announce_compiling() if module.startswith("w2v.") else None)
