"""How each tile on a map was read, to go with its results."""

from typing import Any

import numpy as np

from rltui.errors import printable
from rltui.report.sheets import Sheet
from rltui.world.results import Tables
from rltui.world.tiles import BUILT_IN, KINDS, Tile

_MOST_NUMBERS_LISTED = 6


def as_dict(tables: Tables) -> dict[str, dict[str, Any]]:
    return {
        tile.name: {"kind": tile.kind, "reward": tile.reward, "jump": tile.jump}
        for tile in _tiles_on_map(tables)
    }


def as_lines(tables: Tables) -> list[str]:
    entries = _entries(tables)
    width = max(map(len, entries.values()))
    return [f"{names:<{width}}  {meaning}" for meaning, names in entries.items()]


def as_sheet(tables: Tables) -> Sheet:
    rows = ([names, meaning] for meaning, names in _entries(tables).items())
    return Sheet("", [["tile", "meaning"], *rows], left=(0, 1))


def as_note(tables: Tables) -> str | None:
    """For CSV, which has no room for a legend: given if a user's map relies on built-in letters."""
    defined = tables.world.settings.tiles.defined
    letters = {name for name in BUILT_IN if name.isalpha()} - defined.keys()
    if not tables.world.path or not any(tile.name in letters for tile in _tiles_on_map(tables)):
        return None
    entries = (f"{names} as {meaning}" for meaning, names in _entries(tables).items())
    return f"read {'; '.join(entries)}"


def _tiles_on_map(tables: Tables) -> list[Tile]:
    """In order of kind, each with the reward that it really pays."""
    terrain, step_reward = tables.world.terrain(tables.map_index), tables.world.settings.step_reward
    tiles = []
    for index in np.flatnonzero(np.bincount(terrain.tile)):
        tile = terrain.tiles[index]
        reward = step_reward if tile.reward is None else tile.reward
        tiles.append(tile._replace(reward=None if tile.kind == "wall" else reward))
    return sorted(tiles, key=lambda tile: KINDS.index(tile.kind))


def _entries(tables: Tables) -> dict[str, str]:
    """Each meaning, with the names of the tiles that have it. All numbers share one entry."""
    names: dict[str, list[str]] = {}
    numbers = []
    for tile in _tiles_on_map(tables):
        if tables.world.settings.tiles.is_number(tile.name):
            numbers.append(tile.name)
        else:
            names.setdefault(_meaning(tile), []).append(tile.name)
    numbers.sort(key=float)
    if len(numbers) > _MOST_NUMBERS_LISTED:
        numbers = [f"{len(numbers):,} numbers from {numbers[0]} to {numbers[-1]}"]
    if numbers:
        names["end, reward as written"] = numbers
    return {printable(meaning): printable(" ".join(each)) for meaning, each in names.items()}


def _meaning(tile: Tile) -> str:
    reward = "" if tile.reward is None else f", reward {tile.reward:.10g}"
    jump = "" if tile.jump is None else f", jump to {tile.jump}"
    return tile.kind + reward + jump
