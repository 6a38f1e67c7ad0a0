"""The results for a map: each is a grid, with a value for each cell."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rltui.arrays import Flags, Ints
from rltui.errors import printable
from rltui.report.sheets import Sheet, figures, format_q
from rltui.world.compass import DIRECTIONS
from rltui.world.results import Tables

_MOST_CELLS_LISTED = 400  # Q is listed cell by cell only for worlds that are small enough to read.


def document(tables: Tables, visits: Ints | None) -> dict[str, Any]:
    parts: dict[str, Any] = {"values": tables.values}
    if tables.q is not None:
        parts["q"] = {name: tables.q[..., index] for index, name in enumerate(tables.actions)}
        parts["policy"] = _best_actions(tables, lambda names: names, None)
    if tables.untried is not None:
        parts["untried"] = _format_action_sets(tables, tables.untried, lambda names: names, None)
    if visits is not None:
        parts["visits"] = np.where(np.isnan(tables.values), np.array(None), visits)
    return parts


def columns(tables: Tables, visits: Ints | None) -> dict[str, Any]:
    """A row for each cell that has a value."""
    valued = ~np.isnan(tables.values)
    rows, across = np.nonzero(valued)
    fields: dict[str, Any] = {"row": rows, "column": across, "value": tables.values[valued]}
    if tables.q is not None:
        for name, q in zip(tables.actions, tables.q[valued].T, strict=True):
            fields[f"q_{name}"] = q
        fields["policy"] = _best_actions(tables, " ".join, "")[valued].tolist()
    if visits is not None:
        fields["visits"] = visits[valued]
    if tables.untried is not None and tables.untried.any():
        fields["untried"] = _format_action_sets(tables, tables.untried, " ".join, "")[
            valued
        ].tolist()
    return fields


def sheets(tables: Tables, visits: Ints | None, v: str, q: str, best: str) -> Iterator[Sheet]:
    """`v`, `q` and `best` are what the values and the policy are called."""
    world, blank = tables.world, np.isnan(tables.values)
    terrain, tiles = world.terrain(tables.map_index), _tile_names(tables)
    yield _map(v, np.where(blank, tiles, figures(tables.values)))
    if tables.q is not None:
        has_choice = terrain.has_choice.reshape(world.shape)
        title = describe_policy(q, best)
        yield policy_sheet(tables, title[0].upper() + title[1:])
        if 0 < has_choice.sum() <= _MOST_CELLS_LISTED:
            cells = [f"({row}, {column})" for row, column in np.argwhere(has_choice)]
            rows = zip(cells, format_q(tables.q, tables.untried)[has_choice], strict=True)
            yield Sheet("", [[q, *tables.actions], *([cell, *each] for cell, each in rows)])
    if visits is not None:
        yield _map("Visits", np.where(blank, tiles, np.frompyfunc(str, 1, 1)(visits)))


def describe_policy(q_name: str, policy_name: str) -> str:
    titles = {"policy": "policy", "greedy": "greedy actions for these values"}
    return titles.get(policy_name, f"{policy_name} actions under {q_name}")


def policy_sheet(tables: Tables, title: str) -> Sheet:
    has_choice = tables.world.terrain(tables.map_index).has_choice.reshape(tables.world.shape)
    return _map(
        title, np.where(has_choice, _best_actions(tables, _arrows, ""), _tile_names(tables))
    )


def _tile_names(tables: Tables) -> NDArray[Any]:
    terrain = tables.world.terrain(tables.map_index)
    names = np.array([printable(tile.name) for tile in terrain.tiles], object)
    return names[terrain.tile].reshape(terrain.shape)


def _arrows(names: list[str]) -> str:
    return "".join(DIRECTIONS[name].arrow for name in names if name in DIRECTIONS) or "?"


def _best_actions(tables: Tables, show: Callable[[list[str]], Any], blank: Any) -> NDArray[Any]:
    assert tables.best is not None
    return _format_action_sets(tables, tables.best, show, blank)


def _format_action_sets(
    tables: Tables, action_mask: Flags, show: Callable[[list[str]], Any], blank: Any
) -> NDArray[Any]:
    """For each cell, the actions in `action_mask` as `show` writes them, once for each set."""
    names, sets = tables.actions, 2 ** len(tables.actions)
    shown = np.empty(sets + 2, object)
    for bits in range(sets):
        shown[bits] = show([name for index, name in enumerate(names) if bits >> index & 1])
    shown[sets], shown[sets + 1] = show(["exit"]), blank
    terrain = tables.world.terrain(tables.map_index)
    codes = action_mask @ (1 << np.arange(len(names)))
    codes[(terrain.end & terrain.stood_on).reshape(codes.shape) & (codes > 0)] = sets
    codes[np.isnan(tables.values)] = sets + 1
    by_cell: NDArray[Any] = shown[codes]
    return by_cell


def _map(title: str, cells: NDArray[Any]) -> Sheet:
    """With the rows and columns numbered."""
    rows = ([str(number), *row] for number, row in enumerate(cells.tolist()))
    return Sheet(title, [["", *map(str, range(cells.shape[1]))], *rows])
