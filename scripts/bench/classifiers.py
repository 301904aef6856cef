"""Classifiers against fastText's, on the sets in build/labelled: see `make build/labelled`."""

import shutil
from pathlib import Path

from scripts.bench.measure import HELPER, W2V, Bench, Run, Runs, header, row

SETS = Path("build/labelled").resolve()
# fastText is given the best of these for each set.
TUNINGS = [
    f"-epoch {epochs} -lr {lr} -wordNgrams {n}" for epochs, lr, n in ((25, 1, 1), (50, 1, 2))
]
QUANTISING = "-cutoff 5000 -retrain -qnorm"
MANY_LABELS = "hypernyms"  # whose full softmax takes fastText an hour


def _names() -> list[str]:
    return sorted({path.stem for path in SETS.glob("*.train")} - {MANY_LABELS})


def _tunings(name: str) -> list[str]:
    return [f"{TUNINGS[0]} -minn 1 -maxn 4"] if name == "languages" else TUNINGS


def _ours(name: str, flags: str = "") -> str:
    return f"{W2V} supervised {SETS / name}.train --threads 2 --seed SEED -o {name}.w2v {flags}"


def _theirs(name: str, flags: str) -> str:
    same = f"-input {SETS / name}.train -thread 2 -seed SEED"
    return f"fasttext supervised {same} -output {name} {flags}"


def _scored(bench: Bench, name: str, *commands: str) -> list:
    def train(command: str) -> Run:
        run, model = bench.run(command), f"{name}.{'bin' if 'fasttext' in command[:8] else 'w2v'}"
        scores = bench.json(f"{W2V} eval labels {model} {SETS / name}.test --json")
        return run._replace(
            scores=[100 * scores[key] for key in ("precision", "calibration_error")]
        )

    return bench.alternate(*commands, how=train)


def _is_ready(bench: Bench) -> bool:
    if not shutil.which("fasttext") or not SETS.is_dir():
        print("Skipped: run `make fasttext build/labelled`.")
        return False
    bench.run(f"{_ours('questions')} && {W2V} predict questions.w2v a".replace("SEED", "1"))
    return True


def accuracy(bench: Bench) -> None:
    """Our defaults against fastText's best tuning."""
    if not _is_ready(bench):
        return
    header("", "fastText, tuned", "w2v", "faster by", "precision | calibration error")
    for name in _names():
        tunings = [_theirs(name, flags) for flags in _tunings(name)]
        own, *others = _scored(bench, name, _ours(name), *tunings)
        best = max(others, key=lambda runs: float(runs.means()[0]))
        row(name, best.time, own.time, best.times(own), own.beside(best))


def shipping(bench: Bench) -> None:
    """fastText, tuned and then quantised, against our `.ftz` of that size. fastText scores both."""
    if not _is_ready(bench):
        return
    bench.run(f"{W2V} supervised {SETS}/questions.train -o warm.ftz")
    header("", "size", "fastText", "w2v", "faster by", "precision")
    for name in _names():
        theirs, ours = Runs(), Runs()
        for seed in map(str, range(1, bench.rounds + 1)):
            theirs.append(_tuned_and_quantised(bench, name, seed))
            size = (bench.folder / "best.ftz").stat().st_size
            command = _ours(name, f"--max-size {size}").replace(f"{name}.w2v", "ours.ftz")
            run = bench.run(command.replace("SEED", seed))
            ours.append(run._replace(scores=[_precision(bench, "ours.ftz", name)]))
        row(
            name,
            f"{size / 1e6:.2f} MB",
            theirs.time,
            ours.time,
            theirs.times(ours),
            ours.beside(theirs),
        )


def _tuned_and_quantised(bench: Bench, name: str, seed: str) -> Run:
    """Only the best tuning's time counts."""
    best = 0.0
    for flags in _tunings(name):
        run = bench.run(_theirs(name, flags).replace("SEED", seed))
        if (precision := _precision(bench, f"{name}.bin", name)) > best:
            best, seconds, chosen = precision, run.seconds, flags
            (bench.folder / f"{name}.bin").replace(bench.folder / "best.bin")
    same = f"-input {SETS / name}.train -output best -thread 2 {chosen}"
    run = bench.run(f"fasttext quantize {same} {QUANTISING}")
    return run._replace(seconds=seconds + run.seconds, scores=[_precision(bench, "best.ftz", name)])


def _precision(bench: Bench, model: str, name: str) -> float:
    return 100 * float(bench.run(f"fasttext test {model} {SETS / name}.test").output.split()[3])


def same_settings(bench: Bench) -> None:
    if not _is_ready(bench):
        return
    header("25 epochs, bigrams", "fastText", "w2v", "faster by", "precision | calibration error")
    flags = "--loss softmax --dim 100 --epochs 25 --lr 0.5"
    for name in ("reuters", "classes", "reviews"):
        theirs = _theirs(name, "-epoch 25 -lr 0.5 -wordNgrams 2")
        own, other = _scored(bench, name, _ours(name, flags), theirs)
        row(name, other.time, own.time, other.times(own), own.beside(other))


def many_labels(bench: Bench) -> None:
    if not _is_ready(bench):
        return
    losses = ["softmax", "adaptive", "hs", "hs --tree huffman"]
    for loss in losses[1:3]:
        bench.run(_ours("questions", f"--loss {loss}").replace("SEED", "1"))
    full, *others = _scored(
        bench, MANY_LABELS, *(_ours(MANY_LABELS, f"--loss {x}") for x in losses)
    )
    header("10,000 labels", "time", "faster by", "precision | calibration error")
    for loss, runs in zip(losses, [full, *others], strict=True):
        row(loss, runs.time, full.times(runs), runs.scores)


def serving(bench: Bench) -> None:
    """The same model of fastText's in both tools, and then ours."""
    if not _is_ready(bench):
        return
    header("50 MB", "fastText", "w2v", "faster by", "our own model", "memory")
    for name in ("sentences", "reuters"):
        bench.run(
            f"{_ours(name)} && {_theirs(name, '-wordNgrams 2 -bucket 200000')}".replace("SEED", "1")
        )
        lines = (SETS / f"{name}.test").read_text("utf-8").splitlines()
        text = "".join(line.rpartition("__label__")[2].partition(" ")[2] + "\n" for line in lines)
        with (bench.folder / "stream.txt").open("w", encoding="utf-8") as file:
            file.writelines([text] * (50_000_000 // len(text)))
        commands = [f"{W2V} predict {name}.{kind} -k 1" for kind in ("bin", "w2v")]
        commands.insert(0, f"fasttext predict-prob {name}.bin -")
        theirs, same, own = bench.alternate(
            *(f"{x} < stream.txt > rows" for x in commands), how=bench.run
        )
        row(name, theirs.time, same.time, theirs.times(same), own.time, own.memory)
    header("", "time")
    for package in ("w2v.compat.fasttext", "fasttext"):
        script = f"{HELPER} predict_one_by_one model=sentences.bin texts={SETS}/sentences.test"
        row(
            f"{package}: one document a call",
            bench.run(f"{script} package={package}").output.strip(),
        )
    row(
        "embed_many: 100,000 texts of 40 words",
        bench.run(f"{HELPER} embed_many corpus=corpus.txt").output.strip(),
    )
