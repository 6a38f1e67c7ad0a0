"""The two edits that can be made to a cell. Each makes a new world."""

from rltui.errors import InputError
from rltui.world.tiles import Tile
from rltui.world.world import World


def with_kind(world: World, map_index: int, state: int, kind: str) -> World:
    """Make a cell a plain floor, wall or start, or an end that pays its reward, or else 1."""
    reward = world.tile_at(state, map_index).reward
    if kind == "end":
        return world.with_tile(map_index, state, Tile("", kind, 1.0 if reward is None else reward))
    return world.with_tile(map_index, state, Tile("", kind))


def with_reward(world: World, map_index: int, state: int, reward: float | None) -> World:
    tile = world.tile_at(state, map_index)
    if tile.kind == "wall":
        raise InputError("a wall pays nothing; make the cell a floor or an end first")
    return world.with_tile(map_index, state, tile._replace(reward=reward))
