"""What there is at each place of one map."""

from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.world.tiles import KINDS, Tile


class Terrain(NamedTuple):
    """The arrays are flat, and indexed by state."""

    shape: tuple[int, int]
    tiles: tuple[Tile, ...]
    tile: Ints  # An index into `tiles`.
    wall: Flags
    start: Flags
    end: Flags
    absorbing: Flags
    jumps: Flags
    stood_on: Flags
    has_choice: Flags  # It matters which action is taken there.

    @classmethod
    def of(cls, tiles: tuple[Tile, ...], grid: Ints, on_entry: bool) -> "Terrain":
        tile, (rows, columns) = grid.ravel(), grid.shape
        kind = np.array([KINDS.index(each.kind) for each in tiles], np.int8)[tile]
        jumps = np.array([each.jump is not None for each in tiles])[tile]
        _, wall, start, end, absorbing = (kind == index for index in range(len(KINDS)))
        stood_on = ~(wall | end | jumps) if on_entry else ~wall
        has_choice = stood_on & ~(end | absorbing | jumps)
        flags = wall, start, end, absorbing, jumps, stood_on, has_choice
        return cls((rows, columns), tiles, tile, *flags)

    def looks_like(self, other: "Terrain") -> bool:
        """Whether every cell has the same tile, however the two number their tiles."""
        if self.tile is other.tile or self.shape != other.shape:
            return self.shape == other.shape and self.tiles == other.tiles
        theirs = {tile: index for index, tile in enumerate(other.tiles)}
        renumbered = np.array([theirs.get(tile, -1) for tile in self.tiles], np.int32)
        return np.array_equal(renumbered[self.tile], other.tile)
