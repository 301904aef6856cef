# Written by scripts/write_stubs.py from the declared settings. Run that; do not edit this.
from collections.abc import Callable, Iterable, Iterator, Sequence

from w2v.corpus import phrases
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Counts
from w2v.evaluation.next_item import NextItemScores
from w2v.evaluation.perplexity import Perplexity
from w2v.files import StrPath
from w2v.models.loading import VectorsLike
from w2v.models.model import Model
from w2v.runtime.progress import Progress
from w2v.studies.change import Changes
from w2v.studies.comparison import LossResult
from w2v.studies.measurement import Corpora, Measurement, WordLists
from w2v.tables.phrase_files import Phrase

def compare(
    corpus: Source,
    *,
    losses: Sequence[str] = ...,
    valid: Source | None = None,
    questions: StrPath = ...,
    softmax_seconds: float = 120.0,
    temp_dir: StrPath | None = None,
    progress: Progress | None = None,
    arch: str | None = "skipgram",
    loss: str | None = "ns",
    dim: int | None = 100,
    window: int | str | None = None,
    negative: int | None = 5,
    ns_exponent: float | None = None,
    min_count: int | None = 5,
    max_vocab: int | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    sample: float | None = None,
    threads: int | None = None,
    seed: int | None = 1,
    center: bool | None = True,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    cutoffs: Sequence[int] | str | None = "auto",
    div: float | None = None,
    adaptive_input: bool | None = False,
    subwords: tuple[int, int] | str | None = None,
    buckets: int | None = 2000000,
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    early_stop: bool | None = False,
    freeze: bool | None = False,
    deterministic: bool | None = False,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    phrases: StrPath | Sequence[Phrase] | None = None,
    min_lr: float | None = 0.0,
    positions: bool | None = False,
    weight_decay: float | None = None,
    tree: str | None = "huffman",
    preset: str | None = None,
    direction: str | None = "both",
    items: bool | None = False,
    max_context: int | None = 0,
) -> list[LossResult]:
    """Train each loss under the same settings, and score it on `valid` or on 5% held out.

    "hs-learned", which `tree="learned"` adds beside "hs", has its pilot run in its seconds. A full
    softmax that would take over `softmax_seconds` is only timed, on a slice.

    Keywords:
        arch: Predict from each context word, or from their mean.
        loss: Negative sampling, or the hierarchical, adaptive or full softmax.
        dim: Numbers in a vector.
        window: Context words on each side, or all of the line. Default: 5; all for
            unordered items.
        negative: Noise words a window, for ns.
        ns_exponent: Draw noise words by count to this power. Default: 0.75; 0 for items.
        min_count: Drop words seen fewer times.
        max_vocab: Keep only this many of the commonest words.
        epochs: Passes over the corpus. Default: 5 to 50, by corpus size.
        lr: Starting rate; it falls linearly to --min-lr. Default: 0.05.
        sample: Thin out words above this frequency; 0 is off. Default: 0.0003, or more for
            few words; 0 for items.
        threads: Worker threads. Default: the usable cores.
        seed: Seed of every random choice.
        center: Subtract the mean vector from what is exported.
        tokenize: Split at whitespace, or cut words out of raw text.
        lowercase: Lower-case the text.
        encoding: The text's encoding.
        encoding_errors: Refuse invalid bytes, or replace them.
        cutoffs: Ranks where adaptive clusters begin.
        div: Narrow each rarer cluster or band by this factor. Default: 4 with given cut-
            offs.
        adaptive_input: Give rarer words narrower input rows.
        subwords: Also learn character n-grams of these lengths.
        buckets: Hash buckets for the n-grams.
        group_by: Read a log: this column names a row's sequence. Several do so together.
        item: The log's column of items.
        order_by: The log's column of numbers or ISO dates. Further ones break ties.
        early_stop: Anneal and end the run once the --valid loss stops falling.
        freeze: Keep the vectors of --init fixed.
        deterministic: The same bytes for the same seed and threads.
        text: The column of text in a CSV, TSV, JSON Lines or Parquet table. Several are
            joined.
        header: Whether a table has a header; if not, its columns are 1, 2...
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        min_lr: The rate at the end of the run.
        positions: Learn a weight vector for each position of CBOW's context.
        weight_decay: Over an epoch, shrink the weights by e^(-this x learning rate).
            Default: by corpus size; 0 for ns.
        tree: For hs: group words by their counts, or by meaning after a pilot run.
        preset: Blend a skip-gram with a CBOW by positions: better vectors, in three times
            as long.
        direction: Predict a token from both sides, or only from those before it.
        items: Use the defaults of a log for lines or lists of items.
        max_context: In a larger basket, sample so many others as an item's context; 0 is
            all. Default: 10.
    """

