"""The peers' side of each benchmark, and what needs NumPy: helpers.py FUNCTION [name=value]..."""

import sys
import time
from ast import literal_eval
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

from w2v.word2vec.training.network import WordNetwork


def gensim_train(corpus: str, model: str = "Word2Vec", **settings: Any) -> None:
    import gensim

    trained = getattr(gensim.models, model)(corpus_file=corpus, workers=2, **settings)
    trained.wv.save_word2vec_format("vectors.vec")


def train_few_sentences(package: str, words: int = 200_000) -> None:
    """Prints the median seconds of a call."""
    sentences = [[f"w{word}" for word in range(at, at + 20)] for at in range(0, words, 20)]
    model, seconds = import_module(package).Word2Vec(sentences, min_count=1, epochs=1), []
    for first in range(0, 500, 10):
        started = time.perf_counter()
        model.train(sentences[first : first + 10], total_examples=10, epochs=1)
        seconds.append(time.perf_counter() - started)
    print(median(seconds))


def predict_one_by_one(model: str, texts: str, package: str) -> None:
    try:
        predict = import_module(package).load_model(model).predict
    except ImportError:
        return print("not installed")
    lines, seconds = [line.split(" ", 1)[1] for line in Path(texts).read_text().splitlines()], []
    for _ in range(9):
        started = time.perf_counter()
        list(map(predict, lines))
        seconds.append(time.perf_counter() - started)
    print(f"{1e6 * median(seconds) / len(lines):.1f} \N{MICRO SIGN}s")


def embed_many(corpus: str) -> None:
    import w2v

    vectors, words = w2v.train(corpus, epochs=1).vectors, Path(corpus).read_text().split()
    texts, seconds = [" ".join(words[at : at + 40]) for at in range(0, 4_000_000, 40)], []
    del words
    for _ in range(3):
        started = time.perf_counter()
        vectors.embed_many(texts)
        seconds.append(time.perf_counter() - started)
    print(f"{median(seconds):.2f} s")


def _prepare(corpus: str, **settings: Any) -> tuple[Any, Any]:
    from w2v.config.settings import Config
    from w2v.corpus.reader import CountedText

    text = CountedText(corpus, Config())
    encoded = text.encode(text.vocabulary(5))
    config = Config(sample=1e-4, **settings).for_corpus(encoded.tokens, len(encoded.vocabulary), 2)
    return WordNetwork(config, encoded), encoded


def _epoch(network: Any, corpus: Any) -> Any:
    """A function that trains one epoch on new weights, for at most so many seconds."""
    from w2v.word2vec.training.chunks import Totals, chunk_size, epoch_chunks
    from w2v.word2vec.training.hogwild import Hogwild

    threads = network.config.threads
    size = chunk_size(network, threads, False)
    team = Hogwild(network, network.new_weights(), size, {}, threads)

    def train(seconds: float = 1e9) -> Totals:
        chunks, end = epoch_chunks(network, size, 0, (0, 0)), time.perf_counter() + seconds
        return list(team.run(chunks, Totals(), lambda: time.perf_counter() > end))[-1]

    return train


def sharing_cost(corpus: str, **settings: Any) -> None:
    """The time a window of two threads on shared weights, over that of two on their own."""
    shared = _epoch(*_prepare(corpus, threads=2, **settings))
    alone = _prepare(corpus, threads=1, **settings)
    separate, ratios = [_epoch(*alone), _epoch(*alone)], []

    def rate(trains: list[Any]) -> float:
        started = time.perf_counter()
        with ThreadPoolExecutor() as pool:
            tokens = sum(totals.tokens for totals in pool.map(lambda train: train(), trains))
        return tokens / (time.perf_counter() - started)

    for _ in range(5):
        ratios.append(rate(separate) / rate([shared]))
    print(median(ratios))


def interpreter_share(corpus: str, threads: int) -> None:
    """The share of the training's CPU time that is spent outside the compiled loop."""
    from w2v.kernels.compiler.machine_code import Loaded

    inside, run = [], Loaded.run

    def timed(loaded: Loaded, slots: bytes) -> Any:
        started = time.thread_time()
        result = run(loaded, slots)
        inside.append(time.thread_time() - started)
        return result

    train = _epoch(*_prepare(corpus, threads=threads))
    Loaded.run, started = timed, time.process_time()
    for _ in range(5):
        train()
    print(1 - sum(inside) / (time.process_time() - started))


def write_million_words(corpus: str, path: str) -> None:
    """The corpus among lines of invented words, whose counts fall as Zipf's law says, down to 5."""
    import numpy as np

    generator, lines = np.random.default_rng(0), Path(corpus).read_text().splitlines()
    ranks = np.arange(55_000, 1_000_000)  # the corpus's own words are the commonest
    rare = generator.permutation(np.repeat(ranks, 5_000_000 // ranks))
    for line in np.array_split(rare, len(rare) // 25):
        lines.append(" ".join(f"r{word}" for word in line.tolist()))
    order = generator.permutation(len(lines))
    Path(path).write_text("".join(lines[index] + "\n" for index in order))


def write_log(path: str, rows: int) -> None:
    """An order log in no order: five rows an order on average, and 100,000 products."""
    import numpy as np

    generator = np.random.default_rng(0)
    with open(path, "w") as file:
        file.write("order,product,time\n")
        for _ in range(rows // 100_000):
            orders = generator.integers(rows // 5, size=100_000).tolist()
            products = (100_000 ** generator.random(100_000)).astype(int).tolist()
            times = (
                np.datetime64("2024-01-01T00:00:00") + generator.integers(3 * 10**7, size=100_000)
            ).astype(str)
            file.writelines(
                f'A{o},"Product {p}, large",{t}\n'
                for o, p, t in zip(orders, products, times, strict=True)
            )


def parse(value: str) -> Any:
    with suppress(ValueError, SyntaxError):
        return literal_eval(value)
    return value


if __name__ == "__main__":
    named = (argument.split("=", 1) for argument in sys.argv[2:])
    globals()[sys.argv[1]](**{name: parse(value) for name, value in named})
