"""Starting and ending the process quickly. On a small corpus those are most of a run."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any


def import_numba() -> None:
    """Without SciPy, whose version it only checks, or PyYAML, which reads its optional settings."""
    unneeded = {"scipy"} if os.path.exists(".numba_config.yaml") else {"scipy", "yaml"}
    hidden: dict[str, Any] = dict.fromkeys(unneeded - sys.modules.keys())  # None fails to import
    sys.modules.update(hidden)
    try:
        import_module("numba")
    finally:
        for name in hidden:
            del sys.modules[name]


@contextmanager
def whole_process() -> Iterator[None]:
    """Collect garbage seldom; and after a success, leave the memory for the system to free."""
    # A short run would spend a fifth of its time in garbage collection while importing Numba.
    gc.set_threshold(200_000)
    atexit.register(_leave)  # now, so that it comes after any that the run registers
    has_succeeded = False
    try:
        yield
    except SystemExit as end:
        has_succeeded = not end.code
        raise
    finally:
        gc.freeze()  # skips the collection at exit
        if not has_succeeded or "mpi4py" in sys.modules:  # MPI is shut down later still
            atexit.unregister(_leave)


def _leave() -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)
