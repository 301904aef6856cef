"""Serving recommendations, and whether the intervals of `measure` hold the truth."""

from scripts.bench.measure import SIMULATION, W2V, Bench, header, row


def batches(bench: Bench) -> None:
    bench.run(f"{SIMULATION} write_histories items=100000 histories=100000")
    bench.run(f"{W2V} train histories.txt --items --min-count 1 --epochs 1 -o items.w2v")
    (runs,) = bench.alternate(f"{W2V} recommend items.w2v < histories.txt > top.tsv", how=bench.run)
    header("", "time", "memory")
    row("the top 10 of 100,000 items, for 100,000 histories of 10", runs.time, runs.memory)


def coverage(bench: Bench) -> None:
    header("60,000 tokens", "random pairs", "close pairs", "a single run's error", "half a width")
    for documents in (60, 10):
        found = bench.run(f"{SIMULATION} coverage corpus=corpus.txt documents={documents}").output
        row(f"{documents} documents", *found.split())
