"""Every use of a private Textual name. Check these when Textual's version is raised."""

import os
import sys
from typing import Any, TypeVar

from rich.console import RenderableType
from rich.segment import Segment
from rich.text import Text
from textual._xterm_parser import _MAX_SEQUENCE_SEARCH_THRESHOLD, XTermParser
from textual.app import App
from textual.css.stylesheet import Stylesheet
from textual.events import Key
from textual.keys import _character_to_key
from textual.message import Message

from rltui.errors import InputError
from rltui.ui import job_control
from rltui.ui.lines import Line
from rltui.ui.palette import COLOR_SYSTEMS, colours_of

T = TypeVar("T")


class QuietlyFailingApp(App[T]):
    """Textual's own report of a crash prints every local array, and a guest may see none of it."""

    _has_panicked = False

    @property
    def return_code(self) -> int | None:
        """Textual's `panic` sets no return code, and a later `exit` would overwrite one."""
        return 1 if self._has_panicked else super().return_code

    def panic(self, *renderables: RenderableType) -> None:
        self._has_panicked = True
        super().panic(*renderables)

    def action_suspend_process(self) -> None:
        if sys.platform != "win32" and not self.is_headless and not job_control.has_job_control():
            raise InputError("cannot suspend: no job-control shell could resume rltui; q quits")
        super().action_suspend_process()

    def crash_report(self) -> str:
        raise NotImplementedError

    def _fatal_error(self) -> None:
        self.panic(Text(self.crash_report()))


def configure_color_system(app: App[Any]) -> None:
    """Apply `colours_of` to the app's console, which would reduce an unknown TERM to 16 colors."""
    if color_system := COLOR_SYSTEMS.get(colours_of(os.environ)):
        app.console._color_system = color_system


def parse_input_sequence(sequence: str) -> list[Message]:
    """Parse one character or whole escape sequence with Textual's parser."""
    if len(sequence) > _MAX_SEQUENCE_SEARCH_THRESHOLD or "\x1b" in sequence[1:]:
        return []  # The parser would report each character as a key.
    parser = XTermParser()
    parsed = list(parser.feed(sequence))
    # At the end of input, the parser reports what it holds as keys. That suits only ESC and alt.
    return parsed if parsed or len(sequence) > 2 else list(parser.feed(""))


def pass_on_resize(app: App[Any]) -> None:
    """Textual leaves this to a timer. If a busy machine makes it miss, no resize arrives again."""
    app.call_later(app._check_resize)


def screen_lines(app: App[Any]) -> list[Line]:
    """What is on screen, dialogs included. Textual itself gives this out only as its own SVG."""
    update = app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
    assert update is not None
    return list(
        Segment.split_lines(each for each in app.console.render(update) if not each.control)
    )


def key_event(key: str) -> Key:
    """What a terminal would send for a character, or for a key's name."""
    if len(key) == 1:
        return Key(_character_to_key(key), key)
    return Key(key, " " if key == "space" else None)


def parse_styles_ahead(app: App[Any], like: Stylesheet) -> None:
    """Before `app` runs, parse all the styles that another app met when it ran."""
    for place, (css, is_default, tie_breaker, scope) in like.source.items():
        app.stylesheet._parse_rules(css, place, is_default, tie_breaker, scope)
