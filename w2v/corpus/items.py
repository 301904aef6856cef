"""Items in lines of text. Unlike a word, an item may hold spaces, and is never skipped as too long.

Other whitespace is made ASCII before tokens are counted, so the no-break space is free to stand
for the spaces within an item. One is also appended, which marks the token as an item.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from w2v.runtime.progress import log
from w2v.tables.cells import ListCell
from w2v.tables.delimited import Cutter
from w2v.tokens.spelling import SEQUENCE_END

ITEM_SPACE = "\xa0"

_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons"}  # in order of preference
_SAMPLED_CHARACTERS = 1 << 18


def protect(items: Iterable[str]) -> str:
    """The items as part of a line, each of which the token counter takes for one token."""
    return " ".join(item.replace(" ", ITEM_SPACE) + ITEM_SPACE for item in items)


def restore(raw_tokens: str) -> str:
    """Undo `protect` in tokens that are each ended by SEQUENCE_END."""
    return raw_tokens.replace(ITEM_SPACE + SEQUENCE_END, SEQUENCE_END).replace(ITEM_SPACE, " ")


def find_separator(head: str) -> str | None:
    """What separates the items in text that starts so; None for spaces.

    It is chosen once for a file, since a line of one item, such as `oat milk`, does not show it.
    """
    lines = {line.strip() for line in head[:_SAMPLED_CHARACTERS].split("\n")}
    spaced = sum(" " in line for line in lines)
    having = {
        # In `coffee,_ground` the comma belongs to a name whose spaces were written as _.
        mark: sum(line.count(mark) > line.count(mark + "_") for line in lines)
        for mark in _SEPARATORS
    }
    for mark in ("\t", max(",;", key=having.__getitem__)):
        if having[mark] and 3 * having[mark] >= spaced and not _is_within_items(mark, lines):
            return mark
    return None


def _is_within_items(mark: str, lines: set[str]) -> bool:
    """Whether the mark is part of items, as in `52.5,13.4 48.9,2.4`: true items repeat more."""
    pieces = [piece for line in lines for piece in line.split()]
    by_spaces = [piece for piece in pieces if mark in piece]
    by_mark = [piece for line in lines for piece in line.split(mark) if " " in piece.strip()]
    if not by_spaces or not by_mark:
        return False
    distinct = len(set(by_mark)) / len(by_mark)
    if len(by_spaces) < len(pieces) and distinct < 0.9:  # names of several words, which recur
        return False
    return 2 * len(set(by_spaces)) / len(by_spaces) < distinct


def cut_items(batches: Iterable[list[str]], name: str) -> Iterator[Sequence[str]]:
    """Each line as a list cell of its items, unless spaces separate them."""
    batches = iter(batches)
    head = next(filter(None, batches), [])
    mark = find_separator("\n".join(line for line in head if not isinstance(line, ListCell)))
    if not mark:
        yield from chain([head], batches)
        return
    log.info(f"The items of {name} are separated by {_SEPARATORS[mark]}")
    first = 1
    for lines in chain([head], batches):
        yield [_items(line, mark, name, number) for number, line in enumerate(lines, first)]
        first += len(lines)


def _items(line: str, mark: str, name: str, number: int) -> str:
    if isinstance(line, ListCell):
        return line
    if '"' in line:
        cutter = Cutter([[line]], mark, 1, name, number)
        return ListCell(cell for rows in cutter for row in rows.cells for cell in row)
    if " " in line or not line.isascii():
        return ListCell(line.split(mark))
    return line.replace(mark, " ")  # plain ids need no protection, and are much quicker without
