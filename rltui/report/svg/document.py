"""One screen, or an animation of several, as an SVG file."""

import functools
from itertools import groupby

from rich.cells import split_graphemes
from rich.segment import Segment
from rich.terminal_theme import TerminalTheme

from rltui.report.svg.cells import HEIGHT, WIDTH, Cell, cells_of, joined, text_of
from rltui.report.svg.shapes import AREA, LINE, STRETCHY, Mark, is_drawn, paths, rectangle, shape
from rltui.report.svg.text import writing

Lines = list[list[Segment]]

_MARGIN = 12
# librsvg ignores `textLength`, so the first choices are fonts that fill a cell at this size.
_FONT = (
    "font-family=\"'DejaVu Sans Mono',Menlo,'Liberation Mono',Consolas,monospace\" "
    'font-size="19.93" text-rendering="geometricPrecision"'
)


def to_svg(lines: Lines, theme: TerminalTheme) -> str:
    """A picture of one screen."""
    rows = (
        f'<g transform="translate(0 {index * HEIGHT})">{_row(tuple(line), theme)}</g>\n'
        for index, line in enumerate(lines)
    )
    return _document("".join(rows), *_size([lines]), theme)


def to_animated_svg(frames: list[Lines], theme: TerminalTheme, seconds_each: float) -> str:
    """Screens shown in turn, for ever. Where nothing may move, the last one shows."""
    width, height = _size(frames)
    names: dict[str, str] = {}
    # The frames are a strip of film, which ends in the window and is pulled through it in steps.
    film = ""
    for place, lines in enumerate(frames, 1 - len(frames)):
        film += f'<g transform="translate(0 {place * height})">'
        for index, line in enumerate(lines):
            name = names.setdefault(_row(tuple(line), theme), f"r{len(names)}")
            film += f'<use href="#{name}" y="{index * HEIGHT}"/>'
        film += "</g>\n"
    rows = "".join(f'<g id="{name}">{row}</g>\n' for row, name in names.items())
    style = (
        f"@keyframes play{{from{{transform:translateY({(len(frames) - 1) * height}px)}}"
        f"to{{transform:translateY({-height}px)}}}}"
        f"#film{{animation:play {len(frames) * seconds_each:g}s steps({len(frames)}) infinite}}"
        "@media(prefers-reduced-motion:reduce){#film{animation:none}}"
    )
    body = f'<style>{style}</style>\n<defs>\n{rows}</defs>\n<g id="film">\n{film}</g>\n'
    return _document(body, width, height, theme)


def _size(frames: list[Lines]) -> tuple[int, int]:
    texts = (text_of(line) for lines in frames for line in lines)
    columns = max((split_graphemes(text)[1] for text in texts), default=0)
    return columns * WIDTH + 2 * _MARGIN, max(map(len, frames)) * HEIGHT + 2 * _MARGIN


def _document(body: str, width: int, height: int, theme: TerminalTheme) -> str:
    size = f'width="{width}" height="{height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" {_FONT}>\n'
        f'<rect {size} rx="8" fill="{theme.background_color.hex}"/>\n'
        f'<svg {size} viewBox="{-_MARGIN} {-_MARGIN} {width} {height}">\n{body}</svg>\n</svg>\n'
    )


@functools.lru_cache(512)  # Most rows are the same from one frame to the next.
def _row(line: tuple[Segment, ...], theme: TerminalTheme) -> str:
    cells = cells_of(list(line), theme)
    backgrounds = [
        Mark(AREA, run.look.paper, rectangle(run.x, 0, run.width, HEIGHT))
        for run in (joined(list(run)) for _, run in groupby(cells, lambda cell: cell.look.paper))
        if run.look.paper != theme.background_color
    ]
    marks: list[Mark] = []
    written: list[Cell] = []
    for (glyph, look), alike in groupby(cells, lambda cell: (cell.glyph, cell.look)):
        run = list(alike)
        whole = joined(run)
        marks += [Mark(LINE, look.ink, rectangle(whole.x, y, whole.width, 1)) for y in look.rules]
        if not is_drawn(glyph):
            written += run
        elif glyph in STRETCHY:
            marks += shape(whole._replace(glyph=glyph))
        else:
            marks += [mark for cell in run for mark in shape(cell)]
    return paths(backgrounds) + paths(marks) + writing(written)
