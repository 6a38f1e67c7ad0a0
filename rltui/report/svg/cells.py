"""A line of styled text as cells, each with a place and colours."""

import re
from typing import NamedTuple

from rich.cells import split_graphemes
from rich.color import blend_rgb
from rich.color_triplet import ColorTriplet
from rich.segment import Segment
from rich.style import Style
from rich.terminal_theme import TerminalTheme

from rltui.errors import printable

WIDTH, HEIGHT, BASELINE = 12, 24, 19
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
_DIMMING = 0.4


class Look(NamedTuple):
    ink: ColorTriplet
    paper: ColorTriplet
    font: str  # Attributes for bold and italic.
    rules: tuple[int, ...]  # How far down each line under or through the text is.


class Cell(NamedTuple):
    x: int
    width: int
    glyph: str
    look: Look


def text_of(line: list[Segment]) -> str:
    return "".join(printable(segment.text) for segment in line if not segment.control)


def cells_of(line: list[Segment], theme: TerminalTheme) -> list[Cell]:
    """A cell for each grapheme, which may have begun in one segment and ended in the next."""
    looks: list[Look] = []
    for segment in line:
        looks += [_look(segment.style or Style(), theme)] * len(text_of([segment]))
    text, x = text_of(line), 0
    cells: list[Cell] = []
    for start, end, columns in split_graphemes(text)[0]:
        cells.append(Cell(x, columns * WIDTH, text[start:end], looks[start]))
        x += columns * WIDTH
        if _FLAG.fullmatch("".join(cell.glyph for cell in cells[-2:])):  # Rich counts two letters.
            cells[-2:] = [joined(cells[-2:])]
    return cells


def _look(style: Style, theme: TerminalTheme) -> Look:
    ink, paper = theme.foreground_color, theme.background_color
    if style.color:
        ink = style.color.get_truecolor(theme)
    if style.bgcolor:
        paper = style.bgcolor.get_truecolor(theme, foreground=False)
    if style.reverse:
        ink, paper = paper, ink
    if style.dim:
        ink = blend_rgb(ink, paper, _DIMMING)
    font = ' font-weight="bold"' * bool(style.bold) + ' font-style="italic"' * bool(style.italic)
    rules = (BASELINE + 2,) * bool(style.underline) + (HEIGHT // 2,) * bool(style.strike)
    return Look(ink, paper, font, rules)


def joined(cells: list[Cell]) -> Cell:
    return cells[0]._replace(
        width=sum(cell.width for cell in cells), glyph="".join(cell.glyph for cell in cells)
    )
