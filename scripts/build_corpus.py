"""Build the benchmark corpus: python scripts/build_corpus.py OUTPUT

It is the GCIDE and WordNet dictionaries as Debian packages them, lower-cased, one entry to a line,
in a shuffled order. Where there is no apt, it is text8.
"""

import gzip
import random
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from w2v.files import write_text

PACKAGES = {"dict-gcide": "gcide.dict.dz", "dict-wn": "wn.dict.dz"}
TEXT8_URL, TEXT8_HASH = (
    "https://mattmahoney.net/dc/text8.zip",
    "md5:f26f94c5209bc6159618bad4a559ff81",
)

MARKUP = re.compile(r"\\[^\\\n]*\\|\[[^\]]*\]")  # \pronunciations\ and [notes]
ENTRY_START = re.compile(r"\n(?=\S)")  # an entry's other lines are indented


def unpack_packages(folder: Path) -> Path:
    """apt gets package lists of its own in `folder`, so it needs neither root nor the system's."""
    (folder / "lists/partial").mkdir(parents=True)
    settings = [f"Dir::State::Lists={folder}/lists", f"Dir::Cache={folder}", "Debug::NoLocking=1"]
    apt = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
    for command in ([*apt, "update"], [*apt, "download", *PACKAGES]):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(
                f"{done.stderr}Cannot fetch the dictionaries. Use your own text: CORPUS=yours.txt"
            )
    for package in folder.glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, folder / "root"], check=True)
    return folder / "root/usr/share/dictd"


def entries(dictionary: Path) -> Iterator[str]:
    text = MARKUP.sub(" ", gzip.decompress(dictionary.read_bytes()).decode("latin-1"))
    for entry in ENTRY_START.split(text.lower()):
        if len(words := re.findall("[a-z]+", entry)) > 1:
            yield " ".join(words) + "\n"


def dictionary_lines(folder: Path) -> list[str]:
    unpacked = unpack_packages(folder)
    lines = [line for name in PACKAGES.values() for line in entries(unpacked / name)]
    random.Random(0).shuffle(lines)
    return lines


def text8_lines(folder: Path) -> list[str]:
    import pooch

    with zipfile.ZipFile(pooch.retrieve(TEXT8_URL, TEXT8_HASH, path=folder)) as archive:
        return [archive.read("text8").decode(), "\n"]


def main(output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    build = dictionary_lines if shutil.which("apt-get") else text8_lines
    with tempfile.TemporaryDirectory() as folder:
        write_text(output, build(Path(folder)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
