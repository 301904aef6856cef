# Written by scripts/write_stubs.py. Run that; do not edit this.
from collections.abc import Callable, Iterable, Iterator, Sequence

from w2v.classify.evidence import Evidence
from w2v.classify.labelled import LabelledSource
from w2v.classify.model import Classifier
from w2v.classify.scoring import LabelScore, LabelScores
from w2v.config.settings import Config
from w2v.corpus.sources import Source, Texts
from w2v.corpus.vocabulary import Counts
from w2v.evaluate.analogies import AnalogyScores, Count, WrongAnswer, evaluate_analogies
from w2v.evaluate.perplexity import Perplexity
from w2v.evaluate.similarity import SimilarityScores, evaluate_similarity
from w2v.files import StrPath
from w2v.foreign.pickles import unpickle
from w2v.phrases import text
from w2v.phrases.pairs import count_pairs
from w2v.phrases.stored import Phrase, load_phrases, save_phrases
from w2v.recommend.next_item import NextItemScores, Ranking
from w2v.runtime.errors import (
    NothingToLearnError,
    SettingsError,
    UnknownWordError,
    W2VError,
    W2VWarning,
)
from w2v.runtime.progress import Progress
from w2v.studies.change import Changes, WordChange
from w2v.studies.comparison import LossResult, Scores
from w2v.studies.comparison_plot import plot_comparison
from w2v.studies.measurement import Corpora, Measurement, WordLists
from w2v.studies.measurement_plot import plot_measurements
from w2v.tools.alignment import Alignment, align
from w2v.tools.blend import blend
from w2v.tools.clustering import cluster
from w2v.tools.conversion import convert
from w2v.tools.info import info
from w2v.tools.word_map import plot
from w2v.vectors.store import Vectors
from w2v.word2vec.models.loading import VectorsLike, load, load_any, load_model
from w2v.word2vec.models.model import Model, Step
from w2v.word2vec.models.words import WordModel
from w2v.word2vec.training.updating import Updater

__all__ = [
    "Alignment",
    "AnalogyScores",
    "Changes",
    "Classifier",
    "Config",
    "Count",
    "Evidence",
    "LabelScore",
    "LabelScores",
    "LossResult",
    "Measurement",
    "Model",
    "NextItemScores",
    "NothingToLearnError",
    "Perplexity",
    "Phrase",
    "PhraseText",
    "Progress",
    "Ranking",
    "Scores",
    "SettingsError",
    "SimilarityScores",
    "Step",
    "Texts",
    "UnknownWordError",
    "Updater",
    "Vectors",
    "W2VError",
    "W2VWarning",
    "WordChange",
    "WordModel",
    "WrongAnswer",
    "align",
    "blend",
    "cluster",
    "compare",
    "convert",
    "count_pairs",
    "count_words",
    "diff",
    "evaluate_analogies",
    "evaluate_labels",
    "evaluate_next_item",
    "evaluate_perplexity",
    "evaluate_similarity",
    "info",
    "load",
    "load_any",
    "load_model",
    "load_phrases",
    "measure",
    "plot",
    "plot_comparison",
    "plot_measurements",
    "save_phrases",
    "supervised",
    "tokenize",
    "train",
    "unpickle",
]
__version__: str

