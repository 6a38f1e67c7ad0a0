"""A world that is drawn as a map of tiles."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rltui.arrays import Ints
from rltui.errors import InputError, Place, quoted
from rltui.mdp.model import MDP
from rltui.mdp.names import NOT_OFFERED
from rltui.world import dynamics
from rltui.world.header import Key
from rltui.world.settings import read_settings
from rltui.world.terrain import Terrain
from rltui.world.tiles import Tile
from rltui.world.world import World


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class GridWorld(World):
    """Every cell is a state, walls too, so a state keeps its number whatever the map becomes."""

    noun, is_map = "cell", True

    tiles: tuple[Tile, ...]
    maps: tuple[Ints, ...]  # Grids of indices into `tiles`.

    def build_mdp(self, map_index: int = 0) -> MDP:
        return dynamics.build_mdp(self.header, self.settings, self.terrain(map_index))

    def terrain(self, map_index: int = 0) -> Terrain:
        return self._terrains[map_index]

    @property
    def table_shape(self) -> tuple[int, ...]:
        return self.shape

    def state_name(self, state: int) -> str:
        return "({},{})".format(*self.cell(state))

    def describe_state(self, state: int) -> str:
        return f"cell {self.cell(state)}"

    def state_keys(self, states: Ints) -> list[Any]:
        return list(zip(*(axis.tolist() for axis in np.divmod(states, self.shape[1])), strict=True))

    def find_state(self, word: str) -> int:
        match = re.fullmatch(r"[(\[]? *([0-9]{1,9}) *[,; ] *([0-9]{1,9}) *[)\]]?", word)
        if not match:
            raise InputError(f"{quoted(word)} is not a cell; write (row,column), such as (0,1)")
        if not self.has_cell(cell := (int(match[1]), int(match[2]))):
            raise InputError(
                "cell {} is off the map, which has {} rows and {} columns; a cell is "
                "(row,column), from (0,0) at the top left".format(cell, *self.shape)
            )
        return self.state(cell)

    @property
    def all_actions(self) -> tuple[str, ...]:
        return (*self.actions, "exit")

    def actions_of(self, states: Ints, choices: Ints, map_index: int = 0) -> Ints:
        return np.where(self.terrain(map_index).end[states], len(self.actions), choices)

    def choices_of(self, states: Ints, actions: Ints, map_index: int = 0) -> Ints:
        """At an end, every action exits."""
        terrain = self.terrain(map_index)
        moves = np.where(actions < len(self.actions), actions, NOT_OFFERED)
        choices = np.where(terrain.end[states], 0, moves)
        return np.where(terrain.stood_on[states], choices, NOT_OFFERED)

    def by_action(self, by_choice: NDArray[Any], absent: Any) -> NDArray[Any]:
        return by_choice

    def fits(self, other: World) -> bool:
        return other.is_map and (self.shape, self.actions) == (other.shape, other.actions)

    def adjustable(self) -> dict[str, float]:
        return self.settings.adjustable()

    def with_settings(self, changes: Mapping[Key, Any]) -> "GridWorld":
        header = self.header.with_values(changes)
        return replace(self, header=header, settings=read_settings(header)).checked()

    def with_tile(self, map_index: int, state: int, wanted: Tile) -> "GridWorld":
        legend, world = self.settings.tiles, self
        tile = legend.like(wanted)
        if tile is None:
            tile = wanted._replace(name=legend.unused_name())
            world = self.with_settings({("tiles", tile.name): tile.entry()})
        tiles = self.tiles if tile in self.tiles else (*self.tiles, tile)
        maps = list(self.maps)
        maps[map_index] = maps[map_index].copy()
        maps[map_index].flat[state] = tiles.index(tile)
        return replace(world, tiles=tiles, maps=tuple(maps), is_redrawn=True).checked()

    def checked(self) -> "GridWorld":
        """Refuse a world whose settings and maps do not fit together."""
        settings, header, columns = self.settings, self.header, self.shape[1]
        if settings.wind is not None and len(settings.wind) != columns:
            raise InputError(
                f"wind has {len(settings.wind)} numbers, and the map has {columns} columns; "
                "give one for each column",
                header.place("wind"),
            )
        if len(settings.change_at) != len(self.maps) - 1:
            raise InputError(
                f"change_at needs one step count for each map after the first: it has "
                f"{len(settings.change_at)}, and there are {len(self.maps)} maps; each map follows "
                "a '---' line of its own",
                header.place("change_at"),
            )
        for terrain in self._terrains:
            dynamics.check_size(header, settings, terrain)
            if not (terrain.stood_on & ~terrain.end).any():
                problem = "the map has no cell to move from; add a floor (.) or a start (S)"
                raise InputError(problem, Place(header.source))
        return self

    @cached_property
    def _terrains(self) -> list[Terrain]:
        return [Terrain.of(self.tiles, grid, self.settings.on_entry) for grid in self.maps]
