"""Put a view's cells together with the walls, the landmarks, the agent and its path."""

import functools
from typing import Any

import numpy as np
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from rltui.report.numbers import fit
from rltui.session.board import Entry
from rltui.ui.grid.cell import (
    AGENT,
    LOOP,
    NO_MARKS,
    UNVISITED,
    WALL,
    Brush,
    Marks,
    get_loop_style,
    ground_of,
    paint,
)
from rltui.ui.grid.landmarks import Landmark
from rltui.ui.grid.path import path_of
from rltui.ui.grid.scene import Face, Picture, Scene
from rltui.ui.lines import Line
from rltui.world.compass import symbol

_BLANK = Face()


def draw_cells(scene: Scene, picture: Picture, cursor: int | None) -> list[Line]:
    terrain, view, palette = scene.board.terrain, scene.view, scene.palette
    shades = np.where(picture.is_warm, picture.scale.shades(picture.heat, palette), UNVISITED)
    shades[scene.fixed(terrain.wall)] = WALL
    has_value = scene.fixed(terrain.stood_on) | scene.fixed(terrain.end)
    faces = [
        face if valued else _BLANK
        for face, valued in zip(picture.faces, has_value.tolist(), strict=True)
    ]
    looks = list(
        zip(
            shades.tolist(),
            faces,
            map(scene.landmarks.get, scene.fixed(terrain.tile).tolist()),
            strict=True,
        )
    )
    marks = _marks(scene, picture, cursor)
    if not scene.size.height:
        return _two_to_a_character(scene, looks, marks)

    brush = Brush(palette, scene.size, scene.anatomy(picture.has_arrows))
    plain = {look: paint(brush, *look, NO_MARKS) for look in set(looks)}
    cells = [plain[look] for look in looks]
    for at, own in marks.items():
        cells[at] = paint(brush, *looks[at], own)
    return [
        _merged([segment for cell in cells[begin : begin + view.columns] for segment in cell[y]])
        for begin in range(0, len(cells), view.columns)
        for y in range(scene.size.height)
    ]


def _marks(scene: Scene, picture: Picture, cursor: int | None) -> dict[int, Marks]:
    """By place in the view."""
    board, view, world, palette = scene.board, scene.view, scene.board.world, scene.palette
    marks: dict[int, Marks] = {}

    def place(state: int) -> int | None:
        row, column = divmod(state, world.shape[1])
        row, column = row - view.top, column - view.left
        return (
            row * view.columns + column
            if 0 <= row < view.rows and 0 <= column < view.columns
            else None
        )

    def add(state: int | None, **changes: Any) -> None:
        if state is not None and (at := place(state)) is not None:
            marks[at] = marks.get(at, NO_MARKS)._replace(**changes)

    def highlight(entry: Entry | None, style: Style) -> None:
        """The cell shows its best entry. Any other is written out apart."""
        if entry and (at := place(entry.state)) is not None:
            is_shown = bool(np.isclose(picture.heat[at], entry.value, 1e-12, 0))
            room = max(scene.anatomy(picture.has_arrows).number_room, 1)
            text = fit(entry.value, min(room, 6), 2)
            if entry.action is not None and len(text) + 3 <= scene.size.width:
                text = f"{symbol(world.actions[entry.action])} {text}"
            add(entry.state, highlight=style, entry="" if is_shown else text)

    route_style = get_loop_style(palette) if picture.route.loop else palette.route
    for state in picture.route.actions:
        add(state, route=route_style)
    if picture.shows_path:
        for cell, arms in path_of(board).items():
            add(world.state(cell), arms=arms)
        highlight(board.drawn_on, palette.drawn_on)
        highlight(board.updated, palette.updated)
        for state, strength in board.touched.items():
            if strength >= 0.02 and state >= 0:
                add(state, touched="◆" if strength >= 0.3 else "◇")
    for state in picture.route.loop:
        add(state, touched=LOOP)
    add(board.agent, agent=True)
    add(cursor, cursor=True)
    return marks


def _two_to_a_character(
    scene: Scene, looks: list[tuple[int, Face, Landmark | None]], marks: dict[int, Marks]
) -> list[Line]:
    """Each cell is half a character, and has only a colour. A few take the whole for a letter."""
    palette, columns = scene.palette, scene.view.columns
    grounds = {look: ground_of(palette, look[0], look[2]).bgcolor for look in set(looks)}
    colours = [grounds[look] for look in looks] + [palette.wall.bgcolor] * columns
    letters = {}
    for at, (_, _, landmark) in enumerate(looks):
        if landmark and landmark.ground != "pit" and landmark.name.isascii():
            style = palette.goal if landmark.ground == "goal" else palette.cursor
            letters[at] = Segment((landmark.name or landmark.pays)[0], style)
    for at, own in marks.items():
        if own.agent or own.cursor:
            letters[at] = (
                Segment(AGENT, palette.agent) if own.agent else Segment("+", palette.cursor)
            )
        elif own.arms:
            colours[at] = palette.path[0].color
        elif own.route:
            colours[at] = own.route.bgcolor

    def character(at: int) -> Segment:
        below = at + columns
        return letters.get(at) or letters.get(below) or _halves(colours[at], colours[below])

    rows = range(0, len(looks), 2 * columns)
    return [_merged([*map(character, range(begin, begin + columns))]) for begin in rows]


@functools.lru_cache(1024)
def _halves(upper: Color | None, lower: Color | None) -> Segment:
    return Segment("▀", Style(color=upper, bgcolor=lower))


def _merged(segments: Line) -> Line:
    """Fewer segments are quicker to draw, and shorter on the wire."""
    merged: Line = []
    texts: list[str] = []
    style = segments[0].style
    for text, own, _ in segments:
        if own is not style:
            merged.append(Segment("".join(texts), style))
            texts, style = [], own
        texts.append(text)
    return [*merged, Segment("".join(texts), style)]
