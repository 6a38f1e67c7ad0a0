"""A table's states as a grid of named tiles."""

import math

import numpy as np

from rltui.arrays import Ints
from rltui.figures import cells
from rltui.figures.maps import SMALLEST_WITH_TEXT, Contents, cell_side
from rltui.figures.page import NewAxes, Panel, shortened
from rltui.report.ranges import best_in
from rltui.world.results import Tables
from rltui.world.table import TableWorld


def places(world: TableWorld) -> Ints:
    """[row, column]: a state, or -1. Those that the layout leaves out go below it."""
    across = world.size if world.size <= 8 else math.ceil(math.sqrt(world.size))
    layout = np.zeros((0, across), int) if world.layout is None else world.layout
    others = np.setdiff1d(np.arange(world.size), layout)
    below = np.pad(others, (0, -len(others) % layout.shape[1]), constant_values=-1)
    return np.vstack([layout, below.reshape(-1, layout.shape[1])])


def fits(grid: Ints) -> bool:
    return cell_side(grid.shape, 1) >= SMALLEST_WITH_TEXT


def layout_panel(title: str, tables: Tables, contents: Contents, grid: Ints, panels: int) -> Panel:
    world, terrain, is_state = tables.world, tables.world.terrain(), grid >= 0
    side, (values, best, scale, _) = 1.25 * cell_side(grid.shape, panels), contents
    spots = [
        (row, column, int(grid[row, column])) for row, column in np.argwhere(is_state).tolist()
    ]

    def draw(new_axes: NewAxes) -> None:
        axes = new_axes(0, 0.05, side * grid.shape[1], side * grid.shape[0])
        shaded = np.where(is_state, np.nan if values is None else values[grid], np.nan)
        cells.shade(axes, shaded, scale, [])
        cells.frame(axes, grid.shape)
        axes.set_axis_off()
        cells.outline(axes, is_state)
        cells.outline(axes, is_state & terrain.end[grid], 0.92)
        for row, column, state in spots:
            name = shortened(world.state_name(state), 16) + " (start)" * int(terrain.start[state])
            cells.write(
                axes, [(row - 0.3, column, name)], 0.78 * side, min(10, 13 * side), weight="bold"
            )
            if best is not None and terrain.has_choice[state]:
                action = shortened(best_in(tables, state), 20)
                cells.write(axes, [(row + 0.3, column, action)], 0.9 * side, min(10, 13 * side))
        if values is not None:
            texts = ((row, column, scale.written(values[state])) for row, column, state in spots)
            cells.write(axes, texts, 0.8 * side, min(14, 17 * side))

    return Panel(title, side * grid.shape[1], side * grid.shape[0] + 0.05, draw)
