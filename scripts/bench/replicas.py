"""What --deterministic and --mpi cost, in time and in quality."""

from scripts.bench import training
from scripts.bench.measure import BIN, SCORES, W2V, Bench, header, row


def against_one_process(bench: Bench) -> None:
    header("", "time against lock-free", SCORES)
    for arch, loss in training.MODELS:
        bench.warm_up(f"--loss {loss} --deterministic --threads 2")
        ranks = f"{BIN}/mpiexec -n 2 {training.ours(arch, loss, '--mpi --threads 1')}"
        commands = training.ours(arch, loss), training.ours(arch, loss, "--deterministic"), ranks
        lock_free, *others = bench.alternate(*commands)
        for name, runs in zip(("--deterministic", "2 ranks"), others, strict=True):
            row(f"{arch}, {loss}, {name}", runs.times(lock_free, 2), runs.beside(lock_free))


def many_replicas(bench: Bench) -> None:
    """At the defaults. 64 replicas need 4 GB."""
    counts = (2, 8, 16, 32, 64)
    header("", "replicas", SCORES)
    for arch, loss in [*training.MODELS, ("skipgram", "adaptive")]:
        command = f"{W2V} train corpus.txt --arch {arch} --loss {loss} --seed SEED --threads"
        tried = (16,) if loss == "adaptive" else counts
        free, *rest = bench.alternate(
            f"{command} 2", *(f"{command} {n} --deterministic" for n in tried)
        )
        for count, runs in zip(tried, rest, strict=True):
            row(f"{arch}, {loss}", count, runs.beside(free))
