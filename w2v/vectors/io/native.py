"""Writing a `.w2v` file. docs/formats.md has the layout."""

from collections.abc import Mapping

from w2v import files
from w2v.files import StrPath
from w2v.files.container import Array, Header, write_container


def write_native(
    path: StrPath,
    header: Header,
    arrays: Mapping[str, Array],
    notes: Header,
    is_checkpoint: bool = False,
) -> None:
    """`header` may list, as `needs`, the features that a reader must understand."""
    own_run = path if is_checkpoint else None
    with files.write_together([path], durable=is_checkpoint, own_run=own_run) as (file,):
        write_container(file, {"needs": [], **header} | ({"notes": notes} if notes else {}), arrays)