def count_words(
    corpus: Source,
    *,
    temp_dir: StrPath | None = None,
    progress: Progress | None = None,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    phrases: StrPath | Sequence[Phrase] | None = None,
    min_count: int | None = 5,
    max_vocab: int | None = None,
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    items: bool | None = False,
) -> dict[str, int]:
    """The vocabulary that `train` would use with these settings, commonest first, with counts.

    Keywords:
        tokenize: Split at whitespace, or cut words out of raw text.
        lowercase: Lower-case the text.
        text: The column of text in a CSV, TSV, JSON Lines or Parquet table. Several are
            joined.
        header: Whether a table has a header; if not, its columns are 1, 2...
        encoding: The text's encoding.
        encoding_errors: Refuse invalid bytes, or replace them.
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        min_count: Drop words seen fewer times.
        max_vocab: Keep only this many of the commonest words.
        group_by: Read a log: this column names a row's sequence. Several do so together.
        item: The log's column of items.
        items: Use the defaults of a log for lines or lists of items.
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
    arch: str | None = "skipgram",
    loss: str | None = "ns",
    dim: int | None = 100,
    window: int | str | None = None,
    negative: int | None = 5,
    ns_exponent: float | None = None,
    min_count: int | None = 5,
    max_vocab: int | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    sample: float | None = None,
    threads: int | None = None,
    seed: int | None = 1,
    center: bool | None = True,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    cutoffs: Sequence[int] | str | None = "auto",
    div: float | None = None,
    adaptive_input: bool | None = False,
    subwords: tuple[int, int] | str | None = None,
    buckets: int | None = 2000000,
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    early_stop: bool | None = False,
    freeze: bool | None = False,
    deterministic: bool | None = False,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    phrases: StrPath | Sequence[Phrase] | None = None,
    min_lr: float | None = 0.0,
    positions: bool | None = False,
    weight_decay: float | None = None,
    tree: str | None = "huffman",
    preset: str | None = None,
    direction: str | None = "both",
    items: bool | None = False,
    max_context: int | None = 0,
) -> Changes:
    """The words seen `min_shared` times in each corpus, or those of them in `words`.

    The corpora are two, or the two values of a table's column `by`. A document is a file if a
    folder is given, otherwise a row or a line.

    Keywords:
        arch: Predict from each context word, or from their mean.
        loss: Negative sampling, or the hierarchical, adaptive or full softmax.
        dim: Numbers in a vector.
        window: Context words on each side, or all of the line. Default: 5; all for
            unordered items.
        negative: Noise words a window, for ns.
        ns_exponent: Draw noise words by count to this power. Default: 0.75; 0 for items.
        min_count: Drop words seen fewer times.
        max_vocab: Keep only this many of the commonest words.
        epochs: Passes over the corpus. Default: 5 to 50, by corpus size.
        lr: Starting rate; it falls linearly to --min-lr. Default: 0.05.
        sample: Thin out words above this frequency; 0 is off. Default: 0.0003, or more for
            few words; 0 for items.
        threads: Worker threads. Default: the usable cores.
        seed: Seed of every random choice.
        center: Subtract the mean vector from what is exported.
        tokenize: Split at whitespace, or cut words out of raw text.
        lowercase: Lower-case the text.
        encoding: The text's encoding.
        encoding_errors: Refuse invalid bytes, or replace them.
        cutoffs: Ranks where adaptive clusters begin.
        div: Narrow each rarer cluster or band by this factor. Default: 4 with given cut-
            offs.
        adaptive_input: Give rarer words narrower input rows.
        subwords: Also learn character n-grams of these lengths.
        buckets: Hash buckets for the n-grams.
        group_by: Read a log: this column names a row's sequence. Several do so together.
        item: The log's column of items.
        order_by: The log's column of numbers or ISO dates. Further ones break ties.
        early_stop: Anneal and end the run once the --valid loss stops falling.
        freeze: Keep the vectors of --init fixed.
        deterministic: The same bytes for the same seed and threads.
        text: The column of text in a CSV, TSV, JSON Lines or Parquet table. Several are
            joined.
        header: Whether a table has a header; if not, its columns are 1, 2...
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        min_lr: The rate at the end of the run.
        positions: Learn a weight vector for each position of CBOW's context.
        weight_decay: Over an epoch, shrink the weights by e^(-this x learning rate).
            Default: by corpus size; 0 for ns.
        tree: For hs: group words by their counts, or by meaning after a pilot run.
        preset: Blend a skip-gram with a CBOW by positions: better vectors, in three times
            as long.
        direction: Predict a token from both sides, or only from those before it.
        items: Use the defaults of a log for lines or lists of items.
        max_context: In a larger basket, sample so many others as an item's context; 0 is
            all. Default: 10.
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
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    threads: int | None = None,
) -> NextItemScores:
    """Score up to `steps` steps of a corpus read as the model's was. An unknown item is a miss.

    `mix`, `recency` and `keep_seen` are those of `Model.recommend`. The baselines are counted on
    `train`. Item models carry their own counts, and do not need it.

    Keywords:
        tokenize: Split at whitespace, or cut words out of raw text.
        lowercase: Lower-case the text.
        text: The column of text in a CSV, TSV, JSON Lines or Parquet table. Several are
            joined.
        header: Whether a table has a header; if not, its columns are 1, 2...
        encoding: The text's encoding.
        encoding_errors: Refuse invalid bytes, or replace them.
        group_by: Read a log: this column names a row's sequence. Several do so together.
        item: The log's column of items.
        order_by: The log's column of numbers or ISO dates. Further ones break ties.
        threads: Worker threads. Default: the usable cores.
    """

