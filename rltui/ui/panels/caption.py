"""A slide's caption, under the picture."""

from typing import TYPE_CHECKING

from rltui.errors import printable
from rltui.session.opening import InLesson
from rltui.ui.lines import Line, line, wrapped
from rltui.ui.palette import Palette

if TYPE_CHECKING:
    from rltui.exercise.marking import Verdict

_WIDEST = 120


def caption(
    place: InLesson, verdict: "Verdict | None", palette: Palette, width: int, most: int
) -> list[Line]:
    """Once its question is answered, the verdict stands in its place."""
    slide, room = place.slide, min(width - 3, _WIDEST)
    counter = f"{place.bookmark.slide + 1}/{len(place.lesson.slides)}"
    lead, text, style = (
        printable(slide.title),
        slide.caption.replace(" = ", "\u00a0=\u00a0"),
        palette.accent,
    )
    if verdict:
        lead, _, text = str(verdict).partition(". ")
        style = palette.good if verdict.is_right else palette.bad
    lead = " ".join([counter, *lead.split()]) + "." * (lead[-1:] not in ".?!")
    lines = wrapped(f"{lead} {text}"[: room * (most + 2)], palette.text, room)
    if len(lines) > most:
        lines[most - 1 :] = [lines[most - 1] + line(" " * width)]  # The canvas adds an ellipsis.
    title, cut = "".join(each.text for each in lines[0])[len(counter) :], len(lead) - len(counter)
    lines[0] = line(
        (counter, palette.faint),
        (title[:cut], style + palette.strong.without_color),
        (title[cut:], palette.text),
    )
    return [line((" ▌", style)) + each for each in lines]
