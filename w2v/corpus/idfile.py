"""The corpus as int32 ids in a temporary file, which has no name and so cannot be left behind."""

import mmap
import tempfile
import threading
import weakref
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from w2v.corpus.interning import LINE_END, translate
from w2v.files import StrPath
from w2v.runtime.errors import W2VError
from w2v.runtime.threads import map_in_order

Ids = NDArray[np.int32]

_ID_BYTES = 4
BLOCK_IDS = 1 << 18
_WORTH_RELEASING = 1 << 24  # bytes


class IdFile:
    """Word ids, with LINE_END after each line. Any number of threads may read it."""

    def __init__(self, folder: StrPath | None = None) -> None:
        self.folder = folder or None
        self.length = 0
        self._lock = threading.Lock()
        self._map: mmap.mmap | None = None
        try:
            self._file = tempfile.TemporaryFile(dir=self.folder)  # noqa: SIM115
        except OSError as error:
            raise self._failure(error) from error
        weakref.finalize(self, self._file.raw.close)  # with no flush, which a full disk would fail

    def _failure(self, error: OSError) -> W2VError:
        # Not every command has --temp-dir, but all follow TMPDIR unless that option is given.
        setting = "--temp-dir" if self.folder else "the environment variable TMPDIR"
        return W2VError(
            f"cannot keep the encoded corpus in {self.folder or tempfile.gettempdir()}: "
            f"{error.strerror}. Choose a folder with room for 4 bytes a token with {setting}."
        )

    def append(self, ids: Ids) -> None:
        self._write(self.length, ids)
        self.length += len(ids)

    def _write(self, place: int, ids: Ids) -> None:
        try:
            with self._lock:
                self._file.seek(place * _ID_BYTES)
                self._file.write(ids.data)
                self._file.flush()
        except OSError as error:
            raise self._failure(error) from error

    def read(self, start: int, stop: int) -> Ids:
        ids = np.empty(max(0, min(stop, self.length) - start), np.int32)
        with self._lock:
            self._file.seek(start * _ID_BYTES)
            self._file.readinto(ids.data)
        return ids

    def mapped(self) -> Ids:
        """All the ids, for compiled code. The file must not change afterwards."""
        self._map = self._map or mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
        return np.frombuffer(self._map, np.int32, self.length)

    def release(self) -> None:
        """Hand back the mapped pages, so that memory does not grow with the corpus."""
        if self._map and len(self._map) > _WORTH_RELEASING and hasattr(mmap, "MADV_DONTNEED"):
            self._map.madvise(mmap.MADV_DONTNEED)

    def blocks(self) -> Iterator[Ids]:
        return (self.read(start, start + BLOCK_IDS) for start in range(0, self.length, BLOCK_IDS))

    def overlapping_blocks(self) -> Iterator[tuple[int, Ids]]:
        """Blocks that begin with the last id of the one before, each with its place."""
        starts = range(0, max(1, self.length - 1), BLOCK_IDS)
        return ((start, self.read(start, start + BLOCK_IDS + 1)) for start in starts)

    def translate(self, starts: Ids, replacements: Ids, threads: int, squeeze: bool) -> "IdFile":
        """The ids with each i replaced by replacements[starts[i]:starts[i + 1]].

        `squeeze` drops empty lines. This file is used up: unless some id becomes several, it is
        overwritten in place.
        """

        def translate_block(start: int) -> Ids:
            ids, needed = self.read(start, start + BLOCK_IDS), BLOCK_IDS
            while True:
                out = np.empty(needed, np.int32)
                needed = translate(ids, starts, replacements, out, squeeze)
                if needed <= len(out):
                    return out[:needed]

        target = IdFile(self.folder) if (np.diff(starts) > 1).any() else self
        length, last = 0, LINE_END
        for ids in map_in_order(translate_block, range(0, self.length, BLOCK_IDS), threads):
            if squeeze and len(ids) and ids[0] == last == LINE_END:
                ids = ids[1:]
            if len(ids):
                target._write(length, ids)
                length, last = length + len(ids), ids[-1]
        target.length = length
        target._file.truncate(length * _ID_BYTES)
        return target