def compare(
    corpus: Source,
    *,
    losses: Sequence[str] = ...,
    max_vocab: int | Sequence[int] | None = None,
    valid: Source | None = None,
    questions: StrPath = ...,
    softmax_seconds: float = 120.0,
    temp_dir: StrPath | None = None,
    progress: Progress | None = None,
    on_result: Callable[[LossResult], object] = lambda _: None,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    paragraphs: bool | None = None,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    delimiter: str | None = None,
    quote: str | None = '"',
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    arch: str | None = "skipgram",
    loss: str | None = "ns",
    dim: int | None = 100,
    window: int | str | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    negative: int | None = 5,
    sample: float | None = None,
    min_count: int | None = 5,
    threads: int | None = None,
    preset: str | None = None,
    subwords: tuple[int, int] | str | None = None,
    buckets: int | None = 2000000,
    shrink_windows: bool | None = True,
    positions: bool | None = False,
    adaptive_input: bool | None = False,
    min_lr: float | None = 0.0,
    weight_decay: float | None = None,
    center: bool | None = True,
    seed: int | None = 1,
    deterministic: bool | None = False,
    ns_exponent: float | None = None,
    tree: str | None = "huffman",
    cutoffs: Sequence[int] | str | None = "auto",
    div: float | None = None,
    phrases: StrPath | Sequence[Phrase] | None = None,
    items: bool | None = False,
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    date_format: str | None = None,
    direction: str | None = "both",
    max_context: int | None = 0,
    early_stop: bool | None = False,
    freeze: bool | None = False,
) -> list[LossResult]:
    """Train each loss under the same settings, and score it on `valid` or on 5% held out.

    "hs-learned" is hs with a learned tree, and its seconds include the pilot run. A full
    softmax that would take over `softmax_seconds` is only timed, on a slice. With several
    `max_vocab`, the losses are compared at each size, the smallest first. `on_result` is
    given each result as soon as it is ready.

    Keywords:
        tokenize: `words` drops punctuation, and `wordpunct` makes a token of each symbol.
        lowercase: Lower-case the text.
        paragraphs: A blank line ends a sequence, and a single line break is a space.
        text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
        header: Without a header, a table's columns are 1, 2...
        delimiter: What separates cells or items, such as ; or tab. With none, the input is
            running text. Default: detected.
        quote: What quotes a cell, or none.
        encoding: Character encoding of the text.
        encoding_errors: Refuse invalid bytes, or replace them.
        arch: Skip-gram or CBOW.
        loss: Negative sampling; hierarchical, adaptive or full softmax; or hs and ns at
            once.
        dim: Dimension of the vectors.
        window: Context words on each side, or all. Default: 5; all for unordered items.
        epochs: Passes over the corpus. Default: 5 to 50, by corpus size.
        lr: Initial learning rate. Default: 0.05.
        negative: Number of negative samples.
        sample: Subsampling threshold for frequent words; 0 is off. Default: 0.0003, or more
            for a small vocabulary; 0 for items.
        min_count: Ignore words with a lower count.
        threads: Worker threads. Default: the usable cores.
        preset: Blend skip-gram with position-weighted CBOW: better vectors, in three times
            as long.
        subwords: Also learn character n-grams of these lengths, as in fastText.
        buckets: Hash buckets for the n-grams.
        shrink_windows: Give each window a random radius, so that near words count more.
        positions: Learn position weights for CBOW's context.
        adaptive_input: Give rarer words fewer input dimensions.
        min_lr: Final learning rate; the decay is linear.
        weight_decay: Each epoch multiplies the weights by exp(-this x learning rate).
            Default: by corpus size; 0 for ns.
        center: Subtract the mean from the exported vectors.
        seed: Random seed.
        deterministic: No Hogwild: the same seed and threads give the same bytes.
        ns_exponent: Draw negative samples in proportion to count to this power. Default:
            0.75; 0 for items.
        tree: Hierarchical softmax's tree: built from counts, or from a pilot run's vectors.
        cutoffs: Frequency ranks where adaptive clusters begin.
        div: Divide the dimension by this for each rarer adaptive cluster. Default: 4 with
            given cut-offs.
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        items: Lines are lists of items, not text.
        group_by: A log's column of users or sessions; repeatable.
        item: A log's item column.
        order_by: Sort by these numbers, dates or times; repeatable.
        date_format: For dates that are not year-first: %d/%m/%Y.
        direction: With forward, only earlier tokens are context.
        max_context: Sample at most this many context items from a basket; 0 is all.
            Default: 10.
        early_stop: Anneal the learning rate and stop once the --valid loss stops falling.
        freeze: Keep the vectors of --init fixed.
    """

def count_words(
    corpus: Source,
    *,
    temp_dir: StrPath | None = None,
    progress: Progress | None = None,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    paragraphs: bool | None = None,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    delimiter: str | None = None,
    quote: str | None = '"',
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    phrases: StrPath | Sequence[Phrase] | None = None,
    min_count: int | None = 5,
    max_vocab: int | None = None,
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    items: bool | None = False,
) -> dict[str, int]:
    """The vocabulary that `train` would use, with counts, most frequent first.

    Keywords:
        tokenize: `words` drops punctuation, and `wordpunct` makes a token of each symbol.
        lowercase: Lower-case the text.
        paragraphs: A blank line ends a sequence, and a single line break is a space.
        text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
        header: Without a header, a table's columns are 1, 2...
        delimiter: What separates cells or items, such as ; or tab. With none, the input is
            running text. Default: detected.
        quote: What quotes a cell, or none.
        encoding: Character encoding of the text.
        encoding_errors: Refuse invalid bytes, or replace them.
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        min_count: Ignore words with a lower count.
        max_vocab: Maximum vocabulary size.
        group_by: A log's column of users or sessions; repeatable.
        item: A log's item column.
        items: Lines are lists of items, not text.
    """

