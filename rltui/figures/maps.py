"""A map with its values and policy. The smaller its cells are, the less each one shows."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colorbar import Colorbar
from matplotlib.ticker import MaxNLocator

from rltui.arrays import Flags, Floats
from rltui.figures import cells, landmarks
from rltui.figures.arrows import draw_arrows
from rltui.figures.page import NewAxes, Panel
from rltui.figures.style import FAINT, PALE, SHADES, WALL, WEAK
from rltui.world.results import Tables
from rltui.world.world import World

SMALLEST_WITH_TEXT, SMALLEST_WITH_ARROWS = 0.36, 0.085  # A cell's side, in inches.
_LEFT, _TOP = 0.25, 0.2  # For the numbers of the rows and columns.


class Contents(NamedTuple):
    """What is drawn on the map. With none of it, the map is blank."""

    values: Floats | None = None
    best: Flags | None = None
    scale: cells.Scale = cells.Scale(0, 1, 0)
    marked: Flags | None = None  # Cells to draw the eye to.


def cell_side(shape: tuple[int, ...], panels: int) -> float:
    """Several panels are smaller than one, but not so small as to lose text that one would have."""
    fitting_a_page = min(0.95, 7.5 / shape[1], 5.5 / shape[0])
    alone = max(fitting_a_page, min(0.45, 11 / shape[1], 9 / shape[0]))
    among_others = min(0.62, 6.1 / shape[1], 5 / shape[0])
    return alone if panels == 1 else max(among_others, min(alone, SMALLEST_WITH_TEXT))


def most_panels(world: World) -> int:
    """More would be too small to read once the figure is fitted to a page."""
    return 4 if world.is_map and world.size > 200 else 16


def map_panel(title: str, tables: Tables, contents: Contents, side: float) -> Panel:
    (rows, columns), wind = tables.world.shape, tables.world.settings.wind or ()
    thinnest = 0.4 * (side < SMALLEST_WITH_ARROWS)  # Or a long corridor would be only a line.
    width, height = max(columns * side, thinnest), max(rows * side, thinnest)
    has_key = side < SMALLEST_WITH_TEXT
    has_bar, below = has_key and contents.values is not None, _TOP + height + 0.3 * any(wind)

    def draw(new_axes: NewAxes) -> None:
        axes = new_axes(_LEFT, _TOP, width, height)
        _draw_ground(axes, tables, contents, side)
        _draw_answers(axes, tables, contents, side)
        if any(wind):
            _write_wind(axes, wind, side)
        if has_bar:
            bar = new_axes(_LEFT, below + 0.15, min(max(width, 2), 4), 0.13)
            _colour_bar(bar, contents.scale)

    across = _LEFT + max(width, 2 * has_bar) + 1.1 * has_key
    return Panel(title, across, below + 0.55 * has_bar, draw)


def _draw_ground(axes: Axes, tables: Tables, contents: Contents, side: float) -> None:
    shape, terrain = tables.world.shape, tables.world.terrain(tables.map_index)
    plain = [(terrain.wall, WALL), (terrain.jumps & ~terrain.stood_on, PALE)]
    plain += [] if contents.marked is None else [(contents.marked, WEAK)]
    values = np.full(shape, np.nan) if contents.values is None else contents.values
    cells.shade(axes, values, contents.scale, [(at.reshape(shape), fill) for at, fill in plain])
    _number_edges(axes, shape, side)
    if side >= SMALLEST_WITH_ARROWS:
        cells.rule(axes, shape, min(0.6, 2 * side))
    if side >= SMALLEST_WITH_TEXT:
        landmarks.label(axes, tables, side, is_alone=contents.values is None)
    else:
        landmarks.mark(axes, tables, side, has_infinity=bool(np.isinf(values).any()))


def _draw_answers(axes: Axes, tables: Tables, contents: Contents, side: float) -> None:
    world, (values, best, scale, _) = tables.world, contents
    has_arrow = world.terrain(tables.map_index).has_choice.reshape(world.shape) & (best is not None)
    if values is not None:
        has_arrow &= np.isfinite(values)  # At -inf, no action is better than another.
    reach, up = 0.3 if side >= SMALLEST_WITH_TEXT else 0.42, 0.0
    if values is not None and side >= SMALLEST_WITH_TEXT:
        reach, up = 0.24, 0.1
        texts = (
            (row + 0.3 * has_arrow[row, column], column, scale.written(values[row, column]))
            for row, column in np.argwhere(~np.isnan(tables.values)).tolist()
        )
        cells.write(axes, texts, 0.76 * side, min(14, 18 * side))
    if best is not None and side >= SMALLEST_WITH_ARROWS:
        draw_arrows(axes, best & has_arrow[..., None], world.actions, reach, up)


def _number_edges(axes: Axes, shape: tuple[int, int], side: float) -> None:
    cells.frame(axes, shape)
    axes.spines[:].set(visible=True, linewidth=1.2)
    axes.tick_params(labeltop=True, labelbottom=False, labelsize=8, labelcolor=FAINT)
    for axis, count in zip((axes.yaxis, axes.xaxis), shape, strict=True):
        some = MaxNLocator(max(int(count * side / 0.6), 1), integer=True, steps=[1, 2, 5, 10])
        ticks: Any = range(count) if side >= 0.25 else some.tick_values(0, count)
        axis.set_ticks([tick for tick in ticks if 0 <= tick < count])


def _write_wind(axes: Axes, wind: tuple[int, ...], side: float) -> None:
    """Below each column or, where they are narrow, below each stretch that has one wind."""
    look: dict[str, Any] = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
    look |= {"va": "top", "annotation_clip": False}
    axes.annotate("wind", (-0.5, 0), (-2, -5), ha="right", color=FAINT, size=8, **look)
    changes = np.flatnonzero(np.diff(wind)) + 1 if side < 0.25 else np.arange(1, len(wind))
    for columns in np.split(np.arange(len(wind)), changes):
        if len(columns) * side >= 0.17:
            push = wind[columns[0]]
            text = f"{'↑' if push > 0 else '↓'}{abs(push)}" if push else "0"
            axes.annotate(
                text,
                (columns.mean(), 0),
                (0, -5),
                ha="center",
                size=min(10, max(26 * side, 7)),
                **look,
            )


def _colour_bar(axes: Axes, scale: cells.Scale) -> None:
    bar = Colorbar(
        axes, cmap=SHADES, norm=scale.norm, orientation="horizontal", ticks=MaxNLocator(4)
    )
    bar.ax.tick_params(labelsize=8)
    bar.set_label("value", size=8, labelpad=2)
