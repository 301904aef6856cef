"""Benchmarks: python -m scripts.bench --corpus CORPUS [--rounds N] [SUITE]...

Each suite prints Markdown tables. Run them on an idle machine; docs/performance.md has the method.
"""

import argparse
import compileall
import tempfile
from importlib.util import find_spec
from pathlib import Path

from scripts.bench import answers, classifiers, first_run, quality, scale, training
from scripts.bench.measure import Bench

SUITES = {
    "training": training.against_gensim,
    "first": first_run.from_a_wheel,
    "dim300": training.at_dim_300,
    "both": training.with_both_losses,
    "calls": training.small_calls,
    "million": training.with_a_million_words,
    "pieces": training.subwords_against_words,
    "quality": quality.presets,
    "intervals": answers.coverage,
    "labels": classifiers.accuracy,
    "shipping": classifiers.shipping,
    "supervised": classifiers.same_settings,
    "many-labels": classifiers.many_labels,
    "serving": classifiers.serving,
    "cores": scale.many_cores,
    "billions": scale.past_32_bits,
    "items": scale.ten_million_rows,
    "diff": scale.two_corpora,
}
USUAL = ["training", "quality"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"all, or any of: {' '.join(SUITES)}")
    parser.add_argument("--corpus", type=Path, required=True)
    parser.add_argument(
        "--rounds", type=int, default=3, help="alternating runs, each with its own seed"
    )
    arguments = parser.parse_args()
    names = list(SUITES) if arguments.suites == ["all"] else arguments.suites or USUAL
    if unknown := set(names) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    compileall.compile_dir(Path(find_spec("w2v").origin).parent, quiet=1)  # as installing does
    for name in names:
        print(f"\n## {name}\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            SUITES[name](Bench(arguments.corpus.resolve(), Path(folder), arguments.rounds))


main()
