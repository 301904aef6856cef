"""The core stands without the applications."""

import shutil
import subprocess
import sys
from pathlib import Path

import w2v
from tests.support import LOSSES, QUICK_FLAGS
from w2v.kernels.compiler import cache

APPLICATIONS = ["classify", "compat", "foreign", "recommend", "studies"]


def test_plain_training_loads_few_modules_and_no_application(corpus):
    w2v.train(corpus, output="v.vec")  # so that its machine code is kept
    code = f"import sys, w2v; w2v.train({str(corpus)!r}, output='v.vec'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    ours = [name.split(".") for name in loaded if name.split(".")[0] == "w2v"]
    assert len(ours) <= 110
    assert not {*APPLICATIONS, "cli", "evaluate", "phrases", "tools"} & {
        n[1] for n in ours if n[1:]
    }


def test_the_commands_of_words_run_with_the_applications_deleted(corpus):
    package = Path(w2v.__file__).parent
    shutil.copytree(
        package, "w2v", ignore=lambda at, _: APPLICATIONS if Path(at) == package else []
    )
    Path("q.txt").write_text("sea0 sea1 farm0 farm1\n")
    commands = [["train", corpus, "--loss", loss, *QUICK_FLAGS] for loss in [*LOSSES, "hs+ns"]]
    commands += [["eval", "analogies", "vectors.vec", "q.txt"], ["similar", "vectors.vec", "sea0"]]
    code = f"""
import w2v.kernels.compiler.cache as cache, w2v.cli.main
assert w2v.__file__.startswith({str(Path.cwd())!r})
cache._folders = lambda: (cache.Path({str(cache.folder())!r}), [])  # what is left is the same
for line in {[list(map(str, line)) for line in commands]}:
    try:
        w2v.cli.main.cli(line)
    except SystemExit as end:
        assert not end.code
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "total" in printed and printed.splitlines()[-1].startswith("sea0\t")
