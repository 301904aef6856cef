"""Documents with labels: fastText's lines, a table's rows, or (text, labels) pairs."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, islice
from typing import Any, NamedTuple

from w2v import files
from w2v.config.classifying import LABEL_PREFIX, ClassifierConfig
from w2v.config.declarations import column_names
from w2v.corpus import sources
from w2v.corpus.misreading import check_is_running_text
from w2v.corpus.paragraphs import unwrapped
from w2v.files import StrPath, reading
from w2v.runtime.errors import SettingsError, W2VError
from w2v.tables import columns, frames
from w2v.tables.cells import ROWS_PER_BATCH, items_in, joined_texts, typed_batch
from w2v.tokens.spelling import tidy

LabelledSource = StrPath | Iterable[StrPath] | Iterable[tuple[Any, Any]] | frames.Frame

# It starts with plain text, which `re` finds many times faster than it would a look-behind.
_LABEL = rf"{LABEL_PREFIX}(?<!\S{LABEL_PREFIX})(\S*)"
_LINES_OF_DOCUMENTS = re.compile(rf"(?m)^{LABEL_PREFIX}\S* .*\n{LABEL_PREFIX}\S* ")
_split_at_labels = re.compile(_LABEL).split

spell_label = partial(
    unicodedata.normalize, "NFC"
)  # the tokenizer's other rules are not for labels


class Labelled(NamedTuple):
    """Some documents. labels[i] is one of those of texts[owners[i]]."""

    texts: list[str]
    labels: list[str]
    owners: Sequence[int]


def without_labels(text: str, flags: int = 0) -> str:
    """`flags` may say which characters are spaces."""
    return re.sub(_LABEL, "", text, flags=flags) if LABEL_PREFIX in text else text


def read_labelled(corpus: LabelledSource, config: ClassifierConfig) -> Iterator[Labelled]:
    """The documents in batches, with or without labels. Blank lines are left out."""
    resolved = sources.resolve(corpus)
    if tables := sources.tables_of(resolved):
        if config.text:
            return chain.from_iterable(_rows(table, config) for table in tables)
        if frames.is_frame(resolved):
            raise SettingsError("name the DataFrame's columns with text= and label=")
        return chain.from_iterable(_lines(path, config) for path in resolved)
    return _pairs(pair for pair in resolved if not isinstance(pair, tuple) or pair)


def _lines(path: StrPath, config: ClassifierConfig) -> Iterator[Labelled]:
    blocks = files.read_text(path, config.encoding, config.encoding_errors, reading.REMEDY)
    head = next(blocks, "")
    if LABEL_PREFIX not in head:
        _refuse_a_table(path, head, config)
    if config.paragraphs and _LINES_OF_DOCUMENTS.search(head):
        raise W2VError(
            f"{files.display_name(path)} has a labelled document on each line, and --paragraphs "
            "would join them. Pass --no-paragraphs."
        )
    blocks = chain([head], blocks)
    for lines in files.split_lines(unwrapped(blocks) if config.paragraphs else blocks):
        if filled := list(filter(str.strip, lines)):
            pieces = _split_at_labels("\n".join(filled))
            texts, labels = pieces[::2], pieces[1::2]
            owners = list(accumulate([text.count("\n") for text in texts[:-1]]))
            if not all(labels):
                raise W2VError(
                    f"{files.display_name(path)}: {LABEL_PREFIX} has no name after it, in "
                    f"{filled[owners[labels.index('')]][:60]!r}"
                )
            yield Labelled("".join(texts).split("\n"), [*map(spell_label, labels)], owners)


def _refuse_a_table(path: StrPath, head: str, config: ClassifierConfig) -> None:
    remedy = f"has no {LABEL_PREFIX} tokens. For a table, name its columns with --text and --label."
    try:
        check_is_running_text(path, head, config)
    except W2VError:
        raise W2VError(f"{files.display_name(path)} {remedy}") from None


def _rows(table: columns.Table, config: ClassifierConfig) -> Iterator[Labelled]:
    wanted = [str(config.label), *column_names(config.text)]
    for _, (labels, *texts) in columns.read_columns(table, wanted, 0, config):
        yield _with_cells(joined_texts(texts), labels)


def _pairs(pairs: Iterator[Any]) -> Iterator[Labelled]:
    first = 1
    while batch := list(islice(pairs, ROWS_PER_BATCH)):
        if any(isinstance(pair, str) or len(pair) != 2 for pair in batch):
            raise SettingsError("each document must be a pair: its text, and a label or a list")
        places = range(first, first + len(batch))
        first, both = places.stop, zip(*batch, strict=True)
        yield _with_cells(*typed_batch(places, both, ["text", "label"], "the corpus, pair").columns)


def _with_cells(texts: list[str], cells: list[str]) -> Labelled:
    """A cell is one label, unless it is a list or holds fastText's tokens."""
    labels, owners = list[str](), list[int]()
    for owner, cell in enumerate(cells):
        for item in items_in(cell):
            names = item.split() if item.startswith(LABEL_PREFIX) else [tidy(item)]
            names = list(filter(None, (name.removeprefix(LABEL_PREFIX) for name in names)))
            labels += map(spell_label, names)
            owners += [owner] * len(names)
    return Labelled(list(map(without_labels, texts)), labels, owners)
