"""A corpus is read whole, or the error says why not."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from xopen import xopen

import w2v
from tests.support import random_vectors
from w2v import files


def zstd(content):
    with xopen("made.zst", "wb", threads=0) as file:
        file.write(content)
    return Path("made.zst").read_bytes()


PARTS = [np.random.default_rng(seed).bytes(3000).hex(" ").encode() + b"\n" for seed in range(3)]
COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd]


def read(content, name="corpus"):
    Path(name).write_bytes(content)
    return b"".join(files.read_bytes(name))


@pytest.mark.parametrize("padding", [b"", bytes(8)])
@pytest.mark.parametrize("compress", COMPRESSORS)
def test_every_stream_is_read(compress, padding, monkeypatch):
    monkeypatch.setattr(files.reading, "BLOCK_BYTES", 500)
    assert read(b"".join(compress(part) + padding for part in PARTS)) == b"".join(PARTS)


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_damage_early_in_a_later_stream_gives_all_the_text_or_an_error(compress):
    first, second, third = map(compress, PARTS)
    for place in range(4 if compress is zstd else 24):  # xopen's zstd has no checksum
        changed = bytearray(second)
        changed[place] ^= 0x10
        try:
            assert read(first + changed + third) == b"".join(PARTS)
        except w2v.W2VError as error:
            assert "damaged" in str(error)
    with pytest.raises(w2v.W2VError, match="damaged"):
        read(first + b"more text, appended")


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_what_we_compress_carries_a_checksum(suffix):
    path = Path(f"v.bin.{suffix}")
    random_vectors([f"w{i}" for i in range(200)]).save(path)
    with xopen(path, "rb", threads=0) as file:
        assert file.read().startswith(b"200 7\n")
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    with pytest.raises(w2v.W2VError, match="damaged"):
        read(content)


@pytest.mark.parametrize("name", ["a.gz", "a.bz2", "a.xz", "a.zst"])
def test_the_content_decides_and_not_the_name(name):
    assert read(b"BZh is plain text\n", name) == b"BZh is plain text\n"
    assert read(lzma.compress(b"packed"), name) == b"packed"


def test_a_linked_folder_is_read_once_and_a_broken_link_is_named():
    for folder, word in (("corpus/real", "inside"), ("elsewhere", "outside")):
        Path(folder).mkdir(parents=True)
        Path(folder, "text.txt").write_text(word)
    links = {"again": "real", "far": "../elsewhere", "loop": ".", "gone.txt": "nowhere"}
    for name, target in links.items():
        os.symlink(target, Path("corpus", name))
    with pytest.warns(w2v.W2VWarning, match="gone.txt"):
        assert w2v.count_words("corpus", min_count=1) == {"inside": 1, "outside": 1}


def archives():
    Path("a.txt").write_text("some words\n")
    with tarfile.open("c.tar.gz", "w:gz") as tar, zipfile.ZipFile("c.zip", "w") as zipped:
        tar.add("a.txt")
        zipped.write("a.txt")
    pd.DataFrame({"text": ["some words"]}).to_parquet("c.parquet")
    return {"c.tar.gz": "tar archive", "c.zip": "zip archive", "c.parquet": "Parquet"}


@pytest.mark.parametrize("errors", ["strict", "replace"])
def test_an_archive_is_named_and_never_trained_on(errors):
    for name, kind in archives().items():
        with pytest.raises(w2v.W2VError, match=kind) as raised:
            w2v.count_words(name, encoding_errors=errors)
        assert "--encoding" not in str(raised.value)


def test_an_invalid_byte_is_refused_with_its_line_and_the_remedy():
    content = io.BytesIO()
    np.save(content, np.random.default_rng(0).random(500))
    Path("c").write_bytes(content.getvalue())
    with pytest.raises(w2v.W2VError, match=r"^c, line 1: byte 0x93 is not valid utf-8\. Name its"):
        w2v.count_words("c")
