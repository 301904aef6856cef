from pathlib import Path

import pytest

from w2v.runtime import machine

VERSION_2 = {
    "job/cpu.max": "250000 100000",
    "job/step/cpu.max": "max 100000",
    "job/memory.max": "1000000",
    "job/step/memory.max": "max",
}
VERSION_1 = {
    "cpu/cpu.cfs_quota_us": "-1",
    "cpu/cpu.cfs_period_us": "100000",
    "cpu/job/cpu.cfs_quota_us": "250000",
    "cpu/job/cpu.cfs_period_us": "100000",
    "memory/job/step/memory.limit_in_bytes": "1000000",
}


@pytest.mark.parametrize(
    ("memberships", "limits"),
    [
        ("0::/job/step\n", VERSION_2),
        ("4:cpu,cpuacct:/job/step\n3:memory:/job/step\n1:name=systemd:/\n", VERSION_1),
        ("0::/outside/the/container\n", {"cpu.max": "250000 100000", "memory.max": "1000000"}),
    ],
)
def test_limits_hold_at_any_level_of_the_control_groups(memberships, limits, monkeypatch):
    for name, text in {"self": memberships, **limits}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.setattr(machine, "_MEMBERSHIPS", Path("self"))
    monkeypatch.setattr(machine, "_HIERARCHY", Path())
    monkeypatch.setattr(machine, "allowed_cores", lambda: set(range(64)))
    monkeypatch.setattr(machine, "cpu_quota", machine.cpu_quota.__wrapped__)
    assert (machine.usable_cores(), machine.memory_limit()) == (3, 1_000_000)
