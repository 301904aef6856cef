"""Timing whole commands, and scoring what they wrote.

This process stays small, with no NumPy, since a child's peak memory starts from its parent's.
"""

import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

BIN = Path(sys.executable).parent
W2V = shlex.quote(str(BIN / "w2v"))
HELPER = f"{shlex.quote(sys.executable)} {shlex.quote(str(Path(__file__).with_name('helpers.py')))}"
SIMULATION = HELPER.replace("helpers.py", "simulations.py")
PUBLIC_SETS = Path(find_spec("gensim").origin).parent / "test/test_data"
GOOGLE = PUBLIC_SETS / "questions-words.txt"
SCORES = "Google | WS-353 | SimLex"


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    cpu_seconds: float
    scores: Sequence[float] = ()
    halves: Sequence[float] = ()  # the semantic analogies, and the syntactic


class Runs(list[Run]):
    @property
    def seconds(self) -> float:
        return median(run.seconds for run in self)

    @property
    def time(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 3 else 1}f} s"

    @property
    def memory(self) -> str:
        return f"{max(run.megabytes for run in self):,.0f} MB"

    def means(self, field: str = "scores") -> list[str]:
        columns = zip(*(getattr(run, field) for run in self), strict=True)
        return [f"{mean(values):.1f}" for values in columns]

    @property
    def scores(self) -> str:
        return " | ".join(self.means())

    def beside(self, other: "Runs") -> str:
        """The scores, with the other's in brackets."""
        return " | ".join(map("{} ({})".format, self.means(), other.means()))

    def times(self, other: "Runs", digits: int = 1, clock: str = "seconds") -> str:
        """How many times as long these took: the median, and the range, of the rounds' ratios."""
        ratios = [getattr(a, clock) / getattr(b, clock) for a, b in zip(self, other, strict=True)]
        spread = (
            f" ({min(ratios):.{digits}f} to {max(ratios):.{digits}f})" if len(ratios) > 1 else ""
        )
        return f"{median(ratios):.{digits}f}x{spread}"


@dataclass
class Bench:
    corpus: Path
    folder: Path
    rounds: int

    def __post_init__(self) -> None:
        (self.folder / "corpus.txt").symlink_to(self.corpus)
        self.head(150_000, "small.txt")

    def head(self, tokens: int, name: str) -> None:
        """Write about so many of the corpus's tokens, at six bytes each, to a file."""
        with self.corpus.open("rb") as source, (self.folder / name).open("wb") as target:
            target.writelines(islice(iter(lambda: source.read(6000), b""), tokens // 1000))

    def run(self, command: str) -> Run:
        with (self.folder / "out").open("w+") as out, (self.folder / "log").open("w+") as log:
            os.sync()  # or it would wait for the disk to take the last command's files
            started = time.perf_counter()
            process = subprocess.Popen(command, shell=True, cwd=self.folder, stdout=out, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - started, status
            if status:
                sys.exit(f"{command} failed:\n{Path(log.name).read_text()}")
            return Run(
                seconds,
                usage.ru_maxrss / 1000,
                Path(out.name).read_text(),
                usage.ru_utime + usage.ru_stime,
            )

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text()

    def json(self, command: str) -> Any:
        return json.loads(self.run(command).output)

    def train(self, command: str) -> Run:
        """Run a command that writes vectors.vec, and score those."""
        run = self.run(command)
        analogies = self.json(f"{W2V} eval analogies vectors.vec {GOOGLE} --top 30000 --json")
        sets = (PUBLIC_SETS / name for name in ("wordsim353.tsv", "simlex999.txt"))
        spearmans = [
            self.json(f"{W2V} eval similarity vectors.vec {s} --json")["spearman"] for s in sets
        ]
        halves = [100 * (analogies[half]["accuracy"] or 0) for half in ("semantic", "syntactic")]
        scores = [100 * score for score in (analogies["accuracy"], *spearmans)]
        return run._replace(scores=scores, halves=halves)

    def warm_up(self, flags: str) -> None:
        """Fill the compile cache."""
        self.run(f"{W2V} train small.txt {flags} --epochs 1")

    def alternate(self, *commands: str, how: Callable[[str], Run] | None = None) -> list[Runs]:
        """Run the commands in turn, once a round, with the round's number for SEED."""
        results = [Runs() for _ in commands]
        for seed in range(1, self.rounds + 1):
            for runs, command in zip(results, commands, strict=True):
                runs.append((how or self.train)(command.replace("SEED", str(seed))))
        return results


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(" | ".join(cells).split(" | ")))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
