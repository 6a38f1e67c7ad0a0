"""Mark a policy: the states in which its action is not a best one, and what that costs."""

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.check.marks import MOST_LISTED, Mark, and_more
from rltui.errors import InputError
from rltui.report.numbers import counted, plain
from rltui.world.world import World

_MOST_TIES = 4


def mark_policy(world: World, chances: Floats) -> Mark:
    optimum = world.model().optimum
    matters = world.terrain().has_choice & np.isfinite(optimum.values)
    is_worse = (chances > 0) & ~optimum.best & matters[:, None]
    if wrong := np.flatnonzero(is_worse.any(axis=1)).tolist():
        lines = [_worse_action(world, state, is_worse[state]) for state in wrong[:MOST_LISTED]]
        summary = f"its action is not a best one in {counted(len(wrong), world.noun)}"
        return Mark("policy", summary, (*lines, *and_more(len(wrong)), cost(world, "It", chances)))
    if world.settings.gamma == 1:
        values = _values_of(world, chances)
        if values is None or not np.allclose(values, optimum.values, rtol=1e-4, atol=1e-4):
            summary = "each action ties for the best, but together they go round for ever"
            return Mark("policy", summary, (cost(world, "It", chances),))
    return Mark(None, "the policy is optimal")


def cost(world: World, who: str, chances: Floats) -> str:
    model, values = world.model(), _values_of(world, chances)
    best = model.optimum.values[model.mdp.starts].mean()
    earned = -np.inf if values is None else values[model.mdp.starts].mean()
    if np.isclose(earned, best, rtol=1e-9, atol=1e-9):
        return f"{who} still earns the best return from the start, {plain(best)}."
    if earned == -np.inf:
        return f"{who} may never reach an end. The best return from the start is {plain(best)}."
    return (
        f"{who} earns {plain(earned)} from the start, "
        f"which is {best - earned:.4g} less than the best, {plain(best)}."
    )


def _values_of(world: World, chances: Floats) -> Floats | None:
    try:
        return world.model().evaluate(chances).values
    except InputError:  # At γ = 1, its rewards may have no sum.
        return None


def _worse_action(world: World, state: int, is_worse: Flags) -> str:
    optimum = world.model().optimum
    loss = optimum.values[state] - optimum.q[state, is_worse].min()
    return (
        f"In {world.describe_state(state)}, {_actions(world, state, is_worse)} is worth "
        f"{loss:.4g} less than {_actions(world, state, optimum.best[state])}."
    )


def _actions(world: World, state: int, chosen: Flags) -> str:
    choices = np.flatnonzero(chosen)[:_MOST_TIES].tolist()
    return " or ".join(world.action_name(state, choice) for choice in choices)
