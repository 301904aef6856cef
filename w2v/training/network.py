"""An embedding joined to a loss: the shapes of all weights, and the memory that they need."""

from pkgutil import resolve_name

import numpy as np

from w2v.config.catalogue import LOSSES
from w2v.config.settings import MAX_WINDOW, Config, Settled
from w2v.corpus.reader import Corpus
from w2v.corpus.vocabulary import Vocabulary, keep_probabilities
from w2v.files.container import newer
from w2v.inputs.bands import BandEmbedding
from w2v.inputs.embedding import Embedding
from w2v.inputs.positions import POSITIONS, position_visits
from w2v.inputs.sides import Frequencies, Task
from w2v.inputs.subwords import SubwordEmbedding
from w2v.kernels.rows import Weights, new_matrix, row_stride
from w2v.losses.base import Loss
from w2v.losses.drivers.logistic import LogisticLoss
from w2v.models.parts import Parts
from w2v.runtime.errors import W2VError
from w2v.runtime.machine import memory_limit
from w2v.runtime.progress import format_bytes


class Network:
    """Holds no weights itself, so one network serves any number of copies of them."""

    def __init__(
        self,
        config: Settled,
        corpus: Corpus,
        saved: Parts | None = None,
        frozen_words: int = 0,
        known_words: int = 0,
    ) -> None:
        self.config, self.frozen_words = config, frozen_words
        self.vocabulary: Vocabulary = corpus.vocabulary
        counts = self.vocabulary.counts
        self.keep = keep_probabilities(counts, config.sample)
        kept = self.keep * counts
        self.kept_share = float(kept.sum() / counts.sum(dtype=np.float64))
        others_in_line = max(1.0, self.kept_share * corpus.tokens / max(1, corpus.lines) - 1)
        reach = _reach(config, corpus)
        contexts = min(reach + 1 if config.shrinks_windows else 2 * reach, others_in_line)
        contexts = min(contexts, config.max_context or contexts)
        contexts /= 2 if config.direction == "forward" else 1
        self.task = Task(
            config, counts, kept / kept.sum(), reach, contexts, known_words or len(counts)
        )
        self.loss: Loss = resolve_name(LOSSES[config.loss].path)(self.task, saved or Parts())
        self.embedding = _embedding(self.task, self.loss, self.vocabulary.words, frozen_words)
        thinned = self.keep[: 1 + np.flatnonzero(self.keep < 1).max(initial=-1)]
        self.keep_below = (np.append(thinned, 1) * (2**32 - 1)).astype(np.uint32)
        self.shapes = self.embedding.shapes() | self.loss.shapes()
        self.shapes |= {k: (len(v), config.dim) for k, v in position_visits(self.task).items()}

    @property
    def layout(self) -> Parts:
        """The tree, clusters, bands or buckets."""
        return self.loss.record(self.embedding.record(Parts()))

    @property
    def sides(self) -> tuple[int, int]:
        """Whether a context lies to the left and to the right. Forward, inputs precede targets."""
        if self.config.direction == "both":
            return 1, 1
        return (0, 1) if self.centre_is_input else (1, 0)

    @property
    def centre_is_input(self) -> bool:
        """Whether the centre predicts its context, or the reverse: see inputs/pooling.py."""
        return self.config.arch == "skipgram" and not isinstance(self.loss, LogisticLoss)

    @property
    def cost(self) -> float:
        """Multiply-adds to score one window, roughly."""
        return self.loss.cost + self.task.contexts * self.config.dim

    def visits(self) -> dict[str, Frequencies]:
        """The expected updates of each row, for one window."""
        by_token = self.embedding.visits(self.task.shares)
        inputs = {name: visits * self.task.contexts for name, visits in by_token.items()}
        inputs |= position_visits(self.task)
        return inputs | {k: v * self.task.pairs for k, v in self.loss.visits().items()}

    def check_memory(self, copies: int) -> None:
        """Refuse a model whose weights, in so many copies, and exported vectors cannot fit."""
        one_copy = sum(height * row_stride(width) for height, width in self.shapes.values())
        needed = copies * one_copy + len(self.vocabulary) * row_stride(self.config.dim)
        if needed > (available := memory_limit()):
            raise W2VError(
                f"this model needs {format_bytes(needed)} of memory, and there is "
                f"{format_bytes(available)}. Lower --dim, raise --min-count or set --max-vocab."
            )

    def new_weights(self) -> Weights:
        weights = {name: new_matrix(*shape) for name, shape in self.shapes.items()}
        generator = np.random.default_rng(self.config.seed)
        self.embedding.initialise(weights, generator)
        self.loss.initialise(weights, generator)
        if self.config.positions:
            weights[POSITIONS][:] = 1
        return weights

    def adopt(self, saved: Weights) -> Weights:
        """Saved weights, laid out for the kernels, which trust their shapes."""
        if unknown := saved.keys() - self.shapes.keys():
            raise newer("the model", f"it has the weights {min(unknown)!r}")
        if {name: matrix.shape for name, matrix in saved.items()} != self.shapes:
            raise W2VError("the model is damaged: its weights do not fit its settings")
        weights = {name: new_matrix(*shape) for name, shape in self.shapes.items()}
        for name, matrix in weights.items():
            matrix[:] = saved[name]
        return weights


def _embedding(task: Task, loss: Loss, words: list[str], frozen_words: int) -> Embedding:
    shared = task, loss.batch, loss.keeps_hot_rows
    if task.config.subwords or frozen_words:
        return SubwordEmbedding(*shared, words, frozen_words, loss.curvature)
    return BandEmbedding(*shared) if task.config.adaptive_input else Embedding(*shared)


def _reach(config: Config, corpus: Corpus) -> int:
    if isinstance(config.window, int):
        return config.window
    if config.max_context:
        return max(1, min(config.max_context, corpus.longest_line - 1))
    if corpus.longest_line > MAX_WINDOW:
        raise W2VError(
            f"--window all takes sequences of up to {MAX_WINDOW:,} tokens, and one has "
            f"{corpus.longest_line:,}. Give --window a number."
        )
    return max(1, corpus.longest_line - 1)
