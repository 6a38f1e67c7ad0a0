"""Lines of styled text. They are never read as markup, so a user's text is only ever text."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style

from rltui.errors import printable
from rltui.ui.palette import Palette

Line = list[Segment]
Part = str | tuple[str, Style]


class Row(NamedTuple):
    """A line that may be left out for want of room. The highest `spare` goes first."""

    line: Line
    spare: int = 0


def line(*parts: Part) -> Line:
    return [Segment(part) if isinstance(part, str) else Segment(*part) for part in parts]


def clickable(text: str, style: Style, action: str) -> Segment:
    """`action` is one of ours, never a user's text."""
    return Segment(text, style + _on_click(action))


@functools.cache
def _on_click(action: str) -> Style:
    return Style.from_meta({"@click": action})


def row(*parts: Part, spare: int = 0) -> Row:
    return Row(line(*parts), spare)


def length(segments: Line) -> int:
    return sum(cell_len(segment.text) for segment in segments)


def fitted(segments: Line, width: int) -> Line:
    """Exactly this wide: padded, or cut short with an ellipsis."""
    missing = width - length(segments)
    if missing >= 0:
        return [*segments, Segment(" " * missing)] if missing else segments
    if width < 1:
        return []
    return [*Segment.adjust_line_length(segments, width - 1), Segment("…", segments[-1].style)]


def spread(left: Line, right: Line, width: int) -> Line:
    """One part against each margin. The left gives way."""
    return [*fitted(left, width - length(right) - 1), Segment(" "), *right]


def first_that_fits(width: int, *choices: Line) -> Line:
    return next((choice for choice in choices if length(choice) <= width), choices[-1])


def fitting(width: int, *choices: Line, spare: int = 0) -> Row:
    return Row(first_that_fits(width, *choices), spare)


def paragraph(text: str, style: Style | None, width: int, spare: int = 0) -> list[Row]:
    return [Row(each, spare) for each in wrapped(text, style, width)]


def wrapped(text: str, style: Style | None, width: int) -> list[Line]:
    """A no-break space keeps two words on one line."""
    lines = [""]
    for word in filter(None, printable(text).split(" ")):
        for piece in chop_cells(word, max(width, 2)):
            if lines[-1] and cell_len(f"{lines[-1]} {piece}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {piece}".lstrip()
    return [[Segment(text.replace("\u00a0", " "), style)] for text in lines]


def as_many_as_fit(rows: Sequence[Row], height: int) -> list[Line]:
    for spare in sorted({each.spare for each in rows} - {0}, reverse=True):
        if len(rows) > height:
            rows = [each for each in rows if each.spare != spare]
    return [each.line for each in rows[:height]]


def rule(palette: Palette, width: int, left: Line, right: Iterable[Segment] = ()) -> Line:
    """A horizontal line with text set into it. The right part is dropped if it does not fit."""
    space, right = Segment(" "), list(right)
    left = [space, *fitted(left, min(length(left), width - 2)), space] if left else []
    right = [space, *right, space] if right and length(left) + length(right) + 2 <= width else []
    return [*left, Segment("─" * (width - length(left) - length(right)), palette.border), *right]


def heading(palette: Palette, width: int, title: str, note: str = "", spare: int = 0) -> Row:
    notes = line((note, palette.faint)) if note else []
    return Row(rule(palette, width, line((title, palette.strong)), notes), spare)


def boxed(
    palette: Palette, top: Line, body: list[Line], bottom: Line, width: int, height: int
) -> list[Line]:
    """`top` and `bottom` are rules, and like the body are two columns narrower than the box."""
    body = [*body, *[[]] * height][: max(height - 2, 0)]
    insides = [top, *(fitted(each, width - 2) for each in body), bottom]
    return [
        [Segment(ends[0], palette.border), *inside, Segment(ends[1], palette.border)]
        for ends, inside in zip(["╭╮", *["││"] * len(body), "╰╯"], insides, strict=True)
    ]


def beside(*columns: list[Line]) -> list[Line]:
    """Blocks of lines, each of one width and all of one height, from left to right."""
    return [[each for part in parts for each in part] for parts in zip(*columns, strict=True)]


def panel(
    palette: Palette, rows: Sequence[Row], width: int, height: int, hint: Iterable[Segment] = ()
) -> list[Line]:
    """A box around rows, the first of which is a heading."""
    top, *body = as_many_as_fit(rows, max(height - 1, 1))
    return boxed(palette, top, body, rule(palette, width - 2, [], hint), width, height)