def diff(
    corpus_a: Source,
    corpus_b: Source | None = None,
    *,
    by: str | None = None,
    words: str | Iterable[str] | None = None,
    controls: int | None = None,
    fdr: float = 0.05,
    min_shared: int = 25,
    progress: Progress | None = None,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    paragraphs: bool | None = None,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    delimiter: str | None = None,
    quote: str | None = '"',
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    arch: str | None = "skipgram",
    loss: str | None = "ns",
    dim: int | None = 100,
    window: int | str | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    negative: int | None = 5,
    sample: float | None = None,
    min_count: int | None = 5,
    threads: int | None = None,
    preset: str | None = None,
    subwords: tuple[int, int] | str | None = None,
    buckets: int | None = 2000000,
    max_vocab: int | None = None,
    shrink_windows: bool | None = True,
    positions: bool | None = False,
    adaptive_input: bool | None = False,
    min_lr: float | None = 0.0,
    weight_decay: float | None = None,
    center: bool | None = True,
    seed: int | None = 1,
    deterministic: bool | None = False,
    ns_exponent: float | None = None,
    tree: str | None = "huffman",
    cutoffs: Sequence[int] | str | None = "auto",
    div: float | None = None,
    phrases: StrPath | Sequence[Phrase] | None = None,
    items: bool | None = False,
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    date_format: str | None = None,
    direction: str | None = "both",
    max_context: int | None = 0,
    early_stop: bool | None = False,
    freeze: bool | None = False,
) -> Changes:
    """How far each word's use differs between two corpora, with a permutation test.

    The words are those seen `min_shared` times in each corpus, or those of them in `words`.
    The corpora are two, or the two values of a table's column `by`. A document is a file if a
    corpus has several, otherwise a row or a line.

    Keywords:
        tokenize: `words` drops punctuation, and `wordpunct` makes a token of each symbol.
        lowercase: Lower-case the text.
        paragraphs: A blank line ends a sequence, and a single line break is a space.
        text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
        header: Without a header, a table's columns are 1, 2...
        delimiter: What separates cells or items, such as ; or tab. With none, the input is
            running text. Default: detected.
        quote: What quotes a cell, or none.
        encoding: Character encoding of the text.
        encoding_errors: Refuse invalid bytes, or replace them.
        arch: Skip-gram or CBOW.
        loss: Negative sampling; hierarchical, adaptive or full softmax; or hs and ns at
            once.
        dim: Dimension of the vectors.
        window: Context words on each side, or all. Default: 5; all for unordered items.
        epochs: Passes over the corpus. Default: 5 to 50, by corpus size.
        lr: Initial learning rate. Default: 0.05.
        negative: Number of negative samples.
        sample: Subsampling threshold for frequent words; 0 is off. Default: 0.0003, or more
            for a small vocabulary; 0 for items.
        min_count: Ignore words with a lower count.
        threads: Worker threads. Default: the usable cores.
        preset: Blend skip-gram with position-weighted CBOW: better vectors, in three times
            as long.
        subwords: Also learn character n-grams of these lengths, as in fastText.
        buckets: Hash buckets for the n-grams.
        max_vocab: Maximum vocabulary size.
        shrink_windows: Give each window a random radius, so that near words count more.
        positions: Learn position weights for CBOW's context.
        adaptive_input: Give rarer words fewer input dimensions.
        min_lr: Final learning rate; the decay is linear.
        weight_decay: Each epoch multiplies the weights by exp(-this x learning rate).
            Default: by corpus size; 0 for ns.
        center: Subtract the mean from the exported vectors.
        seed: Random seed.
        deterministic: No Hogwild: the same seed and threads give the same bytes.
        ns_exponent: Draw negative samples in proportion to count to this power. Default:
            0.75; 0 for items.
        tree: Hierarchical softmax's tree: built from counts, or from a pilot run's vectors.
        cutoffs: Frequency ranks where adaptive clusters begin.
        div: Divide the dimension by this for each rarer adaptive cluster. Default: 4 with
            given cut-offs.
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        items: Lines are lists of items, not text.
        group_by: A log's column of users or sessions; repeatable.
        item: A log's item column.
        order_by: Sort by these numbers, dates or times; repeatable.
        date_format: For dates that are not year-first: %d/%m/%Y.
        direction: With forward, only earlier tokens are context.
        max_context: Sample at most this many context items from a basket; 0 is all.
            Default: 10.
        early_stop: Anneal the learning rate and stop once the --valid loss stops falling.
        freeze: Keep the vectors of --init fixed.
    """

