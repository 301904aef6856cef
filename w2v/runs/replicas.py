"""Training copies of the weights apart and merging them in rounds: --deterministic and --mpi.

In a round each worker trains one chunk. Then the rows that are due are merged. A busy row is due
every round, and a quiet one every 2, 4, 8... rounds, when it has gathered as many updates. So a
merge costs in proportion to the rows trained, and every rank knows which rows without asking.

With d_k the change that replica k made to a row, and S their sum, the row moves by

    S * max(floor, min(1, sum |d_k|^2 / |S|^2))

Unrelated changes have |S|^2 near sum |d_k|^2, and are added. Changes that agree are averaged, since
each has already gone the whole way. The floor, `overlap_factor`, spares rows too seldom trained
to have overshot.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import ResolvedConfig
from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, kernel
from w2v.kernels.hot_rows import curvature, overlap_factor
from w2v.kernels.rows import Rows, clear, dot, prefetch_row, row, row_stride, vectors
from w2v.runs.transport import Transport
from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.progress import format_bytes, log
from w2v.word2vec.training.chunks import Totals
from w2v.word2vec.training.decay import Decaying, DecayingRows, shrink_all
from w2v.word2vec.training.engine import Chunks
from w2v.word2vec.training.hogwild import Worker, new_cursor
from w2v.word2vec.training.network import Network
from w2v.word2vec.training.trainer import State, Team

_MERGE_AFTER = 48  # expected updates of a row, over all the replicas
_SAMPLED_ROWS = 256
_LONGEST_PERIOD = 1 << 12
_ROWS_PER_MESSAGE = 1 << 15
COLLECT, APPLY = 1, 2
_AHEAD = 4  # rows


def _part(rows: NDArray[np.intp], index: int, parts: int) -> NDArray[np.intp]:
    return rows[len(rows) * index // parts : len(rows) * (index + 1) // parts]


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
        return np.concatenate([_part(rows, round % period, period) for period, rows in self._tiers])


def _sample(updates: NDArray[np.float64]) -> NDArray[np.intp]:
    """Rows spread evenly over the updates."""
    marks = (np.arange(_SAMPLED_ROWS) + 0.5) / _SAMPLED_ROWS * updates.sum()
    return np.minimum(np.searchsorted(np.cumsum(updates), marks), len(updates) - 1)


class Replicas:
    """`weights` holds the merged state. Deterministic threads each have a replica; others share."""

    def __init__(
        self,
        network: Network,
        weights: Weights,
        size: int,
        decaying_rows: DecayingRows,
        transport: Transport,
        unmerged: list[Weights],
    ) -> None:
        config = network.config
        self._weights, self._transport, self._threads = weights, transport, config.threads
        # Any thread may train any replica, so no more run than there are cores.
        self._running = min(self._threads, transport.cores)
        self._keeps_replicas = config.deterministic or self._threads == 1
        own = self._threads if config.deterministic else 1
        mine = unmerged[transport.rank * own : (transport.rank + 1) * own]
        self._replicas = list(map(network.adopt, mine + [weights] * (own - len(mine))))
        self._addresses = {
            name: np.array([replica[name].ctypes.data for replica in self._replicas], np.int64)
            for name in weights
        }
        self._workers = [
            Worker(network, self._replicas[thread % own], size, Decaying.of({}))
            for thread in range(self._threads)
        ]
        self._workers[0].compile()
        self._ids = network.corpus.ids
        decaying = Decaying.of(decaying_rows, weights, *self._replicas)
        self._decaying = decaying.split(self._running) if decaying_rows else []
        self._width = self._threads * transport.size  # chunks in a round
        examples = self._width * size * network.kept_fraction
        self._matrices = network.matrices
        sampled = {name: m for name, m in self._matrices.items() if m.sets_curvature}
        self._samples = {name: _sample(matrix.updates) for name, matrix in sampled.items()}
        self._schedules = {
            name: MergeSchedule(matrix.updates * examples, own * transport.size)
            for name, matrix in self._matrices.items()
        }

    @property
    def bytes_per_round(self) -> float:
        """The size of the sums that each rank adds to the others'."""
        sizes = {name: row_stride(matrix.shape[1]) + 4 for name, matrix in self._weights.items()}
        return sum(size * self._schedules[name].rows_per_round for name, size in sizes.items())

    def run(self, chunks: Chunks, done: Totals, pause: Callable[[], bool]) -> Iterator[Totals]:
        """Train the chunks that are left, or stop between rounds once `pause()` on any rank."""
        transport, count = self._transport, len(chunks.starts)

        def train(own: range, thread: int) -> None:
            share = slice(thread, None, self._running)
            for worker, index in zip(self._workers[share], own[share], strict=False):
                worker.run(chunks, new_cursor(index, index + 1), 1)

        with ThreadPoolExecutor(self._running) as pool:
            for start in range(done.chunks, count, self._width):
                stop = min(count, start + self._width)
                own = range(start + transport.rank, stop, transport.size)
                list(pool.map(partial(train, own), range(self._running)))
                results = own, chunks.tokens[own], chunks.pairs[own], chunks.losses[own]
                ranks, pauses = zip(*transport.collect((results, pause())), strict=True)
                for index, *result in ranks:
                    chunks.tokens[index], chunks.pairs[index], chunks.losses[index] = result
                merges_all = stop == count or (any(pauses) and not self._keeps_replicas)
                round = None if merges_all else start // self._width
                self._merge(pool, round, chunks.learning_rates[start])
                list(pool.map(partial(shrink_all, chunks.sweeps[start:stop]), self._decaying))
                self._ids.release()
                yield (done := done.through(chunks, stop))
                if any(pauses):
                    return

    def _curvatures(self) -> dict[str, float]:
        """Each matrix's, from the merged weights of the other side, which every rank has alike."""
        energies = {"input": 0.0, "output": 0.0}
        for name, rows in self._samples.items():
            side = self._matrices[name].side
            energy = np.square(self._weights[name][rows], dtype=np.float64).sum() / len(rows)
            energies[side] = max(energies[side], energy)
        against = {"input": energies["output"], "output": energies["input"]}
        return {name: curvature(against[matrix.side]) for name, matrix in self._matrices.items()}

    def _merge(self, pool: ThreadPoolExecutor, round: int | None, lr: float) -> None:
        steps = {name: lr * value for name, value in self._curvatures().items()}
        due = {name: schedule.due(round) for name, schedule in self._schedules.items()}
        if self._transport.size == 1:
            list(pool.map(partial(self._merge_share, due, steps), range(self._running)))
            return
        for name, all_rows in due.items():
            for start in range(0, len(all_rows), _ROWS_PER_MESSAGE):
                rows = all_rows[start : start + _ROWS_PER_MESSAGE]
                message, merge = self._merger(name, rows, steps[name], len(rows))
                merge(COLLECT)
                self._transport.add_up(message)
                merge(APPLY)

    def _merge_share(
        self, due: dict[str, NDArray[np.intp]], steps: dict[str, float], thread: int
    ) -> None:
        for name, rows in due.items():
            _, merge = self._merger(name, _part(rows, thread, self._running), steps[name], 1)
            merge(COLLECT | APPLY)

    def _merger(
        self, name: str, rows: NDArray[np.intp], step: float, slots: int
    ) -> tuple[Matrix, Callable[[int], None]]:
        """A buffer of sums and then squares, and the merge of these rows through it."""
        start = Rows.of(self._weights[name])
        message = np.zeros(slots * (start.stride // 4 + 1), np.float32)
        sums = start._replace(address=message.ctypes.data, height=slots)
        replicas = self._addresses[name]
        trained = self._schedules[name].updates_apart, step, len(replicas) * self._transport.size
        return message, partial(merge_rows, start, replicas, rows, *trained, sums, message[-slots:])

    def unmerged(self) -> list[Weights]:
        """On rank 0, every replica, if the run must go on exactly as it would have."""
        ranks = self._transport.send_to_first(self._replicas if self._keeps_replicas else [])
        return [replica for rank in ranks for replica in rank]


class ReplicaTeam(Team):
    """The ranks of a job, or the threads of a deterministic run."""

    in_rounds = True

    def __init__(self, config: ResolvedConfig, transport: Transport) -> None:
        self._transport, self.processes = transport, transport.size
        self.copies = 1 + (config.threads if config.deterministic else 1)
        self.neighbours = transport.neighbours

    def form(self, network: Network, state: State, decaying: DecayingRows) -> Replicas:
        transport, size = self._transport, state.chunk_size
        crew = Replicas(network, state.weights, size, decaying, transport, state.replicas)
        chunks, traffic = (
            network.config.threads * transport.size,
            format_bytes(crew.bytes_per_round),
        )
        log.info(f"Merging replicas in rounds of {chunks} chunks, {traffic} a round")
        return crew

    def share(self, value: Any) -> Any:
        return self._transport.share(value)


@inlined
def _collect(start: int, replicas: NDArray[np.int64], place: int, total: int, size: int) -> float:
    clear(total, size)
    squares = simd.zeros(0)
    for replica in replicas:
        for at in vectors(size):
            change = simd.subtract(simd.load(replica + place, at), simd.load(start, at))
            squares = simd.fma(change, change, squares)
            simd.accumulate(total, at, change)
    return simd.total(squares)


@inlined
def _apply(
    start: int, replicas: NDArray[np.int64], place: int, total: int, factor: float, size: int
) -> None:
    for at in vectors(size):
        merged = simd.fma(simd.splat(factor), simd.load(total, at), simd.load(start, at))
        simd.store(start, at, merged)
        for replica in replicas:
            simd.store(replica + place, at, merged)


@kernel
def merge_rows(
    start: Rows,
    replicas: NDArray[np.int64],
    rows: NDArray[np.intp],
    updates: NDArray[np.float32],
    per_update: float,
    copies: int,
    sums: Rows,
    squares: NDArray[np.float32],
    phases: int,
) -> None:
    """COLLECT puts S and sum |d_k|^2 of each listed row in `sums` and `squares`; APPLY uses them.

    Between the two, other processes may add theirs. Done at once, they need only one row of `sums`.
    `updates` are those that a row is expected to have had in each of the job's `copies`, and
    `per_update` is the learning rate times the curvature.
    """
    for index in range(len(rows)):
        place = rows[index] * start.stride
        upcoming = rows[min(index + _AHEAD, len(rows) - 1)] * start.stride
        prefetch_row(start.address + upcoming, start.size)
        for replica in replicas:
            prefetch_row(replica + upcoming, start.size)
        slot = 0 if phases == COLLECT | APPLY else index
        total = row(sums, slot)
        if phases & COLLECT:
            squares[slot] = _collect(start.address + place, replicas, place, total, start.size)
        if phases & APPLY and squares[slot] != 0:
            factor = min(1.0, squares[slot] / dot(total, total, start.size))
            if factor < 1:
                factor = max(factor, overlap_factor(per_update * updates[rows[index]], copies))
            _apply(start.address + place, replicas, place, total, factor, start.size)
