"""Lines of styled text as a terminal's escape codes, with no Textual in between."""

import functools
import math
from collections.abc import Collection

from rich.color import ColorSystem
from rich.style import Style

from rltui.classroom.messages import Terminal
from rltui.ui.ascii import as_ascii
from rltui.ui.lines import Line, fitted
from rltui.ui.output_diff import change_pen
from rltui.ui.palette import COLOR_SYSTEMS, Palette
from rltui.ui.too_small import LEAST_HEIGHT, LEAST_WIDTH

_MAX_PICTURE_COUNT = 12
_ATTRIBUTES = {"bold": "1", "dim": "2", "underline": "4", "reverse": "7"}


def painted(line: Line, width: int, palette: Palette, colours: str) -> str:
    """It is cleared to the terminal's edge, which may be further than `width`."""
    ground, pen, parts = _ground(palette), "", list[str]()
    for text, style, _ in fitted(line, width):
        code = _code(ground, style, colours)
        parts += change_pen(pen, code), as_ascii(text) if palette.ascii else text
        pen = code
    # Clearing comes first, since in the last column it would take a character with it.
    return f"\x1b[0;{_code(ground, None, colours)}m\x1b[K\x1b[0m{''.join(parts)}\x1b[0m"


def pictures_for(terminals: Collection[Terminal]) -> dict[Terminal, list[Terminal]]:
    """Return at most `_MAX_PICTURE_COUNT` sizes to draw, each with the terminals that show it.

    Terminals are grouped by colors and by whether the app fits, which gives at most 8 groups.
    The group that leaves the most cells unused is then split, until the limit is reached.
    """
    initial_groups: dict[tuple[str, bool], list[Terminal]] = {}
    for terminal in sorted(terminals):
        fits_app = terminal.columns >= LEAST_WIDTH and terminal.rows >= LEAST_HEIGHT
        initial_groups.setdefault((terminal.colours, fits_app), []).append(terminal)
    groups = list(initial_groups.values())
    while groups and len(groups) < _MAX_PICTURE_COUNT:
        group = max(groups, key=_compute_unused_area)
        if not _compute_unused_area(group):
            break
        groups.remove(group)
        groups += _split_group(group)
    return {_compute_shared_size(group): group for group in groups}


def _compute_shared_size(group: list[Terminal]) -> Terminal:
    """Return the largest size that fits in every terminal of `group`."""
    columns = min(terminal.columns for terminal in group)
    rows = min(terminal.rows for terminal in group)
    return Terminal(columns, rows, group[0].colours)


def _compute_unused_area(group: list[Terminal]) -> float:
    """Return the sum, over `group`, of the fraction of a terminal that the picture leaves blank."""
    size = _compute_shared_size(group)
    return sum(1 - size.columns * size.rows / (each.columns * each.rows) for each in group)


def _split_group(group: list[Terminal]) -> list[list[Terminal]]:
    """Split `group` at the geometric midpoint of the dimension whose values differ most."""
    widths = [terminal.columns for terminal in group]
    heights = [terminal.rows for terminal in group]
    lengths = max(widths, heights, key=lambda values: max(values) / min(values))
    midpoint = math.sqrt(min(lengths) * max(lengths))
    pairs = list(zip(group, lengths, strict=True))
    return [
        [terminal for terminal, length in pairs if length <= midpoint],
        [terminal for terminal, length in pairs if length > midpoint],
    ]


@functools.cache
def _ground(palette: Palette) -> Style:
    theme = palette.theme
    return Style() if theme.ansi else Style(color=theme.foreground, bgcolor=theme.background)


@functools.lru_cache(8192)
def _code(ground: Style, own: Style | None, colours: str) -> str:
    """Rich would remember a style's codes for the first kind of terminal that it met."""
    style, system = ground + own, COLOR_SYSTEMS.get(colours, ColorSystem.STANDARD)
    parts = [code for name, code in _ATTRIBUTES.items() if getattr(style, name)]
    for colour, is_foreground in [(style.color, True), (style.bgcolor, False)]:
        if colour and not colour.is_default and colours != "none":
            parts += colour.downgrade(system).get_ansi_codes(is_foreground)
    return ";".join(parts)
