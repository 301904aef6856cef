import gzip
import pickle
import struct
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import w2v
from tests.support import random_vectors
from w2v import files
from w2v.config import FORMATS
from w2v.vectors import rows

WORDS = ["the", "café", "1990", "=1+1", "日本", "a\xa0b", "\xa0"]
TEXT = b"3 2\ncat 0.5 -1\n1990 2e-1 3\ndog 4 5.25\n"
NUMBERS = [[0.5, -1], [np.float32(0.2), 3], [4, 5.25]]


def binary(row_end=b"\n", header=b"3 2\n"):
    packed = (struct.pack("<2f", *row) for row in NUMBERS)
    return header + b"".join(
        key + row + row_end for key, row in zip([b"cat ", b"1990 ", b"dog "], packed, strict=True)
    )


def load(content, name="file.any", **options):
    Path(name).write_bytes(content)
    return w2v.load(name, **options)


@pytest.fixture(params=["plain", "compiled"])
def either_parser(request, monkeypatch):
    monkeypatch.setattr(rows, "_WORTH_COMPILING", 0 if request.param == "compiled" else 10**99)


@pytest.mark.parametrize(
    ("name", "format"),
    [*(("out", f) for f in FORMATS), ("V.VEC.GZ", None), ("v.bin.xz", None), ("v.npy.gz", None)],
)
def test_every_format_reads_back_exactly(name, format, either_parser, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", 8192)
    vectors = random_vectors([*WORDS, *map(str, range(500))])
    vectors.save(name, format)
    again = w2v.load(name)
    assert again.words == vectors.words
    assert np.array_equal(again.matrix, vectors.matrix)
    assert w2v.load(name, top=2).words == WORDS[:2]


@pytest.mark.parametrize(
    ("format", "options"),
    [("text", {}), ("binary", {"binary": True}), ("glove", {"no_header": True})],
)
def test_gensim_reads_what_we_write(format, options):
    vectors = random_vectors(WORDS)
    vectors.save("out", format)
    theirs = KeyedVectors.load_word2vec_format("out", **options)
    assert theirs.index_to_key == WORDS
    assert np.array_equal(theirs.vectors, vectors.matrix)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {"binary": True}),
        ("lee_fasttext.vec", {}),
        ("EN.1-10.cbow1_wind5_hs0_neg10_size300_smpl1e-05.txt", {}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
def test_other_tools_files_read_as_in_gensim(name, options, either_parser):
    ours, theirs = (
        w2v.load(datapath(name)),
        KeyedVectors.load_word2vec_format(datapath(name), **options),
    )
    assert ours.words == theirs.index_to_key
    assert np.array_equal(ours.matrix, theirs.vectors)


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT[4:],
        TEXT.replace(b"\n", b" \r\n"),
        TEXT.replace(b"\n", b"\r"),
        TEXT.replace(b"\n", b"\n\n"),
        TEXT.replace(b" ", b"\t"),
        TEXT.rstrip(),
        b"\xef\xbb\xbf" + TEXT,
        b"\xef\xbb\xbf" + TEXT[4:],
        gzip.compress(TEXT),
        binary(),
        binary(row_end=b""),
        binary(header=b""),
    ],
    ids=range(13),
)
def test_variants_read_alike(content, either_parser):
    vectors = load(content)
    assert (vectors.words, vectors.matrix.tolist()) == (["cat", "1990", "dog"], NUMBERS)


@pytest.mark.parametrize("key", ["new york", "route 66", "a\xa0b", ". . ."])
@pytest.mark.parametrize("start", [0, 4])
def test_a_key_may_hold_spaces(key, start, either_parser):
    assert load(TEXT[start:].replace(b"cat", key.encode())).words == [key, "1990", "dog"]


