"""The part of `KeyedVectors` that reads and writes files."""

from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np

import w2v
from w2v.compat import notes
from w2v.compat.files import existing, open_file, write
from w2v.compat.pickled import pickled_attributes
from w2v.compat.refusals import require_defaults
from w2v.compat.storage import Storage, number_type

Self = TypeVar("Self", bound="SavedStorage")

# The attributes that a file holds as its words and arrays, or that follow from those.
_OWN = ("vector_size", "vectors", "norms", "index_to_key", "expandos")


class SavedStorage(Storage):
    def _notes(self, words: list[str], ignore: Collection[str]) -> notes.Notes:
        """What a file must hold beside `words` and their rows, to give these keys back."""
        is_usual = self.key_to_index == {key: row for row, key in enumerate(self.index_to_key)}
        skipped = [*_OWN, *ignore, *(["key_to_index"] if is_usual else [])]
        others = {name: values for name, values in self.expandos.items() if name != "count"}
        return notes.of_keys(self.index_to_key, words) | {
            "wv_attributes": notes.of_attributes(self, skipped),
            "vecattrs": notes.to_json(others, "expandos"),
        }

    def _restore(self, saved: notes.Notes, words: list[str]) -> None:
        self._take_keys(notes.keys_in(saved, words))
        vars(self).update(notes.attributes_in(saved.get("wv_attributes", {})))
        self.expandos |= notes.from_json(saved.get("vecattrs")) or {}

    def _restore_pickled(self, attributes: dict[str, Any]) -> None:
        self._take_keys(attributes.pop("index_to_key"))
        self.expandos |= attributes.pop("expandos")
        vars(self).update(attributes)

    def _take_keys(self, keys: list[Any]) -> None:
        if keys[: len(self)] != self.index_to_key:
            self.index_to_key = keys[: len(self)]
            self.key_to_index = {key: row for row, key in enumerate(self.index_to_key)}

    def save(
        self,
        fname_or_handle: Any,
        separately: Any = None,
        sep_limit: int = 0,
        ignore: Collection[str] = (),
        pickle_protocol: int = 0,
    ) -> None:
        """One `.w2v` file, whatever its name. The attributes in `ignore` are left out."""
        vectors = self._view()
        vectors.notes = self._notes(vectors.words, ignore)
        write(vectors, fname_or_handle, "w2v")

    @classmethod
    def load(cls: type[Self], fname: Any, mmap: str | None = None) -> Self:
        """What `save` wrote, here or in gensim; or any other file that w2v opens.

        With mmap="r" it stays mapped.
        """
        require_defaults(mmap=(mmap or "r", "r"))
        found = w2v.load_any(existing(fname), mmap=bool(mmap))
        source, saved = found.vectors if isinstance(found, w2v.Model) else found, found.notes
        held = cls._of(source)
        if pickled := pickled_attributes(fname, found):
            held._restore_pickled(pickled.of_vectors)
        else:
            held._restore(saved, [*source.words, *saved.get("later_words", ())])
        if mmap or not source.compose or source.notes:  # fastText's are composed on demand
            held.vectors = source.matrix if mmap else source.matrix.copy()
        return held

    def save_word2vec_format(
        self,
        fname: Any,
        fvocab: Any = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word2vec's text or binary format, the most frequent key first."""
        require_defaults(
            total_vec=(total_vec or len(self), len(self)),
            write_header=(write_header or not binary, True),
            append=(append, False),
            sort_attr=(sort_attr, "count"),
        )
        whole = self._view()
        counts = np.zeros(len(whole), np.int64) if whole.counts is None else whole.counts
        order = np.argsort(-counts, kind="stable")
        order = order[[self.index_to_key[row] in self.key_to_index for row in order]]  # not free
        words = [prefix + whole.words[row] for row in order.tolist()]
        layout = "binary" if binary else "text" if write_header else "glove"
        write(w2v.Vectors(words, whole.matrix[order]), fname, layout)
        if fvocab is not None:
            with open_file(fvocab, "wt", encoding="utf-8") as file:
                file.writelines(map("{} {}\n".format, words, counts[order]))

    @classmethod
    def load_word2vec_format(
        cls: type[Self],
        fname: Any,
        fvocab: Any = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: Any = np.float32,
        no_header: bool = False,
    ) -> Self:
        """Read a vector file. `binary` and `no_header` are ignored, since the content tells."""
        top = int(limit) if limit else None
        source = w2v.load(existing(fname), top=top, encoding=encoding, errors=unicode_errors)
        held = cls._of(source) if source.compose else cls(source.dim)
        held._hold(source)
        held.vectors = np.require(source.matrix, number_type(datatype), "W")
        if fvocab is not None:
            with open_file(fvocab, "rb") as file:
                entries = [line.rsplit(None, 1) for line in file if line.strip()]
            for key, count in reversed(entries):  # of two equal keys the first wins, as its row did
                if (word := key.decode("utf-8", unicode_errors)) in held.key_to_index:
                    held.set_vecattr(word, "count", int(count))
        return held

    def intersect_word2vec_format(
        self, fname: Any, lockf: float = 0.0, *more: Any, **reading: Any
    ) -> None:
        """Take from a file the vectors of the keys that it shares with these. At 0 they freeze."""
        other = SavedStorage.load_word2vec_format(fname, None, *more, **reading)
        if other.vector_size != self.vector_size:
            raise ValueError(f"{fname} has vector_size {other.vector_size}, not {self.vector_size}")
        shared = [key for key in self.index_to_key if key in other.key_to_index]
        self[shared] = [other[key] for key in shared]
        self.vectors_lockf = np.resize(self.vectors_lockf, len(self))
        self.vectors_lockf[[self.key_to_index[key] for key in shared]] = lockf
