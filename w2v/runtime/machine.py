"""The cores and the memory that this process may use, within any container or batch job."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

_MEMBERSHIPS, _HIERARCHY = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def allowed_cores() -> set[int]:
    """The numbers of the cores that the scheduler may run this process on."""
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


@cache
def cpu_quota() -> float:
    """The cores' worth of time that the control groups allow, as `docker --cpus` sets it."""
    quotas = (
        _numbers(group / "cpu.max")
        or _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        for group in _control_groups("cpu")
    )
    return min((quota[0] / quota[1] for quota in quotas if len(quota) == 2), default=math.inf)


def usable_cores() -> int:
    return math.ceil(min(len(allowed_cores()), cpu_quota()))


def memory_limit() -> int:
    limits = [_physical_memory()]
    for group in _control_groups("memory"):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    return min(limits)


def _physical_memory() -> int:
    if sys.platform == "win32":
        import psutil

        return psutil.virtual_memory().total
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of all above it, in cgroup versions 1 and 2."""
    for line in _read(_MEMBERSHIPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            root = _HIERARCHY / controller if controllers else _HIERARCHY
            group = PurePosixPath(path[1:])
            yield from (root / level for level in (group, *group.parents))


def _numbers(path: Path) -> list[int]:
    """No limit is written as `max` or -1, and gives no number."""
    return [int(field) for field in _read(path).split() if field.isdigit()]


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text()
    return ""
