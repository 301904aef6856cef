"""setuptools' build, with machine code for the common loops added to a wheel.

W2V_PRECOMPILE=0 leaves it out, and W2V_PRECOMPILE=all adds it for both AVX2 and AVX-512.
"""

import os
import shutil
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

from setuptools.build_meta import *  # noqa: F403
from setuptools.command.build_py import build_py

_CHOICE = os.environ.get("W2V_PRECOMPILE", "")


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    """Compiling runs the package, so it needs what the package does."""
    (setup := ConfigParser()).read("setup.cfg", encoding="utf-8")
    needed = setup["options"]["install_requires"].strip().splitlines()
    return ["wheel", *([] if _CHOICE == "0" else needed)]


class BuildPy(build_py):
    def run(self) -> None:
        if self.editable_mode:
            return super().run()
        shutil.rmtree(Path(self.build_lib, "w2v"), ignore_errors=True)  # an earlier build's files
        super().run()
        if _CHOICE == "0":
            return
        command = [sys.executable, "-B", Path("scripts/precompile.py").resolve()]
        is_release = _CHOICE == "all"
        flags = ["--all-levels"] if is_release else []
        if subprocess.run(command + flags, cwd=self.build_lib, check=is_release).returncode:
            self.warn("compiling failed, so the first run will compile instead")
