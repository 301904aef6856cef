"""The labels in a table's cells, as people save them: alone, listed, separated or as 0 and 1."""

import ast
import json
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache, partial

from w2v.classify.settings import MISSING, ClassifierConfig
from w2v.config.declarations import column_names
from w2v.runtime.errors import W2VError
from w2v.tables.cells import ListCell
from w2v.tokens import tidy

Names = Sequence[str] | None  # empty for a document that has no label; None if nobody has said

SPACES = r" \t\n\v\f\r\0"  # fastText's: a label's token may hold any other, such as U+00A0
spell_label = partial(unicodedata.normalize, "NFC")  # the tokenizer's other rules are for text

# A list or an object, as Python, NumPy or JSON prints one. NumPy's have no commas.
_VALUE = (
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d[\d.]*(?:e[-+]?\d+)?(?![\d.])|[Tt]rue|[Ff]alse"""
)
_NUMPY_TYPE = re.compile(rf"np\.\w+\(({_VALUE})\)")
_ITEM = rf"(?:{_VALUE})(?:[\s,]+|(?=.$))"
_LIST = re.compile(rf"\[\s*(?:{_ITEM})*\]|[({{](?=['\"])(?:{_ITEM})+[)}}]")
_OBJECT = re.compile(rf"\{{\s*(?:(?:{_VALUE})\s*:\s*(?:{_VALUE})[\s,]*)*\}}")
_ANSWERS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_CACHED = 1 << 14  # cells


def without_decimals(name: str) -> str:
    """pandas saves whole numbers as 1.0 once their column has a blank."""
    return name.partition(".")[0] if re.fullmatch(r"-?\d+\.0*", name) else name


class CellReader:
    """Reads one corpus's cells in order. A cell that is one of the `known` labels is just that."""

    def __init__(
        self, config: ClassifierConfig, token: re.Pattern[str], known: Container[str]
    ) -> None:
        self._token, self._known, self._separator = token, known, config.label_separator
        self._missing = {"", *(MISSING if config.missing is None else column_names(config.missing))}
        self._of_text = lru_cache(_CACHED)(self._parsed)
        self._names_in = lru_cache(_CACHED)(self._named)
        self._positions: int | None = None  # of its 0/1 vectors, or 0 if its lists are of names

    def of_cells(self, cells: Sequence[str]) -> list[Names]:
        values = [cell if isinstance(cell, ListCell) else self._of_text(cell) for cell in cells]
        if self._positions is None and (
            lists := [v for v in values if isinstance(v, ListCell) and v]
        ):
            self._positions = _vector_length([each.items for each in lists])
        return [self._of_list(v.items) if isinstance(v, ListCell) else v for v in values]

    def of_columns(self, names: list[str], columns: Sequence[list[str]]) -> list[Names]:
        """Each column is a label. A blank is 0, unless the whole row is blank."""
        names = [*map(spell_label, names)]
        return [
            None if self._missing.issuperset(row) else self._chosen(zip(names, row, strict=True))
            for row in zip(*columns, strict=True)
        ]

    def _parsed(self, cell: str) -> Names | ListCell:
        if cell in self._known:
            return [cell]
        if cell in self._missing:
            return None
        if self._separator != "none" and cell[0] in "[({":
            plain = _NUMPY_TYPE.sub(r"\1", cell)
            if _LIST.fullmatch(plain):
                return ListCell(_values(plain))
            if _OBJECT.fullmatch(plain):  # such as spaCy's `cats`
                values = _values(plain)
                return self._chosen(zip(map(spell_label, values[::2]), values[1::2], strict=True))
        if self._separator not in (None, "none") and cell[0] + cell[-1] in ("[]", "{}"):
            cell = cell[1:-1]  # Spark and PostgreSQL print a list's items with no quotes
        return self._names_in(cell) or None

    def _named(self, item: str) -> list[str]:
        if item in self._known:
            return [item]
        parts = [item] if self._separator in (None, "none") else item.split(self._separator)
        names = list[str]()
        for part in map(str.strip, parts):
            if self._token.match(part):
                names += (
                    self._token.sub(r"\1", each) for each in re.findall(f"[^{SPACES}]+", part)
                )
            elif part not in self._missing:
                names.append(without_decimals(tidy(part)))
        return [spell_label(name) for name in names if name]

    def _of_list(self, items: list[str]) -> Names:
        if not (self._positions and items):
            return [name for item in items for name in self._names_in(item)]
        if len(items) != self._positions:
            raise W2VError(
                f"the labels are vectors of {self._positions} numbers, 0 or 1, but one is "
                f"[{', '.join(items)[:80]}]"
            )
        return self._chosen((str(position), item) for position, item in enumerate(items))

    def _chosen(self, answers: Iterable[tuple[str, str]]) -> list[str]:
        """The labels that are more yes than no."""
        chosen = []
        for name, answer in answers:
            if (share := 0 if answer in self._missing else _share(answer)) is None:
                raise W2VError(
                    f"the label {name!r} must be 0 or 1, not {answer[:60]!r}. If that stands for "
                    "no answer, pass it as --missing."
                )
            chosen += [name] * (share >= 0.5)
        return chosen


def _values(printed: str) -> list[str]:
    return [_unquoted(each) if each[0] in "'\"" else each for each in re.findall(_VALUE, printed)]


def _unquoted(quoted: str) -> str:
    try:
        return str(json.loads(quoted) if quoted[0] == '"' else ast.literal_eval(quoted))
    except (ValueError, SyntaxError):
        return quoted[1:-1]


@lru_cache(_CACHED)
def _share(answer: str) -> float | None:
    """A yes or a no as a number from 0 to 1, or None if it is neither."""
    try:
        return number if 0 <= (number := float(answer)) <= 1 else None
    except ValueError:
        return _ANSWERS.get(answer.lower())


def _vector_length(lists: list[list[str]]) -> int:
    """That of lists that are all as long and all of 0 and 1; or 0, if they name their labels."""
    lengths = set(map(len, lists))
    are_answers = all(_share(item) is not None for items in lists for item in items)
    return max(lengths) if are_answers and len(lengths) == 1 and lengths != {1} else 0
