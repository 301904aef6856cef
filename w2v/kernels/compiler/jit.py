"""The decorators that mark compiled code. Numba is imported only when something must be compiled.

Importing it takes longer than training on a small corpus does. So a kernel's machine code is kept
on disk, and later runs load and call it without Numba.
"""

import functools
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

from w2v.kernels.compiler import cache
from w2v.kernels.compiler.arguments import Signature, flatten
from w2v.kernels.compiler.machine_code import Loaded
from w2v.runtime.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

YES: Any = np.True_  # with Python's True and False, a callee would be compiled once for each
NO: Any = np.False_
float32: Any = np.float32  # a Python float would widen the arithmetic around it
int64: Any = np.int64  # a constant cast to this shares its callee's one compiled version
uint64: Any = np.uint64  # an index cast to this skips Numba's test for counting from the end

KERNELS: list["Kernel[..., Any]"] = []  # all that have been imported
_new_methods: list[Callable[..., Any]] = []  # that Numba has not been told of
_loading = threading.Lock()


class Kernel(Generic[Parameters, Result]):
    """A compiled function that Python calls. It releases the GIL.

    It takes numbers, arrays and tuples of those, and returns nothing, an int or a few ints. It is
    compiled once for each signature, which is the types of its arguments.
    """

    def __init__(self, function: Callable[Parameters, Result]) -> None:
        self.function, self.name = function, f"{function.__module__}.{function.__qualname__}"
        self.loaded: dict[Signature, Loaded] = {}

    def __call__(self, *arguments: Parameters.args, **_: Parameters.kwargs) -> Result:
        signature, slots = flatten(arguments)
        return cast(Result, self.load(signature).run(slots))

    def bind(self, *first: Any) -> "Bound[Result]":
        """As `functools.partial`. Later calls spend no time on these arguments."""
        return Bound(self, first)

    def load(self, signature: Signature) -> Loaded:
        if signature not in self.loaded:
            with _loading:
                if signature not in self.loaded:
                    code = cache.read(self.name, signature) or self._compile(signature)
                    self.loaded[signature] = Loaded(code)
        return self.loaded[signature]

    def _compile(self, signature: Signature) -> Any:
        _announce_compiling()
        code = compiler().compile_kernel(self.function, signature)
        cache.write(self.name, signature, code)
        return code


class Bound(Generic[Result]):
    """A kernel with its first arguments."""

    def __init__(self, kernel: Kernel[..., Result], first: tuple[Any, ...]) -> None:
        self._kernel, self._kept_alive = kernel, first  # the slots hold only addresses
        self._signature, self._slots = flatten(first)
        self._loaded: dict[Signature, Loaded] = {}  # by the signature of the rest

    def __call__(self, *rest: Any) -> Result:
        signature, slots = flatten(rest)
        return cast(Result, self._load(signature).run(self._slots + slots))

    def prepare(self, *rest: Any) -> None:
        """Load or compile the code for such a call, without making it."""
        self._load(flatten(rest)[0])

    def _load(self, signature: Signature) -> Loaded:
        if (loaded := self._loaded.get(signature)) is None:
            loaded = self._loaded[signature] = self._kernel.load(self._signature + signature)
        return loaded


class Deferred:
    """A function for compiled code to call. At its first use, `make(compiler())` builds it.

    Called from Python, it is the plain function.
    """

    def __init__(self, function: Callable[..., Any], make: Callable[[ModuleType], Any]) -> None:
        self._function, self._make = function, make

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)

    @functools.cached_property
    def _numba_type_(self) -> Any:
        """Numba asks an object of a class that it does not know for this."""
        self._made = self._make(compiler())  # its type refers to it only weakly
        return compiler().type_of(self._made)


def kernel(function: Callable[Parameters, Result]) -> Kernel[Parameters, Result]:
    KERNELS.append(made := Kernel(function))
    return made


def routine(function: Function) -> Function:
    """A large function that only kernels call. It keeps the registers to itself."""
    return cast(Function, Deferred(function, lambda c: c.fragment(function, is_inlined=False)))


def inlined(function: Function) -> Function:
    """A small function that becomes part of each caller."""
    return cast(Function, Deferred(function, lambda c: c.fragment(function, is_inlined=True)))


def method(function: Function) -> Function:
    """Let compiled code call this method of a NamedTuple. The class decides, at compile time.

    So a loss or a source of examples can be swapped, and calling it costs nothing.
    """
    _new_methods.append(function)
    return function


def operation(result: str, reduces: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """Let compiled code call `emit(builder, *values)`, which writes LLVM instructions.

    `result` is "lanes", or the name of one of Numba's types. `emit` is applied to each element of
    its broadcast arguments. If it `reduces`, it is applied once to them whole, and sums away their
    first axis.
    """
    return lambda emit: Deferred(emit, lambda c: c.as_intrinsic(emit, result, reduces))


def compiler() -> ModuleType:
    """The module that imports Numba, once it knows of every method."""
    from w2v.kernels.compiler import compiling

    while _new_methods:
        compiling.add_method(_new_methods.pop())
    return compiling


@functools.cache
def _announce_compiling() -> None:
    when = "later runs skip this" if cache.folder() else "set W2V_CACHE_DIR to a writable folder"
    log.info(f"Compiling for this CPU, which takes some seconds ({when})")
