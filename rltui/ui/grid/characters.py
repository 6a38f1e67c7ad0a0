"""The characters of one cell, while it is being painted."""

from itertools import groupby

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from rltui.ui.grid.camera import CellSize
from rltui.ui.lines import Line

_UNDERLINE = Style(underline=True)


class Characters:
    """Text is never overwritten by decoration, whichever comes first."""

    def __init__(self, size: CellSize, ground: Style) -> None:
        self.size, self.ground = size, ground
        self._rows = [[(" ", ground)] * size.width for _ in range(size.height)]
        self._is_text = [[False] * size.width for _ in range(size.height)]

    def write(self, y: int, x: int, text: str, style: Style | None = None) -> None:
        """Text that does not fit, or would cover other text, is left out."""
        width = cell_len(text)
        if text and self.is_free(y, x, width):
            own = self.ground + style if style else self.ground
            glyphs = list(text) if width == len(text) else [text, *[""] * (width - 1)]
            self._rows[y][x : x + width] = [(glyph, own) for glyph in glyphs]
            self._is_text[y][x : x + width] = [True] * width

    def centre(
        self, y: int, choices: tuple[str, ...], margin: int, style: Style | None = None
    ) -> None:
        """The first of the choices that fits within the margins."""
        room = self.size.width - margin
        text = next((each for each in choices if cell_len(each) <= room), "")
        self.write(y, (self.size.width - margin % 2 - cell_len(text)) // 2, text, style)

    def decorate(self, y: int, x: int, glyph: str, style: Style) -> None:
        if not self._is_text[y][x]:
            self._rows[y][x] = glyph, self.ground + style

    def underline(self, y: int, style: Style) -> None:
        """Text keeps its own colour, which suits its ground."""
        for x, (glyph, own) in enumerate(self._rows[y]):
            self._rows[y][x] = glyph, (own if self._is_text[y][x] else own + style) + _UNDERLINE

    def is_free(self, y: int, x: int, width: int) -> bool:
        is_inside = 0 <= y < self.size.height and 0 <= x <= self.size.width - width
        return is_inside and not any(self._is_text[y][x : x + width])

    def lines(self) -> tuple[Line, ...]:
        return tuple(
            [
                Segment("".join(glyph for glyph, _ in run), style)
                for style, run in groupby(row, lambda each: each[1])
            ]
            for row in self._rows
        )
