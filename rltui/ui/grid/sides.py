"""A cell's action values, each on the side that its action heads for."""

import functools
import math

from rich.style import Style

from rltui.ui.grid.camera import CellSize
from rltui.ui.grid.characters import Characters
from rltui.ui.grid.scene import Face, Side
from rltui.ui.palette import Palette

Heading = tuple[int, int]  # Down, and right.


def figure_room(size: CellSize, headings: set[Heading]) -> int:
    """How wide each number may be, or 0 if they do not fit and only shades are drawn."""
    has_three_across = any(down and right for down, right in headings) or (0, 0) in headings
    room = (size.width - 3) // 3 if has_three_across else (size.width - 3) // 2
    return min(room, 6) if room >= 4 and size.height >= 3 else 0


def draw(cell: Characters, palette: Palette, face: Face) -> None:
    width, height = cell.size
    inner, middle = width - (width >= 4), (height - 1) // 2  # The last column is left as a gap.
    if face.sides[0].text:
        _figures(cell, palette, face, inner)
    else:
        _shades(cell, palette, face, inner)
    if cell.is_free(middle, (inner - 1) // 2 - 1, 3) and (height > 2 or not palette.blends):
        style = _shade_of(palette, max(face.sides, key=_is_best))
        cell.write(middle, (inner - 1) // 2, face.arrow[:1], style + Style(bold=True))


def _figures(cell: Characters, palette: Palette, face: Face, inner: int) -> None:
    height = cell.size.height
    inset, margin = height // 4 - (height == 4), max((inner - 14) // 4, 0)
    rows = inset, (height - 1) // 2, height - 1 - inset - (height % 2 == 0)
    for side in face.sides:
        (down, right), slack = side.heading, inner - len(side.text)
        x = (margin, slack // 2, slack - margin)[right + 1]
        style = _shade_of(palette, side) + Style(bold=side.is_best, underline=side.is_best)
        cell.write(rows[down + 1], x, side.text, style)


def _shades(cell: Characters, palette: Palette, face: Face, inner: int) -> None:
    (width, height), by_heading = cell.size, {side.heading: side for side in face.sides}
    has_gap = palette.blends and height > 1  # Half a row is left between cells.
    wedges = _wedges(inner, 2 * height - has_gap, tuple(by_heading))
    for y in range(height):
        for x in range(inner):
            upper = by_heading[wedges[2 * y][x]]
            above, below = _shade_of(palette, upper), palette.wall
            if 2 * y + 1 < len(wedges):
                below = _shade_of(palette, by_heading[wedges[2 * y + 1][x]])
            if palette.blends and above is not below:
                cell.decorate(y, x, "▀", Style(color=above.bgcolor, bgcolor=below.bgcolor))
            else:
                texture = palette.textures[upper.shade :][:1] * (upper.shade >= 0)
                cell.decorate(y, x, texture or " ", above)
        if inner < width:
            cell.decorate(y, inner, " " if palette.blends else "│", palette.wall)


def _shade_of(palette: Palette, side: Side) -> Style:
    return palette.unvisited if side.shade < 0 else palette.heat[side.shade]


def _is_best(side: Side) -> bool:
    return side.is_best


@functools.cache
def _wedges(width: int, height: int, headings: tuple[Heading, ...]) -> list[list[Heading]]:
    """For each half of a character, the heading that points most nearly at it."""

    def nearest(y: int, x: int) -> Heading:
        down, right = (y + 0.5) / height - 0.5, (x + 0.5) / width - 0.5
        if (0, 0) in headings and max(abs(down), abs(right)) < 0.17:
            return 0, 0
        return max(
            headings, key=lambda to: (to[0] * down + to[1] * right) / (math.hypot(*to) or 1e9)
        )

    return [[nearest(y, x) for x in range(width)] for y in range(height)]
