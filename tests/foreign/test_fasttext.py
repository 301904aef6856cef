"""fastText's models, against gensim's reading of them and against fastText itself."""

import gzip
import pickle
import shutil
import struct
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath

import w2v
from tests.support import may_warn, run
from w2v.foreign.fasttext.layout import MAGIC
from w2v.vectors import reading
from w2v.vectors.subwords import hash_ngrams

UNSEEN = ["governmints", "který", "ландшафтами", "cafe\u0301", "東京タワー", "🙂x"]
LEE = datapath("lee_fasttext_new.bin")


@pytest.mark.parametrize(
    "name", ["lee_fasttext", "lee_fasttext_new", "non_ascii_fasttext", "crime-and-punishment"]
)
def test_known_and_unseen_words_equal_gensim_s(name):
    path = datapath(f"{name}.bin")
    ours, theirs = w2v.load(path), load_facebook_vectors(path)
    words = [word for word in theirs.index_to_key if word != "</s>"]  # gensim gives that pieces
    assert ours.words == theirs.index_to_key
    assert ours.counts.tolist() == [theirs.get_vecattr(word, "count") for word in ours]
    one_by_one = ours[words[:50] + UNSEEN]
    assert "matrix" not in vars(ours)
    np.testing.assert_allclose(one_by_one, theirs[words[:50] + UNSEEN], atol=1e-6)
    np.testing.assert_allclose(ours.subset(words).matrix, theirs[words], atol=1e-6)


@pytest.mark.skipif(not shutil.which("fasttext"), reason="needs Debian's fasttext")
@pytest.mark.parametrize("lengths", [(3, 6), (1, 2), (5, 5), (0, 0), (4, 1000)])
@may_warn("not valid UTF-8", "too short")
def test_every_word_equals_fasttext_s(lengths):
    text = Path(datapath("lee_background.cor")).read_bytes()[:50_000] + b" caf\xe9 \x80\x80x" * 9
    Path("c.txt").write_bytes(text + b" __label__a __label__b __label__a")
    flags = (
        f"-minn {lengths[0]} -maxn {lengths[1]} -dim 8 -bucket 999 -epoch 1 -thread 1 -verbose 0"
    )
    subprocess.run(f"fasttext skipgram -input c.txt -output m {flags}".split(), check=True)
    ours, written = w2v.load("m.bin"), w2v.load("m.vec")
    assert ours.words == written.words
    np.testing.assert_allclose(ours.matrix, written.matrix, rtol=1e-4, atol=1e-6)
    asked = [*UNSEEN, "qx", "__label__c"] if lengths[1] else []
    command = ["fasttext", "print-word-vectors", "m.bin"]
    rows = subprocess.check_output(command, input="\n".join(asked).encode()).splitlines()
    for word, row in zip(asked, rows, strict=True):
        np.testing.assert_allclose(ours[word], list(map(float, row.split()[1:])), 1e-4, 1e-6)


@may_warn("collapsed")
def test_commands_take_a_model_and_unseen_words_survive_storing(monkeypatch):
    expected = w2v.load(LEE)[["the", "governmints"]]
    assert len(run("similar", LEE, "governmints", "--top", 100).stdout.splitlines()) == 10
    assert w2v.info(LEE)["format"] == "fasttext"
    w2v.convert(LEE, "kept.w2v")
    Path("m.bin.gz").write_bytes(gzip.compress(Path(LEE).read_bytes()))
    held = w2v.load("m.bin.gz", top=5)
    monkeypatch.setattr(reading, "_MAX_BYTES_HELD", 1000)
    others = w2v.load("kept.w2v"), w2v.load("m.bin.gz"), pickle.loads(pickle.dumps(held))
    for vectors in (held, *others):
        np.testing.assert_allclose(vectors[["the", "governmints"]], expected, atol=1e-6)


def test_a_lookup_does_not_load_the_table():
    buckets, dim = 200_000, 100
    with open("large.bin", "wb") as file:
        file.write(
            MAGIC + struct.pack("<13id", 12, dim, 5, 5, 5, 5, 1, 2, 2, buckets, 3, 6, 100, 0)
        )
        file.write(struct.pack("<3i2q", 1, 1, 0, 9, -1) + b"word\0" + struct.pack("<qb", 9, 0))
        file.write(struct.pack("<?2q", False, 1 + buckets, dim) + np.ones(dim, "<f4").tobytes())
        file.truncate(file.tell() + 4 * buckets * dim)
    tracemalloc.start()
    found = w2v.load("large.bin", mmap=True)[["word", "words"]]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_allclose(found[:, 0], [1 / 11, 0])
    assert peak < 4 * buckets * dim / 10


def test_a_quantised_model_of_words_is_refused_by_name():
    content = Path(LEE).read_bytes()
    Path("q.ftz").write_bytes(content[:84] + struct.pack("<q", 0) + content[92:])
    with pytest.raises(w2v.W2VError, match="quantised fastText"):
        w2v.load("q.ftz")


@pytest.mark.parametrize("length", [4, 50, 100, 5_000, 60_000])
def test_a_model_that_is_cut_short(length):
    Path("cut.bin").write_bytes(Path(LEE).read_bytes()[:length])
    with pytest.raises(w2v.W2VError, match="fastText model, but truncated"):
        w2v.load("cut.bin")


def test_a_label_in_a_skip_gram_s_dictionary_is_no_word():
    header = MAGIC + struct.pack("<13id", 12, 2, 5, 5, 5, 5, 1, 2, 2, 0, 0, 0, 100, 0)
    dictionary = struct.pack("<3i2q", 2, 1, 1, 10, -1) + b"word\0" + struct.pack("<qb", 9, 0)
    dictionary += b"__label__a\0" + struct.pack("<qb", 1, 1)
    Path("m.bin").write_bytes(header + dictionary + struct.pack("<?2q2f", False, 1, 2, 3, 4))
    found = w2v.load("m.bin")
    assert (found.words, found.counts.tolist(), found.matrix.tolist()) == (["word"], [9], [[3, 4]])


def test_a_huge_maxn_costs_nothing():
    content = Path(LEE).read_bytes()
    Path("huge.bin").write_bytes(content[:48] + struct.pack("<i", 2**31 - 1) + content[52:])
    with pytest.raises(w2v.W2VError, match="-maxn 2,147,483,647"):
        w2v.load("huge.bin")
    every, enough = (hash_ngrams(["cat", "a"], (3, longest), 999) for longest in (2**40, 5))
    assert every.buckets.tolist() == enough.buckets.tolist()
    assert hash_ngrams(["cat"], (2**39, 2**40), 999).starts.tolist() == [0, 0]
