"""Words as SVG text, pinned to their columns."""

import re
from collections.abc import Iterator
from html import escape

from rltui.report.svg.cells import BASELINE, WIDTH, Cell

# Latin, Greek, Cyrillic and punctuation. Anything else may come from a font of another width.
_IN_EVERY_FONT = re.compile("[ -~¡-ſΑ-ωА-я–—‘’“”…−]")


def writing(cells: list[Cell]) -> str:
    """Spaces between the elements draw nothing, but keep words apart for whoever reads the file."""
    svg, end = "", 0
    for x, width, text, look in _phrases(cells):
        if _IN_EVERY_FONT.match(text) and len(text) * WIDTH == width > WIDTH:
            place = f'x="{x}" textLength="{width}"'
        else:
            place = f'x="{x + width // 2}" text-anchor="middle"'
        svg += " " * (x > end)
        svg += f'<text {place} y="{BASELINE}" fill="{look.ink.hex}"{look.font}>'
        svg += f"{escape(text, quote=False)}</text>"
        end = x + width
    return svg


def _phrases(cells: list[Cell]) -> Iterator[Cell]:
    """Ordinary words of one look that are a space apart, and every other glyph by itself."""
    phrase: Cell | None = None
    is_ordinary = False
    for cell in cells:
        if cell.glyph.isspace():
            continue
        was_ordinary, is_ordinary = is_ordinary, bool(_IN_EVERY_FONT.fullmatch(cell.glyph))
        if phrase and was_ordinary and is_ordinary and cell.look == phrase.look:
            gap = cell.x - phrase.x - phrase.width
            if gap <= WIDTH:
                text = phrase.glyph + " " * (gap > 0) + cell.glyph
                phrase = phrase._replace(width=len(text) * WIDTH, glyph=text)
                continue
        if phrase:
            yield phrase
        phrase = cell
    if phrase:
        yield phrase
