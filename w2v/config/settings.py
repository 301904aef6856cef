"""The settings of a model and of its training, for the shell and for Python."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, cast

from w2v.config import declarations as kinds
from w2v.config.catalogue import LOSSES
from w2v.config.declarations import (
    SWITCH,
    Columns,
    Need,
    Setting,
    choice,
    declared,
    flag,
    or_word,
    real,
    setting,
    whole,
)
from w2v.runtime.errors import SettingsError
from w2v.tokens.spelling import RULES, Phrases, Tokenizer

FORMATS = ("text", "binary", "w2v", "glove", "npy", "projector")
VECTOR_SETS = ("input", "output", "sum")
ANALOGY_METHODS = ("add", "mul")
PHRASE_THRESHOLDS = {"word2phrase": 100.0, "npmi": 0.5}
EVALUATED_WORDS = 300_000
MIX = 3.0  # the weight of what a recommendation adds to input . output
MOST_STEPS = 50_000  # that `eval next-item` scores
RUNS = 20  # of `measure`
MAX_DIM = MAX_WINDOW = 10_000

# The settings that commands other than `train` take, by what they are about.
LEARNING = ("arch", "dim", "window", "epochs", "lr", "sample", "negative", "ns_exponent")
ENCODING = ("encoding", "encoding_errors")
LAYOUT = ("text", "header", *ENCODING)  # of a file; they say nothing of the model
READING = ("tokenize", "lowercase", *LAYOUT)
COUNTING = ("min_count", "max_vocab")
LOG_COLUMNS = ("group_by", "item", "order_by")

# --preset best. docs/quality.md has the reasons.
_BEST: dict[str, Any] = {"window": 8, "weight_decay": 6.0}

_BASKET_CONTEXT = 10
# For the softmaxes, on 7M tokens. Skip-gram predicts each token several times, so it overfits more.
_WEIGHT_DECAY = {"skipgram": 6.0, "cbow": 2.0}
_RARE_ITEM = 50  # rows of a log for each item, on average


def _smallness(tokens: int) -> float:
    """How many times the epochs and the weight decay of 7M tokens a corpus needs."""
    return float((7e6 / tokens) ** 0.25)


def _loss_takes(name: str) -> Need:
    losses = " or ".join(loss for loss, entry in LOSSES.items() if name in entry.settings)
    return Need(lambda config: name in LOSSES[config.loss].settings, f"--loss {losses}")


def _phrases(given: Any) -> Phrases | None:
    if isinstance(given, str | os.PathLike):
        from w2v.tables.phrase_files import load_phrases

        given = load_phrases(given)
    if isinstance(given, Phrases) or not isinstance(given, Iterable):
        return given if isinstance(given, Phrases) else None
    pairs = Phrases(tuple(phrase)[:3] for phrase in given)
    pairs.spelling = getattr(given, "spelling", {})
    return pairs if all(tuple(map(type, pair)) == (int, str, str) for pair in pairs) else None


_PHRASES = kinds.Kind(
    _phrases,
    "a file from `phrases --save`, or a list of Phrase",
    "StrPath | Sequence[Phrase]",
    "path",
)
_BANDED = Need(
    lambda config: "cutoffs" in LOSSES[config.loss].settings or config.adaptive_input,
    "--loss adaptive or --adaptive-input",
)


@dataclass(frozen=True)
class Config:
    """Each setting is an option of `w2v train`. None is chosen from the corpus, or is off."""

    # Files and callers rely on this order: a new setting goes last.
    arch: str = setting(
        "skipgram",
        choice(("skipgram", "cbow")),
        "Predict from each context word, or from their mean.",
    )
    loss: str = setting(
        "ns", choice(LOSSES), "Negative sampling, or the hierarchical, adaptive or full softmax."
    )
    dim: int = setting(100, whole(1, MAX_DIM), "Numbers in a vector.")
    window: int | str | None = setting(
        None,
        or_word(whole(1, MAX_WINDOW), "all", "N|all"),
        "Context words on each side, or all of the line.",
        "5; all for unordered items",
    )
    negative: int = setting(
        5, whole(1, 1_000), "Noise words a window, for ns.", need=_loss_takes("negative")
    )
    ns_exponent: float | None = setting(
        None,
        real(-10, 10),
        "Draw noise words by count to this power.",
        "0.75; 0 for items",
        _loss_takes("ns_exponent"),
    )
    min_count: int = setting(5, whole(0, 2**63 - 1), "Drop words seen fewer times.")
    max_vocab: int | None = setting(
        None, whole(2, 2**31 - 1), "Keep only this many of the commonest words."
    )
    epochs: int | None = setting(
        None, whole(1, 1_000_000), "Passes over the corpus.", "5 to 50, by corpus size"
    )
    lr: float | None = setting(
        None, real(1e-12, 1e6), "Starting rate; it falls linearly to --min-lr.", "0.05"
    )
    sample: float | None = setting(
        None,
        real(0, 1),
        "Thin out words above this frequency; 0 is off.",
        "0.0003, or more for few words; 0 for items",
    )
    threads: int | None = setting(None, whole(1, 1_024), "Worker threads.", "the usable cores")
    seed: int = setting(1, whole(0, 2**64 - 1), "Seed of every random choice.")
    center: bool = setting(True, SWITCH, "Subtract the mean vector from what is exported.")
    tokenize: str = setting(
        "whitespace",
        choice(("whitespace", "words")),
        "Split at whitespace, or cut words out of raw text.",
    )
    lowercase: bool = setting(False, SWITCH, "Lower-case the text.")
    encoding: str = setting("utf-8", kinds.ENCODING, "The text's encoding.")
    encoding_errors: str = setting(
        "strict", choice(("strict", "replace")), "Refuse invalid bytes, or replace them."
    )
    cutoffs: tuple[int, ...] | str = setting(
        "auto",
        or_word(kinds.RANKS, "auto", "auto|N,N,..."),
        "Ranks where adaptive clusters begin.",
        need=_BANDED,
    )
    div: float | None = setting(
        None,
        real(1, 1e6),
        "Narrow each rarer cluster or band by this factor.",
        "4 with given cut-offs",
        _BANDED,
    )
    adaptive_input: bool = setting(False, SWITCH, "Give rarer words narrower input rows.")
    subwords: tuple[int, int] | None = setting(
        None, kinds.LENGTHS, "Also learn character n-grams of these lengths."
    )
    buckets: int = setting(
        2_000_000,
        whole(1, 2**31 - 1),
        "Hash buckets for the n-grams.",
        need=Need(lambda config: config.subwords, "--subwords"),
    )
    group_by: Columns | None = setting(
        None,
        kinds.COLUMNS,
        "Read a log: this column names a row's sequence. Several do so together.",
        need=Need(lambda config: config.item, "--item"),
    )
    item: str | None = setting(
        None,
        kinds.COLUMN,
        "The log's column of items.",
        need=Need(lambda config: config.group_by, "--group-by"),
    )
    order_by: Columns | None = setting(
        None,
        kinds.COLUMNS,
        "The log's column of numbers or ISO dates. Further ones break ties.",
        need=Need(lambda config: config.group_by, "--group-by and --item"),
    )
    early_stop: bool = setting(
        False, SWITCH, "Anneal and end the run once the --valid loss stops falling."
    )
    freeze: bool = setting(False, SWITCH, "Keep the vectors of --init fixed.")
    deterministic: bool = setting(False, SWITCH, "The same bytes for the same seed and threads.")
    text: Columns | None = setting(
        None,
        kinds.COLUMNS,
        "The column of text in a CSV, TSV, JSON Lines or Parquet table. Several are joined.",
    )
    header: bool = setting(
        True,
        SWITCH,
        "Whether a table has a header; if not, its columns are 1, 2...",
        need=Need(lambda c: c.header or c.text or c.group_by, "--text or --group-by"),
    )
    phrases: Phrases | None = setting(
        None, _PHRASES, "Join these phrases, from `phrases --save`. A .w2v model keeps them."
    )
    min_lr: float = setting(0.0, real(0, 1e6), "The rate at the end of the run.")
    positions: bool = setting(
        False,
        SWITCH,
        "Learn a weight vector for each position of CBOW's context.",
        need=Need(lambda config: config.arch == "cbow" or not config.positions, "--arch cbow"),
    )
    weight_decay: float | None = setting(
        None,
        real(0, 100),
        "Over an epoch, shrink the weights by e^(-this x learning rate).",
        "by corpus size; 0 for ns",
        Need(lambda c: not (c.freeze and c.weight_decay), "rows that may move, not --freeze"),
    )
    tree: str = setting(
        "huffman",
        choice(("huffman", "learned")),
        "For hs: group words by their counts, or by meaning after a pilot run.",
        need=_loss_takes("tree"),
    )
    preset: str | None = setting(
        None,
        choice(("best",)),
        "Blend a skip-gram with a CBOW by positions: better vectors, in three times as long.",
    )
    direction: str = setting(
        "both",
        choice(("both", "forward")),
        "Predict a token from both sides, or only from those before it.",
    )
    items: bool = setting(False, SWITCH, "Use the defaults of a log for lines or lists of items.")
    max_context: int = setting(
        0,
        whole(0, MAX_WINDOW),
        "In a larger basket, sample so many others as an item's context; 0 is all.",
        str(_BASKET_CONTEXT),
        Need(lambda c: c.has_whole_baskets, "baskets: items with --window all and no --order-by"),
    )
    rules: int = RULES  # of spelling. It is no option: only a stored model has earlier ones.

    def __post_init__(self) -> None:
        kinds.standardise(self)

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.tokenize == "words", self.lowercase, self.phrases or None, self.rules)

    @property
    def has_items(self) -> bool:
        return self.items or self.group_by is not None

    @property
    def has_baskets(self) -> bool:
        """Whether the order within a sequence means nothing, as that of a log's rows does not."""
        trusts_rows = self.direction == "forward" or self.positions or self.group_by is None
        return self.has_whole_baskets or not (self.order_by or trusts_rows)

    @property
    def has_whole_baskets(self) -> bool:
        """Whether, besides, any item of a basket may be the context of any other."""
        is_whole = self.window == "all" or (self.window is None and self.group_by is not None)
        return self.has_items and is_whole and not self.order_by

    @property
    def shrinks_windows(self) -> bool:
        """Whether each window draws its radius, to weight near words more."""
        return self.window != "all" and not self.positions

    def in_brief(self) -> dict[str, Any]:
        """The settings for a reader, with the number of the phrases in place of them all."""
        return asdict(replace(self, phrases=None)) | {"phrases": self.phrases and len(self.phrases)}

    def for_other_text(self, settings: Mapping[str, Any]) -> "Config":
        """To read more text as the corpus was read, unless `settings` differ."""
        given = Config(**settings)
        own = {name: getattr(given, name) for name in (*ENCODING, "threads", *settings)}
        config = replace(self, **own)
        Config.from_options({name: getattr(config, name) for name in (*LOG_COLUMNS, "text")})
        return config

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Config":
        """The settings that a user gave; one that would have no effect is refused."""
        config = cls(**options)
        if config.phrases is not None:  # they only match text that is spelt as theirs was
            spelling = config.phrases.spelling.items()
            config = replace(config, **{k: v for k, v in spelling if options.get(k) is None})
        if conflict := next(_conflicts(config, options), None):
            raise SettingsError(conflict)
        for name, declaration in SETTINGS.items():
            need = declaration.need
            if need and options.get(name) is not None and not need.is_met(config):
                spelt = f"no_{name}" if declaration.default is True else name
                raise SettingsError(f"{flag(spelt)} needs {need.what}")
        implied = _BEST if config.preset else {}
        implied = {"max_context": _BASKET_CONTEXT} if config.has_whole_baskets else implied
        return replace(config, **{k: v for k, v in implied.items() if options.get(k) is None})

    def usual_epochs(self, tokens: int) -> int:
        """The default number of epochs for a corpus of this size."""
        return min(50, max(5, round(10 * _smallness(tokens) * LOSSES[self.loss].epoch_share)))

    def for_corpus(self, tokens: int, words: int, threads: int) -> "Settled":
        """These settings with every open choice made. docs/training.md gives the reasons."""
        decay = _WEIGHT_DECAY[self.arch] * _smallness(tokens)
        if self.has_items:  # decay blurs the fine likeness of items, and common ones need none
            decay *= min(1, _RARE_ITEM * words / tokens) ** 3
        is_regularised = LOSSES[self.loss].is_normalised and not self.freeze
        chosen = {
            "window": "all" if self.has_whole_baskets else 5,
            "ns_exponent": 0.0 if self.has_items else 0.75,
            "epochs": self.usual_epochs(tokens),
            "lr": 0.05,
            "sample": 0.0 if self.has_items else float(f"{max(3e-4, 1 / words):.1g}"),
            "weight_decay": float(f"{min(decay, 100):.2g}") if is_regularised else 0.0,
            "threads": threads,
        }
        changes: dict[str, Any] = {k: v for k, v in chosen.items() if getattr(self, k) is None}
        return cast(Settled, replace(self, center=self.center and not self.freeze, **changes))


