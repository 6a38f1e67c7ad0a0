"""Values and best actions, laid out in the shape of their world."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.mdp.model import any_action
from rltui.mdp.user_tables import FixedPolicy
from rltui.world.model import MapModel
from rltui.world.world import World


class ByChoice(NamedTuple):
    """[state, choice], as the solver and the agents have them."""

    q: Floats
    best: Flags
    untried: Flags | None = None  # The entries of `q` that have no data, in a learned table.


def restrict_to_tried(offered: Flags, untried: Flags) -> Flags:
    """Return the tried actions of each state, or all that it offers if none was tried."""
    tried = offered & ~untried
    return np.where(any_action(tried)[..., None], tried, offered)


@dataclass(frozen=True, eq=False, repr=False)
class Tables:
    """Arrays are [row, column] for a map and [state] for a table, then [action].

    A cell with no value, such as a wall, holds NaN. At an end, every action has the end's value.
    An action that a state does not offer has -inf.
    """

    world: World
    map_index: int
    map_model: MapModel
    by_state: Floats
    by_choice: ByChoice | None  # None for an agent that learns only state values.

    @cached_property
    def values(self) -> Floats:
        terrain = self.world.terrain(self.map_index)
        values = np.where(self.map_model.mdp.choices > 0, self.by_state, 0.0) + 0.0
        values[~terrain.stood_on & ~terrain.end] = np.nan
        return values.reshape(self.world.table_shape)

    @cached_property
    def q(self) -> Floats | None:
        if not self.by_choice:
            return None
        q = np.where(self.map_model.mdp.offered(), self.by_choice.q, self.values.reshape(-1, 1))
        return self.world.by_action(q, -np.inf).reshape(*self.values.shape, -1)

    @cached_property
    def best(self) -> Flags | None:
        """The policy's actions in each state, with every tie."""
        if not self.by_choice:
            return None
        return self.world.by_action(self.by_choice.best, False).reshape(*self.values.shape, -1)

    @cached_property
    def untried(self) -> Flags | None:
        """The entries of a learned `q` that have no data, and still hold their initial value."""
        if not self.by_choice or self.by_choice.untried is None:
            return None
        return self.world.by_action(self.by_choice.untried, False).reshape(*self.values.shape, -1)

    @property
    def actions(self) -> tuple[str, ...]:
        return self.world.actions

    @property
    def states(self) -> tuple[Any, ...]:
        """Their names or, on a map, their cells row by row."""
        return tuple(self.world.state_keys(np.arange(self.world.size)))


@dataclass(frozen=True, eq=False, repr=False)
class Solved(Tables):
    is_optimal: bool


def solved(world: World, policy: str | FixedPolicy) -> Solved:
    """A policy's exact values on the first map."""
    model = world.model()
    world.check_bounded()
    solution = model.answer(policy)
    by_choice = ByChoice(solution.q, solution.best)
    return Solved(world, 0, model, solution.values, by_choice, policy == "optimal")
