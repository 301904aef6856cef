"""Whole training commands against the peers', at the same settings."""

from scripts.bench.measure import HELPER, SCORES, W2V, Bench, Run, Runs, header, row

MODELS = [("skipgram", "ns"), ("skipgram", "hs"), ("cbow", "ns"), ("cbow", "hs")]
RATES = {"skipgram": 0.025, "cbow": 0.05}


def ours(
    arch: str = "skipgram", loss: str = "ns", flags: str = "", corpus: str = "corpus.txt"
) -> str:
    same = f"--threads 2 --sample 1e-4 --epochs 5 --lr {RATES[arch]} --no-center --seed SEED"
    return f"{W2V} train {corpus} --arch {arch} --loss {loss} {same} {flags}"


def gensim(
    arch: str = "skipgram", loss: str = "ns", flags: str = "", corpus: str = "corpus.txt"
) -> str:
    same = f"sg={int(arch == 'skipgram')} sample=1e-4 epochs=5 alpha={RATES[arch]} seed=SEED"
    losses = {"hs": "hs=1 negative=0", "hs+ns": "hs=1"}
    return f"{HELPER} gensim_train corpus={corpus} {same} {losses.get(loss, '')} {flags}"


def _header(peer: str) -> None:
    header("", peer, "w2v", "faster by", SCORES, "w2v's memory")


def _row(name: str, theirs: Runs, own: Runs) -> None:
    row(name, theirs.time, own.time, theirs.times(own), own.beside(theirs), own.memory)


def against_gensim(bench: Bench, dim: int = 100) -> None:
    _header("gensim")
    for arch, loss in MODELS:
        # gensim has no adaptive softmax, so that is held against its skip-gram with ns.
        losses = [loss, "adaptive"] if (arch, loss, dim) == ("skipgram", "ns", 100) else [loss]
        for each in losses:
            bench.warm_up(f"--loss {each}")
        commands = [ours(arch, each, f"--dim {dim}") for each in losses]
        theirs, *own = bench.alternate(gensim(arch, loss, f"vector_size={dim}"), *commands)
        for each, runs in zip(losses, own, strict=True):
            _row(f"{arch}, {each}, dim {dim}", theirs, runs)


def with_both_losses(bench: Bench) -> None:
    bench.warm_up("--loss hs+ns")
    _header("gensim")
    for arch in RATES:
        _row(f"{arch}, hs+ns", *bench.alternate(gensim(arch, "hs+ns"), ours(arch, "hs+ns")))


def at_dim_300(bench: Bench) -> None:
    against_gensim(bench, 300)


def with_a_million_words(bench: Bench) -> None:
    """Each of gensim's threads divides its own progress by the whole corpus, in `corpus_file` mode.

    So with two, an epoch's learning rate falls only half as far as asked. Ours is set to match.
    """
    bench.warm_up("")
    bench.run(f"{HELPER} write_million_words corpus=corpus.txt path=million.txt")
    _header("gensim")
    theirs = gensim(flags="epochs=1", corpus="million.txt")
    own = ours(flags=f"--epochs 1 --min-lr {RATES['skipgram'] / 2}", corpus="million.txt")
    _row("1M words, 1 epoch", *bench.alternate(theirs, own))


def subwords_against_words(bench: Bench) -> None:
    bench.warm_up("--subwords 3-6")
    pieces, plain = bench.alternate(ours(flags="--subwords 3-6"), ours())
    header("plain words", "subwords 3-6", "times as long", SCORES)
    row(plain.time, pieces.time, pieces.times(plain), pieces.scores)


def small_calls(bench: Bench) -> None:
    """`train` on ten sentences, for a model of 200,000 words."""

    def one_call(command: str) -> Run:
        return (run := bench.run(command))._replace(seconds=float(run.output))

    script = f"{HELPER} train_few_sentences package="
    theirs, own = bench.alternate(script + "gensim.models", script + "w2v.compat", how=one_call)
    header("", "gensim", "w2v", "times as long")
    milliseconds = (f"{1000 * runs.seconds:.1f} ms" for runs in (theirs, own))
    row("a call on ten sentences", *milliseconds, own.times(theirs))
