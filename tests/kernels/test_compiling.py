"""The compile cache, and the kernels on other CPUs."""

import ctypes
import gzip
import os
import shutil
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest

import w2v
from tests.support import LOSSES, imported_by, run
from w2v.kernels import simd
from w2v.kernels.compiler import cache
from w2v.tools import warmup

PACKAGE = Path(w2v.__file__).parent


def python(code, folder, **environment):
    command = [sys.executable, "-B", "-c", code]
    environment = {**os.environ, "W2V_CACHE_DIR": str(folder / "cache"), **environment}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=True
    ).stdout


def test_an_edit_to_a_helper_in_another_file_takes_effect(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "w2v")
    (tmp_path / "w2v/probe.py").write_text(
        "from w2v.kernels.compiler.jit import kernel\nfrom w2v.kernels.random import low_half\n"
        "probe = kernel(lambda bits: low_half(bits))"
    )
    code = """
import sys
from w2v.probe import probe
print(probe(999), "compiled" if "numba" in sys.modules else "loaded")
"""
    kept, how = python(code, tmp_path).split()
    assert (how, python(code, tmp_path).split()) == ("compiled", [kept, "loaded"])
    helper = tmp_path / "w2v/kernels/random.py"
    helper.write_text(helper.read_text().replace("uint64(0xFFFFFFFF)", "uint64(0xFF)"))
    assert kept == "999"
    assert python(code, tmp_path).split() == [str(999 & 0xFF), "compiled"]


def test_every_file_with_compiled_code_names_the_cache(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "w2v")
    code = """
from pathlib import Path
from w2v.kernels.compiler.cache import find_folders
marks = ("@kernel", "@routine", "@inlined", "@operation", "@method")
for path in Path("w2v").rglob("*.py"):
    if any(mark in path.read_text() for mark in marks):
        before = find_folders()
        path.write_text(path.read_text() + "#")
        print(before != find_folders())
"""
    changed = python(code, tmp_path).split()
    assert len(changed) > 15
    assert set(changed) == {"True"}


def test_it_runs_with_no_cache_and_says_that_it_compiles(corpus, tmp_path):
    (tmp_path / "file").touch()
    done = run("vocab", corpus, env={**os.environ, "W2V_CACHE_DIR": str(tmp_path / "file/cache")})
    assert len(done.stdout.splitlines()) == 72
    assert "Compiling" in done.stderr
    assert "W2V_CACHE_DIR" in done.stderr


def test_the_kernels_pass_their_tests_with_the_other_width_of_register(tmp_path):
    """On a generic CPU. So the tiles of AVX-512 are tested on a machine that lacks it."""
    lanes = {8: 16, 16: 8}[simd.LANES]
    tests = str(Path(__file__).with_name("test_simd.py"))
    code = f"""
import pytest
from w2v.kernels.compiler import machine_code
machine_code.CPU_FEATURES = {"+avx512f" * (lanes == 16)!r}
from w2v.kernels import simd
assert simd.LANES == {lanes}
raise SystemExit(pytest.main(["-q", "-p", "no:cacheprovider", {tests!r}]))
"""
    assert " passed" in python(code, tmp_path, NUMBA_CPU_NAME="generic")


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cache_file_that_is_cut_short_is_compiled_again(tmp_path, kept):
    code = """
import sys, numpy as np
from w2v.kernels.random import build_alias_table
table = build_alias_table(np.array([1.0, 3]))
print(table[0, 1], "compiled" if "numba" in sys.modules else "loaded")
"""
    assert python(code, tmp_path) == "1 compiled\n"
    for path in (tmp_path / "cache").glob("kernels/*/*"):
        os.truncate(path, int(kept * path.stat().st_size))
    assert [python(code, tmp_path) for _ in range(2)] == ["1 compiled\n", "1 loaded\n"]


def test_each_cpu_has_a_folder_of_its_own(tmp_path):
    code = "from w2v.kernels.compiler.cache import find_folders; print(find_folders())"
    assert python(code, tmp_path) != python(code, tmp_path, NUMBA_CPU_NAME="generic")


@pytest.mark.parametrize(
    "command",
    [
        *(f"train CORPUS --epochs 1 --loss {loss}" for loss in LOSSES),
        "train CORPUS --epochs 1 --arch cbow --subwords 3-4 --deterministic --valid CORPUS",
        "supervised labelled.txt --epochs 1 -o m.w2v",
    ],
)
def test_once_its_code_is_kept_a_run_does_not_import_numba(corpus, command):
    Path("labelled.txt").write_text("__label__a sea wave\n__label__b farm cow\n" * 20)
    arguments = [corpus if word == "CORPUS" else word for word in command.split()]
    if "numba" in (imported := imported_by(*arguments)):  # it was not yet kept
        imported = imported_by(*arguments)
    assert {"llvmlite", "numba"} & imported == {"llvmlite"}


@pytest.mark.skipif(not shutil.which("nm"), reason="nm lists what an object file calls")
def test_kept_code_calls_only_the_c_library(corpus):
    """Loaded without Numba, a call to one of its helpers, or to Python, would end the process."""
    w2v.train(corpus, epochs=1, output="v.vec")
    called = set()
    for path in cache.folder().glob("w2v.*"):  # with all that other tests have compiled
        Path("kernel.o").write_bytes(path.read_bytes()[4:].split(b"\n", 2)[2])
        listed = subprocess.check_output(["nm", "--undefined-only", "-j", "kernel.o"], text=True)
        called |= set(listed.split()) - {"_GLOBAL_OFFSET_TABLE_"}
    library = ctypes.CDLL(find_library("m"))  # which brings in the rest
    assert "log1p" in called or "log1pf" in called
    assert [name for name in called if not hasattr(library, name)] == []


def test_no_module_of_the_current_folder_is_run(corpus, tmp_path, monkeypatch):
    for name in ("w2v", "tokenize", "numpy"):
        Path(f"{name}.py").write_text("open('ran', 'w')")
    Path("corpus.gz").write_bytes(gzip.compress(corpus.read_bytes()))
    installed = Path(sys.executable).with_name("w2v")
    subprocess.run([installed, "train", "corpus.gz", "--epochs", "1"], check=True)
    # `w2v compile` starts a process for each loss. One that compiles nothing will do.
    monkeypatch.setattr(warmup, "LOSSES", ["ns"])
    start = subprocess.run

    def only_importing(command, **options):
        return start([*command[:-1], command[-1].partition("; warmup.")[0]], **options)

    monkeypatch.setattr(subprocess, "run", only_importing)
    monkeypatch.setattr(sys, "path", list(filter(None, sys.path)))
    warmup.compile_all(w2v.Progress())
    assert not Path("ran").exists()
