"""What weight decay and the preset buy, on the corpus and on a part of it."""

from scripts.bench.measure import SCORES, W2V, Bench, header, row

PART = "part.txt"
CHOICES = {"default": "", "`--weight-decay 3`": "--weight-decay 3", "best": "--preset best"}


def presets(bench: Bench) -> None:
    bench.head(860_000, PART)
    bench.warm_up("--preset best")
    header("", "time", "against the default", SCORES)
    for corpus in ("corpus.txt", PART):
        command = f"{W2V} train {corpus} --threads 2 --seed SEED"
        results = bench.alternate(*(f"{command} {flags}" for flags in CHOICES.values()))
        for name, runs in zip(CHOICES, results, strict=True):
            row(f"{corpus}, {name}", runs.time, runs.times(results[0]), runs.scores)
