import bz2
import gzip
import lzma
import os
import tempfile
import threading
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from xopen import xopen

import w2v
from w2v.config.settings import Config
from w2v.corpus import idfile, reader
from w2v.corpus.reader import CountedText
from w2v.files import reading

CLEAN = "le café est noir\nle thé est vert\nnoir vert café\n"
LINES = [line.split() for line in CLEAN.splitlines()]


def read(source, min_count=1, **options):
    """The lines that training would see, and the vocabulary."""
    text = CountedText(source, Config(**options))
    corpus = text.encode(text.vocabulary(min_count))
    words = [*corpus.vocabulary.words, "\n"]
    spelt = "\0".join(words[i] for i in corpus.ids.read(0, corpus.ids.length))
    lines = [line.strip("\0").split("\0") for line in spelt.split("\n")[:-1]]
    return lines, list(corpus.vocabulary.items())


def saved(content, name="corpus.txt"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace("\n", "  \n\n \n"),
        CLEAN.rstrip(),
        unicodedata.normalize("NFD", CLEAN),
        gzip.compress(CLEAN.encode()),
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
    ],
    ids=range(11),
)
def test_files_as_people_save_them_read_like_the_clean_one(content):
    assert read(saved(content)) == (LINES, read(saved(CLEAN))[1])


def test_zstd_folders_several_files_and_generators():
    Path("folder/deep").mkdir(parents=True)
    first, rest = CLEAN.split("\n", 1)
    parts = [saved(first, "folder/a.txt"), saved(rest, "folder/deep/b.txt")]
    saved(b"\0\1", "folder/.DS_Store")
    with xopen("all.zst", "wb") as file:
        file.write(CLEAN.encode())
    for source in ("folder", parts, "all.zst", iter(LINES)):
        assert read(source)[0] == LINES


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs FIFOs")
def test_a_fifo():
    os.mkfifo("fifo")
    threading.Thread(target=saved, args=(CLEAN, "fifo"), daemon=True).start()
    assert read("fifo")[0] == LINES


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_truncated_archive_is_an_error(suffix):
    with xopen(f"corpus.{suffix}", "wb") as file:
        file.write(np.random.default_rng(0).bytes(20_000).hex(" ").encode())
    saved(Path(f"corpus.{suffix}").read_bytes()[:-100], f"corpus.{suffix}")
    with pytest.raises(w2v.W2VError, match="truncated"):
        read(f"corpus.{suffix}")


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 2), ("utf-16", 1), ("utf-16-le", 2)])
def test_another_encoding_is_refused_with_its_place_until_it_is_named(encoding, line):
    name = saved(("plain words\n" + CLEAN).encode(encoding))
    with pytest.raises(w2v.W2VError, match=f"corpus.txt, line {line}: .*--encoding"):
        read(name)
    assert read(name, encoding=encoding)[0][1:] == LINES


def test_invalid_bytes_can_be_replaced():
    assert read(saved(b"caf\xe9 noir"), encoding_errors="replace")[0] == [["caf\ufffd", "noir"]]


def test_a_long_word_is_kept_and_a_blob_is_skipped_and_counted():
    word = "語" * 40
    name = saved(f"a {word} {'x' * 513} {'y' * 3_000_000} b\n")
    assert read(name)[0] == list(w2v.tokenize(name)) == [["a", word, "b"]]
    assert CountedText(name, Config()).stats.too_long == 2


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("«Don't» re-enter, 3.14 or 1,000.", "don't re-enter 3.14 or 1,000"),
        ("हिन्दी भाषा। বাংলা!", "हिन्दी भाषा বাংলা"),
        ("ΟΔΌΣ Straße", "οδός straße"),
        ("می\u200cخواهم 'a'--b", "می\u200cخواهم a b"),
    ],
)
def test_words_are_cut_out_of_any_script(text, tokens):
    assert read(saved(text), tokenize="words", lowercase=True)[0] == [tokens.split()]


def test_the_vocabulary_is_by_count_and_then_spelling_and_can_be_capped():
    name = saved("z y x y z w b a\n")
    assert list(w2v.count_words(name, min_count=1, max_vocab=3).items()) == [
        ("y", 2),
        ("z", 2),
        ("a", 1),
    ]


def test_too_many_distinct_tokens_are_pruned_with_a_warning(monkeypatch):
    monkeypatch.setattr(reader, "MAX_DISTINCT_TOKENS", 500)
    monkeypatch.setattr(reading, "BLOCK_BYTES", 1024)
    name = saved("".join(f"common rare{i} usual\n" for i in range(5000)))
    with pytest.warns(w2v.W2VWarning, match="pruned"):
        lines, vocabulary = read(name, min_count=2)
    assert vocabulary == [("common", 5000), ("usual", 5000)]
    assert lines == [["common", "usual"]] * 5000


@pytest.mark.parametrize("name", ["orders.csv", "orders.txt"])
def test_a_table_read_as_text_is_refused(name):
    with pytest.raises(w2v.W2VError, match="--group-by"):
        read(saved("order,item\n1,tea\n1,green tea\n2,milk\n", name))


def test_sentences_that_are_not_token_lists_are_refused():
    with pytest.raises(w2v.W2VError, match="token lists"):
        read(["this is one whole sentence"])
    with pytest.raises(w2v.W2VError, match="list of strings"):
        read([[0.5, 1.5]])


@settings(
    derandomize=True,
    deadline=None,
    max_examples=150,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    text=st.text("abAÉe\u0301語'.1 \t\n\r\xa0\u2003", max_size=120),
    block=st.integers(2, 40),
    words=st.booleans(),
    lowercase=st.booleans(),
    min_count=st.integers(1, 2),
)
def test_any_text_in_any_blocks_reads_as_plain_python_reads_it(
    monkeypatch, text, block, words, lowercase, min_count
):
    monkeypatch.setattr(reading, "BLOCK_BYTES", block)
    monkeypatch.setattr(idfile, "BLOCK_IDS", block)
    options = {"tokenize": "words" if words else "whitespace", "lowercase": lowercase}
    lines = [
        Config(**options).tokenizer.split(x) for x in text.split("\n" if "\n" in text else "\r")
    ]
    counts = Counter(token for line in lines for token in line)
    kept = [[token for token in line if counts[token] >= min_count] for line in lines]
    ranked = sorted(
        ((w, n) for w, n in counts.items() if n >= min_count), key=lambda e: (-e[1], e[0])
    )
    assert read(saved(text), min_count, **options) == (list(filter(None, kept)), ranked)
    assert list(w2v.tokenize("corpus.txt", **options)) == list(filter(None, lines))


def test_token_lists_are_tokenized_as_training_reads_them():
    lists, options = [["Green Tea", "É"], [], ["a,b"]], {"lowercase": True, "tokenize": "words"}
    assert list(w2v.tokenize([["a"]])) == [["a"]]
    assert list(w2v.tokenize(lists, **options)) == read(lists, **options)[0]


def test_a_missing_temporary_folder_names_the_setting_that_chose_it(monkeypatch):
    with pytest.raises(w2v.W2VError, match=r"in gone: .*--temp-dir"):
        idfile.IdFile("gone")
    monkeypatch.setattr(tempfile, "tempdir", "gone")
    with pytest.raises(w2v.W2VError, match=r"in gone: .*TMPDIR"):
        idfile.IdFile()
