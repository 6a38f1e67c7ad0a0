"""The grid in its box: title, numbered rows and columns, wind, legend, and what is out of sight."""

from typing import NamedTuple

import numpy as np
from rich.segment import Segment

from rltui.arrays import Ints
from rltui.errors import printable
from rltui.moment.moment import GridView
from rltui.session.board import Board, Window
from rltui.ui.grid import camera
from rltui.ui.grid.camera import CellSize
from rltui.ui.grid.drawing import draw_cells
from rltui.ui.grid.heat import Scale
from rltui.ui.grid.legend import legend
from rltui.ui.grid.scene import Scene
from rltui.ui.grid.views import VIEWS
from rltui.ui.lines import Line, boxed, clickable, first_that_fits, fitted, length, line, rule
from rltui.ui.palette import Palette
from rltui.world.world import Cell, World


class GridOptions(NamedTuple):
    """How the user has chosen to look at the grid."""

    view: GridView
    cursor: Cell | None = None
    corner: Cell | None = None  # Where it is scrolled to. By default, it follows the agent.

    def view_of(self, board: Board) -> GridView:
        return self.view if VIEWS[self.view].applies(board) else "values"


class Placement(NamedTuple):
    """Where the cells were drawn, for the mouse."""

    x: int
    y: int
    size: CellSize
    window: Window
    # For a table: the state at each place that was drawn, and at each that the arrows can reach.
    states: Ints | None = None
    arrangement: Ints | None = None

    def cell_at(self, x: int, y: int) -> Cell | None:
        top, left, *shape = self.window
        rows, columns = shape if self.states is None else self.states.shape
        row, column = self.size.room_for(x - self.x, y - self.y)
        if not (0 <= row < rows and 0 <= column < columns):
            return None
        if self.states is None:
            return top + row, left + column
        return (0, int(self.states[row, column])) if self.states[row, column] >= 0 else None

    def moved(self, cell: Cell, down: int, right: int, shape: Cell) -> Cell:
        """So many places on, or as far as there are any. Gaps are passed over."""
        if self.arrangement is None or cell[1] not in self.arrangement:
            right += 10 * down * (self.states is not None)  # A chart has only the one row.
            return min(max(cell[0] + down, 0), shape[0] - 1), min(
                max(cell[1] + right, 0), shape[1] - 1
            )
        (row, column), steps = np.argwhere(self.arrangement == cell[1])[0], down + right
        way, at = (self.arrangement[:, column], row) if down else (self.arrangement[row], column)
        ahead = way[at:] if steps >= 0 else way[at::-1]
        return 0, int(ahead[ahead >= 0][: abs(steps) + 1][-1])


def margins(world: World) -> tuple[int, int]:
    """The columns and rows of a box that hold no cell."""
    return 3 + len(str(world.shape[0] - 1)), 3 + any(world.settings.wind or ())


def whole_size(world: World, palette: Palette, width: int, height: int) -> CellSize | None:
    """The size of cell at which a box shows the whole world, if there is one."""
    across, down = margins(world)
    return camera.cell_size(world.shape, width - across, height - down, palette.blends)


def rank_of_box(world: World, palette: Palette, width: int, height: int) -> int | None:
    size = whole_size(world, palette, width, height)
    return size and size.rank