def evaluate_labels(
    model: Model | StrPath,
    corpus: LabelledSource,
    *,
    k: int | None = None,
    threshold: float = 0.0,
    paragraphs: bool | None = None,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    delimiter: str | None = None,
    quote: str | None = '"',
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    label: str | Sequence[str] | None = None,
    label_prefix: str | None = "__label__",
    label_separator: str | None = None,
    label_from: str | None = None,
    missing: str | Sequence[str] | None = None,
) -> LabelScores:
    r"""Score each document's k likeliest labels, of those that reach `threshold`.

    With no k, that is the likeliest; or with a threshold, every label that reaches it.

    A table is read with the classifier's own columns, unless others are given. A label that it
    lacks is a miss, and a document with no label is skipped. Both are counted, and warn.

    Keywords:
        paragraphs: A blank line ends a sequence, and a single line break is a space.
        text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
        header: Without a header, a table's columns are 1, 2...
        delimiter: What separates cells or items, such as ; or tab. With none, the input is
            running text. Default: detected.
        quote: What quotes a cell, or none.
        encoding: Character encoding of the text.
        encoding_errors: Refuse invalid bytes, or replace them.
        label: A table's label column; repeated, each is a label, with 0 or 1.
        label_prefix: What a label's token starts with.
        label_separator: What separates the labels in a cell, such as , or |. With none, a
            cell is one label.
        label_from: A line's first word is its label; or each file is a document, labelled
            by its folder.
        missing: A label cell that counts as empty; repeatable. Default: NULL \N N/A #N/A
            NaN.
    """

def evaluate_next_item(
    model: Model | StrPath,
    corpus: Source,
    *,
    k: int = 10,
    train: Source | None = None,
    mix: float = ...,
    recency: float | None = None,
    keep_seen: bool = False,
    steps: int = ...,
    progress: Progress | None = None,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    paragraphs: bool | None = None,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    delimiter: str | None = None,
    quote: str | None = '"',
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    date_format: str | None = None,
    threads: int | None = None,
) -> NextItemScores:
    """Score up to `steps` steps of a corpus read as the model's was. An unknown item is a miss.

    `mix`, `recency` and `keep_seen` are those of `recommend`. The baselines are counted on
    `train`. Item models carry their own counts, and do not need it.

    Keywords:
        tokenize: `words` drops punctuation, and `wordpunct` makes a token of each symbol.
        lowercase: Lower-case the text.
        paragraphs: A blank line ends a sequence, and a single line break is a space.
        text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
        header: Without a header, a table's columns are 1, 2...
        delimiter: What separates cells or items, such as ; or tab. With none, the input is
            running text. Default: detected.
        quote: What quotes a cell, or none.
        encoding: Character encoding of the text.
        encoding_errors: Refuse invalid bytes, or replace them.
        group_by: A log's column of users or sessions; repeatable.
        item: A log's item column.
        order_by: Sort by these numbers, dates or times; repeatable.
        date_format: For dates that are not year-first: %d/%m/%Y.
        threads: Worker threads. Default: the usable cores.
    """

