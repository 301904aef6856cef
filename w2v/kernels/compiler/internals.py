"""Every private part of Numba that we use. Check these before raising its bound in setup.cfg."""

from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core import cgutils, codegen, compiler, imputils
from numba.core.registry import cpu_target

# No reference counting, and no entry points for Python or C: `machine_code` calls a kernel itself.
LEAN: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

pack_tuple, variable = cgutils.pack_array, cgutils.alloca_once_value
as_iternext = imputils.iternext_impl(imputils.RefType.UNTRACKED)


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
            function.attributes.add("optsize")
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


FRAGMENT: dict[str, Any] = {"pipeline_class": _FragmentCompiler}


def compile_whole(function: Callable[..., Any], argument: Any, options: dict[str, Any]) -> Any:
    dispatcher = numba.njit(pipeline_class=_WholeCompiler, **options)(function)
    dispatcher.compile((argument,))
    return dispatcher.overloads[argument,]


def object_file_of(compiled: Any) -> tuple[bytes, str, bool]:
    """With the function's name there, and whether it is free of this process's addresses."""
    library, entry = compiled.library, compiled.fndesc.llvm_func_name
    library.get_pointer_to_function(entry)  # which has LLVM make the code
    return library._get_compiled_object(), entry, not library.has_dynamic_globals


def type_of(function: Any) -> Any:
    """Numba's type for one of its own functions, which may be newer than its last look at them."""
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(function)


def array_at(context: Any, builder: Any, kind: Any, address: Any, shape: Any, strides: Any) -> Any:
    """Emit the code for an array in memory that someone else owns."""
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(address, array.data.type)
    itemsize = context.get_constant(
        types.intp, context.get_abi_sizeof(context.get_data_type(kind.dtype))
    )
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=itemsize, meminfo=None
    )
    return array._getvalue()


def add_missing_functions() -> None:
    """Numba tells LLVM of its own mathematical functions when it sets up its target."""
    _ = cpu_target.target_context