@pytest.mark.parametrize("name", ["v.vec", "v.bin"])
def test_a_key_with_a_space_is_written_so_that_it_reads_back(name):
    vectors = random_vectors(["new york", "new_york", "a\nb"])
    with pytest.warns(w2v.W2VWarning, match="'new york' is written as 'new_york_'"):
        vectors.save(name)
    assert w2v.load(name).words == ["new_york_", "new_york", "a_b"]
    vectors.save("v.w2v")
    assert w2v.load("v.w2v").words == vectors.words


def test_invalid_and_duplicate_keys_are_warned_of():
    with pytest.warns(w2v.W2VWarning, match="not valid UTF-8"):
        assert load(TEXT.replace(b"cat", b"caf\xe9")).words[0] == "caf\\xe9"
    with pytest.warns(w2v.W2VWarning, match="duplicate"):
        vectors = load(TEXT.replace(b"dog", b"cat"))
    assert (len(vectors), vectors["cat"].tolist()) == (2, NUMBERS[0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"4" + TEXT[1:], "says 4 rows, but it has 3"),
        (b"2" + TEXT[1:], "says 2 rows, but it has 3"),
        (b"1000000000000" + TEXT[1:], "says 1,000,000,000,000 rows, but it has 3"),
        (binary(header=b"2 2\n"), "says 2 rows, but it has 3"),
        (binary()[:-4], "row 3 is cut short"),
        (TEXT.replace(b" 5.25", b""), "row 3 .*dog.* 1 numbers, not 2"),
        (TEXT.replace(b" -1", b""), "row 1 .*cat.* 1 numbers, not 2"),
        (TEXT.replace(b"5.25", b"nan"), r"row 3 \('dog'\) holds nan"),
        (TEXT.replace(b"5.25", b"5,25"), "row 3 .*decimal points"),
        (b"2 1\na 0.1 0.2\nb 0.3 0.4\n", "more than the 1 numbers"),
        (b"3 99999999999\n", "limit"),
        (b"0.1\t0.2\n7e-05\t0.3\n", "numbers but no words"),
        (Path(datapath("lee_fasttext.bin")).read_bytes()[:999], "fastText model"),
        (b"", "empty"),
        (b"just some prose\n", "not a vector file"),
        (TEXT.decode().encode("utf-16"), "UTF-16"),
        (pickle.dumps({"a": 1}), "pickle.*save_word2vec_format"),
        (Path(datapath("lee_fasttext_new.bin")).read_bytes()[:999], "fastText model"),
    ],
    ids=range(18),
)
def test_a_bad_file_names_its_cause(content, cause, either_parser):
    with pytest.raises(w2v.W2VError, match=cause):
        load(content)


def test_a_word_list_is_found_and_never_overwritten_by_a_conversion():
    Path("metadata.tsv").write_text("word\tcount\ncat\t9\ndog\t5\n")
    assert load(b"0.5\t1\n2\t3\n", "vectors.tsv").words == ["cat", "dog"]
    with pytest.raises(w2v.W2VError, match="also an input"):
        w2v.convert("vectors.tsv", "metadata.tsv")
    w2v.convert("vectors.tsv", "v.npy")
    w2v.convert("v.npy", "v.npy.gz", top=1)
    assert w2v.load("v.npy").words == ["cat", "dog"]


def test_keys_may_be_decimals_or_decomposed():
    random_vectors(["1.5", "2.5"]).save("v.vec")
    assert w2v.load("v.vec").words == ["1.5", "2.5"]
    assert "caf\xe9" in random_vectors(["cafe\u0301"])


def test_info_reports_bad_health():
    Path("nan.vec").write_bytes(TEXT.replace(b"5.25", b"inf"))
    with pytest.warns(w2v.W2VWarning, match="non-finite.*dog"):
        assert w2v.info("nan.vec")["non_finite_rows"] == 1
    healthy = random_vectors(list("abcdef"), dim=50)
    healthy.save("healthy.bin")
    w2v.Vectors(healthy.words, healthy.matrix + 9).save("collapsed.bin")
    assert not w2v.info("healthy.bin")["collapsed"]
    with pytest.warns(w2v.W2VWarning, match="collapsed"):
        assert w2v.info("collapsed.bin")["collapsed"]
