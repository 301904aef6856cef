"""What a new machine pays: building the wheel, and a first run on a tutorial's corpus."""

import os
import shlex
import sys
from pathlib import Path

from scripts.bench.measure import HELPER, Bench, header, row

_PROJECT, _PYTHON = shlex.quote(str(Path(__file__).parents[2])), shlex.quote(sys.executable)


def from_a_wheel(bench: Bench) -> None:
    install = f"{_PYTHON} -m pip install -q --no-deps {_PROJECT} --target"
    bare = bench.run(f"W2V_PRECOMPILE=0 {install} bare")
    whole = bench.run(f"{install} wheel")
    print(f"Compiling adds {whole.seconds - bare.seconds:.0f} s to the install.")

    def train(package: str, cache: str, flags: str) -> str:
        command = f"{_PYTHON} -m w2v train small.txt --epochs 2 {flags}"
        return f"PYTHONPATH={package} W2V_CACHE_DIR={cache} {command}"

    header("150,000 tokens, 2 epochs", "first run", "warm", "with nothing precompiled")
    for flags in ("--loss ns", "--loss hs --arch cbow", "--subwords 3-6"):
        bench.run(warm := train("bare", "cache", flags))
        first, cold = train("wheel", os.devnull, flags), train("bare", os.devnull, flags)
        row(flags, *(runs.time for runs in bench.alternate(first, warm, cold, how=bench.run)))
    (theirs,) = bench.alternate(
        f"{HELPER} gensim_train corpus=small.txt sg=1 epochs=2", how=bench.run
    )
    row("gensim, skip-gram with ns", theirs.time, "", "")
