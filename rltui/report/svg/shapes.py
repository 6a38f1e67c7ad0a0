"""Lines, blocks and braille as SVG paths."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rich.color import blend_rgb
from rich.color_triplet import ColorTriplet

from rltui.report.svg.cells import HEIGHT, WIDTH, Cell

# Ways to paint a path, from the bottom up. Smoothing would leave seams between areas.
AREA, LINE, _GAP, _CURVE, _DOT = range(5)
_PAINT = {
    AREA: 'fill="{}" shape-rendering="crispEdges"',
    LINE: 'fill="{}"',
    _GAP: 'fill="{}"',  # Down the middle of a double line.
    _CURVE: 'stroke="{}" fill="none" stroke-width="2" stroke-linecap="square"',
    _DOT: 'stroke="{}" stroke-width="4" stroke-linecap="round"',
}

_SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75}
STRETCHY = {*"─━═▀▔▁▂▃▄▅▆▇█", *_SHADES}  # A run of any of these is one shape.
# Left, top, width and height, in eighths of a cell.
_BLOCKS = {
    **{glyph: (0, 8 - size, 8, size) for size, glyph in enumerate("▁▂▃▄▅▆▇█", 1)},
    **{glyph: (0, 0, size, 8) for size, glyph in enumerate("▏▎▍▌▋▊▉", 1)},
    "▀": (0, 0, 8, 4),
    "▔": (0, 0, 8, 1),
    "▐": (4, 0, 4, 8),
    "▕": (7, 0, 1, 8),
}
_QUADRANTS = {
    "UPPER LEFT": (0, 0, 4, 4),
    "UPPER RIGHT": (4, 0, 4, 4),
    "LOWER LEFT": (0, 4, 4, 4),
    "LOWER RIGHT": (4, 4, 4, 4),
}
_BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]  # By bit.
_CURVES = {  # From the middle of the cell.
    "╭": "m0 12v-6q0-6 6-6",
    "╮": "m0 12v-6q0-6-6-6",
    "╯": "m0-12v6q0 6-6 6",
    "╰": "m0-12v6q0 6 6 6",
    "╱": "m-6 12l12-24",
    "╲": "m-6-12l12 24",
    "╳": "m-6 12l12-24m-12 0l12 24",
}
_WEIGHTS = {"LIGHT": 2, "SINGLE": 2, "HEAVY": 4, "DOUBLE": 6}
_DASHES = {"DOUBLE": 2, "TRIPLE": 3, "QUADRUPLE": 4}


class Mark(NamedTuple):
    pen: int
    colour: ColorTriplet
    path: str


def paths(marks: list[Mark]) -> str:
    paths = defaultdict[tuple[int, str], str](str)
    for pen, colour, path in marks:
        paths[pen, colour.hex] += path
    return "".join(
        f'<path {_PAINT[pen].format(colour)} d="{path}"/>'
        for (pen, colour), path in sorted(paths.items())
    )


def rectangle(x: float, y: float, width: float, height: float) -> str:
    return f"M{x:g} {y:g}h{width:g}v{height:g}h{-width:g}z"


def is_drawn(glyph: str) -> bool:
    return len(glyph) == 1 and ("─" <= glyph <= "▟" or "\u2800" <= glyph <= "⣿")


def shape(cell: Cell) -> Iterator[Mark]:
    x, width, glyph, look = cell
    if glyph in _SHADES:
        shade = blend_rgb(look.paper, look.ink, _SHADES[glyph])
        yield Mark(AREA, shade, rectangle(x, 0, width, HEIGHT))
    elif glyph in _CURVES:
        yield Mark(_CURVE, look.ink, f"M{x + WIDTH // 2} {HEIGHT // 2}{_CURVES[glyph]}")
    elif glyph >= "\u2800":
        for bit, (column, row) in enumerate(_BRAILLE_DOTS):
            if ord(glyph) >> bit & 1:
                yield Mark(_DOT, look.ink, f"M{x + 3 + 6 * column} {3 + 6 * row}h0")
    elif glyph >= "▀":
        yield from _blocks(cell)
    elif "DASH" in unicodedata.name(glyph):
        yield from _dashes(cell)
    else:
        yield from _lines(cell)


def _blocks(cell: Cell) -> Iterator[Mark]:
    name, across, down = unicodedata.name(cell.glyph), cell.width / 8, HEIGHT / 8
    quadrants = [block for corner, block in _QUADRANTS.items() if corner in name]
    for left, top, width, height in quadrants or [_BLOCKS[cell.glyph]]:
        box = rectangle(cell.x + left * across, top * down, width * across, height * down)
        yield Mark(AREA, cell.look.ink, box)


def _dashes(cell: Cell) -> Iterator[Mark]:
    _, _, weight, count, _, way = unicodedata.name(cell.glyph).split()
    thick, dashes = _WEIGHTS[weight], _DASHES[count]
    for dash in range(dashes):
        start, length = (dash + 0.25) / dashes, 0.5 / dashes
        if way == "VERTICAL":
            box = rectangle(cell.x + (WIDTH - thick) / 2, start * HEIGHT, thick, length * HEIGHT)
        else:
            box = rectangle(cell.x + start * WIDTH, (HEIGHT - thick) / 2, length * WIDTH, thick)
        yield Mark(LINE, cell.look.ink, box)


def _lines(cell: Cell) -> Iterator[Mark]:
    """Unicode's names spell the arms out: BOX DRAWINGS DOWN LIGHT AND RIGHT HEAVY."""
    arms, weight = dict[str, int](), 0
    for part in unicodedata.name(cell.glyph).split(" AND "):
        words = part.split()
        weight = next((_WEIGHTS[word] for word in words if word in _WEIGHTS), weight)
        arms |= dict.fromkeys(_arms(cell, 0, 0).keys() & words, weight)
    for way, weight in sorted(arms.items()):
        yield Mark(LINE, cell.look.ink, _arms(cell, weight, max(arms.values()))[way])
        if weight == _WEIGHTS["DOUBLE"]:
            yield Mark(_GAP, cell.look.paper, _arms(cell, 2, 2)[way])


def _arms(cell: Cell, thick: int, joint: int) -> dict[str, str]:
    """Each covers the joint in the middle and overlaps the next cell, so that no seam shows."""
    x, y = cell.x + cell.width / 2, HEIGHT / 2
    left, top = x - thick / 2, y - thick / 2
    across, down = (cell.width + joint) / 2 + 1, (HEIGHT + joint) / 2 + 1
    return {
        "LEFT": rectangle(cell.x - 1, top, across, thick),
        "RIGHT": rectangle(x - joint / 2, top, across, thick),
        "HORIZONTAL": rectangle(cell.x - 1, top, cell.width + 2, thick),
        "UP": rectangle(left, -1, thick, down),
        "DOWN": rectangle(left, y - joint / 2, thick, down),
        "VERTICAL": rectangle(left, -1, thick, HEIGHT + 2),
    }
