"""The special cells of a map: starts, ends, jumps, and tiles that have a reward of their own."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from rltui.figures import cells
from rltui.figures.page import shortened
from rltui.figures.style import INK, RULE, WALL
from rltui.report.numbers import MINUS, with_sign
from rltui.world.results import Tables
from rltui.world.tiles import BUILT_IN, Tile
from rltui.world.world import World

_MOST_MARKED = 1000


def label(axes: Axes, tables: Tables, side: float, is_alone: bool) -> None:
    """Name each in its corner. Where no value or arrow goes, the reward takes the middle."""
    world, terrain = tables.world, tables.world.terrain(tables.map_index)
    cells.outline(axes, (terrain.end | terrain.absorbing).reshape(world.shape), 0.9)
    corners, middles = [], []
    for state in np.flatnonzero(~terrain.wall).tolist():
        (row, column), tile = world.cell(state), terrain.tiles[terrain.tile[state]]
        name, reward, after = _words(world, tile)
        has_no_value = terrain.jumps[state] and not terrain.stood_on[state]
        if has_no_value or (is_alone and not terrain.has_choice[state] and not tile.jump):
            middles.append((row, column, reward))
            reward = ""
        corners.append((row - 0.33, column - 0.41, f"{name} {reward}".strip()))
        corners.append((row + 0.32, column - 0.41, after))
    for corner in corners:  # One long name should not shrink all the others.
        cells.write(axes, [corner], 0.72 * side, min(10, 3 + 8 * side), ha="left", weight="bold")
    cells.write(axes, middles, 0.64 * side, min(16, 21 * side), weight="bold")


def mark(axes: Axes, tables: Tables, side: float, has_infinity: bool) -> None:
    """For cells too small for text: a marker for each kind, and a key."""
    world, terrain = tables.world, tables.world.terrain(tables.map_index)
    pays = np.array([np.nan if each.reward is None else each.reward for each in terrain.tiles])
    reward, stays = pays[terrain.tile], terrain.end | terrain.absorbing
    kinds = [
        ("start", terrain.start, "o", "white"),
        ("end, pays", stays & (reward > 0), "*", "#ffd84d"),
        ("end, costs", stays & (reward < 0), "X", "#b3261e"),
        ("end", stays & ~(np.abs(reward) > 0), "s", "white"),
        ("jump", terrain.jumps, "D", "white"),
        ("own reward", terrain.has_choice & ~terrain.start & ~np.isnan(reward), "h", "none"),
    ]
    key: list[Any] = []
    for name, flags, marker, fill in kinds:
        rows, columns = np.nonzero(flags.reshape(world.shape))
        # Many markers would hide the map, unless each is within its own cell.
        size = max(58 * side, 9 if len(rows) <= 20 else 2.5) * (1.35 if marker == "*" else 1)
        if len(rows) and (len(rows) <= _MOST_MARKED or 58 * side >= 2.5):
            look: dict[str, Any] = {
                "marker": marker,
                "ms": size,
                "mfc": fill,
                "mec": INK,
                "mew": size / 14,
            }
            key += axes.plot(columns, rows, ls="", label=name, clip_on=False, zorder=4, **look)
    if terrain.wall.any():
        key.append(Patch(color=WALL, label="wall"))
    if has_infinity:
        key.append(Patch(fill=False, hatch="////", color=RULE, label=f"{MINUS}∞"))
    if key:
        axes.legend(handles=key, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, borderpad=1)


def _words(world: World, tile: Tile) -> tuple[str, str, str]:
    """Its name, its own reward, and where it leaves the agent. Plain floor has none of them."""
    is_floor = tile == BUILT_IN.get(tile.name) and tile.kind == "floor"
    is_nameless = is_floor or world.settings.tiles.is_number(tile.name)
    name = "" if is_nameless else shortened(tile.name, 8)
    if tile.kind == "start" and tile.name != "S":
        name = f"{name} (start)"
    after = f"→ {shortened(tile.jump, 8)}" if tile.jump else "↺" * (tile.kind == "absorbing")
    return name, "" if tile.reward is None else with_sign(tile.reward), after
