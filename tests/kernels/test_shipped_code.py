"""The machine code that a wheel carries is used where it fits, and nowhere else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import w2v
from tests.support import run
from w2v.kernels.compiler import levels, machine_code

LEVEL = levels.level_of(machine_code.CPU_FEATURES)
V3, V4 = levels.FEATURES.values()
PROBE = """
import sys, numpy as np
from w2v.kernels import random
table = random.build_alias_table(np.array([1.0, 3.0]))
assert table.tolist() == [[2**31, 1], [0, 1]]
print("compiled" if "numba" in sys.modules else "loaded")
"""
needs_a_level = pytest.mark.skipif(not LEVEL, reason="the CPU is of neither level")


def probe(root, before="", **environment):
    """With no cache of the user's, unless one is given."""
    environment = {**os.environ, "W2V_CACHE_DIR": os.devnull, **environment}
    command = [sys.executable, "-B", "-c", before + PROBE]
    return subprocess.check_output(command, cwd=root, env=environment, text=True).strip()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    root = tmp_path_factory.mktemp("site")
    shutil.copytree(Path(w2v.__file__).parent, root / "w2v")
    shipped = {"W2V_CACHE_DIR": str(root / "w2v/compiled"), **levels.environment_for(LEVEL)}
    assert probe(root, **shipped) == "compiled"
    return root


@needs_a_level
def test_code_for_the_cpu_s_level_is_loaded_with_no_writable_cache(installed):
    assert probe(installed) == "loaded"


@needs_a_level
@pytest.mark.parametrize(
    "change",
    [
        "import llvmlite; llvmlite.__version__ += '.1'",
        "import os; os.environ['NUMBA_CPU_NAME'] = 'generic'",
    ],
)
def test_code_for_another_llvm_or_cpu_is_not_loaded(installed, change):
    assert probe(installed, change) == "compiled"


@needs_a_level
@pytest.mark.parametrize("pattern", ["kernels/random.py", "compiled/kernels/*/*"])
def test_code_is_not_loaded_once_it_or_its_source_has_changed(installed, tmp_path, pattern):
    shutil.copytree(installed / "w2v", tmp_path / "w2v")
    (path,) = (tmp_path / "w2v").glob(pattern)
    path.write_bytes(path.read_bytes() + b"#")
    assert probe(tmp_path) == "compiled"


@pytest.mark.parametrize(
    ("features", "level"),
    [
        (V3 + ",-avx512f", "x86-64-v3"),
        (V4, "x86-64-v4"),
        (V3 + ",+avx512f", None),
        (V3.replace("+fma", "-fma"), None),
        ("+neon", None),
    ],
)
def test_a_level_needs_all_its_features(features, level):
    assert levels.level_of(features) == level


def test_after_the_warm_up_a_common_run_needs_no_other_code(corpus):
    code = f"""
import w2v
from w2v.kernels.compiler.jit import KERNELS
from w2v.tools.warmup import USUAL, warm_up
warm_up("hs", USUAL)
before = sum(len(each.loaded) for each in KERNELS)
for arch in ("skipgram", "cbow"):
    for more in ({{}}, {{"subwords": "2-4", "threads": 8}}, {{"valid": {str(corpus)!r}}}):
        w2v.train({str(corpus)!r}, loss="hs", arch=arch, epochs=1, output="v.vec", **more)
print(before, sum(len(each.loaded) for each in KERNELS))
"""
    before, after = map(int, subprocess.check_output([sys.executable, "-c", code]).split())
    assert after == before > 10


def test_compile_needs_somewhere_to_keep_the_code():
    done = run("compile", code=1, env={**os.environ, "W2V_CACHE_DIR": os.devnull})
    assert "W2V_CACHE_DIR" in done.stderr
