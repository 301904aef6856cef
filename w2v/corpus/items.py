"""Items in lines of text. Unlike a word, an item may hold spaces, and is never skipped as too long.

Other whitespace is made ASCII before tokens are counted, so the no-break space is free to stand
for the spaces within an item. One is also appended, which marks the token as an item.

A line's items are separated by tabs, if the file's first lines have any. Otherwise it is by commas
or semicolons, if as many lines have those as have only spaces; and else by spaces.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from w2v.runtime.progress import log
from w2v.tables.cells import ListCell
from w2v.tables.delimited import Cutter
from w2v.tokens import SEQUENCE_END

ITEM_SPACE = "\xa0"

_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons"}
_SAMPLED_CHARACTERS = 1 << 18


def protect(items: Iterable[str]) -> str:
    """The items as part of a line, each of which the token counter takes for one token."""
    return " ".join(item.replace(" ", ITEM_SPACE) + ITEM_SPACE for item in items)


def restore(raw_tokens: str) -> str:
    """Undo `protect` in tokens that are each ended by SEQUENCE_END."""
    return raw_tokens.replace(ITEM_SPACE + SEQUENCE_END, SEQUENCE_END).replace(ITEM_SPACE, " ")


def find_separator(head: str, given: str | None = None) -> str | None:
    """What separates the items in text that starts so; None for spaces.

    It is a tab, if any line has one. Otherwise it is the commoner of comma and semicolon, if at
    least as many lines have that as have only spaces. It is chosen once for a file, since a line of
    one item, such as `oat milk`, does not show it.
    """
    if given:
        return None if given in (" ", "none") else given
    lines = [line.strip() for line in head[:_SAMPLED_CHARACTERS].split("\n")]
    if any("\t" in line for line in lines):
        return "\t"
    # In `coffee,_ground` the comma belongs to a name whose spaces were written as _.
    having = {m: [line.count(m) > line.count(m + "_") for line in lines] for m in ",;"}
    mark = max(having, key=lambda each: sum(having[each]))
    spaced = sum(" " in line and not has for line, has in zip(lines, having[mark], strict=True))
    is_usual = sum(having[mark]) >= max(1, spaced)
    return mark if is_usual and not _is_within_items(mark, set(lines)) else None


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


def cut_items(
    batches: Iterable[list[str]], name: str, quote: str, mark: str | None = None
) -> Iterator[Sequence[str]]:
    """Each line as a list cell of its items, unless spaces separate them."""
    batches = iter(batches)
    head = next(filter(None, batches), [])
    mark = mark or find_separator("\n".join(x for x in head if not isinstance(x, ListCell)))
    if not mark:
        yield from chain([head], batches)
        return
    log.info(f"The items of {name} are separated by {_SEPARATORS.get(mark, mark)}")
    first = 1
    for lines in chain([head], batches):
        yield [_items(line, mark, quote, name, n) for n, line in enumerate(lines, first)]
        first += len(lines)


def _items(line: str, mark: str, quote: str, name: str, number: int) -> str:
    if isinstance(line, ListCell):
        return line
    if quote in line:
        cutter = Cutter([[line]], mark, 1, name, number, quote)
        return ListCell(cell for rows in cutter for row in rows.cells for cell in row)
    if " " in line or not line.isascii():
        return ListCell(line.split(mark))
    return line.replace(mark, " ")  # plain ids need no protection, and are much quicker without
