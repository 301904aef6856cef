"""The settings of a model and of its training, for the shell and for Python."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, cast

from w2v.config import declarations as kinds
from w2v.config.catalogue import LOSSES, PHRASE_READER, reach
from w2v.config.declarations import (
    COMMON,
    ITEMS,
    LOSS,
    MODEL,
    RUN,
    SWITCH,
    TEXT,
    Columns,
    Need,
    choice,
    flag,
    real,
    setting,
    whole,
)
from w2v.config.reading import ENCODING, Reading
from w2v.runtime.errors import SettingsError
from w2v.tokens import Phrases, Tokenizer

VECTOR_SETS = ("input", "output", "sum")
ANALOGY_METHODS = ("add", "mul")
PHRASE_THRESHOLDS = {"word2phrase": 100.0, "npmi": 0.5}
EVALUATED_WORDS = 300_000
MIX = 3.0  # a recommendation's score is input . output + MIX * (co-occurrence or similarity)
MAX_STEPS = 50_000  # predictions that `eval next-item` scores
BOOTSTRAP_RUNS = 20  # bootstrap replicates of `measure`
MAX_DIM = MAX_WINDOW = 10_000

# The settings that commands other than `train` take, by what they are about.
LEARNING = ("arch", "dim", "window", "epochs", "lr", "sample", "negative", "ns_exponent")
COUNTING = ("min_count", "max_vocab")
LOG_COLUMNS = ("group_by", "item", "order_by", "date_format")

# --preset best. `runs/best.py` says how they were chosen.
_BEST: dict[str, Any] = {"window": 8, "weight_decay": 6.0}

_BASKET_CONTEXT = 10  # the default --max-context
# Tuned for the softmaxes on 7M tokens. Skip-gram overfits more: it predicts a token several times.
_WEIGHT_DECAY = {"skipgram": 6.0, "cbow": 2.0}
_RARE_ITEM = 50  # items that occur more often than this on average get less weight decay


def _size_factor(tokens: int) -> float:
    """Scales the epochs and the weight decay that suit 7M tokens: a smaller corpus needs more."""
    return float((7e6 / tokens) ** 0.25)


def _loss_takes(name: str) -> Need:
    losses = " or ".join(loss for loss, entry in LOSSES.items() if name in entry.settings)
    return Need(lambda config: name in LOSSES[config.loss].settings, f"--loss {losses}")


def _phrases(given: Any) -> Phrases | None:
    if isinstance(given, str | os.PathLike):
        given = reach(PHRASE_READER)(given)
    if isinstance(given, Phrases):
        return given
    if not isinstance(given, Iterable):
        return None
    pairs = Phrases(tuple(phrase)[:3] for phrase in given)
    pairs.spelling = getattr(given, "spelling", {})
    return pairs if all(tuple(map(type, pair)) == (int, str, str) for pair in pairs) else None


_PHRASES_ALLOWED = "a file from `phrases --save`, or a list of Phrase"
_PHRASES = kinds.Kind(_phrases, _PHRASES_ALLOWED, "StrPath | Sequence[Phrase]", "path")
_WINDOW = kinds.or_word(whole(1, MAX_WINDOW), "all", "N|all")
_CUTOFFS = kinds.or_word(kinds.RANKS, "auto", "auto|N,N,...")

_ADAPTIVE = Need(
    lambda config: "cutoffs" in LOSSES[config.loss].settings or config.adaptive_input,
    "--loss adaptive or --adaptive-input",
)
_SUBWORDS = Need(lambda config: config.subwords, "--subwords")
_CBOW = Need(lambda config: config.arch == "cbow" or not config.positions, "--arch cbow")
_UNFROZEN = Need(
    lambda c: not (c.freeze and c.weight_decay),
    "rows that may move, not --freeze or --freeze-words",
)
_ITEM = Need(lambda config: config.item, "--item")
_GROUP_BY = Need(lambda config: config.group_by, "--group-by")
_LOG = Need(lambda config: config.group_by, "--group-by and --item")
_ORDER = Need(lambda config: config.order_by, "--order-by")
_BASKETS = Need(lambda c: c.has_whole_baskets, "baskets: items with --window all and no --order-by")


@dataclass(frozen=True, kw_only=True)
class Config(Reading):
    """Each setting is an option of `w2v train`. None means chosen from the corpus, or off."""

    arch: str = setting(COMMON, "skipgram", choice(("skipgram", "cbow")), "Skip-gram or CBOW.")
    loss: str = setting(
        COMMON,
        "ns",
        choice(LOSSES),
        "Negative sampling; hierarchical, adaptive or full softmax; or hs and ns at once.",
    )
    dim: int = setting(COMMON, 100, whole(1, MAX_DIM), "Dimension of the vectors.")
    window: int | str | None = setting(
        COMMON, None, _WINDOW, "Context words on each side, or all.", "5; all for unordered items"
    )
    epochs: int | None = setting(
        COMMON, None, whole(1, 1_000_000), "Passes over the corpus.", "5 to 50, by corpus size"
    )
    lr: float | None = setting(COMMON, None, real(1e-12, 1e6), "Initial learning rate.", "0.05")
    negative: int = setting(
        COMMON, 5, whole(1, 1_000), "Number of negative samples.", need=_loss_takes("negative")
    )
    sample: float | None = setting(
        COMMON,
        None,
        real(0, 1),
        "Subsampling threshold for frequent words; 0 is off.",
        "0.0003, or more for a small vocabulary; 0 for items",
    )
    min_count: int = setting(COMMON, 5, whole(0, 2**63 - 1), "Ignore words with a lower count.")
    threads: int | None = setting(
        COMMON, None, whole(1, 1_024), "Worker threads.", "the usable cores"
    )
    preset: str | None = setting(
        COMMON,
        None,
        choice(("best",)),
        "Blend skip-gram with position-weighted CBOW: better vectors, in three times as long.",
    )

    subwords: tuple[int, int] | None = setting(
        MODEL, None, kinds.LENGTHS, "Also learn character n-grams of these lengths, as in fastText."
    )
    buckets: int = setting(
        MODEL, 2_000_000, whole(1, 2**31 - 1), "Hash buckets for the n-grams.", need=_SUBWORDS
    )
    max_vocab: int | None = setting(MODEL, None, whole(2, 2**31 - 1), "Maximum vocabulary size.")
    shrink_windows: bool = setting(
        MODEL, True, SWITCH, "Give each window a random radius, so that near words count more."
    )
    skips_missing_ngrams: bool = False  # as in `SubwordTable`; no option, but stored models vary
    positions: bool = setting(
        MODEL, False, SWITCH, "Learn position weights for CBOW's context.", need=_CBOW
    )
    adaptive_input: bool = setting(MODEL, False, SWITCH, "Give rarer words fewer input dimensions.")
    min_lr: float = setting(MODEL, 0.0, real(0, 1e6), "Final learning rate; the decay is linear.")
    weight_decay: float | None = setting(
        MODEL,
        None,
        real(0, 100),
        "Each epoch multiplies the weights by exp(-this x learning rate).",
        "by corpus size; 0 for ns",
        need=_UNFROZEN,
    )
    center: bool = setting(MODEL, True, SWITCH, "Subtract the mean from the exported vectors.")
    seed: int = setting(MODEL, 1, whole(0, 2**64 - 1), "Random seed.")
    deterministic: bool = setting(
        MODEL, False, SWITCH, "No Hogwild: the same seed and threads give the same bytes."
    )

    ns_exponent: float | None = setting(
        LOSS,
        None,
        real(-10, 10),
        "Draw negative samples in proportion to count to this power.",
        "0.75; 0 for items",
        need=_loss_takes("ns_exponent"),
    )
    tree: str = setting(
        LOSS,
        "huffman",
        choice(("huffman", "learned")),
        "Hierarchical softmax's tree: built from counts, or from a pilot run's vectors.",
        need=_loss_takes("tree"),
    )
    cutoffs: tuple[int, ...] | str = setting(
        LOSS, "auto", _CUTOFFS, "Frequency ranks where adaptive clusters begin.", need=_ADAPTIVE
    )
    div: float | None = setting(
        LOSS,
        None,
        real(1, 1e6),
        "Divide the dimension by this for each rarer adaptive cluster.",
        "4 with given cut-offs",
        need=_ADAPTIVE,
    )

    phrases: Phrases | None = setting(
        TEXT, None, _PHRASES, "Join these phrases, from `phrases --save`. A .w2v model keeps them."
    )
    items: bool = setting(ITEMS, False, SWITCH, "Lines are lists of items, not text.")
    group_by: Columns | None = setting(
        ITEMS, None, kinds.COLUMNS, "A log's column of users or sessions; repeatable.", need=_ITEM
    )
    item: str | None = setting(ITEMS, None, kinds.COLUMN, "A log's item column.", need=_GROUP_BY)
    order_by: Columns | None = setting(
        ITEMS, None, kinds.COLUMNS, "Sort by these numbers, dates or times; repeatable.", need=_LOG
    )
    date_format: str | None = setting(
        ITEMS, None, kinds.DATE_FORMAT, "For dates that are not year-first: %d/%m/%Y.", need=_ORDER
    )
    direction: str = setting(
        ITEMS, "both", choice(("both", "forward")), "With forward, only earlier tokens are context."
    )
    max_context: int = setting(
        ITEMS,
        0,
        whole(0, MAX_WINDOW),
        "Sample at most this many context items from a basket; 0 is all.",
        str(_BASKET_CONTEXT),
        need=_BASKETS,
    )

    early_stop: bool = setting(
        RUN, False, SWITCH, "Anneal the learning rate and stop once the --valid loss stops falling."
    )
    freeze: bool = setting(RUN, False, SWITCH, "Keep the vectors of --init fixed.")

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer.named(self.tokenize, self.lowercase, self.phrases or None, self.rules)

    @property
    def has_columns(self) -> bool:
        return bool(self.text or self.group_by)

    @property
    def has_items(self) -> bool:
        return self.items or self.group_by is not None

    @property
    def keeps_counts(self) -> bool:
        """Whether the model keeps co-occurrence counts, for `recommend`."""
        return self.has_items or self.window == "all"

    @property
    def has_baskets(self) -> bool:
        """Whether sequences are unordered sets of items, as in a log with no --order-by."""
        trusts_rows = self.direction == "forward" or self.positions or self.group_by is None
        return self.has_whole_baskets or not (self.order_by or trusts_rows)

    @property
    def has_whole_baskets(self) -> bool:
        """Whether every item of a basket is context for every other."""
        is_whole = self.window == "all" or (self.window is None and self.group_by is not None)
        return self.has_items and is_whole and not self.order_by

    @property
    def has_dynamic_windows(self) -> bool:
        """Whether windows are dynamic: a random radius for each gives near words more weight."""
        return self.shrink_windows and self.window != "all" and not self.positions

    def for_display(self) -> dict[str, Any]:
        """The settings for display: phrases are counted, not listed."""
        return asdict(replace(self, phrases=None)) | {"phrases": self.phrases and len(self.phrases)}

    def for_other_text(self, settings: Mapping[str, Any]) -> "Config":
        """The settings for reading other text as the corpus was read, overridden by `settings`."""
        given = Config(**settings)
        own = {name: getattr(given, name) for name in (*ENCODING, "threads", *settings)}
        config = replace(self, **own)
        Config.from_options({name: getattr(config, name) for name in (*LOG_COLUMNS, "text")})
        return config

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Config":
        """The settings that a user gave; one that would have no effect is refused."""
        config = cls(**options)
        if config.phrases is not None:  # phrases only match text tokenized as their corpus was
            spelling = config.phrases.spelling.items()
            config = replace(config, **{k: v for k, v in spelling if options.get(k) is None})
        if conflict := next(_conflicts(config, options), None):
            raise SettingsError(conflict)
        config.refuse_without_effect(options)
        implied = _BEST if config.preset else {}
        if config.has_whole_baskets:
            implied = {"max_context": _BASKET_CONTEXT}
        return replace(config, **{k: v for k, v in implied.items() if options.get(k) is None})

    def default_epochs(self, tokens: int) -> int:
        """The default number of epochs for a corpus of this size."""
        return min(50, max(5, round(10 * _size_factor(tokens) * LOSSES[self.loss].epoch_factor)))

    def for_corpus(self, tokens: int, words: int, threads: int) -> "ResolvedConfig":
        """Fill in the defaults that depend on the corpus. docs/training.md gives the reasons."""
        decay = _WEIGHT_DECAY[self.arch] * _size_factor(tokens)
        if self.has_items:  # decay blurs similar items together, and frequent items need none
            decay *= min(1, _RARE_ITEM * words / tokens) ** 3
        is_regularised = LOSSES[self.loss].decays and not self.freeze
        chosen = {
            "window": "all" if self.has_whole_baskets else 5,
            "ns_exponent": 0.0 if self.has_items else 0.75,
            "epochs": self.default_epochs(tokens),
            "lr": 0.05,
            "sample": 0.0 if self.has_items else float(f"{max(3e-4, 1 / words):.1g}"),
            "weight_decay": float(f"{min(decay, 100):.2g}") if is_regularised else 0.0,
            "threads": threads,
        }
        changes: dict[str, Any] = {k: v for k, v in chosen.items() if getattr(self, k) is None}
        return replace(self, center=self.center and not self.freeze, **changes).resolved()

    def resolved(self) -> "ResolvedConfig":
        """Itself, where the caller knows that `for_corpus` would have nothing to fill in."""
        return cast(ResolvedConfig, self)


if TYPE_CHECKING:

    @dataclass(frozen=True, kw_only=True)
    class ResolvedConfig(Config):
        """A Config after `for_corpus`, with no None left in these. At run time it is Config."""

        window: int | str = 0
        ns_exponent: float = 0
        epochs: int = 0
        lr: float = 0
        sample: float = 0
        weight_decay: float = 0
        threads: int = 0

else:
    ResolvedConfig = Config

SETTINGS = kinds.declared(Config)


def only(*names: str) -> dict[str, kinds.Setting]:
    return {name: SETTINGS[name] for name in names}


def refuse_settings(job: str, options: Mapping[str, Any], *names: str) -> None:
    """Refuse those of `train`'s settings that another job cannot honour."""
    if given := [name for name in names if options.get(name)]:
        raise SettingsError(f"{job} does not take {flag(given[0])}")


def parse_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Parse the values now, so that a file that one names, perhaps a pipe, is read only once."""
    return {name: SETTINGS[name].check(name, value) for name, value in given.items()}


def _conflicts(config: Config, given: Mapping[str, Any]) -> Iterator[str]:
    """Settings that do not go together. What one setting needs stands in its declaration."""
    if config.preset:
        yield from _with_best(config, given)
    if config.subwords and config.adaptive_input:
        yield "--subwords and --adaptive-input do not go together"
    if config.group_by and config.tokenizer.words:
        yield f"--tokenize {config.tokenize} does not go with --group-by: a cell is one item"
    if config.positions and (config.window == "all" or config.has_whole_baskets):
        yield "--positions needs words in order, and a number for --window"
    if config.direction == "forward" and config.has_whole_baskets:
        yield "--direction forward needs an order: give --order-by, or a number for --window"
    if config.paragraphs and config.has_items:
        yield "--paragraphs is for running text, and does not go with --items or --group-by"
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
