"""Paint one cell. Most cells are the same from frame to frame, so the results are cached."""

import functools
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from rltui.ui.grid import sides
from rltui.ui.grid.anatomy import Anatomy
from rltui.ui.grid.camera import CellSize
from rltui.ui.grid.characters import Characters
from rltui.ui.grid.landmarks import Landmark
from rltui.ui.grid.lettering import big_arrow, big_number
from rltui.ui.grid.path import SIDES, Arms, bump_glyph, joint_glyph, line_glyph, upright_glyph
from rltui.ui.grid.scene import NOTHING_YET, Face
from rltui.ui.lines import Line
from rltui.ui.palette import Palette

AGENT = "●"
WALL, UNVISITED = -1, -2  # In place of a shade.
_BOLD = Style(bold=True)


class Brush(NamedTuple):
    """What all the cells of a grid share."""

    palette: Palette
    size: CellSize
    anatomy: Anatomy


class Marks(NamedTuple):
    agent: bool = False
    cursor: bool = False
    route: Style | None = None  # For the arrow of a cell on the route.
    arms: Arms | None = None
    touched: str = ""
    highlight: Style | None = None  # For the cell's number or, if it is given,
    entry: str = ""  # for this other one of the cell's entries.


NO_MARKS = Marks()
LOOP = "↺"


@functools.lru_cache(4096)
def paint(
    brush: Brush, shade: int, face: Face, landmark: Landmark | None, marks: Marks
) -> tuple[Line, ...]:
    palette, size, _ = brush
    if shade == WALL and not marks.cursor:
        return ([Segment("░" * size.width, palette.wall)],) * size.height
    cell = Characters(size, _ground(brush, shade, face, landmark, marks))
    if size.height == 1:
        _one_row(cell, brush, shade, face, landmark, marks)
    elif landmark and landmark.is_framed:
        _framed(cell, brush, face, landmark, marks)
    else:
        _open(cell, brush, face, landmark, marks)
    if marks.arms and brush.anatomy.underlines_path:
        _path_along_edges(cell, brush, marks.arms)
    elif marks.arms:
        _path(cell, brush, marks.arms)
    if marks.cursor and size.is_roomy:
        for y, x, corner in [(0, 0, "▛"), (0, -1, "▜"), (-1, 0, "▙"), (-1, -1, "▟")]:
            cell.decorate(y, x, "+" if palette.ascii else corner, palette.strong)
    return cell.lines()


def get_loop_style(palette: Palette) -> Style:
    return palette.agent + Style(bgcolor=palette.bad.color)


def ground_of(palette: Palette, shade: int, landmark: Landmark | None) -> Style:
    if landmark and landmark.ground != "heat":
        return palette.goal if landmark.ground == "goal" else palette.pit
    return (
        palette.heat[shade] if shade >= 0 else palette.wall if shade == WALL else palette.unvisited
    )


def _ground(brush: Brush, shade: int, face: Face, landmark: Landmark | None, marks: Marks) -> Style:
    """A small cell has no room to spare, so all of it lights up."""
    palette, size, _ = brush
    if marks.cursor and not size.is_roomy:
        return palette.cursor
    if marks.agent and size.height == 1:
        return palette.agent
    if marks.route and size.height == 1:
        return marks.route
    return ground_of(palette, UNVISITED if face.sides else shade, landmark)


