"""The view of Q, or of an actor's chances: a number, or else a shade, on each side of a cell."""

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.report.numbers import fit
from rltui.session.board import Board
from rltui.ui.grid.heat import Scale
from rltui.ui.grid.route import NO_ROUTE
from rltui.ui.grid.scene import NOTHING_YET, Face, Picture, Scene, Side
from rltui.ui.grid.sides import figure_room
from rltui.ui.grid.views.values import draw_learned
from rltui.ui.lines import Line, line
from rltui.ui.palette import Palette
from rltui.world.compass import DIRECTIONS

_LOSSES, _CHANCES = ("best", "worse", "far worse"), ("likely", "unlikely")


def applies(board: Board) -> bool:
    return board.q is not None or board.chances is not None


def draw(scene: Scene) -> Picture:
    board, plain = scene.board, draw_learned(scene)
    are_chances = board.chances is not None
    by_action = board.chances if are_chances else board.q
    assert by_action is not None
    assert board.best is not None
    if scene.size.width < 3:
        name = "V" if are_chances else "max Q"
        return plain._replace(titles=(f"{name}: the cells are too small for more", name))
    plain = plain._replace(route=NO_ROUTE)  # These cells have no room for its arrows.
    q, best, known = scene.learned(by_action), scene.learned(board.best), scene.learned(board.known)
    tried = known[:, None] if board.untried is None else ~scene.learned(board.untried)
    tried = np.broadcast_to(tried, q.shape)
    headings = [DIRECTIONS[name][:2] for name in board.world.actions]
    room = figure_room(scene.size, set(headings))
    if are_chances:
        middle = len(scene.palette.heat) // 2  # The shades below it stand for losses.
        shades = np.where(tried, middle + np.rint(np.nan_to_num(q) * middle).astype(int), -1)
    else:
        shades = np.where(
            tried, scene.scale.shades(q, scene.palette) if room else _by_loss(scene, q, best), -1
        )

    faces, made = list(plain.faces), dict[object, Face]()
    figures = np.where(tried, q, np.nan).tolist() if room else [()] * len(q)
    for cell in np.flatnonzero(scene.has_choice).tolist():
        texts = [_figure(each, room, are_chances) for each in figures[cell]]
        key = shades[cell].tobytes(), best[cell].tobytes(), faces[cell].arrow, *texts
        if key not in made:
            columns = (
                texts or [""] * len(headings),
                shades[cell].tolist(),
                (best[cell] & tried[cell]).tolist(),
            )
            made[key] = Face(arrow=faces[cell].arrow, sides=tuple(map(Side, headings, *columns)))
        faces[cell] = made[key]
    if are_chances:
        named, key_line = (
            ("chance of each action (π)", "chances", "π"),
            _key(scene.palette, _CHANCES),
        )
        return plain._replace(titles=named, key=key_line, faces=faces, shows_path=False)
    titles = (
        ("value of each action (Q)",)
        if room
        else ("each action's value (Q) as a shaded side", "Q as shaded sides")
    )
    legend = None if room else _key(scene.palette, _LOSSES[: 2 + (scene.size.height > 1)])
    return plain._replace(titles=(*titles, "Q"), key=legend, faces=faces, shows_path=False)


def _figure(value: float, room: int, is_chance: bool) -> str:
    if value != value:
        return NOTHING_YET
    return f"{value:.0%}" if is_chance else fit(value, room, 2)


def _by_loss(scene: Scene, q: Floats, best: Flags) -> Ints:
    """A cell's values are close on the scale of the whole world, so they are shaded by how far
    each falls short of the cell's best."""
    with np.errstate(invalid="ignore"):
        loss = np.nan_to_num(np.where(best, 0, q - scene.learned(scene.board.values)[:, None]))
    shades = (
        Scale.spanning(loss[scene.has_choice])
        ._replace(power=0.5)
        .shades(np.minimum(loss, 0), scene.palette)
    )
    if scene.size.height == 1:  # Three shades would be a blur.
        shades[:] = len(scene.palette.heat) // 2
    return np.where(best, len(scene.palette.heat) - 1, shades)


def _key(palette: Palette, names: tuple[str, ...]) -> Line:
    shades = dict(zip(names, (len(palette.heat) - 1, len(palette.heat) // 2, 0), strict=False))
    return line(
        *(
            part
            for words, shade in shades.items()
            for part in [
                (palette.textures[shade:][:1] or " ", palette.heat[shade]),
                (f" {words} ", palette.faint),
            ]
        )
    )
