"""The part of `Word2Vec` and `FastText` that reads and writes files."""

from collections.abc import Collection
from typing import Any, ClassVar, TypeVar

import w2v
from w2v.compat import notes
from w2v.compat.arguments import attributes_for
from w2v.compat.files import write
from w2v.compat.pickled import load_saved
from w2v.compat.refusals import Partial, Unsupported
from w2v.compat.training import current_model
from w2v.compat.vocabulary import training_words
from w2v.word2vec.models.parts import with_parts, without

Self = TypeVar("Self", bound="SavedModel")

_NOT_SAVED = ("wv", "_trained", "_online", "hashfxn")  # gensim 4 never calls the last


class SavedModel(Partial):
    _classes: ClassVar[dict[str, Any]] = {}  # Word2Vec and FastText, by name

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("w2v."):
            SavedModel._classes[cls.__name__] = cls

    def save(
        self,
        fname_or_handle: Any,
        separately: Any = None,
        sep_limit: int = 0,
        ignore: Collection[str] = (),
        pickle_protocol: int = 0,
    ) -> None:
        """One `.w2v` file, whatever its name, which every w2v command opens.

        The attributes in `ignore` are left out.
        """
        vectors = self.wv._view()
        model = current_model(self)
        words = training_words(self.wv.index_to_key) if model else vectors.words
        trained = len(model.words) if model else len(vectors)  # any later words have no weights yet
        later_counts = self.wv._counts[trained:].tolist()
        saved = model or vectors
        saved.notes = {
            "class": "FastText" if isinstance(self, self._classes["FastText"]) else "Word2Vec",
            "attributes": notes.of_attributes(self, (*_NOT_SAVED, *ignore)),
            **self.wv._notes(words, ignore),
            "later_words": dict(zip(words[trained:], later_counts, strict=False)),
        }
        if model and trained < len(vectors):
            model.parts = with_parts(model.parts, later_rows=vectors.matrix[trained:])
        write(saved, fname_or_handle, "w2v")

    @classmethod
    def load(cls: type[Self], fname: Any, mmap: str | None = None) -> Self:
        """A model that `save` wrote, here or in gensim. With mmap="r" it stays memory-mapped."""
        saved, pickled = load_saved(fname, mmap)
        if not isinstance(saved, w2v.WordModel | w2v.Vectors):
            raise Unsupported(f"{fname} is a classifier; use w2v.compat.fasttext.load_model")
        if pickled and "sg" in pickled.of_model:
            hashing = {n: pickled.of_vectors.get(n) for n in ("min_n", "max_n", "bucket")}
            attributes = {n: size for n, size in hashing.items() if size is not None}
            loaded = cls._of(saved, attributes | pickled.of_model)
            loaded.wv._restore_pickled(pickled.of_vectors)
        elif "class" in saved.notes:
            loaded = cls._of(saved, notes.attributes_in(saved.notes["attributes"]))
            wv, later = loaded.wv, saved.notes["later_words"]
            if isinstance(saved, w2v.WordModel):
                wv.add_vectors(list(later), saved.parts.get("later_rows", ()))
                saved.parts = without(saved.parts, "later_rows")
                wv._counts[len(saved.words) :] = list(later.values())
            wv._restore(saved.notes, wv.index_to_key)
        elif isinstance(saved, w2v.WordModel) and (alike := attributes_for(saved)):
            loaded = cls._of(saved, alike)
        else:
            raise Unsupported(f"{fname} is no model that gensim could have; use KeyedVectors.load")
        return loaded

    @classmethod
    def _of(
        cls: type[Self], saved: w2v.WordModel | w2v.Vectors, attributes: dict[str, Any]
    ) -> Self:
        """As in gensim, a subclass's own `__init__` is not run."""
        fasttext = cls._classes["FastText"]
        base = cls._classes["FastText" if "min_n" in attributes else "Word2Vec"]
        loaded: Any = object.__new__(cls if issubclass(cls, base) else base)
        (fasttext if isinstance(loaded, fasttext) else base).__init__(loaded)
        vectors = saved.vectors if isinstance(saved, w2v.WordModel) else saved
        vars(loaded).update(attributes, vector_size=vectors.dim)
        loaded.wv = loaded._new_vectors()
        loaded.wv._hold(vectors)
        if isinstance(saved, w2v.WordModel):
            loaded._trained = saved
            loaded.wv._take_vectors(saved)
        return loaded
