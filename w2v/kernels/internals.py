"""Every private part of Numba that we use. Check these before raising its bound in setup.cfg."""

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import binding
from numba import config, types
from numba.core import caching, cgutils, codegen, compiler, event
from numba.core import serialize as pickling

# No reference counting, and no entry point for C callers.
LEAN: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
ONLY_FOR_KERNELS: dict[str, Any] = {"no_cpython_wrapper": True}

NoCache: Any = caching.NullCache
declare_function = cgutils.get_or_insert_function
pack_tuple = cgutils.pack_array

_features = config.CPU_FEATURES
CPU_FEATURES: str = codegen.get_host_cpu_features() if _features is None else _features


def describe_cpu() -> tuple[str, ...]:
    name = config.CPU_NAME or binding.get_host_cpu_name()
    return binding.get_process_triple(), name, CPU_FEATURES


def set_cache(function: Any, cache: Any) -> None:
    function._cache = cache


def serialize(compiled: Any) -> bytes | None:
    """None for code that holds addresses of this process."""
    return None if compiled.library.has_dynamic_globals else pickling.dumps(compiled._reduce())


def rebuild(context: Any, parts: Any) -> Any:
    """Unlike Numba's cache, this skips the 0.4 s of imports that only compiling needs."""
    return compiler.CompileResult._rebuild(context, *parts)


def modules_of(kinds: Any) -> Iterator[str]:
    """Where each named tuple among these types, at any depth, is defined."""
    for kind in kinds:
        if isinstance(kind, types.BaseNamedTuple):
            yield kind.instance_class.__module__
        if isinstance(kind, types.BaseTuple):
            yield from modules_of(kind.types)


def describe_types(kinds: Any) -> str:
    return repr([*map(str, kinds), *modules_of(kinds)])


def on_compiling(notify: Callable[[str], None]) -> None:
    """Call `notify` with a function's module, whenever Numba starts to compile one."""

    class Listener(event.Listener):
        def on_start(self, started: Any) -> None:
            notify(started.data["dispatcher"].__module__)

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Listener())