def evaluate_perplexity(
    model: Model | StrPath,
    corpus: Source,
    *,
    progress: Progress | None = None,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    paragraphs: bool | None = None,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    delimiter: str | None = None,
    quote: str | None = '"',
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    date_format: str | None = None,
    threads: int | None = None,
) -> Perplexity:
    """The exact perplexity of a model trained with hs, hs+ns, adaptive or softmax.

    Out-of-vocabulary words are dropped, the rest are subsampled as in training with a fixed seed,
    and every pair within the whole window is scored.

    Keywords:
        tokenize: `words` drops punctuation, and `wordpunct` makes a token of each symbol.
        lowercase: Lower-case the text.
        paragraphs: A blank line ends a sequence, and a single line break is a space.
        text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
        header: Without a header, a table's columns are 1, 2...
        delimiter: What separates cells or items, such as ; or tab. With none, the input is
            running text. Default: detected.
        quote: What quotes a cell, or none.
        encoding: Character encoding of the text.
        encoding_errors: Refuse invalid bytes, or replace them.
        group_by: A log's column of users or sessions; repeatable.
        item: A log's item column.
        order_by: Sort by these numbers, dates or times; repeatable.
        date_format: For dates that are not year-first: %d/%m/%Y.
        threads: Worker threads. Default: the usable cores.
    """

def measure(
    corpus: Corpora,
    *,
    pair: Sequence[str] | WordLists = (),
    neighbours: str | Sequence[str] = (),
    weat: StrPath | WordLists | None = None,
    by: str | None = None,
    runs: int = ...,
    k: int = 10,
    progress: Progress | None = None,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    paragraphs: bool | None = None,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    delimiter: str | None = None,
    quote: str | None = '"',
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    arch: str | None = "skipgram",
    loss: str | None = "ns",
    dim: int | None = 100,
    window: int | str | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    negative: int | None = 5,
    sample: float | None = None,
    min_count: int | None = 5,
    threads: int | None = None,
    preset: str | None = None,
    subwords: tuple[int, int] | str | None = None,
    buckets: int | None = 2000000,
    max_vocab: int | None = None,
    shrink_windows: bool | None = True,
    positions: bool | None = False,
    adaptive_input: bool | None = False,
    min_lr: float | None = 0.0,
    weight_decay: float | None = None,
    center: bool | None = True,
    seed: int | None = 1,
    deterministic: bool | None = False,
    ns_exponent: float | None = None,
    tree: str | None = "huffman",
    cutoffs: Sequence[int] | str | None = "auto",
    div: float | None = None,
    phrases: StrPath | Sequence[Phrase] | None = None,
    items: bool | None = False,
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    date_format: str | None = None,
    direction: str | None = "both",
    max_context: int | None = 0,
    early_stop: bool | None = False,
    freeze: bool | None = False,
) -> list[Measurement]:
    """A mean and a 95% bootstrap interval for each query in each corpus, from `runs` trainings.

    `corpus` is one, a list of paths to measure apart, a mapping of names to corpora, or a table
    with `text` and `by`. `pair` is two words or a list of such; `weat` is a file or four lists.

    Keywords:
        tokenize: `words` drops punctuation, and `wordpunct` makes a token of each symbol.
        lowercase: Lower-case the text.
        paragraphs: A blank line ends a sequence, and a single line break is a space.
        text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
        header: Without a header, a table's columns are 1, 2...
        delimiter: What separates cells or items, such as ; or tab. With none, the input is
            running text. Default: detected.
        quote: What quotes a cell, or none.
        encoding: Character encoding of the text.
        encoding_errors: Refuse invalid bytes, or replace them.
        arch: Skip-gram or CBOW.
        loss: Negative sampling; hierarchical, adaptive or full softmax; or hs and ns at
            once.
        dim: Dimension of the vectors.
        window: Context words on each side, or all. Default: 5; all for unordered items.
        epochs: Passes over the corpus. Default: 5 to 50, by corpus size.
        lr: Initial learning rate. Default: 0.05.
        negative: Number of negative samples.
        sample: Subsampling threshold for frequent words; 0 is off. Default: 0.0003, or more
            for a small vocabulary; 0 for items.
        min_count: Ignore words with a lower count.
        threads: Worker threads. Default: the usable cores.
        preset: Blend skip-gram with position-weighted CBOW: better vectors, in three times
            as long.
        subwords: Also learn character n-grams of these lengths, as in fastText.
        buckets: Hash buckets for the n-grams.
        max_vocab: Maximum vocabulary size.
        shrink_windows: Give each window a random radius, so that near words count more.
        positions: Learn position weights for CBOW's context.
        adaptive_input: Give rarer words fewer input dimensions.
        min_lr: Final learning rate; the decay is linear.
        weight_decay: Each epoch multiplies the weights by exp(-this x learning rate).
            Default: by corpus size; 0 for ns.
        center: Subtract the mean from the exported vectors.
        seed: Random seed.
        deterministic: No Hogwild: the same seed and threads give the same bytes.
        ns_exponent: Draw negative samples in proportion to count to this power. Default:
            0.75; 0 for items.
        tree: Hierarchical softmax's tree: built from counts, or from a pilot run's vectors.
        cutoffs: Frequency ranks where adaptive clusters begin.
        div: Divide the dimension by this for each rarer adaptive cluster. Default: 4 with
            given cut-offs.
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        items: Lines are lists of items, not text.
        group_by: A log's column of users or sessions; repeatable.
        item: A log's item column.
        order_by: Sort by these numbers, dates or times; repeatable.
        date_format: For dates that are not year-first: %d/%m/%Y.
        direction: With forward, only earlier tokens are context.
        max_context: Sample at most this many context items from a basket; 0 is all.
            Default: 10.
        early_stop: Anneal the learning rate and stop once the --valid loss stops falling.
        freeze: Keep the vectors of --init fixed.
    """

