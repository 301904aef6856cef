"""A source of examples, an embedding and a loss, fitted to one another and to a corpus."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from w2v.config.catalogue import LOSSES, reach
from w2v.config.settings import MAX_WINDOW, Config, ResolvedConfig
from w2v.corpus.reader import Corpus
from w2v.corpus.vocabulary import keep_probabilities
from w2v.files.container import newer
from w2v.kernels.rows import new_matrix, row_stride
from w2v.runtime.arrays import Weights
from w2v.runtime.errors import W2VError
from w2v.runtime.machine import memory_limit
from w2v.runtime.progress import format_bytes
from w2v.word2vec.batches.batch import Examples
from w2v.word2vec.batches.windows import WindowShape, WindowSource
from w2v.word2vec.inputs.embedding import Embedding
from w2v.word2vec.inputs.positions import POSITIONS, position_matrix
from w2v.word2vec.inputs.sides import InputSide, Matrices, TargetSide
from w2v.word2vec.losses.base import Loss
from w2v.word2vec.models.parts import Parts

_MARGIN_PER_RADIUS = 32  # tokens read beside a chunk for context, as most may be subsampled away
# Of one word, where a batch's means are all taken before any is trained.
_MAX_REPEATS_IN_BATCH = 16


class Network(ABC):
    """Holds no weights itself, so one network serves any number of copies of them."""

    config: ResolvedConfig
    corpus: Corpus
    inputs: InputSide
    targets: TargetSide
    embedding: Embedding
    loss: Loss
    kept_fraction = 1.0  # of the corpus's tokens, after subsampling
    lr_scale = 1.0  # of the learning rate that the loss is given

    @abstractmethod
    def source(self, chunk_size: int) -> Any:
        """One thread's `ExampleSource` of examples."""

    @abstractmethod
    def allocate_examples(self, positions: int) -> Examples:
        """One thread's batch, for chunks of up to `positions` tokens."""

    @cached_property
    def matrices(self) -> Matrices:
        """All the weights, with the updates that one example gives."""
        inputs = self.embedding.matrices(self.inputs.frequencies)
        matrices = {name: matrix.times(self.inputs.rows) for name, matrix in inputs.items()}
        for name, matrix in self.loss.matrices().items():
            matrices[name] = matrix.times(self.targets.pairs)
        if self.config.positions:
            matrices[POSITIONS] = position_matrix(self.inputs)
        return matrices

    @property
    def shapes(self) -> dict[str, tuple[int, int]]:
        return {name: matrix.shape for name, matrix in self.matrices.items()}

    @property
    def layout(self) -> Parts:
        """The tree, clusters, bands or buckets."""
        return {**self.embedding.parts(), **self.loss.parts()}

    @property
    def cost(self) -> float:
        """Multiply-adds to score one example, roughly."""
        return self.loss.cost + self.inputs.rows * self.config.dim

    def check_memory(self, copies: int) -> None:
        """Refuse a model whose weights, in so many copies, and exported vectors cannot fit."""
        one_copy = sum(height * row_stride(width) for height, width in self.shapes.values())
        needed = copies * one_copy + len(self.corpus.vocabulary) * row_stride(self.config.dim)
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


class WordNetwork(Network):
    """Its examples are windows of words."""

    def __init__(
        self,
        config: ResolvedConfig,
        corpus: Corpus,
        saved: Parts | None = None,
        frozen_words: int = 0,
        known_words: int = 0,
    ) -> None:
        self.config, self.corpus, self.frozen_words, saved = (
            config,
            corpus,
            frozen_words,
            saved or {},
        )
        # The ids of the words whose vectors stay as they are.
        self.frozen = np.delete(np.arange(frozen_words), saved.get("thawed", []))
        counts = corpus.vocabulary.counts
        self.keep = keep_probabilities(counts, config.sample)
        kept = self.keep * counts
        self.kept_fraction = float(kept.sum() / counts.sum(dtype=np.float64))

        loss_class: type[Loss] = reach(LOSSES[config.loss].path)
        shape = self.window_shape = _window_shape(config, corpus, loss_class.takes_many_inputs)
        line_length = self.kept_fraction * corpus.tokens / max(1, corpus.lines)
        context = _mean_context(config, shape.reach, line_length)
        self.inputs = InputSide(config, kept / kept.sum(), rows=context, reach=shape.reach)
        self.targets = TargetSide(
            config,
            self.inputs.frequencies,
            counts,
            pairs=1 if shape.is_pooled else context,
            most_pairs=2 * shape.reach,
            most_targets=2 * shape.reach if shape.centre_is_input else 1,
            is_pooled=shape.is_pooled,
            has_composed_inputs=bool(config.subwords or config.adaptive_input or config.freeze),
            known_words=known_words or len(counts),
        )
        self.loss = loss_class(self.targets, saved)
        self.embedding = self._choose_embedding(saved)

    def _choose_embedding(self, saved: Parts) -> Embedding:
        common = self.inputs, self.loss.batch, self.loss.keeps_hot_rows
        if self.config.subwords or self.frozen_words:
            from w2v.word2vec.inputs.subwords import SubwordEmbedding

            words, curvature = self.corpus.vocabulary.words, self.loss.curvature
            return SubwordEmbedding(*common, words, self.frozen, curvature, saved.get("buckets"))
        if self.config.adaptive_input:
            from w2v.word2vec.inputs.bands import BandEmbedding

            return BandEmbedding(*common)
        return Embedding(*common)

    @cached_property
    def _keep_below(self) -> np.ndarray:
        subsampled = self.keep[: 1 + np.flatnonzero(self.keep < 1).max(initial=-1)]
        return (np.append(subsampled, 1) * (2**32 - 1)).astype(np.uint32)

    def source(self, chunk_size: int) -> Any:
        shape, ids = self.window_shape, self.corpus.ids.mapped()
        margin = min(self.corpus.longest_line, _MARGIN_PER_RADIUS * shape.reach)
        return WindowSource.allocate(shape, ids, self._keep_below, margin, chunk_size)

    def allocate_examples(self, positions: int) -> Examples:
        return self.window_shape.allocate_examples(self.loss.batch)


def _window_shape(config: Config, corpus: Corpus, takes_many_inputs: bool) -> WindowShape:
    is_pooled, is_both = config.arch == "cbow", config.direction == "both"
    centre_is_input = not is_pooled and not takes_many_inputs
    return WindowShape(
        reach=_reach(config, corpus),
        shrinks=config.has_dynamic_windows,
        # With --direction forward, inputs come before their targets.
        has_left=is_both or not centre_is_input,
        has_right=is_both or centre_is_input,
        is_sampled=config.max_context > 0,
        is_pooled=is_pooled,
        centre_is_input=centre_is_input,
        most_repeats=_MAX_REPEATS_IN_BATCH if is_pooled and not takes_many_inputs else 0,
    )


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


def _mean_context(config: Config, reach: int, line_length: float) -> float:
    """The mean number of words in a context, roughly. A radius of 1..reach averages half."""
    words = min(reach + 1 if config.has_dynamic_windows else 2 * reach, max(1.0, line_length - 1))
    if config.max_context:
        words = min(words, config.max_context)
    return words / 2 if config.direction == "forward" else words
