"""Reading and writing files as gensim does."""

import gzip
import io
import struct
from pathlib import Path

import gensim
import numpy as np
import pytest

import w2v
from tests.support import may_warn
from w2v import compat
from w2v.compat import FastText, KeyedVectors, LineSentence, Word2Vec

BOTH = (compat, gensim.models)
LINES = [["sea", "farm", "court"]] * 20


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("errors", ["ignore", "replace", "backslashreplace", "surrogateescape"])
@may_warn("duplicate key")
def test_invalid_bytes_go_to_python_s_error_handlers(errors, binary):
    keys = [b"caf", b"caf\xc3", b"cut\xe2\x82", rb"literal\xe9"]
    rows = [struct.pack("<f", n) if binary else b"%d.5\n" % n for n in range(4)]
    Path("v").write_bytes(b"4 1\n" + b"".join(map(b"%s %s".__mod__, zip(keys, rows, strict=True))))
    ours, theirs = (
        m.KeyedVectors.load_word2vec_format("v", binary=binary, unicode_errors=errors) for m in BOTH
    )
    assert ours.index_to_key == [key for key in theirs.index_to_key if key is not None]
    assert np.array_equal(ours.vectors, theirs[ours.index_to_key])


@may_warn("duplicate key", "not valid UTF-8")
def test_a_key_cut_inside_a_character_takes_nothing_from_the_real_word():
    Path("v").write_bytes(b"2 1\ncaf 1.5\ncaf\xc3 2.5\n")
    Path("counts").write_bytes(b"caf 90\ncaf\xc3 7\n")
    kv = KeyedVectors.load_word2vec_format("v", "counts", unicode_errors="ignore")
    assert (kv.index_to_key, kv["caf"], kv.get_vecattr("caf", "count")) == (["caf"], 1.5, 90)
    assert w2v.load("v").words == ["caf", r"caf\xc3"]
    for module in BOTH:
        with pytest.raises(UnicodeDecodeError):
            module.KeyedVectors.load_word2vec_format("v")


@pytest.mark.parametrize("limit", [0, None, 1, 1e6])
def test_the_limit_on_rows(limit):
    Path("v").write_bytes(b"2 1\na 1.5\nb 2.5\n")
    ours, theirs = (m.KeyedVectors.load_word2vec_format("v", limit=limit) for m in BOTH)
    assert ours.index_to_key == theirs.index_to_key


@pytest.mark.parametrize("limit", [None, 0, 1, 3, 4])
def test_a_line_sentence_counts_blank_lines_and_keeps_each_token(limit):
    text = f"a b c\n\n \ncafe\u0301\rd {'x' * 600}\r\ne\n"
    Path("text.gz").write_bytes(gzip.compress(text.encode()))
    for source in ("text.gz", Path("text.gz"), io.BytesIO(text.encode()), io.StringIO(text)):
        theirs = gensim.models.word2vec.LineSentence(source, 2, limit)
        assert list(LineSentence(source, 2, limit)) == list(theirs)


@pytest.mark.parametrize("name", ["m.gz", "m.bz2", "m.xz", "m.zst", "open file"])
def test_saving_compressed_or_to_an_open_file(name):
    model = Word2Vec(LINES, vector_size=4)
    for saved, kv in ((model, lambda loaded: loaded.wv), (model.wv, lambda loaded: loaded)):
        if name == "open file":
            with open(name, "wb") as file:
                saved.save(file)
        else:
            saved.save(name)
            assert b"W2V" not in Path(name).read_bytes()[:4]
        assert np.array_equal(kv(type(saved).load(name)).vectors, model.wv.vectors)
    assert [path.name for path in Path().iterdir()] == [name]


def test_compressed_counts():
    Word2Vec(LINES, vector_size=4).wv.save_word2vec_format("v.gz", "counts.gz")
    for module in BOTH:
        kv = module.KeyedVectors.load_word2vec_format("v.gz", "counts.gz")
        assert kv.get_vecattr("sea", "count") == 20


@pytest.mark.parametrize(
    "call",
    [
        Word2Vec.load,
        FastText.load,
        KeyedVectors.load,
        KeyedVectors.load_word2vec_format,
        compat.load_facebook_vectors,
        KeyedVectors(2).evaluate_word_analogies,
        KeyedVectors(2).evaluate_word_pairs,
        KeyedVectors(2).save,
        KeyedVectors(2).save_word2vec_format,
        Word2Vec().save,
        lambda path: Word2Vec(LineSentence(path)),
        lambda path: Word2Vec(corpus_file=path),
    ],
)
def test_a_missing_file(call):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        call("nowhere/file")
