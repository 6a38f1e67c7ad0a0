"""How every figure looks. Nothing is told by hue alone, so all of it survives a grey printer."""

import functools
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import font_manager, style
from matplotlib.colors import LinearSegmentedColormap

INK, FAINT, RULE, WALL, PALE = "#111111", "#555555", "#9a9a9a", "#3b3b3b", "#e4e4e4"
STRONG, WEAK = "#1f5c99", "#b3d0ec"
# From light to darker, and never too dark for black figures.
SHADES = LinearSegmentedColormap.from_list("values", ["#fbfcfe", "#c4ddf1", "#6fafe0"])

_COLOURS = "#0060a0", "#d55e00", "#009e73", "#111111", "#b8569a", "#b08500", "#56a4d9"
_DASHES = (
    (), (5, 2), (1, 1.4), (6, 1.5, 1, 1.5), (2.5, 2.5), (9, 2.5), (5, 1.5, 1, 1.5, 1, 1.5), (1, 3),
)  # fmt: skip
_MARKERS = "os^DvP<X>"
# Matplotlib's own font has no Chinese, Japanese or Korean, and few emoji.
_FALLBACK_FONTS = (
    "Noto Sans CJK JP", "Noto Sans CJK SC", "Source Han Sans", "Hiragino Sans", "PingFang SC",
    "Arial Unicode MS", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "WenQuanYi Zen Hei",
    "Droid Sans Fallback", "Noto Emoji", "Segoe UI Symbol", "Symbola",
)  # fmt: skip
_SETTINGS = {
    "text.parse_math": False,  # A user's $ is a dollar.
    "font.size": 10,
    "text.color": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": PALE,
    "hatch.linewidth": 0.6,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0,
    "savefig.dpi": 200,
    "savefig.bbox": "tight",
    "savefig.pad_inches": 0.15,
    "pdf.fonttype": 42,  # These two keep text as text, to be searched and edited.
    "svg.fonttype": "none",
    "svg.hashsalt": "rltui",  # Or an SVG's ids would be random.
}


@contextmanager
def styled() -> Iterator[None]:
    """Figures are made and drawn in this, whatever the user's own Matplotlib settings are."""
    loggers = [logging.getLogger(name) for name in ("matplotlib.font_manager", "fontTools")]
    levels = [logger.level for logger in loggers]
    with (
        style.context(["default", {**_SETTINGS, "font.family": _fonts()}]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        try:
            for logger in loggers:  # They remark on fallback fonts that have no bold, and the like.
                logger.setLevel(logging.ERROR)
            yield
        finally:
            for logger, level in zip(loggers, levels, strict=True):
                logger.setLevel(level)


def line_style(index: int, count: int) -> dict[str, Any]:
    """Lines differ in dash as well as colour, and in marker too where there are many."""
    look = {"color": _COLOURS[index % len(_COLOURS)], "dashes": _DASHES[index % len(_DASHES)]}
    if count > 4:
        look |= {"marker": _MARKERS[index % len(_MARKERS)], "markevery": (index / count / 5, 0.2)}
    return {**look, "linewidth": 1.6, "markersize": 4.5}


@functools.cache
def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed), "sans-serif"]
