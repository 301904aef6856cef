"""Every command on every kind of file gives an answer or a clear error, and never a traceback."""

import shutil
import warnings
from pathlib import Path

import gensim.models
import pytest
from click.testing import CliRunner
from gensim.test.utils import datapath

import w2v
from tests.support import QUICK, labelled_topics, topic_lines, write_labelled, write_lines
from w2v.cli.main import cli
from w2v.config.catalogue import WRITTEN_FORMATS
from w2v.runtime.progress import log

TESTS = Path(__file__).parents[1]
STORED = [*TESTS.glob("fixtures/*/*"), *TESTS.glob("compat/released/*")]
STORED = sorted(path for path in STORED if path.name != "expected.json")
# F is the file, W one of its words, and C, L and Q a corpus, labelled lines and questions.
COMMANDS = """
info F | similar F W | similar F --all -k 1 --top 3 | similarity F W W | analogy F W W W | embed F
predict F W | predict F W --explain --json | predict F --keep sea | recommend F W | cluster F -k 2
convert F o.vec | convert F o.w2v | convert F o.npy --normalize | convert F o.w2v --top 2
convert F o.vec --vectors sum | convert F o.vec --center | convert F o.s --format static
align F F -o o.w2v | blend F F -o o.w2v | eval analogies F Q | eval similarity F P
eval perplexity F C | eval next-item F C --steps 9 | eval labels F L
train C --init F --epochs 1 -o o.w2v | train C --resume F --checkpoint c.w2v -o o.w2v
supervised L --init F --epochs 1 -o o.w2v | supervised L --resume F --checkpoint c.w2v -o o.w2v
vocab F | vocab C --phrases F | train C --read-vocab F --epochs 1 -o o.vec | tokenize F | phrases F
"""
COMMANDS = [each.split() for line in COMMANDS.strip().splitlines() for each in line.split("|")]


def words(**settings):
    return lambda path: w2v.train(topic_lines(), output=path, **QUICK | settings)


def labels(**settings):
    return lambda path: w2v.supervised(labelled_topics(200), **settings, checkpoint=path)


def pickled(kind, **settings):
    return lambda path: kind(topic_lines(200), vector_size=8, **settings).save(str(path))


def copied(name):
    return lambda path: shutil.copy(datapath(name), path)


MADE = {f"m.{each}": words(format=each) for each in WRITTEN_FORMATS}
MADE |= {f"checkpoint-{loss}.w2v": labels(loss=loss) for loss in ("ova", "hs", "adaptive")}
MADE |= {
    "checkpoint-dim.w2v": labels(dim=20),
    "m.vec.gz": words(),
    "word2vec.model": pickled(gensim.models.Word2Vec, hs=1),
    "fasttext.model": pickled(gensim.models.FastText, bucket=50),
    "words.bin": copied("lee_fasttext_new.bin"),
    "classifier.bin": copied("pang_lee_polarity_fasttext.bin"),
    "table.csv": lambda path: shutil.copy(TESTS.parent / "data/orders.csv", path),
    "empty": Path.touch,
}


@pytest.mark.parametrize("file", [*STORED, *MADE], ids=lambda f: "/".join(Path(f).parts[-2:]))
def test_an_answer_or_a_clear_error(file, monkeypatch):
    for name in ("handlers", "propagate", "level"):  # which a command sets
        monkeypatch.setattr(log, name, getattr(log, name))
    warnings.simplefilter("ignore", w2v.W2VWarning)
    if file in MADE:
        MADE[file](Path(file))
    try:
        word, *others = w2v.load(file).words[:4]
    except w2v.W2VError:
        word, others = "sea1", []
    Path("Q").write_text(" ".join([word, *others]) + "\n")
    Path("P").write_text("".join(f"{word}\t{other}\t{n}\n" for n, other in enumerate(others)))
    write_lines(Path("C"), topic_lines(60) + [[word, *others]] * 5)
    write_labelled(Path("L"), labelled_topics(40))
    answered = []
    for command in COMMANDS:
        arguments = [{"F": str(file), "W": word}.get(each, each) for each in command]
        with open("C") as lines:
            monkeypatch.setattr("w2v.files.reading.sys", type("sys", (), {"stdin": lines}))
            result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert result.exit_code == 0 or "Error: " in result.output, command
        answered += command[:1] * (result.exit_code == 0)
        Path("c.w2v").unlink(missing_ok=True)
    assert not others or {"info", "similar", "embed", "convert"} <= set(answered)
