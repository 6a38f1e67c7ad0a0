"""A widget that shows lines, and repaints only those that have changed."""

from collections.abc import Callable

from rich.segment import Segment
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from rltui.ui.lines import Line, fitted
from rltui.ui.too_small import LEAST_HEIGHT, LEAST_WIDTH


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int, int], list[Line]]) -> None:
        """`draw` is given a width and a height."""
        super().__init__()
        self.auto_links = False  # What can be clicked keeps its own style.
        self._draw = draw
        self._lines: list[Line] = []
        self._drawn_at: Size | None = None

    def redraw(self) -> None:
        before = self._lines
        if self._drawn_at != self.size:
            self._drawn_at = None  # Even if it comes back to the size it had.
            self.refresh()
            return
        self._draw_lines()
        for y, (old, new) in enumerate(zip(before, self._lines, strict=True)):
            if old != new:
                self.refresh(Region(0, y, self.size.width, 1))

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn_at = None  # The theme has changed the colour behind the lines.
        self.refresh()  # Or Textual would keep lines that `redraw` takes to be gone.

    def render_line(self, y: int) -> Strip:
        if self._drawn_at != self.size:
            self._draw_lines()
        segments = Segment.apply_style(self._lines[y] if y < len(self._lines) else [], self._ground)
        return Strip(segments, self.size.width)

    def _draw_lines(self) -> None:
        width, height = self._drawn_at = self.size
        self._ground = self.rich_style
        lines = self._draw(width, height) if width >= LEAST_WIDTH and height >= LEAST_HEIGHT else []
        self._lines = [fitted(each, width) for each in [*lines, *[[]] * height][:height]]