def grid_box(
    board: Board,
    name: str,
    options: GridOptions,
    scale: Scale,
    palette: Palette,
    width: int,
    height: int,
) -> tuple[list[Line], Placement]:
    board = board.adapt_arrows(options.view)
    world, (across, down) = board.world, margins(board.world)
    size = whole_size(world, palette, width, height) or camera.scrolling_size(
        world.shape, width - across
    )
    rows, columns = map(min, size.room_for(width - across, height - down), world.shape)
    window = _aim(board, options, max(rows, 1), max(columns, 1))
    scene = Scene(board, window, size, palette, scale)
    picture = VIEWS[options.view_of(board)].draw(scene)
    cursor = None if options.cursor is None else world.state(options.cursor)
    cells = draw_cells(scene, picture, cursor)

    left = (width - across - window.columns * size.width) // 2 + across - 2
    body = [line(" " * left, (_column_numbers(window, size), palette.faint))]
    body += [
        line((number.rjust(left - 1) + " ", palette.faint)) + each
        for number, each in zip(_row_numbers(window, size), cells, strict=True)
    ]
    if any(world.settings.wind or ()):
        body.append(
            line(
                (("wind " if left >= 5 else "").rjust(left), palette.faint),
                (_wind(world, window, size), palette.accent),
            )
        )
    spare = height - 2 - len(body)
    *keys, last_key = legend(scene, picture, width - 4, 1 + min(spare, 2))
    above = (spare - len(keys)) // 2
    body = [
        *[[]] * above,
        *body,
        *[[]] * (spare - len(keys) - above),
        *(line(" ") + each for each in keys),
    ]

    beyond = _beyond(world, window, palette)
    title = box_title(
        name, picture.titles, palette, width - 4 - (length(beyond) + 2) * bool(beyond)
    )
    top = rule(palette, width - 2, title, beyond)
    lines = boxed(palette, top, body, rule(palette, width - 2, last_key), width, height)
    return _with_signposts(lines, world, window, palette), Placement(
        left + 1, above + 2, size, window
    )


def box_title(name: str, wordings: tuple[str, ...], palette: Palette, room: int) -> Line:
    """What the grid shows is never cut off. Its name may be."""
    named = [clickable(printable(name), palette.accent, "screen.choose_world")]
    titles = [named + line(f": {each}") for each in wordings]
    short = fitted(named, max(room - len(wordings[-1]) - 2, 4)) + titles[-1][1:]
    return first_that_fits(room, *titles, short)


def _aim(board: Board, options: GridOptions, rows: int, columns: int) -> Window:
    shape = board.world.shape
    wanted = Window(*(options.corner or (0, 0)), rows, columns).within(Window(0, 0, *shape))
    if options.cursor is not None:
        wanted = camera.showing(wanted, options.cursor, shape)
    elif options.corner is None:
        wanted = camera.following(board, rows, columns)
    # The frame may be a moment behind the cursor, and holds only part of a large world.
    top, left, *_ = board.window
    inside = wanted.within(board.window)
    return inside._replace(top=top + inside.top, left=left + inside.left)


def _column_numbers(window: Window, size: CellSize) -> str:
    needed = len(str(window.left + window.columns - 1)) + 1
    every = next(each for each in (1, 2, 5, 10, 20) if each * size.width >= needed + (each > 1))
    text = ""
    for index, column in enumerate(range(window.left, window.left + window.columns)):
        x = index * size.width + max((size.width - 1 - len(str(column))) // 2, 0)
        if column % every == 0 and x + len(str(column)) <= window.columns * size.width:
            text = text.ljust(x) + str(column)
    return text


def _row_numbers(window: Window, size: CellSize) -> list[str]:
    rows = range(window.top, window.top + window.rows)
    if not size.height:
        return list(map(str, rows[::2]))
    return [str(row) * (y == (size.height - 1) // 2) for row in rows for y in range(size.height)]


def _wind(world: World, window: Window, size: CellSize) -> str:
    winds = (world.settings.wind or ())[window.left : window.left + window.columns]
    texts = [f"{'⇡' if wind > 0 else '⇣'}{abs(wind)}" if wind else "" for wind in winds]
    room = max(size.width - 1, 1)
    return "".join((text if len(text) <= room else text[0]).center(size.width) for text in texts)


def _beyond(world: World, window: Window, palette: Palette) -> Line:
    rows, columns = world.shape
    return [] if window[2:] == world.shape else line((f"part of {rows}×{columns}", palette.faint))


def _with_signposts(
    lines: list[Line], world: World, window: Window, palette: Palette
) -> list[Line]:
    """Arrows in the box's sides point to where the world goes on."""
    top, left, rows, columns = window
    middle = len(lines) // 2
    signs = [
        (left > 0, middle, 0, "◀"),
        (left + columns < world.shape[1], middle, -1, "▶"),
        (top > 0, 1, -1, "▲"),
        (top + rows < world.shape[0], len(lines) - 2, -1, "▼"),
    ]
    for goes_on, y, side, sign in signs:
        if goes_on:
            lines[y][side] = Segment(sign, palette.accent)
    return lines
