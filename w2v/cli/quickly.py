"""Starting and ending the process quickly. On a small corpus those are most of a run."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def whole_process() -> Iterator[None]:
    """Collect garbage seldom; and after a success, leave the memory for the system to free."""
    # Imports and compiling make many objects that last, which collecting would go over in vain.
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
