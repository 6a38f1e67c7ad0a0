"""What a grid shows. On a large world, only the part around the view is copied."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rltui.arrays import Flags, Floats, Ints, Records
from rltui.mdp.model import MDP, any_action, greedy
from rltui.moment.moment import GridView
from rltui.playback.playable import Focus
from rltui.run.error import Reference
from rltui.world.table import TableWorld
from rltui.world.terrain import Terrain
from rltui.world.world import World

_MOST_CELLS_COPIED, _MOST_ENTRIES_COPIED = 10_000, 200_000


class Window(NamedTuple):
    top: int
    left: int
    rows: int
    columns: int

    def cut(self, world: World, by_state: NDArray[Any]) -> NDArray[Any]:
        """This part of an array that has a row for each state, as [row, column, ...]."""
        return self.crop(by_state.reshape(*world.shape, *by_state.shape[1:]))

    def crop(self, grid: NDArray[Any]) -> NDArray[Any]:
        return grid[self.top : self.top + self.rows, self.left : self.left + self.columns]

    def within(self, outer: "Window") -> "Window":
        """The nearest window of this size inside another, in the other's own coordinates."""
        rows, columns = min(self.rows, outer.rows), min(self.columns, outer.columns)
        top = min(max(self.top - outer.top, 0), outer.rows - rows)
        left = min(max(self.left - outer.left, 0), outer.columns - columns)
        return Window(top, left, rows, columns)


def window_for(focus: Focus, world: World, state: int) -> Window:
    """The part of the world to copy into a frame. By default it is centred on `state`."""
    whole = Window(0, 0, *world.shape)
    if isinstance(world, TableWorld):
        most = min(max(_MOST_ENTRIES_COPIED // world.mdp.actions, 500), _MOST_CELLS_COPIED)
        most = world.size if world.layout is not None else most
        middle = focus.centre[1] if focus.centre else state
        return Window(0, middle // most * most, 1, most).within(whole)
    if world.size <= _MOST_CELLS_COPIED:
        return whole
    (row, column), (rows, columns) = focus.centre or world.cell(state), focus.reach
    return Window(row - rows, column - columns, 2 * rows + 1, 2 * columns + 1).within(whole)


class Stride(NamedTuple):
    """One step of the agent's path."""

    state: int
    action: int
    moved: str  # What luck made of that, from `compass.MOVES`.
    next: int


class Entry(NamedTuple):
    """One number of the agent's table."""

    state: int
    value: float
    action: int | None = None


@dataclass(frozen=True, eq=False)
class Board:
    world: World
    map_index: int
    mdp: MDP
    reference: Reference | None  # None until it is known.
    goal: str  # Its name.

    # Each of these is [row, column, ...] within the window.
    window: Window
    values: Floats
    known: Flags  # Whether anything has been learned there.
    q: Floats | None
    best: Flags | None  # The arrows.
    shows_policy: bool = False  # Whether they are a policy's own actions, and not greedy ones.
    is_evaluation: bool = False  # Whether the values are a policy's, so that greedy is not best.
    follows_optimal: bool = False  # Whether that policy is the exact answer.
    untried: Flags | None = None  # The entries of a learned table that have no data.
    counters: Records | None = None
    visits: Ints | None = None
    chances: Floats | None = None  # Of each action, for an agent with an actor.

    hides_answer: bool = False  # If so, there is no `reference`.
    is_playing: bool = False  # The agent is showing its policy off, and not learning.
    step: int = 0
    agent: int | None = None
    trail: tuple[Stride, ...] = ()
    updated: Entry | None = None  # What the last step changed,
    drawn_on: Entry | None = None  # and the next state's value that its target used.
    touched: dict[int, float] = field(default_factory=dict)

    @property
    def terrain(self) -> Terrain:
        return self.world.terrain(self.map_index)

    @property
    def arrow_label(self) -> str:
        if self.shows_policy:
            return "policy"
        return "greedy action" if self.is_evaluation else "best action"

    @property
    def hides_model(self) -> bool:
        """Whether the rewards and probabilities are hidden too. In a bandit they are the answer."""
        mdp, world = self.mdp, self.world
        if not self.hides_answer or self.counters is None or world.is_map or world.is_estimate:
            return False
        return mdp.actions > 1 and bool(
            np.count_nonzero(mdp.choices) == 1 or mdp.outcomes.ended.all()
        )

    def adapt_arrows(self, view: GridView) -> "Board":
        """Return the board with arrows that match the numbers in `view`."""
        if view == "exact" and self.reference:
            return replace(self, shows_policy=self.goal == "V^π")
        if view == "q" and self.q is not None and self.counters is None:  # A planner's.
            return replace(self, best=greedy(self.q, ~np.isnan(self.q)), shows_policy=False)
        return self

    def errors(self) -> tuple[Floats, Flags, Flags]:
        """Within the window: each state's entry that is furthest out, whether that counts, and
        whether a greedy action there is not truly best."""
        reference, cut = self.reference, partial(self.window.cut, self.world)
        assert reference
        with np.errstate(invalid="ignore"):
            if self.q is None or self.counters is None:
                errors = self.values - cut(reference.values)
            else:
                each = np.nan_to_num(self.q - cut(reference.table), posinf=0, neginf=0)
                errors = np.take_along_axis(each, np.abs(each).argmax(-1)[..., None], -1)[..., 0]
        counts = cut(reference.reachable) & np.isfinite(cut(reference.values))
        if self.q is None or self.best is None:
            return errors, counts, np.zeros_like(counts)
        return errors, counts, any_action(self.best & ~cut(reference.best)) & counts

    def without_answer(self) -> "Board":
        best = None if self.follows_optimal and self.shows_policy else self.best
        return replace(self, reference=None, best=best, hides_answer=True)
