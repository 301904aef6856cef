"""The corpus as int32 ids in a temporary file, which has no name and so cannot be left behind."""

import os
import tempfile
import weakref
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from w2v.errors import W2VError
from w2v.files import StrPath
from w2v.kernels.interning import LINE_END, translate
from w2v.parallel import map_in_order

Ids = NDArray[np.int32]

_ID_BYTES = 4
BLOCK_IDS = 1 << 18


class IdFile:
    """Word ids, with LINE_END after each line. Any number of threads may read it."""

    def __init__(self, folder: StrPath | None = None) -> None:
        self.folder = folder or tempfile.gettempdir()
        self.length = 0
        try:
            self._file = tempfile.TemporaryFile(buffering=0, dir=self.folder)  # noqa: SIM115
        except OSError as error:
            raise self._failure(error) from error
        weakref.finalize(self, self._file.close)

    def _failure(self, error: OSError) -> W2VError:
        return W2VError(
            f"cannot keep the encoded corpus in {self.folder}: {error.strerror}. "
            "Choose a folder with room for 4 bytes a token with --temp-dir."
        )

    def append(self, ids: Ids) -> None:
        self._write(self.length, ids)
        self.length += len(ids)

    def _write(self, place: int, ids: Ids) -> None:
        data, written = ids.view(np.uint8).data, 0
        try:
            while written < len(data):
                written += os.pwrite(
                    self._file.fileno(), data[written:], place * _ID_BYTES + written
                )
        except OSError as error:
            raise self._failure(error) from error

    def read(self, start: int, stop: int) -> Ids:
        count = min(stop, self.length) - start
        data = os.pread(self._file.fileno(), count * _ID_BYTES, start * _ID_BYTES)
        return np.frombuffer(data, np.int32)

    def blocks(self) -> Iterator[Ids]:
        return (self.read(start, start + BLOCK_IDS) for start in range(0, self.length, BLOCK_IDS))

    def overlapping_blocks(self) -> Iterator[tuple[int, Ids]]:
        """Blocks that begin with the last id of the one before, each with its place."""
        starts = range(0, max(1, self.length - 1), BLOCK_IDS)
        return ((start, self.read(start, start + BLOCK_IDS + 1)) for start in starts)

    def translate(self, starts: Ids, replacements: Ids, threads: int) -> "IdFile":
        """The ids with each i replaced by replacements[starts[i]:starts[i + 1]], less empty lines.

        This file is used up: unless some id becomes several, it is overwritten in place.
        """

        def translate_block(start: int) -> Ids:
            ids, needed = self.read(start, start + BLOCK_IDS), BLOCK_IDS
            while True:
                out = np.empty(needed, np.int32)
                needed = translate(ids, starts, replacements, out)
                if needed <= len(out):
                    return out[:needed]

        target = IdFile(self.folder) if (np.diff(starts) > 1).any() else self
        length, last = 0, LINE_END
        for ids in map_in_order(translate_block, range(0, self.length, BLOCK_IDS), threads):
            if len(ids) and ids[0] == last == LINE_END:
                ids = ids[1:]
            if len(ids):
                target._write(length, ids)
                length, last = length + len(ids), ids[-1]
        target.length = length
        target._file.truncate(length * _ID_BYTES)
        return target
