"""Documents with labels: lines, a table's rows, files in folders, or (text, labels) pairs."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from w2v import files
from w2v.classify.label_cells import SPACES, CellReader, Names, spell_label
from w2v.classify.settings import ClassifierConfig
from w2v.config.declarations import column_names
from w2v.config.reading import LAYOUT, Reading
from w2v.corpus import sources
from w2v.corpus.sources import unwrapped
from w2v.corpus.wrong_format import check_is_running_text
from w2v.files import StrPath, reading
from w2v.runtime.errors import SettingsError, W2VError
from w2v.tables import columns, frames
from w2v.tables.cells import ROWS_PER_BATCH, ColumnOfObjects, joined_texts, typed_batch
from w2v.tables.json_lines import looks_like_json

LabelledSource = StrPath | Iterable[StrPath] | Iterable[tuple[Any, Any]] | frames.Frame
_FILES_PER_BATCH = 64


class Labelled(NamedTuple):
    """Some documents. labels[i] is one of those of texts[owners[i]]."""

    texts: list[str]
    labels: list[str]
    owners: Sequence[int]
    with_none: Sequence[int] = ()  # the texts that are said to have no label, as by `[]`
    untagged: Sequence[int] = ()  # and those that show none, where they could show several


@cache
def label_pattern(prefix: str, known: tuple[str, ...] = ()) -> re.Pattern[str]:
    """A label's token: one that starts with the prefix, or one of those `known`.

    Its group is the label's name. It starts with plain text where it can, since `re` finds that
    many times faster than it would a look-behind.
    """
    prefix = re.escape(prefix)
    if not known:
        return re.compile(f"{prefix}(?<![^{SPACES}]{prefix})([^{SPACES}]*)")
    tokens = "|".join(map(re.escape, known))
    return re.compile(f"(?<![^{SPACES}])({tokens}|{prefix}[^{SPACES}]*)(?![^{SPACES}])")


def reading_of(
    resolved: object, trained: ClassifierConfig, given: Mapping[str, Any]
) -> ClassifierConfig:
    """The settings for more documents: as `given`, and otherwise as in training."""
    layout = Reading(
        **trained.layout_for({k: given[k] for k in given.keys() & LAYOUT}, True)
    ).layout
    text, label = column_names(trained.text), column_names(trained.label)
    is_table = bool(given.keys() & {"text", "label"}) or any(
        sources.is_table(resolved, wanted, layout) for wanted in (text + label, text, label)
    )
    own = trained.layout_for(given, is_table)
    names = ("label", "missing") if "text" in own else ("paragraphs", "label_from")
    rest = {name: getattr(trained, name) for name in (*names, "label_prefix", "label_separator")}
    if rest.get("label_from") and _has_tokens(resolved, trained):
        del rest["label_from"]
    return ClassifierConfig.from_options(rest | own)


def _has_tokens(resolved: object, config: ClassifierConfig) -> bool:
    """Whether the first file starts with labels as fastText has them."""
    if not (paths := sources.paths_of(resolved)):
        return False
    head, paths[0] = reading.peek(paths[0])
    return bool(label_pattern(config.label_prefix).search(head.decode(config.encoding, "replace")))


def where_labels_are(config: ClassifierConfig) -> str:
    """The options that read labels, for a corpus in which none was found."""
    if config.text:
        return f"Every cell of --label {config.label} is empty or missing."
    return (
        f"Put {config.label_prefix}NAME on each line, or name another --label-prefix. If a line's "
        "first word is its label, pass --label-from first-word; with a folder for each label, "
        "--label-from folder. Name a table's columns with --text and --label."
    )


def read_labelled(
    corpus: LabelledSource,
    config: ClassifierConfig,
    known: Collection[str] = (),
    lacks_prefix: bool = False,
) -> Iterator[Labelled]:
    """The documents in batches, with or without labels. Blank lines are left out.

    `known` are a trained model's labels, which are never read as anything else. A fastText model
    with a prefix of its own does not store it, so its labels are whole tokens: it `lacks_prefix`.
    """
    resolved = sources.resolve(corpus)
    pattern = label_pattern(config.label_prefix, tuple(known) if lacks_prefix else ())
    cells = CellReader(config, pattern, known)
    if not (tables := sources.tables_of(resolved)):
        pairs = (pair for pair in resolved if not isinstance(pair, tuple) or pair)
        return _pairs(pairs, cells, pattern)
    if config.text:
        return chain.from_iterable(_rows(table, config, cells, pattern) for table in tables)
    if frames.is_frame(resolved):
        raise SettingsError("name the DataFrame's columns with text= and label=")
    if config.label_from == "folder":
        return _files(resolved, config, pattern)
    return chain.from_iterable(_lines(path, config, cells, pattern) for path in resolved)


def _lines(
    path: StrPath, config: ClassifierConfig, cells: CellReader, pattern: re.Pattern[str]
) -> Iterator[Labelled]:
    blocks = files.read_text(path, config.encoding, config.encoding_errors, reading.REMEDY)
    name, head, prefix = files.display_name(path), next(blocks, ""), config.label_prefix
    if not (config.label_from or pattern.search(head)) or looks_like_json(head):
        remedy = f"It has no {prefix} tokens. {where_labels_are(config)}"
        check_is_running_text(
            name, head, replace(config, tokenize="whitespace").as_config(), remedy
        )
    if config.paragraphs and re.search(r"(?m)^{0}\S* .*\n{0}\S* ".format(re.escape(prefix)), head):
        raise W2VError(
            f"{name} has a labelled document on each line, and --paragraphs would join them. Pass "
            "--no-paragraphs."
        )
    blocks = (block.replace("\0", " ") for block in chain([head], blocks))
    for lines in files.split_lines(unwrapped(blocks) if config.paragraphs else blocks):
        if not (filled := list(filter(str.strip, lines))):
            continue
        if config.label_from:
            firsts, texts, *_ = zip(*((*line.split(None, 1), "") for line in filled), strict=False)
            yield _labelled(texts, cells.of_cells(firsts), pattern)
        else:
            yield _with_tokens(filled, name, config, pattern)


def _with_tokens(
    lines: list[str], name: str, config: ClassifierConfig, pattern: re.Pattern[str]
) -> Labelled:
    pieces = pattern.split("\n".join(lines))
    texts, labels = pieces[::2], pieces[1::2]
    owners = list(accumulate([text.count("\n") for text in texts[:-1]]))
    if not all(labels):
        line = lines[owners[labels.index("")]]
        raise W2VError(f"{name}: {config.label_prefix} has no name after it, in {line[:60]!r}")
    if (separator := config.label_separator) not in (None, "none"):
        parts = [
            (o, p)
            for o, each in zip(owners, labels, strict=True)
            for p in each.split(separator)
            if p
        ]
        owners = [owner for owner, _ in parts]
        labels = [part.removeprefix(config.label_prefix) for _, part in parts]
    untagged = sorted(set(range(len(lines))).difference(owners))
    return Labelled("".join(texts).split("\n"), [*map(spell_label, labels)], owners, (), untagged)


def _files(
    paths: list[StrPath], config: ClassifierConfig, pattern: re.Pattern[str]
) -> Iterator[Labelled]:
    """A file that lies above the labels' folders, as a README does, has no label."""
    if "-" in paths:
        raise SettingsError("--label-from folder needs files, and stdin is in no folder")
    folders = [Path(os.path.abspath(path)).parent for path in paths]
    above = {parent for folder in set(folders) for parent in folder.parents}
    for first in range(0, len(paths), _FILES_PER_BATCH):
        some = slice(first, first + _FILES_PER_BATCH)
        texts = [
            "".join(files.read_text(path, config.encoding, config.encoding_errors, reading.REMEDY))
            for path in paths[some]
        ]
        names = [None if each in above else [spell_label(each.name)] for each in folders[some]]
        yield _labelled(texts, names, pattern)


