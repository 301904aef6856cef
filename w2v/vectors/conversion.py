"""From one file format to another."""

from dataclasses import replace

from w2v import files
from w2v.errors import W2VError
from w2v.files import StrPath
from w2v.settings import as_switch
from w2v.vectors.io.formats import input_paths, output_paths
from w2v.vectors.io.reading import open_file, select
from w2v.vectors.model import BLEND, Model
from w2v.vectors.store import Vectors


def convert(
    source: StrPath,
    target: StrPath,
    *,
    format: str | None = None,
    top: int | None = None,
    normalize: bool = False,
    vectors: str = "input",
    encoding: str = "utf-8",
    center: bool = True,
) -> None:
    """Rewrite a vector or model file. A model stays whole if it goes unchanged to `.w2v`.

    With `center=False`, a model gives its rows as they were trained.
    """
    normalize, center = as_switch("normalize", normalize), as_switch("center", center)
    files.check_outputs(output_paths(target, format), input_paths(source))
    found = open_file(source, top, encoding=encoding)[1]
    found = found if center else _uncentred(found, files.display_name(source))
    if top or normalize or vectors != "input":
        found = select(found, files.display_name(source), top, vectors)
        found = found.normalized() if normalize else found
    found.save(target, format)


def _uncentred(found: Model | Vectors, name: str) -> Model:
    if not isinstance(found, Model):
        raise W2VError(f"{name} holds only vectors; --no-center needs a .w2v model")
    tables = {k: v for k, v in found.tables.items() if not k.startswith(("offset", "units", BLEND))}
    return replace(found, config=replace(found.config, center=False, preset=None), tables=tables)
