"""Drawing with matplotlib: the optional import, fonts, labels that do not collide, and saving."""

import re
import threading
import warnings
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from w2v import files
from w2v.files import StrPath
from w2v.runtime.errors import SettingsError, W2VError, warn

Figure = Any  # matplotlib's
Axes = Any

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#8a6d00", "#5d3a9b", "#444444")
_MARKERS = "os^Dv"  # tell lines apart in black and white
_FORMATS = (".png", ".svg", ".pdf")
_DEFAULT_FONT = "DejaVu Sans"
_PRINT_DPI, _MAX_PIXELS_HIGH = 300, 30_000
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_SAVING = threading.Lock()  # matplotlib's settings are the whole process's


def check_figure_path(path: StrPath) -> None:
    """Refuse, before any work, a figure that could not be drawn or saved."""
    if Path(path).suffix.lower() not in _FORMATS:
        raise SettingsError(f"cannot draw {path}: name a {', '.join(_FORMATS)} file")
    files.check_outputs([path])
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise W2VError("plots need matplotlib: install w2v's [plot] extra") from None


def new_figure(width: float, height: float) -> Figure:
    """A figure of this size in inches. It does not use pyplot, whose state is global."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    # matplotlib warns of each missing glyph, where `fonts_for` has warned once. The filter is for
    # this module alone, so it can stay: `catch_warnings` is not safe among threads.
    warnings.filterwarnings("ignore", "Glyph|Matplotlib currently", module=re.escape(__name__))
    figure = Figure((width, height), dpi=130, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def line_style(number: int) -> dict[str, Any]:
    """The colour and marker of a figure's nth line."""
    colour, marker = COLOURS[number % len(COLOURS)], _MARKERS[number % len(_MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 4}


def printable(text: str) -> str:
    """The text with a mark in place of each character that XML cannot hold or no font draws."""
    return _UNPRINTABLE.sub("\ufffd", text)


def fonts_for(words: Iterable[str]) -> list[str]:
    """Installed font families that together have the words' characters."""
    from matplotlib import font_manager

    missing = set(map(ord, printable("".join(words))))
    families = []
    fonts = [font for font in font_manager.fontManager.ttflist if font.style == "normal"]
    fonts.sort(key=lambda font: (font.name != _DEFAULT_FONT, "Sans" not in font.name, font.name))
    for font in fonts:
        if missing and not font.name.startswith("Last Resort") and font.weight in (400, "normal"):
            if covered := missing & font_manager.get_font(font.fname).get_charmap().keys():
                families.append(font.name)
            missing -= covered
    if missing:
        examples = "".join(map(chr, sorted(missing)[:10]))
        warn(f"no installed font has the characters {examples}; install one, such as Noto")
    return families or [_DEFAULT_FONT]


def spread_labels(figure: Figure, labels: Sequence[Any]) -> None:
    """Move each annotation to the nearest place by its point that covers no point or label."""
    from matplotlib.text import Text
    from matplotlib.transforms import Bbox

    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    places = (label.axes.transData.transform(label.xy) for label in labels)
    taken = [Bbox.from_bounds(x - 3, y - 3, 6, 6) for x, y in places]
    for label in labels:
        frame = label.axes.get_window_extent()
        for rise, side in product((0, 8, -8, 16, -16, 26, -26, 36, -36), (1, -1)):
            label.set(position=(4 * side, rise), ha="left" if side > 0 else "right")
            label.update_positions(figure.canvas.get_renderer())
            box = Text.get_window_extent(label)  # without its leader line
            if not box.count_overlaps(taken) and frame.x0 < box.x0 and box.x1 < frame.x1:
                break
        label.arrow_patch.set_visible(abs(rise) > 8)
        taken.append(box)


def save_figure(figure: Figure, path: StrPath) -> None:
    """Write a PNG, SVG or PDF. In an SVG words stay text, to be searched and copied."""
    import matplotlib

    dpi = min(_PRINT_DPI, _MAX_PIXELS_HIGH / figure.get_figheight())
    with (
        _SAVING,
        matplotlib.rc_context({"svg.fonttype": "none"}),
        files.write_atomically(path) as file,
    ):
        figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=dpi)
