"""Every private part of Numba that we use. Check these before raising its bound in setup.cfg."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from llvmlite import binding
from numba import config, types
from numba.core import caching, cgutils, codegen, compiler, event, imputils
from numba.core import serialize as pickling
from numba.extending import typeof_impl
from numba.np import numpy_support

# No reference counting, and no entry point for C callers.
LEAN: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}

NoCache: Any = caching.NullCache
declare_function = cgutils.get_or_insert_function
pack_tuple, variable = cgutils.pack_array, cgutils.alloca_once_value
as_iternext = imputils.iternext_impl(imputils.RefType.UNTRACKED)

_features = config.CPU_FEATURES
CPU_FEATURES: str = codegen.get_host_cpu_features() if _features is None else _features


class _NothingToRun:
    """Numba's code generator, less the steps that make a function runnable by itself."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        is_skipped = name in ("set_env", "_add_module")
        return (lambda *_: None) if is_skipped else getattr(self._generator, name)


class _Whole(codegen.JITCodeLibrary):
    """A kernel. Its SIMD is explicit and its scalar loops are short, so none is unrolled."""

    def add_ir_module(self, module: Any) -> None:
        for function in (function for function in module.functions if function.blocks):
            is_wrapper = function.name.startswith("_ZN7cpython")  # large, and run once a call
            for attribute in ("noinline", "optnone") if is_wrapper else ("optsize",):
                function.attributes.add(attribute)
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _Fragment(_Whole):
    """A function that only becomes part of kernels. It is optimised there, once.

    Numba would optimise it and make machine code of it alone, and again with each caller above it.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        pass


class _WholeCompiler(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        library = _Whole(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)


class _FragmentCompiler(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        library = _Fragment(_NothingToRun(target.codegen()), "fragment")
        super().__init__(typing, target, library, *rest)


FOR_PYTHON: dict[str, Any] = {"pipeline_class": _WholeCompiler}
ONLY_FOR_KERNELS: dict[str, Any] = {"no_cpython_wrapper": True, "pipeline_class": _FragmentCompiler}


_usual_type_of = typeof_impl.dispatch(np.ndarray)


@typeof_impl.register(np.ndarray)
def _type_of_array(array: Any, context: Any) -> Any:
    """The same type as Numba's, which imports all of `numpy.ma` to see if an array is masked."""
    if (
        type(array) is not np.ndarray
        or array.dtype.char not in "?bBiIlLqQfd"
        or not array.dtype.isnative
    ):
        return _usual_type_of(array, context)
    kind, layout = numpy_support.from_dtype(array.dtype), numpy_support.map_layout(array)
    return types.Array(kind, array.ndim, layout, readonly=not array.flags.writeable)


def describe_cpu() -> tuple[str, ...]:
    name = config.CPU_NAME or binding.get_host_cpu_name()
    return binding.get_process_triple(), name, CPU_FEATURES


def set_cache(function: Any, cache: Any) -> None:
    function._cache = cache


def signature_of(function: Any, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(map(function.typeof_pyval, arguments))


def entry_point(function: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """The code for arguments of these very types. It skips finding them out on every call."""
    return function.compile(signature_of(function, arguments))


def serialize(compiled: Any) -> bytes | None:
    """None for code that holds addresses of this process."""
    if compiled.library.has_dynamic_globals:
        return None
    (name, kind, (machine_code, _)), *rest = compiled._reduce()
    # The bitcode would let a kernel be inlined into another, and parsing it would slow every start.
    # Numba needs only the name of the entry point from it.
    named = f'define void @"{compiled.fndesc.llvm_cpython_wrapper_name}"() {{ ret void }}'
    code = machine_code, binding.parse_assembly(named).as_bitcode()
    return pickling.dumps(((name, kind, code), *rest))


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
