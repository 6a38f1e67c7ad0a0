"""Where a move ends: slip picks a direction, and wind, walls and edges do the rest."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.world.compass import DIRECTIONS, turned
from rltui.world.settings import Settings


class Branch(NamedTuple):
    """One way that luck can fall."""

    chance: float
    direction: str
    gust: int = 0  # Added to the strength of any wind.


def branches(settings: Settings, action: str) -> list[Branch]:
    side, back, stay = settings.slip
    slips = [(1.0, action)]
    if action != "stay":
        straight = 1 - side - back - stay
        slips = [
            (straight if straight > 1e-12 else 0, action),  # Slips that sum to 1 leave rounding.
            (side / 2, turned(action, -90)),
            (side / 2, turned(action, 90)),
            (back, turned(action, 180)),
            (stay, "stay"),
        ]
    gust = settings.gust if any(settings.wind or ()) else 0
    return [
        Branch(slip * luck, direction, change)
        for slip, direction in slips
        for luck, change in [(1 - gust, 0), (gust / 2, -1), (gust / 2, 1)]
        if slip * luck > 0
    ]


class Mover:
    """Moves an agent from every cell of a map at once."""

    def __init__(self, wall: Flags, wind: tuple[int, ...] | None) -> None:
        self._wall = wall
        self._padded = np.pad(wall, 1)  # The edge is not a wall: a diagonal move slides along it.
        self._wind = np.array(wind or [0], np.int32)
        self._rows = np.arange(wall.shape[0], dtype=np.int32)[:, None]
        self._columns = np.arange(wall.shape[1], dtype=np.int32)

    def land(self, direction: str, gust: int) -> tuple[Ints, Flags]:
        """For each state, the state it lands in, and whether it was pushed but stayed put."""
        down, right, _ = DIRECTIONS[direction]
        height, width = self._wall.shape
        north = self._wind + np.sign(self._wind) * gust
        free = ~(self._beside(down, right) | self._beside(down, 0) | self._beside(0, right))
        column = np.clip(self._columns + free * np.int32(right), 0, width - 1)
        row = self._rows + free * np.int32(down) - north
        if north.any():
            top, bottom = self._stops
            row = np.clip(row, top[self._rows, column], bottom[self._rows, column])
        landing = np.clip(row, 0, height - 1) * width + column
        pushed = (north != down) | bool(right)
        return landing.ravel(), (pushed & (landing == self._rows * width + self._columns)).ravel()

    def _beside(self, down: int, right: int) -> Flags:
        height, width = self._wall.shape
        return self._padded[1 + down : 1 + down + height, 1 + right : 1 + right + width]

    @cached_property
    def _stops(self) -> tuple[Ints, Ints]:
        """The highest and lowest rows that can be reached from each cell without meeting a wall."""
        last = len(self._wall) - 1
        top = np.maximum.accumulate(np.where(self._wall, self._rows + 1, 0))
        bottom = np.minimum.accumulate(np.where(self._wall, self._rows - 1, last)[::-1])[::-1]
        return top, bottom
