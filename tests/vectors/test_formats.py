import gzip
import pickle
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import w2v
from tests.support import READABLE_FORMATS, may_warn, random_vectors, run
from w2v.files import reading
from w2v.vectors.io import text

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
    monkeypatch.setattr(text, "_WORTH_COMPILING", 0 if request.param == "compiled" else 10**99)


@pytest.mark.parametrize(
    ("name", "format"),
    [
        *(("out", f) for f in READABLE_FORMATS),
        ("V.VEC.GZ", None),
        ("v.bin.xz", None),
        ("v.npy.gz", None),
    ],
)
def test_every_format_reads_back_exactly(name, format, either_parser, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 8192)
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


TABLE_WORDS = ["cat", "1990", "route 66", '"', 'say "hi"']


@pytest.mark.parametrize("sep", ["\t", " "])
@pytest.mark.parametrize("dim", [2, 5])
@pytest.mark.parametrize("count", [1, 5])
def test_a_data_frame_s_header_is_no_word(sep, dim, count, either_parser):
    vectors = random_vectors(TABLE_WORDS[:count], dim)
    plain = pd.DataFrame(vectors.matrix, index=vectors.words)
    named = plain.rename_axis("word")
    frames = [plain, named, named.reset_index(), plain.add_prefix("d"), named.add_prefix("d")]
    texts = [frame.to_csv(sep=sep) for frame in frames]
    texts += [named.to_csv(sep=sep, quoting=2, lineterminator="\r\n")]
    if dim > 2:
        texts += [
            plain.rename_axis("sku").to_csv(sep=sep),
            plain.to_csv(sep=sep, index_label=False),
        ]
    for content in texts:
        found = load(content.encode())
        assert found.words == vectors.words, content
        assert np.array_equal(found.matrix, vectors.matrix), content


@pytest.mark.parametrize(
    "content",
    [
        b'"V1" "V2"\n"cat" 0.5 -1\n"1990" 0.2 3\n"a\\"b" 4 5.25\n',
        b'""\t"V1"\t"V2"\n"cat"\t0.5\t-1\n"1990"\t0.2\t3\n"a""b"\t4\t5.25\n',
        b'\t1.0\t2.0\ncat\t0.5\t-1\n1990\t0.2\t3\na"b\t4\t5.25\n',
        b'V1 V2\ncat 0.5 -1\n1990 0.2 3\na"b 4 5.25\n',
        b'"word" "X1" "X2"\n"1" "cat" 0.5 -1\n"2" "1990" 0.2 3\n"3" "a\\"b" 4 5.25\n',
    ],
    ids=range(5),
)
def test_r_s_tables(content, either_parser):
    vectors = load(content)
    assert (vectors.words, vectors.matrix.tolist()) == (["cat", "1990", 'a"b'], NUMBERS)


@pytest.mark.parametrize(
    "content", [b"a 0 1\nb 0.5 0.5\n", b"a 0 1 2\nb 3 4 5\n", b"a 0 1.0 2.0\nb 0.5 4 5\n"]
)
def test_a_first_vector_that_counts_up_is_no_header(content):
    assert load(content).words == ["a", "b"]


@pytest.mark.parametrize("words", [["word", "b"], [" ", "b"]])
@pytest.mark.parametrize("format", ["glove", "projector"])
@pytest.mark.parametrize("dim", [1, 2, 3])
def test_no_vector_that_we_write_is_taken_for_a_header(words, format, dim):
    w2v.Vectors(words, np.arange(2 * dim).reshape(2, dim)).save("out", format)
    assert w2v.load("out").words == words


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
        (pickle.dumps({"a": 1}), "a pickle of 'dict', and not gensim's"),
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


@pytest.mark.parametrize("dim", [2, 3, 50])
@pytest.mark.parametrize("key", ["big ant", "a b", "new york city", "é à", "route 66", " "])
def test_a_binary_key_may_hold_spaces_as_gensim_writes_it(key, dim):
    for seed in range(20):
        ours = random_vectors(["cat", key, "dog", f"{key} x"], dim, seed)
        theirs = KeyedVectors(dim)
        theirs.add_vectors(ours.words, ours.matrix)
        theirs.save_word2vec_format("v.bin", binary=True)
        again = w2v.load("v.bin")
        assert again.words == ours.words
        assert np.array_equal(again.matrix, ours.matrix)


