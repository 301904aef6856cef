"""Training copies of the weights apart and merging them in rounds: --deterministic and --mpi.

In a round each worker trains one chunk. Then the rows that are due are merged. A busy row is due
every round, and a quiet one every 2, 4, 8... rounds, when it has gathered as many updates. So a
merge costs in proportion to the rows trained, and every rank knows which rows without asking.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from w2v.corpus.reader import Corpus
from w2v.kernels.merging import APPLY, COLLECT, merge_rows
from w2v.kernels.rows import Matrix, Rows, Weights, row_stride
from w2v.training.chunks import Chunk
from w2v.training.network import Network
from w2v.training.transport import Transport
from w2v.training.worker import Totals, Worker

_MERGE_AFTER = 48  # expected updates of a row, over all the replicas
_LONGEST_PERIOD = 1 << 12
_ROWS_PER_MESSAGE = 1 << 15


class MergeSchedule:
    """When each row of a matrix is due."""

    def __init__(self, updates: NDArray[np.float64], replicas: int) -> None:
        """`updates` are each row's, expected in one round from all the replicas."""
        wait = np.clip(_MERGE_AFTER / np.maximum(updates, 1e-30), 1, _LONGEST_PERIOD)
        periods = 2 ** np.log2(wait).astype(np.int64)
        self._tiers = [(p, np.flatnonzero(periods == p)) for p in np.unique(periods).tolist()]
        self.updates_apart = (updates * periods / replicas).astype(np.float32)
        self.rows_per_round = float((1 / periods).sum())

    def due(self, round: int | None) -> NDArray[np.intp]:
        """A tier's rows take turns, which evens out the rounds. With no round, all are due."""
        if round is None:
            return np.arange(len(self.updates_apart))
        turns = ((period, round % period, rows) for period, rows in self._tiers)
        return np.concatenate([r[len(r) * t // p : len(r) * (t + 1) // p] for p, t, r in turns])


class ReplicaTeam:
    """`weights` holds the merged state. Deterministic threads each have a replica; others share."""

    def __init__(
        self,
        network: Network,
        weights: Weights,
        corpus: Corpus,
        size: int,
        transport: Transport,
        unmerged: Weights,
    ) -> None:
        config = network.config
        self._weights, self._transport, self._threads = weights, transport, config.threads or 1
        self._keeps_replicas = config.deterministic or self._threads == 1
        own = self._threads if config.deterministic else 1
        self._replicas = [
            network.adopt(
                {name: unmerged.get(f"replica{number}/{name}", weights[name]) for name in weights}
            )
            for number in range(transport.rank * own, (transport.rank + 1) * own)
        ]
        self._workers = [
            Worker(network, self._replicas[thread % own], corpus, size)
            for thread in range(self._threads)
        ]
        self._workers[0].compile()
        self._width = self._threads * transport.size  # chunks in a round
        windows = self._width * size * network.kept_share
        self._schedules = {
            name: MergeSchedule(visits * windows, own * transport.size)
            for name, visits in network.visits().items()
        }

    @property
    def bytes_per_round(self) -> float:
        """The size of the sums that each rank adds to the others'."""
        sizes = {name: row_stride(matrix.shape[1]) + 4 for name, matrix in self._weights.items()}
        return sum(
            sizes[name] * schedule.rows_per_round for name, schedule in self._schedules.items()
        )

    def run(
        self, chunks: Sequence[Chunk], first: int, pause: Callable[[], bool]
    ) -> Iterator[Totals]:
        """Train chunks[first:], or stop between rounds once `pause()` on any rank."""
        with ThreadPoolExecutor(self._threads) as pool:
            for start in range(first, len(chunks), self._width):
                own = chunks[start : start + self._width][
                    self._transport.rank :: self._transport.size
                ]
                done = Totals().plus(*pool.map(Worker.run, self._workers, own))
                totals, pauses = zip(*self._transport.collect((done, pause())), strict=True)
                settles = start + self._width >= len(chunks) or (
                    any(pauses) and not self._keeps_replicas
                )
                self._merge(pool, None if settles else start // self._width, chunks[start].rate)
                yield Totals().plus(*totals)
                if any(pauses):
                    return

    def _merge(self, pool: ThreadPoolExecutor, round: int | None, rate: float) -> None:
        due = {name: schedule.due(round) for name, schedule in self._schedules.items()}
        if self._transport.size == 1:
            list(pool.map(partial(self._merge_share, due, rate), range(self._threads)))
            return
        for name, all_rows in due.items():
            for start in range(0, len(all_rows), _ROWS_PER_MESSAGE):
                rows = all_rows[start : start + _ROWS_PER_MESSAGE]
                message, merge = self._merger(name, rows, rate, len(rows))
                merge(COLLECT)
                self._transport.add_up(message)
                merge(APPLY)

    def _merge_share(self, due: dict[str, NDArray[np.intp]], rate: float, thread: int) -> None:
        for name, rows in due.items():
            share = rows[
                len(rows) * thread // self._threads : len(rows) * (thread + 1) // self._threads
            ]
            self._merger(name, share, rate, 1)[1](COLLECT | APPLY)

    def _merger(
        self, name: str, rows: NDArray[np.intp], rate: float, slots: int
    ) -> tuple[Matrix, Callable[[int], None]]:
        """A buffer of sums and then squares, and the merge of these rows through it."""
        start = Rows.of(self._weights[name])
        message = np.zeros(slots * (start.stride // 4 + 1), np.float32)
        sums = start._replace(address=message.ctypes.data, height=slots)
        replicas = np.array([replica[name].ctypes.data for replica in self._replicas], np.int64)
        trained = self._schedules[name].updates_apart, rate, len(replicas) * self._transport.size
        return message, partial(merge_rows, start, replicas, rows, *trained, sums, message[-slots:])

    def unmerged(self) -> Weights:
        """On rank 0, every replica, if the run must go on exactly as it would have."""
        ranks = self._transport.send_to_first(self._replicas if self._keeps_replicas else [])
        replicas = (replica for rank in ranks for replica in rank)
        return {
            f"replica{number}/{name}": matrix
            for number, replica in enumerate(replicas)
            for name, matrix in replica.items()
        }
