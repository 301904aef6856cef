"""What the preset, the decay, positions and the learned tree buy, on the corpus and on a part."""

from scripts.bench import training
from scripts.bench.measure import SCORES, W2V, Bench, header, row

SMALL = "part.txt"


def _ours(corpus: str, flags: str) -> str:
    return f"{W2V} train {corpus} --threads 2 --seed SEED {flags}"


def _corpora(bench: Bench, *warm_ups: str) -> list[str]:
    bench.head(860_000, SMALL)
    for flags in warm_ups:
        bench.warm_up(flags)
    return ["corpus.txt", SMALL]


def presets(bench: Bench, only: str = "") -> None:
    choices = {"default": "", "`--weight-decay 3`": "--weight-decay 3", "best": "--preset best"}
    header("", "time", "against the default", SCORES)
    for corpus in filter(lambda name: only in name, _corpora(bench, "--preset best")):
        results = bench.alternate(*(_ours(corpus, flags) for flags in choices.values()))
        for name, runs in zip(choices, results, strict=True):
            row(f"{corpus}, {name}", runs.time, runs.times(results[0]), runs.scores)
    (theirs,) = bench.alternate(training.gensim())
    row("corpus.txt, gensim's skip-gram", theirs.time, "", theirs.scores)
