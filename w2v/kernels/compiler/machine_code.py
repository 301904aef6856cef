"""Loading a kernel's machine code, and running it. This needs LLVM, but not Numba."""

import ctypes
import os
import sys
from typing import NamedTuple

from llvmlite import binding

MAX_RESULTS = 4

_Results = ctypes.c_int64 * MAX_RESULTS
# As Numba has its functions call each other: status = function(&result, &exception, arguments).
_Entry = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)
_RETURNED, _RETURNED_NONE = 0, -2


def _features() -> str:
    if os.environ.get("NUMBA_CPU_NAME") == "generic":
        return ""
    try:
        return str(binding.get_host_cpu_features().flatten())
    except RuntimeError:  # LLVM cannot list them on every platform
        return ""


# What Numba compiles for: this CPU, unless its variables name another.
TRIPLE: str = binding.get_process_triple()
CPU_NAME: str = os.environ.get("NUMBA_CPU_NAME") or binding.get_host_cpu_name()
CPU_FEATURES = os.environ.get("NUMBA_CPU_FEATURES", _features())


class MachineCode(NamedTuple):
    object_file: bytes
    entry: str  # the name of the function to call
    results: int  # the ints that it returns
    is_portable: bool = True  # not if it holds addresses of the process that made it


class Loaded:
    def __init__(self, code: MachineCode) -> None:
        if sys.platform != "linux":  # elsewhere the C library may lack a function that Numba adds
            from w2v.kernels.compiler import internals

            internals.add_missing_functions()
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        machine = binding.Target.from_triple(TRIPLE).create_target_machine(jit=True)
        # An engine to itself, since two files may give one name to different functions.
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code.object_file))
        self._engine.finalize_object()
        self._entry, self._code = _Entry(self._engine.get_function_address(code.entry)), code

    def run(self, slots: bytes) -> int | tuple[int, ...] | None:
        results, count = _Results(), self._code.results
        if self._entry(results, _Results(), slots) not in (_RETURNED, _RETURNED_NONE):
            raise RuntimeError(f"compiled code raised an exception, in {self._code.entry[:200]}")
        return tuple(results[:count]) if count > 1 else results[0] if count else None
