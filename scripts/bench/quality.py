"""What the preset, the decay, positions and the learned tree buy, on the corpus and on a part."""

import shutil
from statistics import mean

from scripts.bench import training
from scripts.bench.measure import HELPER, SCORES, W2V, Bench, Run, header, row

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


def against_fasttexts(bench: Bench, only: str = "") -> None:
    """Each at its own defaults, which for gensim means CBOW."""
    best = "--preset best --subwords 3-6"
    header("", "time", "semantic | syntactic | WS-353 | SimLex")
    for corpus in filter(lambda name: only in name, _corpora(bench, best)):
        commands = {
            "w2v": _ours(corpus, best),
            "gensim's FastText": f"{HELPER} gensim_train corpus={corpus} model=FastText seed=SEED",
        }
        if shutil.which("fasttext"):
            files = f"-input {corpus} -output vectors"
            commands["fasttext skipgram"] = f"fasttext skipgram {files} -thread 2 -seed SEED"
        for name, runs in zip(commands, bench.alternate(*commands.values()), strict=True):
            row(f"{corpus}, {name}", runs.time, *runs.means("halves"), *runs.means()[1:])


def trees(bench: Bench, only: str = "") -> None:
    """Every 40th line is held out."""

    def with_perplexity(command: str) -> Run:
        run = bench.train(command)
        scored = bench.json(f"{W2V} eval perplexity vectors.vec held.txt --json")
        return run._replace(halves=[scored["perplexity"]])

    header("learned (Huffman)", "time against Huffman", "perplexity", SCORES)
    for corpus in filter(lambda name: only in name, _corpora(bench, "--loss hs --tree learned")):
        bench.run(f"""awk '{{print > (NR % 40 ? "kept.txt" : "held.txt")}}' {corpus}""")
        for arch in ("cbow", "skipgram"):
            flags = f"--arch {arch} --loss hs --format w2v --tree"
            commands = (_ours("kept.txt", f"{flags} {tree}") for tree in ("huffman", "learned"))
            huffman, learned = both = bench.alternate(*commands, how=with_perplexity)
            before, after = (f"{mean(run.halves[0] for run in runs):,.0f}" for runs in both)
            times = learned.times(huffman, 2)
            row(f"{corpus}, {arch}", times, f"{after} ({before})", learned.beside(huffman))


def positions(bench: Bench) -> None:
    """Unshrunk windows of 5 and shrunk ones of 9 both have ten context words on average."""
    header("with positions (plain)", "time against plain", SCORES)
    for loss, epochs in (("ns", 5), ("hs", 5), ("adaptive", 1)):
        both = "--window 9", "--window 5 --positions"
        flags = [f"--arch cbow --loss {loss} --epochs {epochs} {own}" for own in both]
        for each in flags:
            bench.warm_up(each)
        plain, weighted = bench.alternate(*(_ours("corpus.txt", each) for each in flags))
        row(loss, weighted.times(plain, 2), weighted.beside(plain))
