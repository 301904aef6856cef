"""Corpora with known structure, and ways to run the command."""

import os
import subprocess
import sys

import numpy as np
import pytest

import w2v
from w2v.config.catalogue import WRITTEN_FORMATS
from w2v.config.settings import Config
from w2v.corpus.reader import CountedText
from w2v.kernels.compiler.jit import kernel
from w2v.word2vec.training.chunks import Totals, new_chunks
from w2v.word2vec.training.decay import Decaying
from w2v.word2vec.training.hogwild import Worker, new_cursor
from w2v.word2vec.training.network import WordNetwork

W2V = [sys.executable, "-m", "w2v"]
LOSSES = ["ns", "hs", "adaptive", "softmax"]
READABLE_FORMATS = [
    format for format in WRITTEN_FORMATS if format != "static"
]  # which is only written
ARCHITECTURES = ["skipgram", "cbow"]
TOPICS = ["sea", "farm", "court", "music", "forge", "sky"]
QUICK = {"dim": 16, "epochs": 3, "sample": 0, "threads": 1}
QUICK_FLAGS = ["--dim", 16, "--epochs", 3, "--sample", 0, "--threads", 1]


def may_warn(*phrases):
    """Mark a test whose input rightly draws these warnings. Any other warning fails it."""
    return pytest.mark.filterwarnings(*(f"ignore:.*{phrase}:w2v.W2VWarning" for phrase in phrases))


def topic_lines(count=2000, seed=0, words=12):
    """Each line draws ten words, such as sea0 and sea7, from one topic."""
    generator = np.random.default_rng(seed)
    odds = 1 / np.arange(2, words + 2)
    numbers = generator.choice(words, (count, 10), p=odds / odds.sum())
    topics = generator.choice(TOPICS, count)
    return [[f"{topic}{n}" for n in row] for topic, row in zip(topics, numbers, strict=True)]


def noisy_topic_lines(count=4000, seed=0, words=100, noise=0.6):
    """Topics that no trainer recovers perfectly, so that a worse one has a lower `purity`.

    Most words are rare, and each is moved to a random topic with the probability `noise`.
    """
    generator = np.random.default_rng([seed, 1])

    def moved(word):
        return f"{TOPICS[generator.integers(len(TOPICS))]}{word.removeprefix(topic_of(word))}"

    lines = topic_lines(count, seed, words)
    return [[moved(w) if generator.random() < noise else w for w in line] for line in lines]


def labelled_topics(count=1500, seed=0, noise=0.5):
    """(text, label) pairs. Some of a text's words are of other topics than its label."""
    topics = [topic_of(line[0]) for line in topic_lines(count, seed, 30)]
    return list(zip(map(" ".join, noisy_topic_lines(count, seed, 30, noise)), topics, strict=True))


def write_labelled(path, pairs):
    def tokens(labels):
        return [f"__label__{each}" for each in ([labels] if isinstance(labels, str) else labels)]

    return write_lines(path, [[*tokens(labels), text] for text, labels in pairs])


def write_lines(path, lines):
    path.write_text("".join(" ".join(line) + "\n" for line in lines), encoding="utf-8")
    return path


def topic_of(word):
    return word.rstrip("0123456789")


def purity(vectors):
    """The share of each word's five neighbours that are of its topic; chance is about 1/6."""
    found = zip(vectors.words, vectors.similar_to_each(vectors.words, 5), strict=True)
    return np.mean([topic_of(a) == topic_of(b) for a, near in found for b, _ in near])


def random_vectors(words, dim=7, seed=0):
    return w2v.Vectors(words, np.random.default_rng(seed).normal(size=(len(words), dim)))


def encode(lines, min_count=1):
    text = CountedText(lines, Config())
    return text.encode(text.vocabulary(min_count))


def network_for(corpus, **settings):
    return WordNetwork(
        Config(**settings).for_corpus(corpus.tokens, len(corpus.vocabulary), 1), corpus
    )


def run(*arguments, input=None, code=0, **options):
    """Run w2v as its own process. Output is text, unless `input` is bytes."""
    encoding = None if isinstance(input, bytes) else "utf-8"
    options = (
        {"input": input} | options if input is not None else {"stdin": subprocess.DEVNULL} | options
    )
    done = subprocess.run(
        [*W2V, *map(str, arguments)], capture_output=True, encoding=encoding, **options
    )
    assert done.returncode == code, done.stderr
    assert "Traceback" not in str(done.stderr)
    return done


def on_a_small_disk(limit):
    """Options of `run`, with which writing more than `limit` bytes to any file fails."""
    import resource  # which Windows lacks

    # Python would cache bytecode that is cut short, and every later import of it would fail.
    return {
        "env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    }


class OneChunk:
    """A whole corpus as a single chunk, trained by one worker."""

    def __init__(self, network, weights, corpus, size=None):
        self.size, network.corpus = size or corpus.ids.length, corpus
        self.worker = Worker(network, weights, self.size, Decaying.of({}))

    def windows(self, start=0, epoch_key=0, key=3, shrink=True):
        """Each centre's (words before, word, words after), as ids."""
        source = self.worker.source
        first, last = _load(source, start, start + self.size, epoch_key, ~key, shrink)
        words = source.words.tolist()
        return [
            (words[source.left[p] : p], words[p], words[p + 1 : source.right[p]])
            for p in range(first, last)
        ]

    def train(self, lr, key=3):
        chunks = new_chunks([0], self.size, lr, [key], 0, 1)
        self.worker.run(chunks, new_cursor(0, 1), 1)
        return Totals().through(chunks, 1)


@kernel
def _load(source, start, stop, epoch_key, key, shrink):
    windows = source.load(start, stop, epoch_key, key, shrink)
    return windows.first, windows.last


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "w2v", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.split("|")[-1].strip().split(".")[0] for line in lines}
