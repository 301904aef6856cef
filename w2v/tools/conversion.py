"""From one file format to another."""

from w2v import files
from w2v.config.declarations import COMMON, SIZE, Setting, as_switch
from w2v.files import StrPath
from w2v.runtime.errors import SettingsError, W2VError
from w2v.vectors.formats import input_paths, output_format, output_paths, save_vectors
from w2v.word2vec.models.loading import as_word_model, open_file, select
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.words import WordModel


def convert(
    source: StrPath,
    target: StrPath,
    *,
    format: str | None = None,
    top: int | None = None,
    normalize: bool = False,
    vectors: str = "input",
    encoding: str = "utf-8",
    center: bool | None = None,
    max_size: int | str | None = None,
) -> None:
    """Rewrite a vector or model file. A model stays whole if it goes unchanged to `.w2v`.

    A model's vectors are those that `train` would write. `center=True` subtracts their mean, and
    `center=False` gives the rows as they were trained. A classifier in fastText's form also stays
    whole as `.ftz` or `.bin`, and any classifier can be made to fit in `max_size`, such as "2MB".
    """
    normalize = as_switch("normalize", normalize)
    center = None if center is None else as_switch("center", center)
    size = Setting(COMMON, None, SIZE, "").check("max_size", max_size)
    is_ftz = not format and files.plain_suffix(target) == ".ftz"  # which only a classifier can be
    files.check_outputs([target] if is_ftz else output_paths(target, format), input_paths(source))
    name = files.display_name(source)
    wanted, model = "any" if top else "model", None
    _, found = open_file(source, wanted, top=top, encoding=encoding, mmap=True)
    is_whole = not (top or normalize or center) and vectors == "input"
    if is_whole and isinstance(found, Model) and not isinstance(found, WordModel):
        from w2v.classify.shipping.resizing import save_within

        return save_within(found, target, format, size)
    if size:
        raise SettingsError(
            "--max-size is for a whole classifier. To keep fewer vectors, give --top."
        )
    if isinstance(found, Model):
        if center or isinstance(found, WordModel):
            found = as_word_model(found, "--center").for_export(
                center, output_format(target, format)
            )
        if not top and not normalize and vectors == "input":
            return Model.save(found, target, format)
        model = found
    elif center is not None:
        option = "--center" if center else "--no-center"
        raise W2VError(f"{name} holds only vectors; {option} needs a .w2v model")
    chosen = select(found, name, top, vectors)
    save_vectors(target, chosen.normalized() if normalize else chosen, format, model)
