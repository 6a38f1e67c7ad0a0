"""The view of each cell's n and α. For Q, they are those of the action that was tried most."""

import numpy as np

from rltui.report.numbers import MINUS, count, fit
from rltui.ui.grid.heat import Scale
from rltui.ui.grid.scene import NOTHING_YET, Face, Picture, Scene
from rltui.world.compass import symbol


def draw(scene: Scene) -> Picture:
    board = scene.board
    assert board.counters is not None
    counters = scene.learned(board.counters)
    has_arrows = board.q is not None and scene.size.width >= 9
    shape = scene.anatomy(has_arrows)
    has_second = shape.path_y > shape.number_y
    rooms = [min(each, 7) for each in scene.number_rooms(has_arrows)]

    def face(cell: int, column: int) -> Face:
        n, alpha = int(counters["n"][cell, column]), float(counters["alpha"][cell, column])
        room = rooms[cell]
        if not (n and room):
            return Face(NOTHING_YET * bool(room))
        step_size = _named("α", _step_size(alpha, room), room) if alpha and has_second else ""
        arrow = symbol(board.world.actions[column]) * (has_arrows and bool(scene.has_choice[cell]))
        return Face(_named("n", count(n, _beside_name(room)), room), arrow, second=step_size)

    faces = [face(*each) for each in enumerate(counters["n"].argmax(axis=1).tolist())]
    what = "updates n, step size α" if has_second else "updates n"
    titles = (f"{what} of the most-tried action", "n, α of the most-tried action") * (
        board.q is not None
    )
    totals = counters["n"].sum(axis=1, dtype=np.float64)
    scale = Scale.spanning(totals)._replace(power=0.5)
    return Picture((*titles, what, "n, α"), scale, totals, totals > 0, faces, has_arrows)


def _named(name: str, figure: str, room: int) -> str:
    return f"{name} {figure}" if len(figure) + 2 <= room else figure


def _beside_name(room: int) -> int:
    return room - 2 * (room >= 5)


def _step_size(alpha: float, room: int) -> str:
    """Rounding 0.006 to .01 would mislead, so its first figure comes before its name."""
    first, _, power = f"{alpha:.0e}".partition("e")
    places = -int(power)
    if places < room:
        return fit(alpha, max(_beside_name(room), places + 1), 2)
    if len(short := f"{first}e{MINUS}{places}") <= room:
        return short
    return f".{first}%" if places == 3 else fit(alpha, room)
