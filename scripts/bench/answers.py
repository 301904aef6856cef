"""Serving recommendations, and whether the intervals of `measure` hold the truth."""

from scripts.bench.measure import SIMULATION, Bench, header, row


def coverage(bench: Bench) -> None:
    header("60,000 tokens", "random pairs", "close pairs", "a single run's error", "half a width")
    for documents in (60, 10):
        found = bench.run(f"{SIMULATION} coverage corpus=corpus.txt documents={documents}").output
        row(f"{documents} documents", *found.split())
