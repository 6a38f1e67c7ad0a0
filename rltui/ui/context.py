"""What the pages share: the session, the view, and ways to tell or ask the user something."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace
from rich.terminal_theme import TerminalTheme
from textual.app import App
from textual.color import Color
from textual.screen import Screen

from rltui.errors import InputError
from rltui.moment.moment import Moment, View
from rltui.session.session import Session
from rltui.ui.lines import Line
from rltui.ui.palette import Palette
from rltui.ui.printout import Printout
from rltui.ui.redrawing import Redrawer

if TYPE_CHECKING:
    from rltui.exercise.marking import Verdict

T = TypeVar("T")


@dataclass
class Score:
    """Of the updates that the student has worked out."""

    right: int = 0
    tries: int = 0

    def add(self, is_right: bool) -> None:
        self.right, self.tries = self.right + is_right, self.tries + 1

    def __str__(self) -> str:
        return f": {self.right} of {self.tries} right" * bool(self.tries)


class Context:
    def __init__(
        self,
        app: App[Any],
        session: Session,
        view: View,
        palettes: Callable[[bool], Palette],
        redrawer: Redrawer,
    ) -> None:
        """`palettes` gives the dark one, or the light."""
        self._app, self._palettes = app, palettes
        self.redraw, self.redraw_later = redrawer.soon, redrawer.later
        self.session, self.view, self.printout = session, view, Printout()
        self.score = Score()
        self.verdict: Verdict | None = None  # On the answer to the slide's question.
        # In a class: more lines above the keys, and the palette of a follower being drawn for.
        self.banner: Callable[[Palette, int], list[Line]] = lambda palette, width: []
        self._theirs: Palette | None = None
        self.note: str | InputError | None = None
        self.first_failure: InputError | None = None  # `snapshot` exits with it.

    @property
    def palette(self) -> Palette:
        return self._theirs or self._palettes(self.view.light)

    @property
    def is_for_class(self) -> bool:
        """If so, pages leave out notes, which may name files, and remember nothing."""
        return self._theirs is not None

    @contextmanager
    def drawing_for(self, palette: Palette) -> Iterator[None]:
        self._theirs = palette
        try:
            yield
        finally:
            self._theirs = None

    @property
    def picture_theme(self) -> TerminalTheme:
        """The terminal that a picture of the screen imitates."""
        terminal, theme = self._app.ansi_theme, self.palette.theme
        if theme.ansi:
            return terminal
        return _recolor_terminal(terminal, str(theme.background), str(theme.foreground))

    def moment(self) -> Moment:
        return self.session.moment(self.view)

    def change_view(self, **changes: Any) -> None:
        self.view = replace(self.view, **changes)
        self.redraw()

    def say(self, text: str | InputError | None) -> None:
        """Show a note until the next key."""
        self.note = text
        self.redraw()

    def report_failure(self, error: InputError) -> None:
        """Show that requested work failed, as opposed to a key that does not apply here."""
        self.first_failure = self.first_failure or error
        self.note = error

    def ask(self, dialog: Screen[T], then: Callable[[T], object]) -> None:
        """`then` is called only if there is an answer."""

        def answered(answer: T | None) -> None:
            try:
                if answer is not None:
                    then(answer)
            except InputError as error:
                self.report_failure(error)
            self.redraw()

        self._app.push_screen(dialog, answered)


@functools.cache  # Rendered SVG rows are cached by the identity of their theme.
def _recolor_terminal(terminal: TerminalTheme, background: str, foreground: str) -> TerminalTheme:
    ansi_colors: list[tuple[int, int, int]] = [terminal.ansi_colors[index] for index in range(8)]
    return TerminalTheme(Color.parse(background).rgb, Color.parse(foreground).rgb, ansi_colors)
