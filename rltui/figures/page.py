"""A figure made of panels under a heading. Lengths are in inches, so text can be fitted to them."""

import math
import textwrap
from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rltui import files
from rltui.errors import printable
from rltui.figures.style import FAINT, styled

_WIDEST, _MARGIN, _GAP, _LINE = 13.5, 0.15, 0.3, 0.21
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}

# From the left and top of a panel, and a width and height.
NewAxes = Callable[[float, float, float, float], Axes]


class Panel(NamedTuple):
    title: str
    width: float
    height: float
    draw: Callable[[NewAxes], None]


class Page(Figure):
    """It needs no display and is unknown to pyplot, so it need not be closed."""

    def write(self, path: Path) -> None:
        picture = self._as(path.suffix.lower()[1:])
        with files.replacing(path) as file:
            file.write(picture)

    # Ticks and their labels are made only as a figure is drawn, so the style is needed then too.
    def draw(self, renderer: Any) -> None:
        with styled():
            super().draw(renderer)

    def savefig(self, *args: Any, **how: Any) -> None:
        with styled():
            super().savefig(*args, **how)

    def _repr_png_(self) -> bytes:
        return self._as("png", dpi=100)

    def _as(self, kind: str, **how: Any) -> bytes:
        self.savefig(picture := BytesIO(), format=kind, metadata=_UNDATED[kind], **how)
        return picture.getvalue()


def page(heading: Sequence[str], panels: Sequence[Panel], footer: Panel | None = None) -> Page:
    """The heading's first line is the title. Panels go in rows, as many abreast as fit."""
    pitch = max(panel.width for panel in panels) + _GAP
    row_count = math.ceil(len(panels) / max(int(_WIDEST / pitch), 1))
    across = math.ceil(len(panels) / row_count)
    rows = [panels[first : first + across] for first in range(0, len(panels), across)]
    rows += [[footer]] if footer else []
    width = max(across * pitch - _GAP, footer.width if footer else 0, 3)

    title = _wrapped(heading[0], max(width, 4), 13)
    notes = "\n".join(_wrapped(line, max(width, 4), 9) for line in heading[1:])
    notes_top = _MARGIN + 0.24 * len(title.splitlines()) + 0.04
    captions = [[_wrapped(panel.title, panel.width, 10) for panel in row] for row in rows]
    rooms = [_LINE * max(len(each.splitlines()) for each in row) for row in captions]
    heights = (
        room + max(panel.height for panel in row) + _GAP / 2
        for room, row in zip(rooms, rows, strict=True)
    )
    *tops, bottom = accumulate(heights, initial=notes_top + 0.165 * len(notes.splitlines()) + 0.14)

    with styled():
        figure = Page(figsize=(width + 2 * _MARGIN, bottom))
        _write(figure, _MARGIN, _MARGIN, title, size=13, weight="bold")
        _write(figure, _MARGIN, notes_top, notes, size=9, color=FAINT)
        for row, texts, top, room in zip(rows, captions, tops, rooms, strict=True):
            for column, (panel, text) in enumerate(zip(row, texts, strict=True)):
                left = _MARGIN + column * pitch
                # No text of a user's is in a caption, so it is safe to read as mathematics.
                _write(figure, left, top, text.replace("^π", "$^π$"), size=10, parse_math=True)
                panel.draw(_axes_from(figure, left, top + room))
    return figure


def shortened(text: str, most: int = 24) -> str:
    text = printable(text[: most + 1])
    return text if len(text) <= most else f"{text[: most - 1]}…"


def text_width(text: str, size: float) -> float:
    """Roughly, and seldom too little. `size` is in points."""
    widths = (sum(0.62 if ord(each) < 0x2E80 else 1 for each in line) for line in text.split("\n"))
    return max(widths) * size / 72


def _wrapped(text: str, width: float, size: float) -> str:
    return textwrap.fill(shortened(text, 300), max(int(width / text_width("x", size) * 1.1), 12))


def _write(figure: Figure, left: float, top: float, text: str, **look: Any) -> None:
    width, height = figure.get_size_inches()
    figure.text(left / width, 1 - top / height, text, va="top", **look)


def _axes_from(figure: Figure, panel_left: float, panel_top: float) -> NewAxes:
    across, down = figure.get_size_inches()

    def new_axes(left: float, top: float, width: float, height: float) -> Axes:
        x, y = panel_left + left, down - (panel_top + top + height)
        return figure.add_axes((x / across, y / down, width / across, height / down))

    return new_axes