@pytest.mark.parametrize("scale", [1, 1e-20])
def test_numbers_that_look_like_more_of_a_key_are_still_numbers(scale):
    vectors = random_vectors([f"w{i}" for i in range(30_000)], dim=2)
    w2v.Vectors(vectors.words, vectors.matrix * np.float32(scale)).save("v.bin")
    assert w2v.load("v.bin").words == vectors.words


@pytest.mark.parametrize(
    "key", ["\t", " ", "\v", "\xa0", "\u3000", "\u200b", "\ufeff", "\x85", "\x1c"]
)
def test_an_invisible_key_loads_is_queried_and_survives_every_format(key, either_parser):
    vectors = load(f"3 2\ncat 1 0\n{key} 0.5 0.5\ndog 0.9 0.1\n".encode())
    assert vectors.similar("cat", 1) == [("dog", pytest.approx(0.9939, abs=1e-4))]
    assert vectors[key].tolist() == [0.5, 0.5]
    for words in ([key, "a", "b"], ["a", "b", key]):
        for format in READABLE_FORMATS:
            w2v.Vectors(words, vectors.matrix).save("out", format)
            assert w2v.load("out").words == words, format


def test_an_invisible_key_is_a_query_of_the_command():
    load(b"2 2\ncat 1 0\n\t 0.5 0.5\n")
    assert run("similar", "file.any", "\t").stdout == "\\t\tcat\t0.7071\n"


def test_glove_s_header_does_not_count_its_last_row():
    assert load(b"2 2\ncat 1 0\ndog 0.9 0.1\n<unk> 0.5 0.5\n").words == ["cat", "dog", "<unk>"]


@pytest.mark.parametrize("words", [["250.0", "13.5"], ["0.5", "1.5"], ["250.1234", "99.0001"]])
@may_warn("first column")
def test_words_that_look_like_numbers_survive_the_glove_format(words):
    random_vectors(words).save("v.txt", "glove")
    assert w2v.load("v.txt").words == words
    np.savetxt("bare.txt", random_vectors(words).matrix)
    with pytest.raises(w2v.W2VError, match="numbers but no words"):
        w2v.load("bare.txt")


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (TEXT.replace(b"cat", b"p\xf6yt\xe4"), "latin-1"),
        (binary().replace(b"cat", b"p\xf6yt\xe4"), "latin-1"),
        (TEXT.decode().replace("cat", "pöytä").encode("utf-16"), "utf-16"),
    ],
    ids=range(3),
)
def test_the_encoding_of_the_keys_can_be_named(content, encoding):
    assert load(content, encoding=encoding).words[0] == "pöytä"
    assert run("similar", "file.any", "pöytä", "--encoding", encoding).stdout.startswith("pöytä")


def test_any_damage_to_an_npy_header_is_an_error_or_harmless():
    random_vectors(["a", "b"]).save("v.npy")
    content, refused = Path("v.npy").read_bytes(), 0
    for bit in range(6 * 8, 80 * 8):
        changed = bytearray(content)
        changed[bit // 8] ^= 1 << bit % 8
        try:
            load(changed, "v.npy")
        except w2v.W2VError:
            refused += 1
    assert refused > 500


@may_warn("earlier words are not")
def test_the_encoding_of_a_corpus_is_not_that_of_init():
    Path("corpus.txt").write_text("pöytä cat dog\n" * 50, encoding="latin-1")
    Path("latin.vec").write_bytes(TEXT.replace(b"cat", b"p\xf6yt\xe4"))
    settings = {"encoding": "latin-1", "epochs": 1, "sample": 0, "threads": 1}
    with pytest.warns(w2v.W2VWarning, match="for --init, first rewrite it"):
        w2v.train("corpus.txt", init="latin.vec", **settings)
    w2v.convert("latin.vec", "utf8.vec", encoding="latin-1")
    assert w2v.train("corpus.txt", init="utf8.vec", **settings).words[0] == "pöytä"
