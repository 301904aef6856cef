"""Put machine code for the common loops into a copy of the package that is to become a wheel.

Run it from the folder that holds that copy: python precompile.py [--all-levels]

The loops are found by running them, so first they are compiled for this machine's level. For any
other level the same signatures are compiled, and not run.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

sys.path.insert(0, os.getcwd())

from w2v.kernels.compiler import cache, jit, levels, machine_code
from w2v.tools import warmup

JOBS = {
    "ns": partial(warmup.warm_up, "ns", warmup.USUAL),
    "hs": partial(warmup.warm_up, "hs", warmup.USUAL),
    "labels": partial(warmup.warm_up_classifiers, ["softmax"]),  # whose loop serves ova too
}


def run_loops(job: str, record: str) -> None:
    JOBS[job]()
    used = {each.name: list(each.loaded) for each in jit.KERNELS}
    Path(record).write_bytes(pickle.dumps(used))


def compile_loops(_: str, record: str) -> None:
    for name, signatures in pickle.loads(Path(record).read_bytes()).items():
        for signature in signatures:
            resolve_name(name).load(signature)


def in_process(step: str, level: str | None, folder: str, job: str) -> None:
    target = levels.environment_for(level) if level else {}
    environment = {**os.environ, **target, "W2V_CACHE_DIR": str(cache.SHIPPED)}
    command = [sys.executable, "-B", __file__, step, job, os.path.join(folder, job)]
    subprocess.run(command, env=environment, check=True)


def main(all_levels: bool) -> None:
    own = levels.level_of(machine_code.CPU_FEATURES)  # with none, the code is for this very CPU
    steps = [("run_loops", own)]
    if all_levels:
        steps += [("compile_loops", level) for level in levels.FEATURES if level != own]
    shutil.rmtree(cache.SHIPPED, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(JOBS)) as pool:
        for step, level in steps:
            list(pool.map(partial(in_process, step, level, folder), JOBS))


if __name__ == "__main__":
    if len(sys.argv) == 4:
        {"run_loops": run_loops, "compile_loops": compile_loops}[sys.argv[1]](*sys.argv[2:])
    else:
        main(all_levels="--all-levels" in sys.argv)
