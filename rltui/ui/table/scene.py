"""What a view says about each state of a table, whichever picture it is drawn in."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.style import Style

from rltui.arrays import Flags, Floats, Ints
from rltui.moment.moment import GridView
from rltui.report.numbers import count, fit
from rltui.session.board import Board
from rltui.ui.grid.camera import CellSize
from rltui.ui.grid.heat import Scale
from rltui.ui.grid.scene import NOTHING_YET
from rltui.ui.lines import Line
from rltui.ui.palette import Palette
from rltui.ui.panels.names import action_name, shortened
from rltui.world.table import TableWorld

Text = tuple[str, Style | None]


class Readings(NamedTuple):
    """The arrays have a row for each state in the board's window."""

    titles: tuple[str, ...]
    scale: Scale
    numbers: Floats
    is_shown: Flags
    best: Flags | None = None
    by_action: Floats | None = None  # NaN where there is nothing to show yet.
    is_wrong: Flags | None = None
    are_counts: bool = False


class Drawn(NamedTuple):
    lines: list[Line]
    keys: list[Line]  # For the legend.
    corner: tuple[int, int]  # Where the first state's place begins: x and y.
    size: CellSize
    states: Ints  # The state at each place, or -1.
    arrangement: Ints | None
    part: str = ""  # Says so, if some states are out of sight.


