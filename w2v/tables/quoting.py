"""Quotes in the tab-separated rows that w2v prints.

A CSV reader takes a quote at the start of a cell to open a quoted cell, and reads on through tabs
and lines to the next. So such a cell is quoted as CSV does it. Others stay bare, for `cut`.
"""


def quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text


def unquote(cell: str) -> str:
    """The text that `quote` made this cell of. A cell that it cannot have made is unchanged."""
    text = cell[1:-1].replace('""', '"')
    return text if cell.startswith('"') and quote(text) == cell else cell
