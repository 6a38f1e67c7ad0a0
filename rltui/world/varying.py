"""One world at any value of one of its settings."""

from collections.abc import Callable
from dataclasses import replace

from rltui.errors import InputError, quoted, unknown
from rltui.world.grid import GridWorld
from rltui.world.header import Key
from rltui.world.text.overrides import parse_override
from rltui.world.text.reader import parse_world
from rltui.world.world import World


def key_of(setting: str) -> Key:
    """From a name as `--set` takes it, such as slip.side."""
    if not isinstance(setting, str) or not setting.strip(". ") or "=" in setting:
        raise InputError(f"{quoted(setting)} is not the name of a setting, such as slip.side")
    return parse_override(f"{setting}=0")[0]


def varying(world: World, key: Key) -> Callable[[float], World]:
    if key[0] in ("learn", "change_at", "wind", "start", "title", "about"):
        raise InputError(
            f"{quoted('.'.join(key))} cannot be varied; name a number of the world that the best "
            "policy depends on, such as gamma, a chance or a reward"
        )
    if isinstance(world, GridWorld) and key[0] == "tiles":
        return _varying_tile(world, key)
    if world.is_map or key == ("gamma",):
        return lambda value: world.with_settings({key: value})
    if not world.text:
        raise InputError("only gamma can be varied in an MDP; save it, and vary the world file")
    # A table's rewards are added to its rows as they are read.
    overrides = world.header.overrides
    return lambda value: parse_world(world.text, world.name, {**overrides, key: value}, world.path)


def _varying_tile(world: GridWorld, key: Key) -> Callable[[float], World]:
    """Unlike `--set`, this leaves a number on the map an end."""
    if len(key) < 3 or key[-1] != "reward":
        raise InputError("of a tile, only the reward can be varied, as in tiles.G.reward")
    name, legend = ".".join(key[1:-1]), world.settings.tiles
    if not legend.knows(name) or (old := legend.tile(name)) not in world.tiles:
        raise unknown("tile", name, (tile.name for tile in world.tiles))

    def world_at(reward: float) -> World:
        new = old._replace(reward=reward)
        tiles = tuple(new if tile == old else tile for tile in world.tiles)
        return replace(world, tiles=tiles).with_settings({("tiles", new.name): new.entry()})

    return world_at