def evaluate_perplexity(
    model: Model | StrPath,
    corpus: Source,
    *,
    progress: Progress | None = None,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    threads: int | None = None,
) -> Perplexity:
    """The exact perplexity of a model trained with hs, adaptive or softmax.

    Unknown words are dropped, the rest are subsampled at the model's rate with a fixed seed, and
    every pair within the whole window is scored.

    Keywords:
        tokenize: Split at whitespace, or cut words out of raw text.
        lowercase: Lower-case the text.
        text: The column of text in a CSV, TSV, JSON Lines or Parquet table. Several are
            joined.
        header: Whether a table has a header; if not, its columns are 1, 2...
        encoding: The text's encoding.
        encoding_errors: Refuse invalid bytes, or replace them.
        group_by: Read a log: this column names a row's sequence. Several do so together.
        item: The log's column of items.
        order_by: The log's column of numbers or ISO dates. Further ones break ties.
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
    arch: str | None = "skipgram",
    loss: str | None = "ns",
    dim: int | None = 100,
    window: int | str | None = None,
    negative: int | None = 5,
    ns_exponent: float | None = None,
    min_count: int | None = 5,
    max_vocab: int | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    sample: float | None = None,
    threads: int | None = None,
    seed: int | None = 1,
    center: bool | None = True,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    cutoffs: Sequence[int] | str | None = "auto",
    div: float | None = None,
    adaptive_input: bool | None = False,
    subwords: tuple[int, int] | str | None = None,
    buckets: int | None = 2000000,
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    early_stop: bool | None = False,
    freeze: bool | None = False,
    deterministic: bool | None = False,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    phrases: StrPath | Sequence[Phrase] | None = None,
    min_lr: float | None = 0.0,
    positions: bool | None = False,
    weight_decay: float | None = None,
    tree: str | None = "huffman",
    preset: str | None = None,
    direction: str | None = "both",
    items: bool | None = False,
    max_context: int | None = 0,
) -> list[Measurement]:
    """A mean and a 95% interval for each query in each corpus, from `runs` resampled trainings.

    `corpus` is one, a list of paths to measure apart, a mapping of names to corpora, or a table
    with `text` and `by`. `pair` is two words or a list of such; `weat` is a file or four lists.

    Keywords:
        arch: Predict from each context word, or from their mean.
        loss: Negative sampling, or the hierarchical, adaptive or full softmax.
        dim: Numbers in a vector.
        window: Context words on each side, or all of the line. Default: 5; all for
            unordered items.
        negative: Noise words a window, for ns.
        ns_exponent: Draw noise words by count to this power. Default: 0.75; 0 for items.
        min_count: Drop words seen fewer times.
        max_vocab: Keep only this many of the commonest words.
        epochs: Passes over the corpus. Default: 5 to 50, by corpus size.
        lr: Starting rate; it falls linearly to --min-lr. Default: 0.05.
        sample: Thin out words above this frequency; 0 is off. Default: 0.0003, or more for
            few words; 0 for items.
        threads: Worker threads. Default: the usable cores.
        seed: Seed of every random choice.
        center: Subtract the mean vector from what is exported.
        tokenize: Split at whitespace, or cut words out of raw text.
        lowercase: Lower-case the text.
        encoding: The text's encoding.
        encoding_errors: Refuse invalid bytes, or replace them.
        cutoffs: Ranks where adaptive clusters begin.
        div: Narrow each rarer cluster or band by this factor. Default: 4 with given cut-
            offs.
        adaptive_input: Give rarer words narrower input rows.
        subwords: Also learn character n-grams of these lengths.
        buckets: Hash buckets for the n-grams.
        group_by: Read a log: this column names a row's sequence. Several do so together.
        item: The log's column of items.
        order_by: The log's column of numbers or ISO dates. Further ones break ties.
        early_stop: Anneal and end the run once the --valid loss stops falling.
        freeze: Keep the vectors of --init fixed.
        deterministic: The same bytes for the same seed and threads.
        text: The column of text in a CSV, TSV, JSON Lines or Parquet table. Several are
            joined.
        header: Whether a table has a header; if not, its columns are 1, 2...
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        min_lr: The rate at the end of the run.
        positions: Learn a weight vector for each position of CBOW's context.
        weight_decay: Over an epoch, shrink the weights by e^(-this x learning rate).
            Default: by corpus size; 0 for ns.
        tree: For hs: group words by their counts, or by meaning after a pilot run.
        preset: Blend a skip-gram with a CBOW by positions: better vectors, in three times
            as long.
        direction: Predict a token from both sides, or only from those before it.
        items: Use the defaults of a log for lines or lists of items.
        max_context: In a larger basket, sample so many others as an item's context; 0 is
            all. Default: 10.
    """

def tokenize(
    corpus: Source,
    *,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    phrases: StrPath | Sequence[Phrase] | None = None,
    items: bool | None = False,
) -> Iterator[list[str]]:
    """The tokens of each line that has any.

    Keywords:
        tokenize: Split at whitespace, or cut words out of raw text.
        lowercase: Lower-case the text.
        text: The column of text in a CSV, TSV, JSON Lines or Parquet table. Several are
            joined.
        header: Whether a table has a header; if not, its columns are 1, 2...
        encoding: The text's encoding.
        encoding_errors: Refuse invalid bytes, or replace them.
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        items: Use the defaults of a log for lines or lists of items.
    """

def train(
    corpus: Source,
    *,
    progress: Progress | None = None,
    on_epoch: Callable[[Model], object] | None = None,
    arch: str | None = "skipgram",
    loss: str | None = "ns",
    dim: int | None = 100,
    window: int | str | None = None,
    negative: int | None = 5,
    ns_exponent: float | None = None,
    min_count: int | None = 5,
    max_vocab: int | None = None,
    epochs: int | None = None,
    lr: float | None = None,
    sample: float | None = None,
    threads: int | None = None,
    seed: int | None = 1,
    center: bool | None = True,
    tokenize: str | None = "whitespace",
    lowercase: bool | None = False,
    encoding: str | None = "utf-8",
    encoding_errors: str | None = "strict",
    cutoffs: Sequence[int] | str | None = "auto",
    div: float | None = None,
    adaptive_input: bool | None = False,
    subwords: tuple[int, int] | str | None = None,
    buckets: int | None = 2000000,
    group_by: str | Sequence[str] | None = None,
    item: str | None = None,
    order_by: str | Sequence[str] | None = None,
    early_stop: bool | None = False,
    freeze: bool | None = False,
    deterministic: bool | None = False,
    text: str | Sequence[str] | None = None,
    header: bool | None = True,
    phrases: StrPath | Sequence[Phrase] | None = None,
    min_lr: float | None = 0.0,
    positions: bool | None = False,
    weight_decay: float | None = None,
    tree: str | None = "huffman",
    preset: str | None = None,
    direction: str | None = "both",
    items: bool | None = False,
    max_context: int | None = 0,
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
    mpi: bool | None = None,
    temp_dir: StrPath | None = None,
) -> Model:
    """Train word vectors on a path, several paths, token lists, `Texts` or a DataFrame.

    The corpus is read once, so a generator will do. Nothing is written unless a keyword names a
    file. The keywords are the options of `w2v train`. After each epoch `on_epoch` is given the
    model so far, whose weights go on changing once it returns.

    Keywords:
        arch: Predict from each context word, or from their mean.
        loss: Negative sampling, or the hierarchical, adaptive or full softmax.
        dim: Numbers in a vector.
        window: Context words on each side, or all of the line. Default: 5; all for
            unordered items.
        negative: Noise words a window, for ns.
        ns_exponent: Draw noise words by count to this power. Default: 0.75; 0 for items.
        min_count: Drop words seen fewer times.
        max_vocab: Keep only this many of the commonest words.
        epochs: Passes over the corpus. Default: 5 to 50, by corpus size.
        lr: Starting rate; it falls linearly to --min-lr. Default: 0.05.
        sample: Thin out words above this frequency; 0 is off. Default: 0.0003, or more for
            few words; 0 for items.
        threads: Worker threads. Default: the usable cores.
        seed: Seed of every random choice.
        center: Subtract the mean vector from what is exported.
        tokenize: Split at whitespace, or cut words out of raw text.
        lowercase: Lower-case the text.
        encoding: The text's encoding.
        encoding_errors: Refuse invalid bytes, or replace them.
        cutoffs: Ranks where adaptive clusters begin.
        div: Narrow each rarer cluster or band by this factor. Default: 4 with given cut-
            offs.
        adaptive_input: Give rarer words narrower input rows.
        subwords: Also learn character n-grams of these lengths.
        buckets: Hash buckets for the n-grams.
        group_by: Read a log: this column names a row's sequence. Several do so together.
        item: The log's column of items.
        order_by: The log's column of numbers or ISO dates. Further ones break ties.
        early_stop: Anneal and end the run once the --valid loss stops falling.
        freeze: Keep the vectors of --init fixed.
        deterministic: The same bytes for the same seed and threads.
        text: The column of text in a CSV, TSV, JSON Lines or Parquet table. Several are
            joined.
        header: Whether a table has a header; if not, its columns are 1, 2...
        phrases: Join these phrases, from `phrases --save`. A .w2v model keeps them.
        min_lr: The rate at the end of the run.
        positions: Learn a weight vector for each position of CBOW's context.
        weight_decay: Over an epoch, shrink the weights by e^(-this x learning rate).
            Default: by corpus size; 0 for ns.
        tree: For hs: group words by their counts, or by meaning after a pilot run.
        preset: Blend a skip-gram with a CBOW by positions: better vectors, in three times
            as long.
        direction: Predict a token from both sides, or only from those before it.
        items: Use the defaults of a log for lines or lists of items.
        max_context: In a larger basket, sample so many others as an item's context; 0 is
            all. Default: 10.
        output: A .vec, .txt, .bin or .w2v file; - is stdout.
        format: Overrides the output's extension.
        save_vocab: Write `word count` lines.
        read_vocab: Take the words and counts from such a file.
        report: Write the settings and each epoch's figures as JSON.
        valid: Held-out text to score after each epoch.
        checkpoint: A .w2v file to save the run in as it goes.
        checkpoint_every: How often, within an epoch.
        resume: Finish the run in this checkpoint.
        init: Start from this model or these vectors.
        mpi: Under mpiexec or srun: train one model together, or each rank its own.
        temp_dir: Where the encoded corpus waits (4 bytes a token).
    """

class PhraseText(phrases.PhraseText):
    def __init__(
        self,
        corpus: Source,
        *,
        temp_dir: StrPath | None = None,
        progress: Progress | None = None,
        tokenize: str | None = "whitespace",
        lowercase: bool | None = False,
        text: str | Sequence[str] | None = None,
        header: bool | None = True,
        encoding: str | None = "utf-8",
        encoding_errors: str | None = "strict",
    ) -> None:
        """Read the corpus.

        Keywords:
            tokenize: Split at whitespace, or cut words out of raw text.
            lowercase: Lower-case the text.
            text: The column of text in a CSV, TSV, JSON Lines or Parquet table. Several are
                joined.
            header: Whether a table has a header; if not, its columns are 1, 2...
            encoding: The text's encoding.
            encoding_errors: Refuse invalid bytes, or replace them.
        """
