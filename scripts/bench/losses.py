"""Adaptive softmax against the full softmax and PyTorch."""

from importlib.util import find_spec
from statistics import median

from scripts.bench.measure import HELPER, W2V, Bench, header, row


def softmaxes(bench: Bench) -> None:
    bench.warm_up("--loss adaptive")

    def rates(settings: str) -> list[float]:
        return [
            *map(float, bench.run(f"{HELPER} w2v_rate corpus=corpus.txt {settings}").output.split())
        ]

    ratios: dict[str, list[float]] = {}
    for _ in range(bench.rounds):
        windows, _, words = rates("loss=softmax")
        multiply_adds = 3 * windows * words * 100  # the scores and two gradients, at dim 100
        found = {
            "adaptive's speed over the full softmax's": rates("loss=adaptive")[0] / windows,
            "full softmax's multiply-adds over NumPy's": multiply_adds
            / float(bench.run(f"{HELPER} numpy_rate").output),
        }
        if find_spec("torch"):
            pairs = rates("loss=adaptive cutoffs=2000,10000")[1]
            found["pairs a second over PyTorch's, cut-offs 2000,10000"] = pairs / float(
                bench.run(f"{HELPER} torch_rate corpus=corpus.txt").output
            )
        for name, ratio in found.items():
            ratios.setdefault(name, []).append(ratio)
    header("", "ratio")
    for name, values in ratios.items():
        row(name, f"{median(values):.2f}")
    if not find_spec("torch"):
        print("\nInstall torch to compare with PyTorch.")

    header("2,000 words, 2 epochs", "time", "perplexity")
    flags = "--max-vocab 2000 --epochs 2 --threads 2 --softmax-seconds 1e4 --json"
    compared = bench.json(f"{W2V} compare corpus.txt --losses hs,adaptive,softmax {flags}")
    for result in compared["losses"]:
        row(result["loss"], f"{result['seconds']:.1f} s", f"{result['perplexity']:.1f}")
