"""The lines at the top and the bottom of every screen."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rltui.errors import printable
from rltui.playback.messages import Progress
from rltui.playback.player import FULL_SPEED, Player
from rltui.report.numbers import count
from rltui.ui.keys import Key
from rltui.ui.lines import Line, clickable, first_that_fits, length, line, spread
from rltui.ui.palette import Palette

_TABS = {"learn": "1 Learn", "mean": "2 Mean", "plan": "3 Plan", "compare": "4 Compare"}


class Setting(NamedTuple):
    action: str  # What a click on it does.
    wordings: tuple[str, str, str]  # What stands before its value, longest first.
    value: str
    spare: bool = False  # Shown only in the longest wording.


def tabs(palette: Palette, width: int, page: str, statuses: Sequence[Line]) -> Line:
    """`statuses` are ways to say how far the run is, longest first."""
    left = choices(
        palette, {f"app.page('{name}')": label for name, label in _TABS.items()}, _TABS[page]
    )
    return spread(left, [*first_that_fits(width - length(left) - 2, *statuses), *line(" ")], width)


def choices(palette: Palette, labels: Mapping[str, str], chosen: str) -> Line:
    """A label for each action. The chosen one has brackets too, for where there is no colour."""
    return line(" ") + [
        clickable(f"[{printable(label)}]", palette.chosen, action)
        if label == chosen
        else clickable(f" {printable(label)} ", palette.text, action)
        for action, label in labels.items()
    ]


def settings_bar(
    palette: Palette, width: int, left: Sequence[Line], settings: Sequence[Setting]
) -> Line:
    """`left` has ways to draw what stands before the settings, longest first. The last is only
    for where nothing else fits."""

    def written(wording: int, with_spares: bool) -> Line:
        return [
            part
            for action, wordings, value, spare in settings
            if with_spares or not spare
            for part in (
                *line("  " if wording else "   "),
                clickable(wordings[wording], palette.faint, action),
                clickable(printable(value), palette.strong, action),
            )
        ][1:]

    rights = written(0, True), written(0, False), written(1, False), written(2, False)
    fitting = (
        (one, other) for other in rights for one in left[:-1] if length(one + other) + 3 <= width
    )
    one, other = next(fitting, (left[-1], rights[-1]))
    return [*one, *line(" " * (width - length(one + other) - 1)), *other]


def play_state(palette: Palette, player: Player[Any], speed: float) -> Line:
    if player.rate is None:
        return line(("‖ paused", palette.faint))
    if speed == FULL_SPEED:
        rate = int(player.measured_rate)
        return line((f"▶▶ {f'{count(rate, 4)}/s' if rate else speed_name(speed)}", palette.good))
    return line((f"▶ {speed_name(speed)}", palette.good))


def speed_name(speed: float) -> str:
    return "full speed" if speed == FULL_SPEED else f"{count(int(speed), 4).replace('.0', '')}/s"


def progress_bar(palette: Palette, progress: Progress) -> Line:
    bar = []
    if progress.share is not None:
        filled = round(20 * progress.share)
        bar = line(
            ("█" * filled, palette.accent),
            ("░" * (20 - filled), palette.border),
            f" {progress.share:.0%} ",
        )
    return [*line(" "), *bar, *line(progress.doing, ("  esc stops", palette.faint))]


@functools.lru_cache(8)
def footer(palette: Palette, width: int, keys: tuple[Key, ...]) -> Line:
    """Keys come most useful first. The last two are always shown."""

    def written(key: Key) -> Line:
        parts = (f" {key.name}", palette.accent), (f" {key.hint} ", palette.text)
        return [clickable(*part, key.click) for part in parts] if key.action else line(*parts)

    ends = range(len(keys) - 2, -1, -1)
    lines = ([part for key in (*keys[:end], *keys[-2:]) for part in written(key)] for end in ends)
    return first_that_fits(width, *lines)
