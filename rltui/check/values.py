"""Mark a table of V or Q: the entries that are wrong, and what acting on them costs."""

import numpy as np

from rltui.arrays import Floats
from rltui.check.marks import MOST_LISTED, Mark, and_more
from rltui.check.policies import cost
from rltui.checks import LARGEST
from rltui.mdp.exact import Solution
from rltui.mdp.model import MDP, greedy, uniform
from rltui.report.numbers import counted, plain
from rltui.world.world import World


def mark_values(
    world: World, values: Floats, solution: Solution, is_optimal: bool, tolerance: float | None
) -> Mark:
    """`values` are as `parse_value_table` returns them."""
    mdp, is_q = world.model().mdp, values.shape[1] > 1
    exact = solution.q if is_q else solution.values[:, None]
    name = ("Q" if is_q else "V") + ("*" if is_optimal else "^π")
    exact = _add_terminal_values(world, exact, values)
    is_graded = mdp.offered()[:, : exact.shape[1]]
    is_graded[:, 0] |= world.terrain().end
    # Where there is no choice to make, as at an end, the entry may be left out.
    is_asked = is_graded & np.isfinite(exact)
    is_asked &= ~np.isnan(values) | world.terrain().has_choice[:, None]
    if tolerance is None:
        is_occupied = is_asked & world.terrain().stood_on[:, None]
        tolerance = _rounding(values[is_occupied], exact[is_occupied])
    errors = np.abs(values - np.where(is_asked, exact, 0))
    is_wrong = is_asked & ~(errors <= tolerance + 1e-9 * np.maximum(np.abs(exact), 1))
    if not (count := int(is_wrong.sum())):
        return Mark(None, f"the values are {name}, to within {tolerance:.2g}")

    lines, worst_first = [], np.argsort(-errors[is_wrong], kind="stable")
    for state, choice in np.argwhere(is_wrong)[worst_first[:MOST_LISTED]].tolist():
        where = world.describe_state(state)
        if not mdp.choices[state]:
            where += ", which is terminal,"
        elif is_q:
            where += f" and {world.action_name(state, choice)}"
        theirs = "missing" if np.isnan(values[state, choice]) else plain(values[state, choice])
        lines.append(f"{name} of {where} is {plain(exact[state, choice])}, and yours is {theirs}.")
    lines += and_more(count)
    if is_optimal and mdp.actions > 1:
        filled = np.where(
            np.isnan(values) & ~is_asked, exact, np.nan_to_num(values, neginf=-LARGEST)
        )
        q = filled if is_q else _one_step_ahead(mdp, filled[:, 0])
        lines.append(cost(world, "Acting greedily on them", uniform(greedy(q, mdp.offered()))))
    share = f"{count:,} of {counted(int(is_asked.sum()), 'value')} {'is' if count == 1 else 'are'}"
    return Mark("values", f"{share} not within {tolerance:.2g} of {name}", tuple(lines))


def _add_terminal_values(world: World, exact: Floats, values: Floats) -> Floats:
    """A terminal state that is never occupied is worth 0. On a map, it may show its reward."""
    terrain, exact = world.terrain(), exact.copy()
    states = np.flatnonzero(terrain.end & ~terrain.stood_on)
    rewards = np.array([tile.reward or 0 for tile in terrain.tiles])[terrain.tile[states]]
    exact[states, 0] = np.where(values[states, 0] == rewards, rewards, 0)
    return exact


def _rounding(values: Floats, exact: Floats) -> float:
    """What rounding to two decimals can do, or to one if they wrote no more. Where all the exact
    values are small it is less, or a table of zeros would pass."""
    has_one_decimal = np.allclose(values, values.round(1), rtol=0, atol=1e-12, equal_nan=True)
    return min(0.05 if has_one_decimal else 0.005, float(np.abs(exact).max(initial=0)) / 20)


def _one_step_ahead(mdp: MDP, values: Floats) -> Floats:
    (pair, chance, after, reward, ended), _ = mdp.written_out(np.flatnonzero(mdp.offered()))
    worth = reward + mdp.gamma * np.where(ended, 0, values[after])
    q = np.bincount(pair, chance * worth, mdp.states * mdp.actions)
    return q.astype(float).reshape(mdp.states, -1)
