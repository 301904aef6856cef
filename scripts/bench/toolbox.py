"""Loading, evaluating, phrases and queries, against gensim."""

import json
from tempfile import TemporaryDirectory

from scripts.bench import training
from scripts.bench.measure import GOOGLE, HELPER, W2V, Bench, header, row


def against_gensim(bench: Bench) -> None:
    bench.run(training.ours(flags="-o model.w2v").replace("SEED", "1"))
    bench.run(f"{W2V} convert model.w2v model.vec && {W2V} convert model.vec model.bin")
    bench.run(f"{HELPER} write_vectors path=large.vec rows=400000 dim=300")
    header("", "gensim", "w2v", "faster by", "gensim's memory", "w2v's memory")
    jobs = {
        "load 400,000 x 300 text": ("gensim_load path=large.vec", "info large.vec"),
        "eval analogies": (
            f"gensim_load path=model.vec questions={GOOGLE}",
            f"eval analogies model.vec {GOOGLE} --json",
        ),
        "phrases": ("gensim_phrases corpus=corpus.txt", "phrases corpus.txt -o phrases.txt"),
    }
    for name, (helper, command) in jobs.items():
        bench.run(f"{W2V} {command}")  # fills the compile cache
        theirs, ours = bench.alternate(f"{HELPER} {helper}", f"{W2V} {command}", how=bench.run)
        row(name, theirs.time, ours.time, theirs.times(ours), theirs.memory, ours.memory)
        if "analogies" in name:
            accuracies = float(theirs[0].output), json.loads(ours[0].output)["accuracy"]
    print("\nAnalogy accuracy: gensim {:.5f}, w2v {:.5f}".format(*accuracies))

    header("", "time", "memory")
    for command in (
        "--help",
        "similar model.bin king",
        "similar model.w2v king",
        "similar model.bin --all",
    ):
        (runs,) = bench.alternate(f"{W2V} {command} > /dev/null", how=bench.run)
        row(f"`w2v {command}`", runs.time, runs.memory)
    for loss in ("ns", "adaptive"):
        with TemporaryDirectory() as cache:
            command = f"W2V_CACHE_DIR={cache} {W2V} train small.txt --loss {loss} --epochs 1"
            cold, warm = bench.run(command), bench.run(command)
        row(
            f"first run's compiling, {loss}",
            f"{cold.seconds - warm.seconds:.1f} s",
            f"{cold.megabytes:.0f} MB",
        )
