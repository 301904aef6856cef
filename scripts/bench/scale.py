"""More threads, more text, more rows."""

import json

from scripts.bench import training
from scripts.bench.measure import HELPER, SCORES, W2V, Bench, Run, header, row


def many_cores(bench: Bench) -> None:
    """What would limit a machine with many cores, as far as two can show it."""
    bench.warm_up("")
    header("", "measured", SCORES)
    many, two = bench.alternate(training.ours(flags="--threads 64"), training.ours())
    row("CPU time of 64 threads over 2", many.times(two, 2, "cpu_seconds"), many.scores)
    share = float(bench.run(f"{HELPER} interpreter_share corpus=corpus.txt threads=64").output)
    row("the interpreter's share of it, in training", f"{share:.2%}", "")
    for loss in ("ns", "hs"):
        ratio = float(bench.run(f"{HELPER} sharing_cost corpus=corpus.txt loss={loss}").output)
        row(f"2 threads on shared weights over separate ones, {loss}", f"{ratio:.2f}x", "")

    def outside_the_epochs(command: str) -> Run:
        run, report = bench.train(command), json.loads((bench.folder / "report.json").read_text())
        return run._replace(seconds=run.seconds - sum(e["seconds"] for e in report["epochs"]))

    (fixed,) = bench.alternate(training.ours(flags="--report report.json"), how=outside_the_epochs)
    row("starting, reading and writing", fixed.time, fixed.scores)


def _piped(copies: int, flags: str) -> str:
    """The count needed grows with the copies, so that the vocabulary stays the same."""
    command = training.ours(flags=f"--min-count {5 * copies} {flags}", corpus="-")
    return f"for i in $(seq {copies}); do cat corpus.txt; done | {command}"


def past_32_bits(bench: Bench) -> None:
    """Needs 9 GB of temporary disk."""
    tokens = int(bench.run("wc -w < corpus.txt").output)
    copies = int(1.05 * 2**31 / tokens) + 1
    run = bench.train(
        _piped(copies, "--epochs 1 --sample 1e-6 --report report.json").replace("SEED", "1")
    )
    report = json.loads((bench.folder / "report.json").read_text())
    header("tokens sent", "read", "in the vocabulary", "memory", SCORES)
    counts = (
        f"{count:,}"
        for count in (tokens * copies, report["corpus"]["tokens"], report["epochs"][0]["tokens"])
    )
    row(*counts, f"{run.megabytes:.0f} MB", *(f"{score:.1f}" for score in run.scores))


def ten_million_rows(bench: Bench) -> None:
    bench.warm_up("--window 2")
    bench.run(f"{HELPER} write_log path=log.csv rows=10000000")
    columns = "--group-by order --item product --order-by time"
    (runs,) = bench.alternate(
        f"{W2V} train log.csv {columns} --epochs 1 --dim 8 -o items.w2v", how=bench.run
    )
    header("", "time", "memory")
    row("read 10M rows, and train one epoch at dim 8", runs.time, runs.memory)


def two_corpora(bench: Bench) -> None:
    bench.warm_up("")
    bench.head(3_000_000, "both.txt")
    bench.run("""awk 'BEGIN {srand(1)} {print > (rand() < 0.5 ? "a.txt" : "b.txt")}' both.txt""")
    swaps = {"water": "king", "horse": "music", "red": "law", "ship": "blood", "church": "fish"}
    swaps |= {b: a for a, b in swaps.items()}
    with (
        (bench.folder / "b.txt").open() as source,
        (bench.folder / "swapped.txt").open("w") as target,
    ):
        target.writelines(
            " ".join(swaps.get(word, word) for word in line.split()) + "\n" for line in source
        )
    header(
        "1.5M tokens a side",
        "time",
        "compared",
        "significant",
        "of 10 swapped words, in the top 10",
    )
    for name, other in (("random halves", "b.txt"), ("five pairs swapped", "swapped.txt")):
        run = bench.run(f"{W2V} diff a.txt {other} --threads 2 --json")
        words = json.loads(run.output)["words"]
        found = sum(entry["word"] in swaps for entry in words[:10])
        row(
            name,
            f"{run.seconds:.0f} s",
            len(words),
            sum(entry["significant"] for entry in words),
            found,
        )
