"""The views of the grid, in the order that `v` goes through them."""

from collections.abc import Callable
from typing import NamedTuple

from rltui.moment.moment import GridView
from rltui.session.board import Board
from rltui.ui.grid.scene import Picture, Scene
from rltui.ui.grid.views import action_values, counters, values


class View(NamedTuple):
    draw: Callable[[Scene], Picture]
    applies: Callable[[Board], bool] = lambda board: True


VIEWS: dict[GridView, View] = {
    "values": View(values.draw_learned),
    "q": View(action_values.draw, action_values.applies),
    "counters": View(counters.draw, lambda board: board.counters is not None),
    "exact": View(values.draw_exact, lambda board: not board.hides_answer),
    "error": View(values.draw_error, lambda board: not board.hides_answer),
}
