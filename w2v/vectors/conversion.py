"""From one file format to another."""

from w2v import files
from w2v.files import StrPath
from w2v.settings import as_switch
from w2v.vectors.io.formats import input_paths, output_paths
from w2v.vectors.io.reading import open_file, select


def convert(
    source: StrPath,
    target: StrPath,
    *,
    format: str | None = None,
    top: int | None = None,
    normalize: bool = False,
    vectors: str = "input",
    encoding: str = "utf-8",
) -> None:
    """Rewrite a vector or model file. A model stays whole if it goes unchanged to `.w2v`."""
    normalize = as_switch("normalize", normalize)
    files.check_outputs(output_paths(target, format), input_paths(source))
    found = open_file(source, top, encoding=encoding)[1]
    if top or normalize or vectors != "input":
        found = select(found, files.display_name(source), top, vectors)
        found = found.normalized() if normalize else found
    found.save(target, format)
