"""What every page has: a player behind it, tabs and settings above, a note and keys below."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic

from textual.app import ComposeResult

from rltui.errors import InputError, printable
from rltui.playback.playable import F
from rltui.playback.player import Player
from rltui.ui import keys
from rltui.ui.canvas import Canvas
from rltui.ui.lines import Line, line, wrapped
from rltui.ui.pages.world_actions import WorldActions
from rltui.ui.palette import Palette
from rltui.ui.panels import bars
from rltui.ui.panels.caption import caption
from rltui.ui.too_small import TooSmall

if TYPE_CHECKING:
    from rltui.exercise.update import UpdateExercise

_MOST_NOTE_LINES = 4


class Page(WorldActions, Generic[F]):
    """What it draws depends only on its player's frame, the view and the size."""

    AUTO_FOCUS = ""
    ALLOW_SELECT = False

    # What each page supplies.

    @property
    def player(self) -> Player[F]:
        raise NotImplementedError

    def shown(self) -> F:
        """The newest frame, less whatever is hidden."""
        return self.player.frame

    def statuses(self, frame: F) -> Sequence[Line]:
        """Ways to say how far it has got, longest first."""
        raise NotImplementedError

    def settings(self, frame: F, width: int) -> Line:
        raise NotImplementedError

    def body(self, frame: F, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def remarks(self, frame: F, width: int) -> Sequence[str]:
        """What the note says when there is nothing more pressing. Each needs a line."""
        return ()

    def warning(self, frame: F) -> str:
        return ""

    def place(self) -> str:
        """Whose keys the footer lists."""
        return str(self.name)

    def is_bare(self) -> bool:
        """Whether the body has the screen to itself."""
        return False

    def take_up(self) -> None:
        """A slide or a saved moment has been opened. Forget whatever is no part of a moment."""

    def pose(self, exercise: "UpdateExercise") -> None:
        raise NotImplementedError

    # What pages share.

    @property
    def palette(self) -> Palette:
        return self.context.palette

    def redraw(self) -> None:
        self.query_one(Canvas).redraw()

    def compose(self) -> ComposeResult:
        yield Canvas(self.lines)
        yield TooSmall()

    def on_mount(self) -> None:
        self.redraw()
        for player in (self.player, self.session.learning):
            self.call_after_refresh(player.start)  # Loading the compiler must not delay the frame.

    def on_resize(self) -> None:
        self.context.redraw()

    def on_screen_resume(self) -> None:
        self.context.redraw()

    def on_key(self) -> None:
        if self.context.note:
            self.context.say(None)

    def action_escape(self) -> None:
        self.player.cancel()

    def lines(self, width: int, height: int) -> list[Line]:
        frame, palette = self.shown(), self.palette
        note = [] if self.context.is_for_class else self._pressing_note(frame, width)
        banner = self.context.banner(palette, width)
        place = self.session.learning.frame.place
        if place:
            note += caption(place, self.context.verdict, palette, width, max(height - 16, 4))
        is_plain = place and self.context.view.mode == "watch"
        hints = keys.hints("lesson" if is_plain else self.place(), self._idle_keys())
        if self.is_bare():
            has_keys = place or self.context.is_for_class
            note += [*banner, *[bars.footer(palette, width, hints)] * bool(has_keys)]
            return [*self.body(frame, width, height - len(note)), *note]
        rows = (
            0 if place else 1 if height < 30 else 2
        )  # Kept even if empty, or the body would jump.
        remarks = [line(f" {printable(each)}") for each in self.remarks(frame, width - 2) if each]
        note += [*remarks, [], []][: max(rows - len(note), 0)] + banner
        return [
            bars.tabs(palette, width, str(self.name), self.statuses(frame)),
            self.settings(frame, width),
            *self.body(frame, width, height - 3 - len(note)),
            *note,
            bars.footer(
                palette,
                width,
                keys.hints("lesson" if is_plain else self.place(), self._idle_keys()),
            ),
        ]

    def _idle_keys(self) -> tuple[str, ...]:
        """Those that would do nothing here."""
        (world, _, _, given), place = (
            self.session.script.shown.setup,
            self.session.learning.frame.place,
        )
        idle = {
            ("< >", "arrows"): not world.is_map,
            ("d",): given,
            ("p",): world.is_estimate,
            ("enter",): place and not place.slide.question and self.context.view.mode == "watch",
            ("s", "space"): place and self.name == "compare",
            ("v",): place and self.name == "mean",
        }
        return tuple(name for names, is_idle in idle.items() if is_idle for name in names)

    def _pressing_note(self, frame: F, width: int) -> list[Line]:
        if self.player.progress:
            return [bars.progress_bar(self.palette, self.player.progress)]
        warning = self.warning(frame)
        said = self.context.note or (InputError(warning) if warning else None)
        if not said:
            return []
        style = self.palette.bad if isinstance(said, InputError) else self.palette.good
        lines = wrapped(str(said)[:2000], style, width - 1)
        if len(lines) > _MOST_NOTE_LINES:
            # The canvas cuts a line that is too long with an ellipsis.
            lines[_MOST_NOTE_LINES - 1 :] = [lines[_MOST_NOTE_LINES - 1] + line(" " * width)]
        return [line(" ") + each for each in lines]
