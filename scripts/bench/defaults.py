"""The measurements behind the default settings."""

from scripts.bench.measure import HELPER, SCORES, W2V, Bench, header, row


def against_gensim(bench: Bench) -> None:
    bench.warm_up("")
    header("", "time", SCORES, "mean \\|cosine\\|")
    for corpus in ("corpus.txt", "small.txt"):
        commands = {
            "gensim's defaults": f"{HELPER} gensim_train corpus={corpus} seed=SEED",
            "w2v's defaults": f"{W2V} train {corpus} --threads 2 --seed SEED",
        }
        if corpus == "corpus.txt":
            commands["w2v, the quickest to skip-gram's scores"] = (
                f"{commands[[*commands][1]]} --epochs 3 --lr 0.075 --sample 1e-3"
            )
        for name, command in commands.items():
            (runs,) = bench.alternate(command)
            cosine = bench.json(f"{W2V} info vectors.vec --json")["mean_cosine"]
            row(f"{corpus}, {name}", runs.time, runs.scores, f"{cosine:.2f}")


def narrow_rows(bench: Bench) -> None:
    """Adaptive input, and the widths of adaptive softmax's clusters."""
    header("", "parameters", SCORES)
    for flags in (
        "--epochs 5",
        "--epochs 5 --adaptive-input",
        "--epochs 5 --adaptive-input --div 4",
        "--epochs 1 --loss adaptive",
        "--epochs 1 --loss adaptive --div 2",
    ):
        bench.warm_up(flags)
        command = (
            f"{W2V} train corpus.txt {flags} --threads 2 --seed SEED -o vectors.vec --format w2v"
        )
        (runs,) = bench.alternate(command)
        parameters = bench.json(f"{W2V} info vectors.vec --json")["parameters"]
        row(f"`{flags}`", f"{parameters / 1e6:.1f}M", runs.scores)
