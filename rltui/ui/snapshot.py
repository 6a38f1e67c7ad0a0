"""Drive the real app with no terminal, and take one frame."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rich.terminal_theme import TerminalTheme
from textual.keys import KEY_ALIASES, Keys
from textual.pilot import Pilot

from rltui.errors import Place, at, unknown
from rltui.moment.moment import Moment
from rltui.report.svg.document import to_svg
from rltui.ui.app import RltuiApp
from rltui.ui.lines import Line
from rltui.ui.textual_internals import key_event, screen_lines

_POLL_SECONDS = 0.002
_SPELLINGS = {
    "esc": "escape",
    "return": "enter",
    "comma": ",",
    "plus": "+",
    "minus": "-",
    "question_mark": "?",
}


def read_keys(text: str) -> list[str]:
    """Key names between commas. Anything in brackets is typed a character at a time."""
    names = [*(key.value for key in Keys), *KEY_ALIASES, "space", *_SPELLINGS]
    keys: list[str] = []
    for word in filter(None, map(str.strip, re.findall(r"\s*\[[^]]+\]|[^,]+", text))):
        if len(word) > 2 and word[0] + word[-1] == "[]":
            keys += word[1:-1]
        elif len(word) == 1 or word in names:
            keys.append(_SPELLINGS.get(word, word))
        else:
            with at(Place("--keys")):
                raise unknown("key", word, [name for name in names if name.isalpha()])
    return keys


class Picture(NamedTuple):
    lines: list[Line]
    theme: TerminalTheme
    moment: Moment

    @classmethod
    def of(cls, app: RltuiApp) -> "Picture":
        return cls(screen_lines(app), app.context.picture_theme, app.context.moment())

    @property
    def text(self) -> str:
        return "".join("".join(each.text for each in line).rstrip() + "\n" for line in self.lines)

    @property
    def svg(self) -> str:
        return to_svg(self.lines, self.theme)


async def settle(pilot: Pilot[Any]) -> None:
    """Wait until every key has had its whole effect, and the screen shows it."""
    app = pilot.app
    assert isinstance(app, RltuiApp)
    emptied = asyncio.create_task(app.key_queue.until_empty())
    shown = None
    while app.is_running and app.return_code is None:
        await pilot.pause(_POLL_SECONDS)
        players = list(app.session.players.values())
        for player in players:
            await asyncio.to_thread(player.wait_until_idle)
        await app.workers.wait_for_complete()
        is_busy = (
            not emptied.done() or app.redrawer.is_due or not all(each.is_idle for each in players)
        )
        before, shown = shown, [app.screen, *(player.frame for player in players)]
        if before and list(map(id, before)) == list(map(id, shown)) and not is_busy:
            await pilot.pause(0)
            break
    emptied.cancel()


async def press(pilot: Pilot[Any], keys: Sequence[str]) -> None:
    """The pilot's own `press` would sleep for 40 ms after each key."""
    assert isinstance(pilot.app, RltuiApp)
    for key in keys:
        pilot.app.key_queue.holds_back(key_event(key))
        await settle(pilot)


async def take(
    app: RltuiApp, size: tuple[int, int], keys: Sequence[str], every: bool = False
) -> list[Picture]:
    """The last picture or, with `every`, also the one before each key that no dialog covers.

    Raises the `InputError` of the first failure, which the app itself only shows as a message.
    """
    pictures = []
    async with app.run_test(size=size) as pilot:
        await settle(pilot)
        for key in [*keys, None]:
            if app.return_code is not None or app.context.first_failure:
                break
            may_be_last = key in (None, "q", "ctrl+c", "ctrl+q", "y")
            if may_be_last or (every and app.screen is app.page):
                pictures.append(Picture.of(app))
            await press(pilot, [key] if key else [])
    if app.context.first_failure:
        raise app.context.first_failure
    return pictures if every else pictures[-1:]
