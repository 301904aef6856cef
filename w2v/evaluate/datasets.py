"""Evaluation sets by name: the package's own, and public ones fetched once into the cache."""

import os
from pathlib import Path
from typing import NamedTuple

from w2v import files
from w2v.files import StrPath
from w2v.runtime.errors import W2VError
from w2v.runtime.progress import log

BUILT_IN = "builtin"
_WORD2VEC = (
    "https://raw.githubusercontent.com/tmikolov/word2vec/20c129af10659f7c50e86e3be406df663beff438/"
)
_GENSIM = (
    "https://raw.githubusercontent.com/piskvorky/gensim/"
    "37f90ec121eb7cd401448a947e80953e0c53ccdc/gensim/test/test_data/"
)


class PublicSet(NamedTuple):
    """Where to download an evaluation set, and the checksum that it must have."""

    url: str
    sha256: str


ANALOGY_SETS = {
    "google": PublicSet(
        _WORD2VEC + "questions-words.txt",
        "8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36",
    ),
    "google-phrases": PublicSet(
        _WORD2VEC + "questions-phrases.txt",
        "55cfc0894d0fe6cf974d106da3e09b5fb2fa6125b6ddc633d06e298dc5aa7901",
    ),
}
SIMILARITY_SETS = {
    "wordsim353": PublicSet(
        _GENSIM + "wordsim353.tsv",
        "f92a022fc2537793a15bc3a8c162ebcd74990e033a228bb6388cb71e4c0b1e1d",
    ),
    "simlex999": PublicSet(
        _GENSIM + "simlex999.txt",
        "d5e0501971478a511430ee880bd0121e94ac701ba86d90544d83e6d2ba3db05d",
    ),
}


def locate(name: StrPath, sets: dict[str, PublicSet]) -> StrPath:
    """The file that a path or a set's name means. A file of that name comes first."""
    if name == "-" or (os.path.exists(name) and not os.path.isdir(name)):
        return name
    if name == BUILT_IN and sets is ANALOGY_SETS:
        return Path(__file__).with_name("relations.txt")
    if isinstance(name, str) and name.lower() in sets:
        return _fetch(name, sets[name.lower()])
    if os.path.isdir(name) and sets is ANALOGY_SETS:
        return name
    raise W2VError(f"{name} is neither a file nor one of the named sets: {', '.join(sets)}")


def _fetch(name: str, source: PublicSet) -> str:
    import pooch

    folder = files.cache_folder() / "datasets"
    file_name = source.url.rpartition("/")[2]
    if not (folder / file_name).exists():
        log.info(f"Downloading {name} from {source.url}")
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(timeout=20)
    try:
        return pooch.retrieve(source.url, source.sha256, file_name, folder, downloader=downloader)
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if "hash" in str(error) else type(error).__name__
        raise W2VError(
            f"cannot download {name} ({cause}). If this machine is offline, get {source.url} "
            f"elsewhere, and give its path or put it in {folder}"
        ) from error
