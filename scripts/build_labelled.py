"""Build the classifiers' benchmark sets: python scripts/build_labelled.py FOLDER

Each is NAME.train and NAME.test, in fastText's lines: shuffled, and but for the raw ones,
lower-cased and with punctuation split off.
They come from NLTK's data, as in build_prose.py, and the labels are their publishers'.
"""

import os
import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from build_prose import install_data

Document = tuple[list[str], str, bool | None]  # labels, text, and whether it is for the test
TEST_ONE_IN = 5


def read(path: Path) -> str:
    return path.read_text("latin-1")


def reuters(data: Path) -> Iterator[Document]:
    """News by its topics, of which it may have several: Reuters-21578, in the ModApte split."""
    for name, *labels in map(str.split, read(data / "reuters/cats.txt").splitlines()):
        yield labels, read(data / "reuters" / name), name.startswith("test")


def questions(data: Path) -> Iterator[Document]:
    """TREC's questions by their type of answer (Li and Roth)."""
    for part in ("train", "test"):
        for line in read(data / f"qc/{part}.txt").splitlines():
            label, text = line.split(" ", 1)
            yield [label], text, part == "test"


def reviews(data: Path) -> Iterator[Document]:
    """Whole film reviews, for or against (Pang and Lee)."""
    for path in sorted(data.glob("movie_reviews/*/*.txt")):
        yield [path.parent.name], read(path), None


def sentences(data: Path) -> Iterator[Document]:
    """Single sentences of film reviews, for or against (Pang and Lee)."""
    for label in ("neg", "pos"):
        for line in read(data / f"sentence_polarity/rt-polarity.{label}").split("\n"):
            yield [label], line, None


def languages(data: Path) -> Iterator[Document]:
    """Paragraphs of the Universal Declaration of Human Rights, by their language."""
    for path in sorted(data.glob("udhr2/*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if len(line) > 40:
                yield [path.stem], line, None


def chat(data: Path) -> Iterator[Document]:
    """Raw posts from chat rooms, by their dialogue act (Forsyth and Martell)."""
    for path in sorted(data.glob("nps_chat/*.xml")):
        for post in ElementTree.parse(path).iter("Post"):
            yield [post.attrib["class"]], post.text or "", None


def blogs(data: Path) -> Iterator[Document]:
    """Raw sentences of Japanese blogs, which have no spaces, by topic (Kyoto University, NTT)."""
    for path in sorted(data.glob("knbc/corpus2/*.tsv")):
        for line in path.read_text("euc-jp", "replace").splitlines():
            yield [path.stem], line.split("\t")[1], None


def _nouns(data: Path) -> Iterator[tuple[str, list[str], str]]:
    """WordNet's nouns: each one's broad class, its hypernyms, and its words and definition."""
    for line in read(data / "wordnet/data.noun").splitlines():
        if line[0].isdigit():
            head, definition = line.split("|", 1)
            fields = head.split()
            words = " ".join(fields[4 : 4 + 2 * int(fields[3], 16) : 2]).replace("_", " ")
            yield fields[1], re.findall(r" @i? (\d+)", head), f"{words} {definition}"


def classes(data: Path) -> Iterator[Document]:
    """WordNet's nouns by their broad class, such as food or feeling."""
    return (([kind], text, None) for kind, _, text in _nouns(data))


def hypernyms(data: Path, labels: int = 10_000) -> Iterator[Document]:
    """WordNet's nouns by what each is a kind of, for the commonest such hypernyms."""
    nouns = [(above[0], text) for _, above, text in _nouns(data) if above]
    kept = dict(Counter(label for label, _ in nouns).most_common(labels))
    return (([label], text, None) for label, text in nouns if label in kept)


RAW = (chat, blogs)


def write_set(folder: Path, name: str, documents: list[Document], is_raw: bool) -> None:
    random.Random(0).shuffle(documents)
    parts: dict[str, list[str]] = {"train": [], "test": []}
    for number, (labels, text, is_test) in enumerate(documents):
        tokens = (text if is_raw else re.sub(r"([!-/:-@\[-`{-~])", r" \1 ", text.lower())).split()
        part = "test" if (number % TEST_ONE_IN == 0 if is_test is None else is_test) else "train"
        if tokens:
            parts[part].append(" ".join([*(f"__label__{label}" for label in labels), *tokens]))
    for part, lines in parts.items():
        (folder / f"{name}.{part}").write_text("".join(line + "\n" for line in lines), "utf-8")


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(os.environ.get("NLTK_DATA") or install_data(Path(scratch) / "data"))
        folder.mkdir(parents=True, exist_ok=True)
        for build in (reuters, questions, reviews, sentences, languages, classes, hypernyms, *RAW):
            write_set(folder, build.__name__, list(build(data / "corpora")), build in RAW)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
