"""The settings that say how text is read, which every kind of model has."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from w2v.config import declarations as kinds
from w2v.config.declarations import SWITCH, TEXT, Columns, Need, choice, flag, setting
from w2v.runtime.errors import SettingsError
from w2v.tables.cells import Layout
from w2v.tokens import RULES, Tokenizer

ENCODING = ("encoding", "encoding_errors")
DIALECT = ("header", "delimiter", "quote")
LAYOUT = ("text", *DIALECT, *ENCODING)  # of a file; they say nothing of the model
READING = ("tokenize", "lowercase", "paragraphs", *LAYOUT)

_CELLS = "--text, --group-by or --items"
_TABLE = Need(lambda config: config.header or config.has_columns, "--text or --group-by")
_DELIMITED = Need(lambda c: c.delimiter == "none" or c.text or c.has_items, _CELLS)
_QUOTED = Need(lambda config: config.text or config.has_items, _CELLS)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What `Config` and a classifier's settings share."""

    tokenize: str = setting(
        TEXT,
        "whitespace",
        choice(("whitespace", "words", "wordpunct")),
        "`words` drops punctuation, and `wordpunct` makes a token of each symbol.",
    )
    lowercase: bool = setting(TEXT, False, SWITCH, "Lower-case the text.")
    paragraphs: bool | None = setting(
        TEXT, None, SWITCH, "A blank line ends a sequence, and a single line break is a space."
    )
    text: Columns | None = setting(
        TEXT, None, kinds.COLUMNS, "Text column of a CSV, TSV, JSON Lines or Parquet; repeatable."
    )
    header: bool = setting(
        TEXT, True, SWITCH, "Without a header, a table's columns are 1, 2...", need=_TABLE
    )
    delimiter: str | None = setting(
        TEXT,
        None,
        kinds.DELIMITER,
        "What separates cells or items, such as ; or tab. With none, the input is running text.",
        "detected",
        need=_DELIMITED,
    )
    quote: str = setting(TEXT, '"', kinds.QUOTE, "What quotes a cell, or none.", need=_QUOTED)
    encoding: str = setting(TEXT, "utf-8", kinds.CODEC, "Character encoding of the text.")
    encoding_errors: str = setting(
        TEXT, "strict", choice(("strict", "replace")), "Refuse invalid bytes, or replace them."
    )
    rules: int = RULES  # the version of the normalisation rules; no option, but stored models vary

    def __post_init__(self) -> None:
        kinds.standardise(self)

    @property
    def layout(self) -> Layout:
        return Layout._make(getattr(self, name) for name in Layout._fields)

    def layout_for(self, given: Mapping[str, Any], is_table: bool) -> dict[str, Any]:
        """How to read other input: as `given`, and otherwise as the corpus was read."""
        own = {name: getattr(self, name) for name in ENCODING}
        if text := given.get("text", self.text if is_table else None):
            has_names = not all(map(str.isdecimal, kinds.column_names(Reading(text=text).text)))
            own |= {"text": text, "header": self.header or has_names}
            own |= {"delimiter": self.delimiter, "quote": self.quote} if self.text else {}
        elif self.delimiter == "none":
            own["delimiter"] = "none"
        return own | dict(given)

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer.named(self.tokenize, self.lowercase, None, self.rules)

    @property
    def has_columns(self) -> bool:
        return bool(self.text)

    @property
    def has_items(self) -> bool:
        return False

    def for_display(self) -> dict[str, Any]:
        return asdict(self)

    def refuse_without_effect(self, given: Mapping[str, Any]) -> None:
        """Refuse a setting that was `given`, and lacks what its declaration says it needs."""
        if self.delimiter == "none" and self.has_columns:
            raise SettingsError("--delimiter none is for running text, which has no columns")
        if self.delimiter == self.quote != "none":
            raise SettingsError("--delimiter and --quote must differ")
        for name, declaration in kinds.declared(self).items():
            need = declaration.need
            if need and given.get(name) is not None and not need.is_met(self):
                spelt = f"no_{name}" if declaration.default is True else name
                raise SettingsError(f"{flag(spelt)} needs {need.what}")