def supervised(
    corpus: LabelledSource,
    *,
    progress: Progress | None = None,
    tokenize: str | None = "wordpunct",
    lowercase: bool | None = True,
    paragraphs: bool | None = None,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    delimiter: str | None = None,
    quote: str | None = '"',
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    loss: str | None = None,
    dim: int | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    word_ngrams: int | None = 2,
    subwords: tuple[int, int] | str | str | None = None,
    balance: float | None = 0.0,
    max_size: int | str | None = None,
    threads: int | None = None,
    seed: int | None = 1,
    max_vocab: int | None = None,
    min_count: int | None = 1,
    buckets: int | None = 16777216,
    tree: str | None = "learned",
    label: str | Sequence[str] | None = None,
    label_prefix: str | None = "__label__",
    label_separator: str | None = None,
    label_from: str | None = None,
    missing: str | Sequence[str] | None = None,
    output: StrPath | None = None,
    valid: LabelledSource | None = None,
    init: VectorsLike | None = None,
    temp_dir: StrPath | None = None,
    report: StrPath | None = None,
    checkpoint: StrPath | None = None,
    checkpoint_every: float | None = 300.0,
    resume: StrPath | None = None,
) -> Classifier:
    r"""Train a text classifier on fastText's lines, on a table, or on (text, labels) pairs.

    The corpus is read once, and may be in any order. Nothing is written unless a keyword names a
    file. The keywords are the options of `w2v supervised`.

    Keywords:
        tokenize: `words` drops punctuation, and `wordpunct` makes a token of each symbol.
        lowercase: Lower-case the text.
        paragraphs: A blank line ends a sequence, and a single line break is a space.
        text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
        header: Without a header, a table's columns are 1, 2...
        delimiter: What separates cells or items, such as ; or tab. With none, the input is
            running text. Default: detected.
        quote: What quotes a cell, or none.
        encoding: Character encoding of the text.
        encoding_errors: Refuse invalid bytes, or replace them.
        loss: Full, hierarchical or adaptive softmax, or one-vs-all. Default: ova if a
            document has several labels or none; else softmax, or adaptive past 2,000
            labels.
        dim: Dimension of a document's vector. Default: by the labels.
        epochs: Passes over the corpus. Default: 4 to 20, by corpus size.
        lr: Initial learning rate. Default: 0.5.
        word_ngrams: Also use runs of up to so many words.
        subwords: Also use character n-grams of these lengths. Default: 3-4, for the rarer
            words; 1-4 in a file for fastText.
        balance: From 0 to 1: how far to treat the labels as equally common.
        max_size: Make the best classifier whose file fits, such as 2MB.
        threads: Worker threads. Default: the usable cores.
        seed: Random seed.
        max_vocab: Maximum vocabulary size.
        min_count: Ignore words and n-grams with a lower count.
        buckets: Hash buckets for the n-grams.
        tree: Hierarchical softmax's tree: built from the labels' counts, or from their
            documents.
        label: A table's label column; repeated, each is a label, with 0 or 1.
        label_prefix: What a label's token starts with.
        label_separator: What separates the labels in a cell, such as , or |. With none, a
            cell is one label.
        label_from: A line's first word is its label; or each file is a document, labelled
            by its folder.
        missing: A label cell that counts as empty; repeatable. Default: NULL \N N/A #N/A
            NaN.
        output: The classifier's file: .w2v, or for fastText to run, .ftz or .bin.
        valid: Labelled documents, scored after each epoch and used to calibrate.
        init: Word vectors, which let it use words that the corpus lacks.
        temp_dir: Folder for the encoded corpus (8 bytes a feature).
        report: Write settings and metrics as JSON.
        checkpoint: Save checkpoints to this .w2v file.
        checkpoint_every: Checkpoint interval within an epoch.
        resume: Resume training from this checkpoint.
    """

