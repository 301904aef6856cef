"""How kernels are compiled, and where the machine code is kept between runs.

Kernels allocate nothing: the caller owns all memory, scratch included. That lets us turn off
Numba's reference counting, whose atomic counters threads would otherwise fight over. There is no
`fastmath`: the SIMD is explicit, and NaN must stay visible.
"""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from w2v.files import cache_folder
from w2v.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILED_PACKAGES = ("kernels", "losses")
_OPTIONS: dict[str, Any] = dict(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)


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


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    config: Any = numba.config
    others, config.CACHE_DIR = config.CACHE_DIR, _CACHE
    try:
        return cast(Function, numba.njit(cache=_CACHE is not None, **_OPTIONS)(function))
    finally:
        config.CACHE_DIR = others


def routine(function: Function) -> Function:
    """Compile a large function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small function that becomes part of each caller."""
    compiler = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)
    return cast(Function, compiler(function))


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
