"""Many numbered states as two charts: each state's value, and its best action."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.style import Style

from rltui import checks
from rltui.arrays import Floats
from rltui.report.axes import y_axis
from rltui.ui.grid.camera import CellSize
from rltui.ui.grid.cell import AGENT
from rltui.ui.grid.characters import Characters
from rltui.ui.lines import line
from rltui.ui.panels.names import action_name, shortened
from rltui.ui.table.scene import Drawn, Scene
from rltui.world.table import TableWorld

_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
_LEFT = 6  # Columns for the names along an upright axis.


class _Dots(NamedTuple):
    x: Floats  # From 0 to 1.
    y: Floats
    style: Style


def can_draw(world: TableWorld) -> bool:
    """The ends may be called anything."""
    if world.layout is not None:
        return False
    stood_on = np.flatnonzero(world.mdp.choices[:2000])
    return all(map(checks.NUMBER.fullmatch, world.state_keys(stood_on)))


def rank(world: TableWorld, width: int, height: int) -> int:
    return 8 if height >= 16 else 7 if height >= 12 else 5 if height >= 9 else 3


def draw(scene: Scene, width: int, height: int) -> Drawn:
    board, palette, readings, states = (
        scene.board,
        scene.palette,
        scene.readings,
        np.array(scene.states),
    )
    canvas, columns = Characters(CellSize(width, height), Style()), width - _LEFT - 2
    x = np.linspace(0, 1, len(states))
    is_live = board.mdp.choices[states] > 0
    shown, has_lower = readings.is_shown & is_live, readings.best is not None and height >= 8
    rows = (height - 1) // 2 if has_lower else height - 1

    is_exact = scene.view == "exact" and board.reference is not None
    series = [_Dots(x[shown], readings.numbers[shown], palette.lines[0])]
    keys = []
    if board.reference and scene.view in ("values", "q") and not is_exact:
        series.insert(0, _Dots(x[is_live], board.reference.values[states][is_live], palette.faint))
        keys.append(line(("⠒", palette.faint), (" exact", palette.faint)))
    name = "n" if readings.are_counts else "error" if readings.is_wrong is not None else "value"
    _plot(canvas, scene, 0, rows, name, series)
    if has_lower and readings.by_action is not None and is_live[scene.focus - states[0]]:
        _state_axis(canvas, scene, rows, columns)
        _action_values(canvas, scene, rows + 1, height - rows - 2, columns)
    else:
        if has_lower:
            _best_actions(canvas, scene, rows, height - rows - 1, x)
        _state_axis(canvas, scene, height - 1, columns)

    at = np.rint(np.linspace(0, len(states) - 1, columns)).astype(int)
    ends = (scene.world.state_name(states[end]) for end in (0, -1))
    part = "{} to {}".format(*ends) * (len(states) < scene.world.size)
    return Drawn(
        list(canvas.lines()),
        keys,
        (_LEFT + 1, 0),
        CellSize(1, height),
        states[at][None],
        None,
        part,
    )


def _plot(
    canvas: Characters, scene: Scene, top: int, rows: int, name: str, series: list[_Dots]
) -> None:
    every = np.concatenate([[0], *(each.y for each in series)])
    every = every[np.isfinite(every)]
    axis = y_axis(
        float(every.min()), float(every.max()) or float(not every.min()), max(rows, 2), False
    )
    in_rows = [each._replace(y=axis.row_of(each.y)) for each in series]
    _frame(canvas, scene, top, list(axis.labels)[:rows], name, in_rows)


def _frame(
    canvas: Characters, scene: Scene, top: int, labels: list[str], name: str, series: list[_Dots]
) -> None:
    """The y of each series is a row, where a whole number is the middle of one."""
    palette, rows, columns = scene.palette, len(labels), canvas.size.width - _LEFT - 2
    for row, label in enumerate(labels, top):
        text = shortened(label, _LEFT)
        canvas.write(row, _LEFT - cell_len(text), text + ("┤" if text else "│"), palette.faint)
    marks: dict[tuple[int, int], tuple[int, Style]] = {}
    for x, y, style in series:
        is_inside = np.isfinite(y) & (y >= -0.5) & (y < rows - 0.5)
        across, down = (
            np.rint(x[is_inside] * (2 * columns - 1)).astype(int),
            (4 * y[is_inside] + 2).astype(int),
        )
        bits = np.zeros((rows, columns), int)
        np.bitwise_or.at(bits, (down // 4, across // 2), _DOT_BITS[down % 4, across % 2])
        marks |= {
            (row, column): (bits[row, column], style) for row, column in np.argwhere(bits).tolist()
        }
    for column in (1, columns - len(name)):  # In a corner that is free, if one is.
        if not any((0, each) in marks for each in range(column, column + len(name))):
            break
    canvas.write(top, _LEFT + 1 + column, name, palette.strong)
    for (row, column), (dots, style) in marks.items():
        canvas.decorate(top + row, _LEFT + 1 + column, chr(0x2800 + dots), style)


def _best_actions(canvas: Characters, scene: Scene, top: int, rows: int, x: Floats) -> None:
    """Actions that are numbers are plotted as such. Others have a row each, as far as they can."""
    world, best, first = scene.world, scene.readings.best, scene.states[0]
    assert best is not None
    choices = world.mdp.choices[first : first + len(best)]
    at, choice = np.nonzero(best & ((best.sum(axis=1) < choices) | (choices == 1))[:, None])
    actions, style = world.actions_of(at + first, choice), scene.palette.route_ink
    name = scene.board.arrow_label
    if (sizes := _sizes_of(world.actions)) is not None:
        axis = y_axis(min(float(sizes.min()), 0), float(sizes.max()) or 1, max(rows, 2), False)
        _frame(
            canvas,
            scene,
            top,
            list(axis.labels)[:rows],
            name,
            [_Dots(x[at], axis.row_of(sizes[actions]), style)],
        )
        return
    below = rows > len(world.actions)  # The chart's name has a row of its own.
    places = below + np.arange(len(world.actions)) * min((rows - below) / len(world.actions), 2)
    names = dict(zip(places[::-1].astype(int).tolist(), world.actions[::-1], strict=True))
    labels = [names.get(row, "") for row in range(rows)]
    _frame(
        canvas, scene, top, labels, name, [_Dots(x[at], places[actions].astype(int) + 0.0, style)]
    )


def _action_values(canvas: Characters, scene: Scene, top: int, rows: int, columns: int) -> None:
    """The Q, or the chance, of each action in one state."""
    state, figures, board = scene.focus, scene.readings.by_action, scene.board
    assert figures is not None
    choices = int(board.mdp.choices[state])
    x, q = np.linspace(0, 1, choices), figures[state - scene.states[0], :choices]
    symbol = "Q" if board.chances is None else "π"
    name = f"{symbol} in {shortened(scene.world.state_name(state), 12)}, by action"
    _plot(canvas, scene, top, rows, name, [_Dots(x, q, scene.palette.lines[1])])
    _ticks(canvas, scene, top + rows, columns, choices, lambda at: action_name(board, state, at))


def _state_axis(canvas: Characters, scene: Scene, y: int, columns: int) -> None:
    states, palette = scene.states, scene.palette
    canvas.write(y, 0, "state", palette.faint)
    for state, sign, style in [
        (scene.cursor, "▲", palette.cursor),
        (scene.board.agent, AGENT, palette.agent),
    ]:
        if state is not None and state in states:
            text = sign + shortened(scene.world.state_name(state), 8)
            x = (
                _LEFT
                + 1
                + round(states.index(state) / max(len(states) - 1, 1) * (2 * columns - 1)) // 2
            )
            fits = x + cell_len(text) <= canvas.size.width
            canvas.write(
                y, x if fits else x - cell_len(text) + 1, text if fits else text[1:] + sign, style
            )
    _ticks(canvas, scene, y, columns, len(states), lambda at: scene.world.state_name(states[at]))


def _ticks(
    canvas: Characters, scene: Scene, y: int, columns: int, count: int, name: Callable[[int], str]
) -> None:
    room = min(cell_len(name(count - 1)), 8) + 4
    gaps = (size * 10**power for power in range(8) for size in (1, 2, 2.5, 5))
    gap = next(int(each) for each in gaps if each == int(each) and each * columns >= room * count)
    for at in range(0, count, gap):
        text = shortened(name(at), 8)
        x = _LEFT + 1 + round(at / max(count - 1, 1) * (columns - 1)) - (cell_len(text) - 1) // 2
        x = min(x, canvas.size.width - cell_len(text))
        if canvas.is_free(y, x - 1, min(cell_len(text) + 2, canvas.size.width - x + 1)):
            canvas.write(y, x, text, scene.palette.faint)


@functools.lru_cache(1)
def _sizes_of(actions: tuple[str, ...]) -> Floats | None:
    are_numbers = len(actions) > 6 and all(map(checks.NUMBER.fullmatch, actions))
    return np.array(actions, float).clip(-1e100, 1e100) if are_numbers else None