def tokenize(
    corpus: Source,
    *,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    paragraphs: bool | None = None,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    delimiter: str | None = None,
    quote: str | None = '"',
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    phrases: StrPath | Sequence[Phrase] | None = None,
    items: bool | None = False,
) -> Iterator[list[str]]:
    """The tokens of each line that has any.

    Keywords:
        tokenize: `words` drops punctuation, and `wordpunct` makes a token of each symbol.
        lowercase: Lower-case the text.
        paragraphs: A blank line ends a sequence, and a single line break is a space.
        text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
        header: Without a header, a table's columns are 1, 2...
        delimiter: What separates cells or items, such as ; or tab. With none, the input is
            running text. Default: detected.
        quote: What quotes a cell, or none.
        encoding: Character encoding of the text.
        encoding_errors: Refuse invalid bytes, or replace them.
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        items: Lines are lists of items, not text.
    """

def train(
    corpus: Source,
    *,
    progress: Progress | None = None,
    on_epoch: Callable[[WordModel], object] | None = None,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    paragraphs: bool | None = None,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    delimiter: str | None = None,
    quote: str | None = '"',
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    arch: str | None = "skipgram",
    loss: str | None = "ns",
    dim: int | None = 100,
    window: int | str | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    negative: int | None = 5,
    sample: float | None = None,
    min_count: int | None = 5,
    threads: int | None = None,
    preset: str | None = None,
    subwords: tuple[int, int] | str | None = None,
    buckets: int | None = 2000000,
    max_vocab: int | None = None,
    shrink_windows: bool | None = True,
    positions: bool | None = False,
    adaptive_input: bool | None = False,
    min_lr: float | None = 0.0,
    weight_decay: float | None = None,
    center: bool | None = True,
    seed: int | None = 1,
    deterministic: bool | None = False,
    ns_exponent: float | None = None,
    tree: str | None = "huffman",
    cutoffs: Sequence[int] | str | None = "auto",
    div: float | None = None,
    phrases: StrPath | Sequence[Phrase] | None = None,
    items: bool | None = False,
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    date_format: str | None = None,
    direction: str | None = "both",
    max_context: int | None = 0,
    early_stop: bool | None = False,
    freeze: bool | None = False,
    output: StrPath | None = None,
    format: str | None = None,
    save_vocab: StrPath | None = None,
    read_vocab: Counts | None = None,
    report: StrPath | None = None,
    valid: Source | None = None,
    checkpoint: StrPath | None = None,
    checkpoint_every: float | None = 300.0,
    resume: StrPath | None = None,
    init: VectorsLike | None = None,
    freeze_words: StrPath | Iterable[str] | None = None,
    mpi: bool | None = None,
    temp_dir: StrPath | None = None,
) -> WordModel:
    """Train word vectors on a path, several paths, token lists, `Texts` or a DataFrame.

    The corpus is read once, so a generator will do. Nothing is written unless a keyword names a
    file. The keywords are the options of `w2v train`. After each epoch `on_epoch` is given the
    model so far, whose weights go on changing once it returns.

    Keywords:
        tokenize: `words` drops punctuation, and `wordpunct` makes a token of each symbol.
        lowercase: Lower-case the text.
        paragraphs: A blank line ends a sequence, and a single line break is a space.
        text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
        header: Without a header, a table's columns are 1, 2...
        delimiter: What separates cells or items, such as ; or tab. With none, the input is
            running text. Default: detected.
        quote: What quotes a cell, or none.
        encoding: Character encoding of the text.
        encoding_errors: Refuse invalid bytes, or replace them.
        arch: Skip-gram or CBOW.
        loss: Negative sampling; hierarchical, adaptive or full softmax; or hs and ns at
            once.
        dim: Dimension of the vectors.
        window: Context words on each side, or all. Default: 5; all for unordered items.
        epochs: Passes over the corpus. Default: 5 to 50, by corpus size.
        lr: Initial learning rate. Default: 0.05.
        negative: Number of negative samples.
        sample: Subsampling threshold for frequent words; 0 is off. Default: 0.0003, or more
            for a small vocabulary; 0 for items.
        min_count: Ignore words with a lower count.
        threads: Worker threads. Default: the usable cores.
        preset: Blend skip-gram with position-weighted CBOW: better vectors, in three times
            as long.
        subwords: Also learn character n-grams of these lengths, as in fastText.
        buckets: Hash buckets for the n-grams.
        max_vocab: Maximum vocabulary size.
        shrink_windows: Give each window a random radius, so that near words count more.
        positions: Learn position weights for CBOW's context.
        adaptive_input: Give rarer words fewer input dimensions.
        min_lr: Final learning rate; the decay is linear.
        weight_decay: Each epoch multiplies the weights by exp(-this x learning rate).
            Default: by corpus size; 0 for ns.
        center: Subtract the mean from the exported vectors.
        seed: Random seed.
        deterministic: No Hogwild: the same seed and threads give the same bytes.
        ns_exponent: Draw negative samples in proportion to count to this power. Default:
            0.75; 0 for items.
        tree: Hierarchical softmax's tree: built from counts, or from a pilot run's vectors.
        cutoffs: Frequency ranks where adaptive clusters begin.
        div: Divide the dimension by this for each rarer adaptive cluster. Default: 4 with
            given cut-offs.
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        items: Lines are lists of items, not text.
        group_by: A log's column of users or sessions; repeatable.
        item: A log's item column.
        order_by: Sort by these numbers, dates or times; repeatable.
        date_format: For dates that are not year-first: %d/%m/%Y.
        direction: With forward, only earlier tokens are context.
        max_context: Sample at most this many context items from a basket; 0 is all.
            Default: 10.
        early_stop: Anneal the learning rate and stop once the --valid loss stops falling.
        freeze: Keep the vectors of --init fixed.
        output: A .vec, .bin, .npy or .w2v file, or as --format says; - is stdout.
        format: Overrides the output's extension.
        save_vocab: Write `word count` lines.
        read_vocab: Read the vocabulary from such a file.
        report: Write settings and metrics as JSON.
        valid: Validation text, scored after each epoch.
        checkpoint: Save checkpoints to this .w2v file.
        checkpoint_every: Checkpoint interval within an epoch.
        resume: Resume training from this checkpoint.
        init: Start from this model or these vectors.
        freeze_words: --freeze, for only the words in this file.
        mpi: Under mpiexec or srun: train one model together, or each rank its own.
        temp_dir: Folder for the encoded corpus (4 bytes a token).
    """

class PhraseText(text.PhraseText):
    def __init__(
        self,
        corpus: Source,
        *,
        temp_dir: StrPath | None = None,
        progress: Progress | None = None,
        tokenize: str | None = "whitespace",
        lowercase: bool | None = False,
        paragraphs: bool | None = None,
        text: str | Sequence[str] | None = None,
        header: bool | None = True,
        delimiter: str | None = None,
        quote: str | None = '"',
        encoding: str | None = "utf-8",
        encoding_errors: str | None = "strict",
    ) -> None:
        """Read the corpus.

        Keywords:
            tokenize: `words` drops punctuation, and `wordpunct` makes a token of each symbol.
            lowercase: Lower-case the text.
            paragraphs: A blank line ends a sequence, and a single line break is a space.
            text: Text column of a CSV, TSV, JSON Lines or Parquet; repeatable.
            header: Without a header, a table's columns are 1, 2...
            delimiter: What separates cells or items, such as ; or tab. With none, the input is
                running text. Default: detected.
            quote: What quotes a cell, or none.
            encoding: Character encoding of the text.
            encoding_errors: Refuse invalid bytes, or replace them.
        """
