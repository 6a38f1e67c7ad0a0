"""Find values over which no action has an advantage, holding each plateau flat.

Far from any danger, thousands of states can share a value to hundreds of figures, and the longest
way among their tied actions takes more steps than a double can count. But if the whole plateau is
held at one value, a little too high, the moves within it have an advantage of exactly 0.
"""

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.mdp.model import any_action
from rltui.mdp.solver import graph
from rltui.mdp.solver.advantage import advantages
from rltui.mdp.solver.improving import Evaluated, evaluated, improved
from rltui.mdp.solver.linear import LEAN
from rltui.mdp.solver.precision import precision
from rltui.mdp.solver.problem import Problem
from rltui.mdp.solver.wide import Wide, add

_FEWEST_STATES = 16  # Fewer cannot keep an agent for long.


def upper_bound(problem: Problem, allowed: Flags, best: Evaluated, level: float) -> Floats:
    """No policy earns more. Values that differ by no more than `level` are tried as a plateau."""
    if problem.gamma == 1 and graph.has_choices(allowed):
        leader = _leaders(problem, allowed, best.values, level)
        held = np.bincount(leader)[leader] >= _FEWEST_STATES
        policy = best.policy
        while held.any():
            upper = _lifted(problem, best.values, leader, held)
            if (rest := allowed & ~held[:, None]).any():
                start = evaluated(problem, rest, policy, upper)
                policy, _, upper = improved(problem, rest, start, LEAN)
            leaving = np.flatnonzero(allowed & held[:, None] & ~_staying(problem, leader))
            advantage, slack = advantages(problem, upper, leaving)
            beaten = leaving[advantage + slack > 0] // allowed.shape[1]
            if not len(beaten):
                return upper.rounded()
            held &= ~np.isin(leader, leader[beaten])  # These only seemed flat.
    return improved(problem, allowed, best, LEAN).values.rounded()


def _leaders(problem: Problem, allowed: Flags, values: Wide, level: float) -> Ints:
    """For each state, the first of those that level moves link it with."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    origin, after = problem.origins(), problem.moves.to
    rise = sum(limb[after] - limb[origin] for limb in values.limbs.T)
    live = np.append(any_action(allowed), False)
    flat = live[origin] & live[after] & (np.abs(rise) <= level)
    links = coo_array((flat[flat], (origin[flat], after[flat])), (problem.states,) * 2)
    plateau = connected_components(links, directed=False)[1]
    leader: Ints = np.unique(plateau, return_index=True)[1][plateau]
    return leader


def _lifted(problem: Problem, values: Wide, leader: Ints, held: Flags) -> Wide:
    """Each held state gets its leader's value, and a tenth of the precision more."""
    limbs, lift = values.limbs.copy(), np.zeros_like(values.limbs)
    limbs[:-1][held] = limbs[leader[held]]
    add(lift[:-1].T, values.units, held * precision(problem, values.rounded())[leader] / 10)
    return Wide(limbs, values.units).plus(lift)


def _staying(problem: Problem, leader: Ints) -> Flags:
    """The pairs that pay nothing, and are sure to stay on their plateau."""
    straying = np.append(leader, -1)[problem.moves.to] != leader[problem.origins()]
    staying: Flags = problem.reward == 0
    staying.ravel()[problem.moves.rows_of(np.flatnonzero(straying))] = False
    return staying