if TYPE_CHECKING:

    @dataclass(frozen=True)
    class Settled(Config):
        """What `for_corpus` gives. Only the type checker knows it apart, so configs stay equal."""

        window: int | str = 0
        ns_exponent: float = 0
        epochs: int = 0
        lr: float = 0
        sample: float = 0
        weight_decay: float = 0
        threads: int = 0

else:
    Settled = Config

SETTINGS = declared(Config)


def only(*names: str) -> dict[str, Setting]:
    return {name: SETTINGS[name] for name in names}


def refuse_settings(job: str, options: Mapping[str, Any], *names: str) -> None:
    """Refuse those of `train`'s settings that another job cannot honour."""
    if given := [name for name in names if options.get(name)]:
        raise SettingsError(f"{job} does not take {flag(given[0])}")


def in_standard_form(given: Mapping[str, Any]) -> dict[str, Any]:
    """So that a file which a setting names is read only once: it may be a pipe."""
    return {name: SETTINGS[name].check(name, value) for name, value in given.items()}


def _conflicts(config: Config, given: Mapping[str, Any]) -> Iterator[str]:
    """Settings that do not go together. What one setting needs stands in its declaration."""
    if config.preset:
        yield from _with_best(config, given)
    if config.subwords and config.adaptive_input:
        yield "--subwords and --adaptive-input do not go together"
    if config.group_by and config.tokenize == "words":
        yield "--tokenize words does not go with --group-by: a cell is one item"
    if config.positions and (config.window == "all" or config.has_whole_baskets):
        yield "--positions needs words in order, and a number for --window"
    if config.direction == "forward" and config.has_whole_baskets:
        yield "--direction forward needs an order: give --order-by, or a number for --window"
    if config.group_by and config.text:
        yield "--text does not go with --group-by: a row is a text, or an item"
    if config.freeze and given.get("center"):
        yield "--center would move the vectors that --freeze keeps fixed"


def _with_best(config: Config, given: Mapping[str, Any]) -> Iterator[str]:
    for is_there, what in (
        (given.get("arch"), "--arch: it trains both"),
        (config.positions, "--positions: its CBOW has them, and its skip-gram cannot"),
        (not config.center, "--no-center: a blend is always centred"),
        (config.window == "all", "--window all: positions need a number"),
        (config.freeze, "--freeze: it starts afresh"),
        (config.group_by, "--group-by: it is made for text"),
        (config.items, "--items: it is made for text"),
    ):
        if is_there:
            yield f"--preset best does not go with {what}"
