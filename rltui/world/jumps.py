"""Where jump tiles lead."""

from functools import partial

import numpy as np

from rltui.arrays import Ints
from rltui.errors import InputError, at, quoted
from rltui.world.header import Header
from rltui.world.settings import Settings
from rltui.world.terrain import Terrain
from rltui.world.tiles import Tile


def destinations(header: Header, settings: Settings, terrain: Terrain) -> dict[int, Ints]:
    """For each jump tile on a map, by its index, the states it may carry the agent to."""
    if not terrain.jumps.any():
        return {}
    by_tile = np.argsort(terrain.tile, kind="stable")
    bounds = np.searchsorted(terrain.tile[by_tile], np.arange(len(terrain.tiles) + 1))
    cells: dict[Tile, Ints] = {
        tile: by_tile[bounds[index] : bounds[index + 1]]
        for index, tile in enumerate(terrain.tiles)
        if bounds[index] < bounds[index + 1]
    }
    found = {}
    for index in np.unique(terrain.tile[terrain.jumps]).tolist():
        chain = _follow(header, settings, terrain.tiles[index], cells)
        # Paid on entry, no jump tile is ever stood on, so the agent goes on to the last of them.
        found[index] = cells[chain[-1 if settings.on_entry else 1]]
    return found


def _follow(header: Header, settings: Settings, tile: Tile, on_map: dict[Tile, Ints]) -> list[Tile]:
    chain = {tile: None}  # An ordered set.
    while tile.jump is not None:
        with at(partial(header.place, "tiles", tile.name, "jump")):
            tile = _target(settings, tile, tile.jump, on_map)
            if tile in chain:
                circle = " → ".join(link.name for link in [*chain, tile])
                raise InputError(f"jumps go in a circle ({circle}); end on a tile with no jump")
        chain[tile] = None
    return list(chain)


def _target(settings: Settings, tile: Tile, name: str, on_map: dict[Tile, Ints]) -> Tile:
    legend, jumper = settings.tiles, f"tile {quoted(tile.name)}"
    if tile.kind != "floor" and (tile.kind != "start" or settings.on_entry):
        raise InputError(f"{jumper} cannot both jump and be of kind '{tile.kind}'; drop one")
    if not legend.knows(name) or (target := legend.tile(name)) not in on_map:
        raise InputError(
            f"{jumper} jumps to {quoted(name)}, which is not on the map; "
            "add it, or jump to a tile that is"
        )
    if target.kind == "wall":
        raise InputError(f"{jumper} jumps into a wall; jump to another tile")
    return target
