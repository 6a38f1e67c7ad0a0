"""What an agent has learned, laid out in the shape of its world."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats, Ints, Records
from rltui.mdp.model import any_action, greedy
from rltui.run.error import measure_error
from rltui.run.estimates import (
    compute_state_values,
    compute_table,
    find_untried,
    get_candidate_actions,
)
from rltui.run.run import Run
from rltui.world.results import ByChoice, Tables


class Error(NamedTuple):
    rms: float
    max: float


class Estimate(NamedTuple):
    """One outcome in an agent's model. `next` is None for a step that leads to no state."""

    state: Any
    action: str
    next: Any
    count: int  # type: ignore[assignment]
    chance: float
    reward: float  # The mean.


class Chances(Tables):
    @cached_property
    def q(self) -> Floats:
        assert self.by_choice
        chances = self.world.by_action(self.by_choice.q, 0.0)
        has_choice = self.world.terrain(self.map_index).has_choice[:, None]
        return np.where(has_choice, chances, np.nan).reshape(*self.values.shape, -1)


@dataclass(frozen=True, eq=False, repr=False)
class Learned(Tables):
    visits: Ints
    lacks_data: Flags  # [state]: it has actions, and none of its entries has data.
    steps: int
    episodes: int
    terminated: int  # Of those episodes, how many reached a terminal state,
    truncated: int  # and how many were cut off.
    settings: dict[str, Any]
    relevant_settings: dict[str, Any]  # Those that this agent uses.
    goal: str  # The name of what it converges to.
    error: Error | None  # Against that, over the entries it can reach. None if it is unknown.
    sightings: Records | None  # For an agent that answers from a model.
    chances_by_choice: Floats | None  # For an agent with an actor.

    @cached_property
    def chances(self) -> Floats | None:
        """An actor's π, laid out as `q` is: NaN where there is no choice, 0 if not offered."""
        return None if self.chances_by_choice is None else self.to_show.q

    @property
    def to_show(self) -> Tables:
        """Itself, or with an actor's chances in the place of Q."""
        if (chances := self.chances_by_choice) is None:
            return self
        by_choice = ByChoice(chances, greedy(chances, self.map_model.mdp.offered()))
        return Chances(self.world, self.map_index, self.map_model, self.by_state, by_choice)

    @cached_property
    def model(self) -> list[Estimate] | None:
        return list(map(Estimate, *self.model_columns)) if self.model_columns else None

    @cached_property
    def model_columns(self) -> tuple[list[Any], ...]:
        """A list for each field of `Estimate`, which is much quicker to make than `model`."""
        if self.sightings is None:
            return ()
        world, mdp, seen = self.world, self.map_model.mdp, self.sightings
        state = seen["pair"].astype(np.int64) // mdp.actions
        after = np.where(seen["ended"] & (seen["next"] == state), mdp.states, seen["next"])
        keys, which = np.unique(
            seen["pair"] * np.int64(mdp.states + 1) + after, return_inverse=True
        )
        pair, after = np.divmod(keys, mdp.states + 1)
        state, choice = np.divmod(pair, mdp.actions)
        counts = np.bincount(which, seen["count"])
        actions = world.actions_of(state, choice, self.map_index).tolist()
        nexts = zip(
            world.state_keys(after % mdp.states), (after < mdp.states).tolist(), strict=True
        )
        return (
            world.state_keys(state),
            list(map(world.all_actions.__getitem__, actions)),
            [key if is_state else None for key, is_state in nexts],
            counts.astype(int).tolist(),
            (counts / np.bincount(pair, counts)[pair]).tolist(),
            np.bincount(which, seen["count"] / counts[which] * seen["reward"]).tolist(),
        )


def learned(run: Run) -> Learned:
    task, table = run.task, compute_table(run).copy()
    offered = task.mdp.offered()[:, : table.shape[1]]
    untried = offered & find_untried(run.state.values, run.state.counters, task.options.initial)
    if task.agent.predicts:
        values, by_choice = table[:, 0], None
    else:
        best = greedy(table, get_candidate_actions(task, offered, untried))
        if task.given:
            best &= ~(untried & task.world.terrain(task.map_index).has_choice[:, None])
        values = compute_state_values(task, table, offered, untried)
        by_choice = ByChoice(table, best, untried)
    given = {"from": task.given.short_name, "passes": task.given.passes} if task.given else {}
    described, left_out, actor = (
        task.options.described(),
        task.setup.options_left_out(),
        run.actor(),
    )
    options = {name: value for name, value in described.items() if name not in left_out}
    relevant_settings = task.setup.options_in_use() | given
    if task.policy_mismatch and "policy" in task.agent.options:
        options["policy"] = None
        relevant_settings.pop("policy", None)
    if task.tuning.reward_scale != 1:
        options["reward_scale"] = relevant_settings["reward_scale"] = task.tuning.reward_scale
    terminated = int(run.clock["terminated"])
    error = Error(*measure_error(table, task.error_target))
    return Learned(
        task.world,
        task.map_index,
        task.model,
        values,
        by_choice,
        visits=run.state.visits.reshape(task.world.table_shape).copy(),
        lacks_data=any_action(untried) & ~any_action(offered & ~untried),
        steps=run.step,
        episodes=run.episode,
        terminated=terminated,
        truncated=run.episode - terminated,
        settings={**options, "gamma": task.mdp.gamma, **given},
        relevant_settings=relevant_settings,
        goal=task.goal_name,
        error=None if task.world.is_estimate or task.policy_mismatch else error,
        sightings=task.agent.model(run.learner()).seen().copy() if task.agent.conclude else None,
        chances_by_choice=actor.chances.copy() if actor else None,
    )