def _rows(
    table: columns.Table, config: ClassifierConfig, cells: CellReader, pattern: re.Pattern[str]
) -> Iterator[Labelled]:
    names = column_names(config.label)
    wanted = [*map(ColumnOfObjects, names), *column_names(config.text)]
    for _, read in columns.read_columns(table, wanted, 0, config.layout):
        given, texts = read[: len(names)], joined_texts(read[len(names) :])
        labels = cells.of_columns(names, given) if len(names) > 1 else cells.of_cells(given[0])
        batch = _labelled(texts, labels, pattern)
        if config.label_separator not in (None, "none"):  # joining no labels leaves nothing
            batch = batch._replace(untagged=[row for row, cell in enumerate(given[0]) if not cell])
        yield batch


def _pairs(pairs: Iterator[Any], cells: CellReader, pattern: re.Pattern[str]) -> Iterator[Labelled]:
    first, wanted = 1, ["text", ColumnOfObjects("label")]
    while batch := list(islice(pairs, ROWS_PER_BATCH)):
        if any(isinstance(pair, str) or len(pair) != 2 for pair in batch):
            raise SettingsError("each document must be a pair: its text, and a label or a list")
        places = range(first, first + len(batch))
        first, both = places.stop, zip(*batch, strict=True)
        texts, given = typed_batch(places, both, wanted, "the corpus, pair").columns
        yield _labelled(texts, cells.of_cells(given), pattern)


def _labelled(texts: Iterable[str], names: Sequence[Names], pattern: re.Pattern[str]) -> Labelled:
    return Labelled(
        [pattern.sub("", text) for text in texts],
        [name for own in names for name in own or ()],
        [owner for owner, own in enumerate(names) for _ in own or ()],
        [owner for owner, own in enumerate(names) if own is not None and not own],
    )
