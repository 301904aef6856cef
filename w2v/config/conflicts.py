"""Settings that do not go together. What one setting needs stands in its declaration."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from w2v.config.settings import Config


def conflicts(config: "Config", given: Mapping[str, Any]) -> Iterator[str]:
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


def _with_best(config: "Config", given: Mapping[str, Any]) -> Iterator[str]:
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
