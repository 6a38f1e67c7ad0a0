"""What a view is given to work with, and what it hands back."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rltui.arrays import Flags, Floats
from rltui.report.numbers import fit
from rltui.session.board import Board, Window
from rltui.ui.grid.anatomy import Anatomy, anatomy
from rltui.ui.grid.arrows import arrows
from rltui.ui.grid.camera import CellSize
from rltui.ui.grid.heat import Scale
from rltui.ui.grid.landmarks import Landmark, landmarks
from rltui.ui.grid.lettering import big_number
from rltui.ui.grid.route import NO_ROUTE, Route
from rltui.ui.lines import Line
from rltui.ui.palette import Palette

NOTHING_YET = "·"


@dataclass(frozen=True)
class Scene:
    """The cells in view, as flat arrays."""

    board: Board
    view: Window
    size: CellSize
    palette: Palette
    scale: Scale  # For values.

    def learned(self, array: NDArray[Any]) -> NDArray[Any]:
        """From one of the board's arrays."""
        return self.view.within(self.board.window).crop(array).reshape(-1, *array.shape[2:])

    def fixed(self, by_state: NDArray[Any]) -> NDArray[Any]:
        return self.view.cut(self.board.world, by_state).reshape(-1, *by_state.shape[1:])

    @cached_property
    def has_choice(self) -> Flags:
        return self.fixed(self.board.terrain.has_choice)

    def anatomy(self, has_arrows: bool) -> Anatomy:
        return anatomy(self.size, has_arrows, self.palette.ascii)

    @cached_property
    def landmarks(self) -> dict[int, Landmark]:
        """By tile."""
        board = self.board
        return landmarks(board.world, board.map_index, set(self.fixed(board.terrain.tile).tolist()))

    def number_rooms(self, has_arrows: bool) -> list[int]:
        """How wide each cell's number may be. A frame takes a column on either side."""
        room = self.anatomy(has_arrows).number_room
        inside = min(room, self.size.width - 2) if self.size.is_roomy else room
        framed = {tile for tile, each in self.landmarks.items() if each.is_framed}
        tiles = self.fixed(self.board.terrain.tile).tolist()
        return [inside if tile in framed else room for tile in tiles]

    def arrows(self, best: Flags | None, route: Route, shown: Flags | bool = True) -> list[str]:
        if best is None:
            return [""] * len(self.has_choice)
        bits = (best @ (1 << np.arange(best.shape[1]))) * (self.has_choice & shown)
        actions, room = self.board.world.actions, self.anatomy(True).arrow_room
        if route.actions:  # Where tied arrows do not all fit, draw the one that the route takes.
            route_bits = np.zeros(self.board.world.size, int)
            route_bits[list(route.actions)] = [1 << action for action in route.actions.values()]
            route_bits = self.fixed(route_bits)
            bits = np.where((route_bits > 0) & (best.sum(axis=1) > room), route_bits, bits)
        return [arrows(actions, each, room) for each in bits.tolist()]

    def numbers(self, values: Floats, shown: Flags, has_arrows: bool) -> list[str]:
        shape = self.anatomy(has_arrows)
        if not shape.number_room:
            return [""] * len(values)
        values = np.where(self.fixed(self.board.terrain.stood_on), values, 0.0)
        cells = zip(values.tolist(), self.number_rooms(has_arrows), shown.tolist(), strict=True)
        return [
            figure(value, room, shape) if is_shown else NOTHING_YET
            for value, room, is_shown in cells
        ]


@lru_cache(4096)
def figure(value: float, room: int, shape: Anatomy) -> str:
    if shape.big_numbers:
        for digits in (5, 4, 3):
            big = big_number(text := fit(value, digits, 2))
            if big and len(big[0]) < shape.number_end:
                return text
    return fit(value, room, 2 + (room > 5))


class Side(NamedTuple):
    heading: tuple[int, int]
    text: str
    shade: int  # Negative if the action has not been tried.
    is_best: bool


class Face(NamedTuple):
    """What a view has to say in one cell."""

    number: str = ""
    arrow: str = ""
    extras: tuple[tuple[str, str], ...] = ()  # Names and figures, shown if there is room.
    second: str = ""  # Another number, in the row of the path.
    sides: tuple[Side, ...] = ()


class Picture(NamedTuple):
    titles: tuple[str, ...]  # Longest first.
    scale: Scale
    heat: Floats
    is_warm: Flags  # Cells that are not are drawn as unvisited.
    faces: list[Face]
    has_arrows: bool
    route: Route = NO_ROUTE
    shows_path: bool = False
    key: Line | None = None  # What its shades mean, if the scale does not say.
