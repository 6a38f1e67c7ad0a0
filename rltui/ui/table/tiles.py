"""States as a grid of named tiles: where a `layout` puts them, or else row after row."""

import numpy as np
from rich.cells import cell_len
from rich.style import Style

from rltui.arrays import Ints
from rltui.ui.grid.camera import CellSize
from rltui.ui.grid.cell import AGENT
from rltui.ui.grid.characters import Characters
from rltui.ui.lines import Line, beside, line
from rltui.ui.panels.names import action_name, percent, shortened
from rltui.ui.table.scene import Drawn, Scene
from rltui.world.table import TableWorld

_SMALLEST, _USUAL, _LARGEST = CellSize(7, 2), CellSize(14, 2), CellSize(24, 6)


def rank(world: TableWorld, width: int, height: int) -> int | None:
    shape = _shape(world, world.size, width, height)
    size = _size(shape, width, height)
    fits = shape[0] * size.height <= height and shape[1] * size.width <= width
    return size.rank if fits else None


def draw(scene: Scene, width: int, height: int) -> Drawn:
    world, palette = scene.world, scene.palette
    shape, arrangement = _shape(world, len(scene.states), width, height), world.layout
    if arrangement is None:
        arrangement = np.full(shape, -1)
        arrangement.flat[: len(scene.states)] = scene.states
    size = _size(shape, width, height)
    states = _in_view(arrangement, scene.focus, *size.room_for(width, height))
    action, chances = _leads_to(scene)
    rows = [
        beside(*(_tile(scene, state, size, chances) for state in row)) for row in states.tolist()
    ]
    left, top = (
        (width - states.shape[1] * size.width) // 2,
        (height - len(states) * size.height) // 2,
    )
    lines: list[Line] = [[]] * top + [line(" " * left) + each for row in rows for each in row]
    keys = [line(("%", palette.cursor), (f" where {action} leads", palette.faint))] * bool(chances)
    seen = int(np.count_nonzero(states >= 0))
    part = f"{seen} of {world.size:,}" * (seen < world.size)
    return Drawn(lines, keys, (left, top), size, states, arrangement, part)


def _shape(world: TableWorld, states: int, width: int, height: int) -> tuple[int, int]:
    if world.layout is not None:
        return world.layout.shape[0], world.layout.shape[1]
    columns = min(max(width // _USUAL.width, 1), states)
    return -(-states // columns), columns


def _size(shape: tuple[int, int], width: int, height: int) -> CellSize:
    across = min(max(width // shape[1], _SMALLEST.width), _LARGEST.width)
    return CellSize(across, min(max(height // shape[0], _SMALLEST.height), _LARGEST.height))


def _in_view(arrangement: Ints, state: int, rows: int, columns: int) -> Ints:
    """A page at a time, so that it seldom moves."""
    sizes = np.maximum([rows, columns], 1)
    corner = np.argwhere(arrangement == state)[0] // sizes * sizes
    top, left = np.maximum(np.minimum(corner, np.subtract(arrangement.shape, sizes)), 0)
    return arrangement[top : top + sizes[0], left : left + sizes[1]]


def _leads_to(scene: Scene) -> tuple[str, dict[int, float]]:
    """The best action of the state under the cursor, and its chances."""
    state, world = scene.cursor, scene.world
    if (
        state is None
        or state not in scene.states
        or world.is_estimate
        or scene.board.hides_model
        or not scene.board.terrain.has_choice[state]
    ):
        return "", {}
    action = [*scene.best_actions(state), 0][0]
    return action_name(scene.board, state, action), world.mdp.chances(state, action, 100)


def _tile(scene: Scene, state: int, size: CellSize, chances: dict[int, float]) -> list[Line]:
    palette, board, (width, height), room = scene.palette, scene.board, size, size.width - 1
    if state < 0:
        return [line(" " * width)] * height
    tile, last = Characters(size, scene.ground(state)), board.trail[-1] if board.trail else None
    if state in chances:
        tile.write(0, room - len(share := percent(chances[state])), share, palette.cursor)
    tile.write(0, 0, AGENT * (state == board.agent), palette.agent)
    free = sum(tile.is_free(0, x, 1) for x in range(room))
    style = (
        palette.cursor
        if state == scene.cursor
        else palette.path[0]
        if last and last.state == state
        else None
    )
    name = shortened(scene.world.state_name(state), max(free, 2))
    tile.write(0, int(state == board.agent), name, style or Style(bold=True))

    if not board.mdp.choices[state]:
        tile.centre(max(height // 2, 1), ("end",), 1, palette.aside)
    elif scene.readings.by_action is not None and height > 2:
        for y, (text, own) in enumerate(scene.action_lines(state, room, height - 1), 1):
            tile.write(y, 0, text, own)
    else:
        (number, own), y = (
            scene.number(state, room if height > 2 else min(room, 6)),
            max((height - 1) // 2, 1),
        )
        remark, other = scene.remark(state, room if height > 2 else room - len(number) - 1)
        if height > 2:
            tile.centre(y, (number,), 1, own)
            tile.centre(y + 1, (remark,), 1, other)
        else:
            tile.write(1, 0, number, own)
            tile.write(1, room - cell_len(remark), remark, other)
    if height > 3:
        word = "start" * bool(board.terrain.start[state]) or "end" * bool(
            board.terrain.end[state] & board.terrain.stood_on[state]
        )
        tile.write(height - 1, 0, word, palette.aside)
    for x in range(width):
        tile.decorate(height - 1, x, "▁", palette.edge)
    for y in range(height):
        tile.decorate(y, room, "▕", palette.edge)
    return list(tile.lines())
