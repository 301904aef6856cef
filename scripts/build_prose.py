"""Build the second benchmark corpus: python scripts/build_prose.py OUTPUT

It is English news, speeches, novels and reviews from NLTK's data, lower-cased, a paragraph to a
line, in the order of its sources. It uses the folder NLTK_DATA if that is set, and otherwise
conda-forge's package nltk_data, through micromamba or conda.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from w2v.files import write_text

LINE, BLANK_LINE, INDENT = r"\n", r"\n\s*\n", r"\n {4,}"
SOURCES = {  # files, and what ends a paragraph in them
    "abc/*.txt": BLANK_LINE,
    "brown/c[a-r][0-9][0-9]": BLANK_LINE,
    "europarl_raw/english/*.en": LINE,
    "gutenberg/*.txt": BLANK_LINE,
    "inaugural/*.txt": LINE,
    "movie_reviews/*/*.txt": LINE,
    "reuters/t*/*": INDENT,
    "state_union/*.txt": LINE,
    "webtext/*.txt": LINE,
}
PART_OF_SPEECH = re.compile(r"/[^/\s]+(?=\s)")


def install_data(folder: Path) -> Path:
    conda = shutil.which("micromamba") or shutil.which("conda")
    if not conda:
        sys.exit("Set NLTK_DATA to a folder of NLTK's unpacked data, or install micromamba.")
    options = ["--yes", "--quiet", "--no-deps", "--prefix", folder, "--channel", "conda-forge"]
    subprocess.run([conda, "create", *options, "nltk_data"], check=True)
    return next(folder.glob("**/nltk_data/corpora")).parent


def paragraphs(data: Path) -> Iterator[str]:
    for pattern, ending in SOURCES.items():
        paths = sorted((data / "corpora").glob(pattern)) or sys.exit(f"{data} lacks {pattern}")
        for path in paths:
            text = path.read_text("latin-1").lower()
            text = PART_OF_SPEECH.sub("", text) if pattern.startswith("brown") else text
            for paragraph in re.split(ending, text):
                if len(words := re.findall("[a-z]+", paragraph)) > 1:
                    yield " ".join(words) + "\n"


def main(output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        data = os.environ.get("NLTK_DATA") or install_data(Path(folder) / "data")
        write_text(output, paragraphs(Path(data)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
