"""What makes a tile recognisable under any heat map: what it does, and what it pays."""

from typing import Literal, NamedTuple

from rltui.errors import printable
from rltui.report.numbers import with_sign
from rltui.world.tiles import Tile
from rltui.world.world import World

Ground = Literal["goal", "pit", "heat"]


class Landmark(NamedTuple):
    name: str  # As the map has it. Empty for a number.
    words: tuple[str, ...]  # What it does, longest first.
    pays: str = ""
    ground: Ground = "heat"
    is_framed: bool = False
    is_stood_on: bool = True  # And so has a value to learn.

    @property
    def explained(self) -> str:
        does = self.words[0].removeprefix(f"{self.name} ") * (self.words[0] != self.name)
        return ", ".join(filter(None, [does, f"pays {self.pays}" * bool(self.pays)]))


def goals(world: World, map_index: int) -> list[int]:
    """The tiles worth getting to: those that pay more than a step does, or else the best ends."""
    tiles, usual = world.terrain(map_index).tiles, world.settings.step_reward
    pays = {
        index: usual if tile.reward is None else tile.reward
        for index, tile in enumerate(tiles)
        if tile.kind in ("end", "absorbing")
    }
    best = max(pays.values(), default=0)
    return [
        index
        for index, each in pays.items()
        if each > max(usual, 0) or best == each >= min(usual, 0)
    ]


def landmarks(world: World, map_index: int, wanted: set[int]) -> dict[int, Landmark]:
    """For those of some tiles, by index, that are neither plain floor nor wall."""
    tiles, good = world.terrain(map_index).tiles, set(goals(world, map_index))
    found = {index: _landmark(world, tiles[index], index in good) for index in sorted(wanted)}
    return {index: each for index, each in found.items() if each}


def _landmark(world: World, tile: Tile, is_goal: bool) -> Landmark | None:
    settings = world.settings
    name = "" if settings.tiles.is_number(tile.name) else printable(tile.name)
    reward = settings.step_reward if tile.reward is None else tile.reward
    pays = with_sign(reward, 6)
    ground: Ground = "goal" if is_goal else "pit"
    if tile.kind == "end":
        return Landmark(name, ("end",), pays, ground, True, not settings.on_entry)
    if tile.kind == "absorbing":
        return Landmark(name, ("holds for ever", "for ever", "holds"), pays, ground, True)
    if tile.jump is not None:
        to, ground = printable(tile.jump), "pit" if reward < settings.step_reward else "heat"
        words = f"jumps to {to}", f"to {to}"
        if settings.on_entry:
            return Landmark(name, words, pays, ground, True, is_stood_on=False)
        return Landmark(name, tuple(f"{name} {each}" for each in words), pays, ground)
    own = "" if tile.reward is None else pays
    if tile.kind == "start":
        return Landmark(name, ("start", name), own)
    if tile.kind == "wall" or (name in ("_", ".", "F") and not own):
        return None
    return Landmark(name, (name,), own)
