"""What --deterministic and --mpi cost, in time and in quality."""

import re

from scripts.bench import training
from scripts.bench.measure import BIN, SCORES, Bench, header, row


def against_one_process(bench: Bench) -> None:
    header("", "time", "against lock-free", SCORES, "merged in a round")
    for arch, loss in training.MODELS:
        bench.warm_up(f"--loss {loss} --deterministic --threads 2")
        commands = {
            "lock-free": training.ours(arch, loss),
            "deterministic": training.ours(arch, loss, "--deterministic"),
        }
        for ranks in (2, 4, 8) if (arch, loss) == training.MODELS[0] else (4,):
            commands[f"{ranks} ranks"] = (
                f"{BIN}/mpiexec -n {ranks} {training.ours(arch, loss, '--mpi --threads 1')}"
            )
        commands = {name: f"{command} 2>&1" for name, command in commands.items()}
        results = bench.alternate(*commands.values())
        for name, runs in zip(commands, results, strict=True):
            traffic = re.search(r"chunks, (.*) a round", runs[0].output)
            row(
                f"{arch}, {loss}, {name}",
                runs.time,
                runs.times(results[0], 2),
                runs.scores,
                traffic[1] if traffic else "",
            )