@dataclass(frozen=True)
class Scene:
    board: Board
    view: GridView
    scale: Scale
    palette: Palette
    cursor: int | None
    is_held: bool  # The agent moves too fast to follow.

    @property
    def world(self) -> TableWorld:
        assert isinstance(self.board.world, TableWorld)
        return self.board.world

    @property
    def states(self) -> range:
        """Those that the board has numbers for."""
        return range(self.board.window.left, self.board.window.left + self.board.window.columns)

    @cached_property
    def focus(self) -> int:
        """The state to keep in sight, and to say most about."""
        board, start = self.board, int(self.board.mdp.starts[0])
        moving = board.trail[-1].state if board.trail else board.agent
        wanted = (
            self.cursor
            if self.cursor is not None
            else start
            if self.is_held or moving is None
            else moving
        )
        return min(max(wanted, self.states[0]), self.states[-1])

    @cached_property
    def readings(self) -> Readings:
        board, reference, states = (
            self.board,
            self.board.reference,
            slice(self.states[0], self.states[-1] + 1),
        )
        is_end, is_learned = board.mdp.choices[states] == 0, board.counters is not None
        if self.view == "counters" and board.counters is not None:
            n = board.counters["n"][0].astype(float)
            scale, by_action = (
                Scale.spanning(n.sum(axis=1))._replace(power=0.5),
                n if board.q is not None else None,
            )
            return Readings(
                ("updates n",),
                scale,
                n.sum(axis=1),
                n.any(axis=1),
                None,
                by_action,
                are_counts=True,
            )
        if self.view == "exact" and reference:
            name = {"Q*": "V*", "Q^ε": "max Q^ε"}.get(board.goal, board.goal)
            best = None if board.best is None else reference.best[states]
            values = np.where(is_end, 0, reference.values[states])
            titles = f"the exact answer ({name})", "exact answer"
            return Readings(titles, self.scale, values, np.ones_like(is_end), best)
        if self.view == "error" and reference:
            errors, counts, is_wrong = (each[0] for each in board.errors())
            errors, titles = np.where(is_end, 0, errors), ("error: learned − exact", "error")
            return Readings(
                titles, Scale.spanning(errors[counts]), errors, counts, is_wrong=is_wrong
            )

        values, known = np.where(is_end, 0, board.values[0]), board.known[0] | is_end
        best = None if board.best is None else board.best[0] & (known | (board.q is None))[:, None]
        if self.view == "q" and board.chances is not None:
            titles = "chance of each action (π)", "π"
            return Readings(titles, self.scale, values, known, best, board.chances[0])
        if self.view == "q" and board.q is not None:
            tried = known[:, None] if board.untried is None else ~board.untried[0]
            titles = "value of each action (Q)", "Q"
            return Readings(
                titles, self.scale, values, known, best, np.where(tried, board.q[0], np.nan)
            )
        symbol = "max Q" if board.q is not None and is_learned else "V"
        named = f"{'learned ' * is_learned}value ({symbol})"
        both = (f"{named} and {board.arrow_label}", f"value and {board.arrow_label}") * (
            best is not None
        )
        return Readings((*both, named, "value"), self.scale, values, known, best)

    def ground(self, state: int) -> Style:
        at, readings = state - self.states[0], self.readings
        if not readings.is_shown[at] or not self.board.mdp.choices[state]:
            return self.palette.unvisited
        shade = readings.scale.shades(readings.numbers[at : at + 1], self.palette)[0]
        return self.palette.heat[int(shade)]

    def number(self, state: int, room: int) -> Text:
        at, readings = state - self.states[0], self.readings
        if not readings.is_shown[at]:
            return NOTHING_YET, None
        value = readings.numbers[at]
        return self.figure(value, room), self._highlight(state, None, value) or Style(bold=True)

    def figure(self, value: float, room: int) -> str:
        if np.isnan(value):
            return NOTHING_YET
        return count(int(value), room) if self.readings.are_counts else fit(value, min(room, 7), 2)

    def best_actions(self, state: int) -> list[int]:
        """None, where they all tie."""
        best, choices = self.readings.best, self.board.mdp.choices[state]
        chosen = [] if best is None else np.flatnonzero(best[state - self.states[0]]).tolist()
        is_telling = len(self.world.actions) > 1 and self.board.terrain.has_choice[state]
        return chosen if is_telling and (choices == 1 or len(chosen) < choices) else []

    def remark(self, state: int, room: int) -> Text:
        """Beside the number: the best action, or another action's value that has just changed."""
        board, readings, at = self.board, self.readings, state - self.states[0]
        if readings.is_wrong is not None:
            return "✗" * bool(readings.is_wrong[at]), self.palette.bad
        updated = board.updated if self.view == "values" else None
        if (
            updated
            and updated.state == state
            and updated.action is not None
            and updated.value != readings.numbers[at]
        ):
            return self.named_figure(
                state, updated.action, updated.value, room
            ), self.palette.updated
        names = [action_name(board, state, action) for action in self.best_actions(state)[:4]]
        text = " ".join(names)
        if len(text) > room and names[1:]:
            text = f"{names[0]} …"
        return shortened(text, max(room, 2)), self.palette.route

    def action_lines(self, state: int, room: int, most: int) -> list[Text]:
        """Each action's figure. If not all fit, those around the one that matters most."""
        figures, choices, updated = (
            self.readings.by_action,
            self.board.mdp.choices[state],
            self.board.updated,
        )
        assert figures is not None
        best = self.best_actions(state)
        middle = (
            updated.action
            if updated and updated.state == state and updated.action
            else [*best, 0][0]
        )
        shown = choices if choices <= most else max(most - 1, 1)
        first, lines = max(min(middle - shown // 2, choices - shown), 0), list[Text]()
        for action in range(first, first + shown):
            value = figures[state - self.states[0], action]
            style = self._highlight(state, action, value) or (
                self.palette.route if action in best else None
            )
            lines.append((self.named_figure(state, action, value, room, is_spread=True), style))
        return [*lines, (f"+{choices - shown} more", self.palette.aside)][: min(choices, most)]

    def named_figure(
        self, state: int, action: int, value: float, room: int, is_spread: bool = False
    ) -> str:
        figure = self.figure(value, max(min(room - 3, 6), 3))
        name = shortened(action_name(self.board, state, action), max(room - len(figure) - 1, 2))
        if name.endswith("…") and len(name) < 4 and not is_spread:  # It would say nothing.
            return figure
        return name + figure.rjust(room - cell_len(name) if is_spread else len(figure) + 1)

    def _highlight(self, state: int, action: int | None, value: float) -> Style | None:
        board, palette = self.board, self.palette
        for entry, style in [(board.updated, palette.updated), (board.drawn_on, palette.drawn_on)]:
            is_here = entry and (entry.state, entry.value) == (state, value)
            is_its_action = entry and (action is None or entry.action in (None, action))
            if is_here and is_its_action and self.view in ("values", "q"):
                return style
        return None
