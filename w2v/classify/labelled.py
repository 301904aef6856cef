"""Documents with labels: fastText's lines, a table's rows, or (text, labels) pairs."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import accumulate, chain, islice
from typing import Any, NamedTuple

from w2v import files
from w2v.classify.settings import ClassifierConfig
from w2v.config.declarations import column_names
from w2v.config.reading import LAYOUT, Reading
from w2v.corpus import sources
from w2v.corpus.sources import unwrapped
from w2v.corpus.wrong_format import check_is_running_text
from w2v.files import StrPath, reading
from w2v.runtime.errors import SettingsError, W2VError
from w2v.tables import columns, frames
from w2v.tables.cells import ROWS_PER_BATCH, items_in, joined_texts, typed_batch
from w2v.tables.json_lines import looks_like_json
from w2v.tokens import tidy

LabelledSource = StrPath | Iterable[StrPath] | Iterable[tuple[Any, Any]] | frames.Frame

_SPACES = r" \t\n\v\f\r\0"  # fastText's: a label may hold any other, such as the no-break space
spell_label = partial(unicodedata.normalize, "NFC")  # the tokenizer's other rules are for text


class Labelled(NamedTuple):
    """Some documents. labels[i] is one of those of texts[owners[i]]."""

    texts: list[str]
    labels: list[str]
    owners: Sequence[int]


@cache
def label_pattern(prefix: str, known: tuple[str, ...] = ()) -> re.Pattern[str]:
    """A label's token: one that starts with the prefix, or one of those `known`.

    Its group is the label's name. It starts with plain text where it can, since `re` finds that
    many times faster than it would a look-behind.
    """
    prefix = re.escape(prefix)
    if not known:
        return re.compile(f"{prefix}(?<![^{_SPACES}]{prefix})([^{_SPACES}]*)")
    tokens = "|".join(map(re.escape, known))
    return re.compile(f"(?<![^{_SPACES}])({tokens}|{prefix}[^{_SPACES}]*)(?![^{_SPACES}])")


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
    rest = {"label": trained.label} if "text" in own else {"paragraphs": trained.paragraphs}
    return ClassifierConfig.from_options({"label_prefix": trained.label_prefix, **rest, **own})


def read_labelled(
    corpus: LabelledSource, config: ClassifierConfig, known: tuple[str, ...] = ()
) -> Iterator[Labelled]:
    """The documents in batches, with or without labels. Blank lines are left out.

    `known` are the labels of a fastText model with a prefix of its own, which it does not store.
    """
    resolved, pattern = sources.resolve(corpus), label_pattern(config.label_prefix, known)
    if tables := sources.tables_of(resolved):
        if config.text:
            return chain.from_iterable(_rows(table, config, pattern) for table in tables)
        if frames.is_frame(resolved):
            raise SettingsError("name the DataFrame's columns with text= and label=")
        return chain.from_iterable(_lines(path, config, pattern) for path in resolved)
    return _pairs((pair for pair in resolved if not isinstance(pair, tuple) or pair), pattern)


def _lines(path: StrPath, config: ClassifierConfig, pattern: re.Pattern[str]) -> Iterator[Labelled]:
    blocks = files.read_text(path, config.encoding, config.encoding_errors, reading.REMEDY)
    name, head, prefix = files.display_name(path), next(blocks, ""), config.label_prefix
    if not pattern.search(head) or looks_like_json(head):
        remedy = f"It has no {prefix} tokens. Name a table's columns with --text and --label."
        check_is_running_text(name, head, config.as_config(), remedy)
    if config.paragraphs and re.search(r"(?m)^{0}\S* .*\n{0}\S* ".format(re.escape(prefix)), head):
        raise W2VError(
            f"{name} has a labelled document on each line, and --paragraphs would join them. Pass "
            "--no-paragraphs."
        )
    blocks = (block.replace("\0", " ") for block in chain([head], blocks))
    for lines in files.split_lines(unwrapped(blocks) if config.paragraphs else blocks):
        if filled := list(filter(str.strip, lines)):
            pieces = pattern.split("\n".join(filled))
            texts, labels = pieces[::2], pieces[1::2]
            owners = list(accumulate([text.count("\n") for text in texts[:-1]]))
            if not all(labels):
                line = filled[owners[labels.index("")]]
                raise W2VError(f"{name}: {prefix} has no name after it, in {line[:60]!r}")
            yield Labelled("".join(texts).split("\n"), [*map(spell_label, labels)], owners)


def _rows(
    table: columns.Table, config: ClassifierConfig, pattern: re.Pattern[str]
) -> Iterator[Labelled]:
    wanted = [str(config.label), *column_names(config.text)]
    for _, (labels, *texts), _ in columns.read_columns(table, wanted, 0, config.layout):
        yield _with_cells(joined_texts(texts), labels, pattern)


def _pairs(pairs: Iterator[Any], pattern: re.Pattern[str]) -> Iterator[Labelled]:
    first = 1
    while batch := list(islice(pairs, ROWS_PER_BATCH)):
        if any(isinstance(pair, str) or len(pair) != 2 for pair in batch):
            raise SettingsError("each document must be a pair: its text, and a label or a list")
        places = range(first, first + len(batch))
        first, both = places.stop, zip(*batch, strict=True)
        texts, cells = typed_batch(places, both, ["text", "label"], "the corpus, pair").columns
        yield _with_cells(texts, cells, pattern)


def _with_cells(texts: list[str], cells: list[str], pattern: re.Pattern[str]) -> Labelled:
    """A cell is one label, unless it is a list or holds fastText's tokens."""
    labels, owners = list[str](), list[int]()
    for owner, cell in enumerate(cells):
        for item in items_in(cell):
            tokens = re.findall(f"[^{_SPACES}]+", item) if pattern.match(item) else [tidy(item)]
            names = list(filter(None, (pattern.sub(r"\1", token) for token in tokens)))
            labels += map(spell_label, names)
            owners += [owner] * len(names)
    return Labelled([pattern.sub("", text) for text in texts], labels, owners)
