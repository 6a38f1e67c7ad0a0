"""The message that covers any screen while the terminal is too small for it."""

from textual.widget import Widget

LEAST_WIDTH, LEAST_HEIGHT = 60, 20


class TooSmall(Widget):
    def __init__(self) -> None:
        super().__init__(id="too-small")

    def render(self) -> str:
        width, height = self.app.size
        return f"rltui needs {LEAST_WIDTH}x{LEAST_HEIGHT}.\n{width}x{height} is too small."
