"""How kernels are compiled, and where the machine code is kept between runs.

Kernels allocate nothing: the caller owns all memory, scratch included. That lets us turn off
Numba's reference counting, whose atomic counters threads would otherwise fight over. There is no
`fastmath`: the SIMD is explicit, and NaN must stay visible.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event

from w2v.files import cache_folder
from w2v.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILED_PACKAGES = ("kernels", "losses")
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def _writable_cache() -> str | None:
    """A folder named by all compiled sources: Numba notices edits only to a kernel's own file."""
    digest = hashlib.sha256(numba.__version__.encode())
    for package in COMPILED_PACKAGES:
        for source in sorted((Path(__file__).parents[1] / package).glob("*.py")):
            digest.update(source.read_bytes())
    folder = cache_folder() / "kernels" / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return os.fspath(folder)


_CACHE = _writable_cache()


class _Unrefreshed:
    """Numba's target context, less the 0.4 s of imports that only compiling needs."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return (lambda: None) if name == "refresh" else getattr(self._context, name)


class _QuickCache(caching.FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        return super().load_overload(sig, _Unrefreshed(target_context))

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk only means compiling again
            super().save_overload(sig, data)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    config: Any = numba.config
    others, config.CACHE_DIR = config.CACHE_DIR, _CACHE
    try:
        compiled = numba.njit(cache=_CACHE is not None, **_OPTIONS)(function)
        if _CACHE:
            compiled._cache = _QuickCache(function)
        return cast(Function, compiled)
    finally:
        config.CACHE_DIR = others


def routine(function: Function) -> Function:
    """Compile a large function that only kernels call. It keeps the registers to itself."""
    compiler = numba.njit(no_cpython_wrapper=True, forceinline=False, **_OPTIONS)
    return cast(Function, compiler(function))


def inlined(function: Function) -> Function:
    """Compile a small function that becomes part of each caller."""
    compiler = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)
    return cast(Function, compiler(function))


signed: Any = np.int64  # a constant cast to this shares its callee's one compiled version
unsigned: Any = np.uint64  # an index cast to this skips Numba's test for counting from the end


class _Announcer(event.Listener):
    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].__module__.startswith("w2v."):
            self.announced = True
            when = "later runs skip this" if _CACHE else "set W2V_CACHE_DIR to a writable folder"
            log.info(f"Compiling for this CPU, which takes some seconds ({when})")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
