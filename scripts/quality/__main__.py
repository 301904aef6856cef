"""Train every kind of model, and fail if a score falls beyond the noise between seeds.

    python -m scripts.quality [--record] [WORD]...

With words, only the cases whose names hold them all are trained. A case whose first run is low is
judged on the mean of three. A sweep has no recorded figures: each step is judged by the last.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean

from scripts.quality import figures, sweeps
from scripts.quality.cases import CASES, Case, Scores, score, split_texts
from w2v.runtime.machine import usable_cores

RECORDED_SEEDS, CHECKED_SEEDS = (1, 2, 3), (4, 5, 6)


def is_doubtful(case: Case, run: Scores | str, recorded: figures.Figures) -> bool:
    """Whether one run is so low that the mean of all the checked seeds could fail."""
    return not isinstance(run, str) and any(
        value < figures.lowest_allowed(recorded, case.name, name, len(CHECKED_SEEDS))
        for name, value in run.items()
    )


def check(case: Case, runs: list[Scores], recorded: figures.Figures) -> bool:
    holds, parts = True, []
    for name in runs[0]:
        value = fmean(run[name] for run in runs)
        least = figures.lowest_allowed(recorded, case.name, name, len(CHECKED_SEEDS))
        holds &= value >= least
        usual = fmean(recorded[case.name][name])
        parts.append(f"{name} {value:.1f} (recorded {usual:.1f}, least {least:.1f})")
    print(f"{'ok    ' if holds else 'FELL  '}  {case.name}: {', '.join(parts)}", flush=True)
    return holds


def record(case: Case, runs: list[Scores], recorded: figures.Figures) -> bool:
    recorded[case.name] = {name: [round(run[name], 2) for run in runs] for name in runs[0]}
    figures.write(recorded)
    print(f"{case.name}: {recorded[case.name]}", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--record", action="store_true", help="replace the recorded figures")
    parser.add_argument(
        "--corpora", type=Path, default="build", help="has corpus.txt, prose.txt and labelled/"
    )
    arguments, recorded = parser.parse_args(), figures.read()
    cases = [case for case in CASES if all(word in case.name for word in arguments.words)]
    swept = [each for each in sweeps.SWEEPS if all(word in each.name for word in arguments.words)]
    swept = [] if arguments.record else swept
    if not cases and not swept:
        parser.error("no case has all those words in its name")
    seeds, passed = RECORDED_SEEDS if arguments.record else CHECKED_SEEDS[:1], 0
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(usable_cores()) as pool:
        split_texts(arguments.corpora, folder := Path(name))
        jobs = [[pool.submit(score, case, folder, seed) for seed in seeds] for case in cases]
        for case, own in zip(cases, jobs, strict=True):
            runs = [job.result() for job in own]
            if not arguments.record and is_doubtful(case, runs[0], recorded):
                runs += pool.map(partial(score, case, folder), CHECKED_SEEDS[1:])
            if failures := [run for run in runs if isinstance(run, str)]:
                print(f"FAILED  {case.name}: {failures[0]}", flush=True)
            else:
                passed += (record if arguments.record else check)(case, runs, recorded)
        passed += sum(sweeps.check(sweep, folder, pool) for sweep in swept)
    total = len(cases) + len(swept)
    print(f"{passed} of {total} cases {'recorded' if arguments.record else 'hold'}")
    sys.exit(passed < total)


if __name__ == "__main__":
    main()