def _open(
    cell: Characters, brush: Brush, face: Face, landmark: Landmark | None, marks: Marks
) -> None:
    palette, (width, height), anatomy = brush
    if face.sides:
        cell.write(0, 0, AGENT * marks.agent, palette.agent)
        cell.write(height - 1, 0, landmark.name[:1] if landmark else "", _BOLD)
        sides.draw(cell, palette, face)
        if face.sides[0].text:
            _edges(cell, palette)
        return
    if marks.agent:
        pill = f" {AGENT} agent " if anatomy.big_arrows else f" {AGENT} " if width >= 9 else AGENT
        cell.write(anatomy.path_y, anatomy.path_x - len(pill) // 2, pill, palette.agent)
    _number(cell, brush, face.number, marks)
    is_crossed = marks.entry or (marks.arms and marks.arms[-1])  # From the left.
    if not (is_crossed and anatomy.arrow_y == anatomy.path_y):
        _arrow(cell, brush, face.arrow, marks)
    for y, (name, figure) in enumerate(face.extras[: anatomy.extra_rows], anatomy.path_y + 1):
        cell.write(y, anatomy.path_x - 1 - len(name), name, palette.aside)
        cell.write(y, anatomy.path_x + 2, figure, palette.aside)
    if face.second:
        cell.write(anatomy.path_y, anatomy.number_end - len(face.second), face.second)
    x = max(anatomy.number_end - len(marks.entry), 0)
    cell.write(height - 1, x, marks.entry, marks.highlight)
    if landmark:
        _label(cell, anatomy, landmark)
    cell.write(height - 1, width - 2, marks.touched, palette.path[0])
    _edges(cell, palette)


def _label(cell: Characters, anatomy: Anatomy, landmark: Landmark) -> None:
    """The longest name that fits in a corner, beside whatever the step has put there."""
    (width, height), pays = cell.size, landmark.pays
    said = [f"{word} pays {pays}" for word in landmark.words if pays]
    said += [f"{word} {pays}" for word in (*landmark.words, landmark.name) if said]
    room = width - 1 if pays else anatomy.path_x if height > 2 else 1
    names = [each for each in (*said, *landmark.words, landmark.name) if 0 < cell_len(each) <= room]
    for text in (*names, landmark.name[:1]):
        length = cell_len(text)
        for x, margin in [(0, 0), (width - 1 - length, -1)]:
            if cell.is_free(height - 1, x + margin, length + 1):
                cell.write(height - 1, x, text, _BOLD + Style(dim=False))
                return


def _number(cell: Characters, brush: Brush, text: str, marks: Marks) -> None:
    anatomy, highlight = brush.anatomy, None if marks.entry else marks.highlight
    big = big_number(text) if anatomy.big_numbers else None
    if big and len(big[0]) < anatomy.number_end + 1:
        for y, row in enumerate(big, anatomy.number_y - 1):
            cell.write(y, anatomy.number_end - len(row), row, highlight)
    else:
        cell.write(anatomy.number_y, anatomy.number_end - len(text), text, highlight or _BOLD)


def _arrow(cell: Characters, brush: Brush, arrow: str, marks: Marks) -> None:
    palette, _, anatomy = brush
    route = marks.route
    if big := big_arrow(arrow) if anatomy.big_arrows else None:
        ink = palette.aside + Style(dim=not palette.blends)
        if route:
            ink = palette.route_ink if route == palette.route else palette.bad
        for y, row in enumerate(big, anatomy.arrow_y - 1):
            cell.write(y, anatomy.arrow_x, row, ink)
    else:
        padded = f" {arrow} " if route and palette.blends and anatomy.arrow_room > 1 else arrow
        cell.write(anatomy.arrow_y, anatomy.arrow_x - (padded != arrow), padded, route or _BOLD)


def _framed(cell: Characters, brush: Brush, face: Face, landmark: Landmark, marks: Marks) -> None:
    """The value is inside and the reward is on the frame, so neither passes for the other."""
    palette, size, anatomy = brush
    (width, height), pays = size, landmark.pays
    style = None if marks.entry else marks.highlight
    if not size.is_roomy:
        cell.write(height - 1, width - 1, AGENT * marks.agent, palette.agent)
        words = tuple(f"{landmark.name} {word}".strip() for word in landmark.words)
        short = f"{landmark.name or landmark.words[-1]} {pays}"
        if landmark.is_stood_on and face.number.strip(NOTHING_YET) and len(short) < width:
            cell.centre(0, (face.number,), 1, style or _BOLD)
            cell.centre(height - 1, (short,), 1)
        else:
            cell.centre(0, (*words, landmark.name), 1, _BOLD)
            # A bare number under a name would read as a value. The legend gives it instead.
            bare = "" if landmark.name else pays
            cell.centre(height - 1, (f"pays {pays}", f"R={pays}", bare), 1)
        _edges(cell, palette)
        return
    middle = (height - 1) // 2
    cell.write(anatomy.path_y, width - 2, AGENT * marks.agent, palette.agent)
    named = [
        f"{landmark.name}: {word}" for word in landmark.words if landmark.name not in ("", word)
    ]
    cell.centre(
        0, tuple(f" {word} " for word in (*named, *landmark.words)) + landmark.words, 2, _BOLD
    )
    cell.centre(height - 1, (f" pays {pays} ", f"pays {pays}", f"R={pays}", pays), 2, _BOLD)
    big = big_number(face.number) if anatomy.big_numbers else None
    for y, row in enumerate(big or (face.number,), middle - bool(big)):
        cell.centre(y, (row,), 2, style)
    for x in range(width):
        for y, ends in [(0, "╔╗"), (height - 1, "╚╝")]:
            cell.decorate(y, x, ends[0] if x == 0 else ends[1] if x == width - 1 else "═", Style())
    for y in range(1, height - 1):
        for x in (0, -1):
            cell.decorate(y, x, "║", Style())


def _one_row(
    cell: Characters, brush: Brush, shade: int, face: Face, landmark: Landmark | None, marks: Marks
) -> None:
    palette, (width, _), anatomy = brush
    cell.write(0, anatomy.path_x, AGENT * marks.agent)
    if landmark and landmark.is_framed:
        name, pays = landmark.name, landmark.pays
        choices = (f"{name} R={pays}", name, name[:1]) if name else (f"end {pays}", pays, pays[0])
        cell.centre(0, choices, width > 2, _BOLD + Style(reverse=landmark.ground == "goal"))
        return
    if landmark:
        cell.write(0, 0, landmark.name[:1], _BOLD + Style(dim=False))
    if face.sides:
        sides.draw(cell, palette, face)
        return
    if not landmark or len(face.number) < anatomy.number_end - 1:
        _number(cell, brush, face.number, marks)
    if not marks.arms or anatomy.arrow_x != anatomy.path_x:
        beside = landmark and anatomy.arrow_x == 0
        cell.write(0, anatomy.arrow_x + bool(beside), face.arrow, marks.route)
    cell.write(0, width - 1, marks.touched * (not marks.arms), palette.path[0])
    if palette.textures and shade >= 0 and not anatomy.number_room:
        cell.decorate(0, width - 1, palette.textures[shade], Style())


def _edges(cell: Characters, palette: Palette) -> None:
    width, height = cell.size
    for x in range(width):
        cell.decorate(height - 1, x, "▁", palette.edge)
    for y in range(height):
        cell.decorate(y, width - 1, "▕", palette.edge)


def _path(cell: Characters, brush: Brush, arms: Arms) -> None:
    palette, (width, height), anatomy = brush
    y0, x0, bumps = anatomy.path_y, anatomy.path_x, []
    for (down, right), arm in zip(SIDES, arms, strict=True):
        if arm:
            places = [(y0 + down * far, x0 + right * far) for far in range(1, max(width, height))]
            places = [(y, x) for y, x in places if 0 <= y < height and 0 <= x < width]
            for y, x in places:
                cell.decorate(
                    y, x, line_glyph(arm, bool(down), palette.ascii), palette.path[arm.age]
                )
            if arm.bumped:
                y, x = places[-1] if places and cell.is_free(*places[-1], 1) else (y0, x0)
                bumps.append((y, x, bump_glyph(palette.ascii), palette.path[arm.age]))
    age = min(arm.age for arm in arms if arm)
    cell.decorate(y0, x0, joint_glyph(arms, palette.ascii), palette.path[age])
    for bump in bumps:
        cell.decorate(*bump)


def _path_along_edges(cell: Characters, brush: Brush, arms: Arms) -> None:
    """The line runs under the number and up the gap beside it. A dash would read as a minus."""
    palette, _, anatomy = brush
    up, _, _, left = arms
    if up:
        cell.decorate(0, anatomy.path_x, upright_glyph(up), palette.path[up.age])
    for arm in arms:
        if arm and arm.bumped:
            cell.decorate(0, anatomy.path_x, bump_glyph(palette.ascii), palette.path[arm.age])
    if left and not left.bumped:
        cell.underline(0, palette.path[left.age])
