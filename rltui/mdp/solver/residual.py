"""The quick proof that values are precise enough.

If no backup moves a value by more than ρ, the residual, then no value is out by more than ρ N.
Here N bounds the expected length of an episode under every policy that is nearly the best.
"""

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.mdp.model import any_action, highest
from rltui.mdp.refusals import TooLongError
from rltui.mdp.solver import graph
from rltui.mdp.solver.advantage import advantages
from rltui.mdp.solver.backup import back_up, rounding
from rltui.mdp.solver.iterating import iterate, suits_iteration
from rltui.mdp.solver.linear import LEAN, Chain
from rltui.mdp.solver.ordering import best_first
from rltui.mdp.solver.passes import Tolerance
from rltui.mdp.solver.precision import finest, precision
from rltui.mdp.solver.problem import Problem
from rltui.mdp.solver.sweeps import patience, sweep
from rltui.mdp.solver.wide import Wide


def is_plainly_precise(problem: Problem, allowed: Flags, values: Floats, residual: float) -> bool:
    """Whether the residual is small enough for an N that the problem's own numbers give."""
    steps = np.inf
    if problem.gamma < 1:
        steps = 1 / (1 - problem.gamma)
    elif not problem.has_chance:
        steps = problem.states  # A policy that ends visits no state twice.
    if residual * steps <= finest(problem):
        return True
    paid_for = _steps_paid_for(problem, allowed, values, residual)
    return bool((residual * np.minimum(steps, paid_for) <= precision(problem, values)).all())


def is_measurably_precise(problem: Problem, allowed: Flags, values: Floats) -> bool:
    """The same with each state's residual measured and, if need be, summed along the way."""
    advantage, slack = advantages(problem, Wide.of(values), np.flatnonzero(allowed))
    live = any_action(allowed)
    table = np.full(allowed.shape, -np.inf)
    table[allowed] = advantage - slack
    lowest = highest(table, allowed)
    table[allowed] = advantage + slack
    residuals = np.where(live, np.maximum(highest(table, allowed), -lowest), 0)
    if is_plainly_precise(problem, allowed, values, residuals.max()):
        return True
    limits = precision(problem, values)
    nearly_best = table > -2 * limits.max()  # No error within the limits makes another the best.
    return bool((_most_gathered(problem, nearly_best, residuals) <= limits).all())


def earns(problem: Problem, chosen: Flags, values: Floats) -> bool:
    """Whether the chosen actions are shown to earn these values. Without chance, they must end."""
    values = np.where(any_action(chosen), values, 0)
    _, _, backed_up = back_up(problem, values, chosen)
    residual = np.abs(backed_up - values).max() + rounding(problem, values)
    if not residual or is_plainly_precise(problem, chosen, values, residual):
        return True
    if is_measurably_precise(problem, chosen, values):
        return True
    try:
        lower = Chain(problem, np.flatnonzero(chosen)).evaluate(lean=-LEAN).rounded()
    except TooLongError:
        return False
    return bool((values - lower <= precision(problem, values)).all())


def _steps_paid_for(problem: Problem, allowed: Flags, values: Floats, residual: float) -> Floats:
    """If every step costs c, and an ending pays back at most R, then N steps earn under R − c N."""
    pairs, chances = problem.endings
    reward = np.where(allowed, problem.reward, -np.inf).ravel()
    paid, reward[pairs] = reward[pairs], -np.inf
    cost = min(-reward.max(), problem.scale)
    if cost <= residual:
        return np.full(len(values), np.inf)
    with np.errstate(over="ignore"):
        prize = ((paid + cost) / chances).max(initial=0)
        steps: Floats = (prize - values) / (cost - residual)
    return steps


def _most_gathered(problem: Problem, allowed: Flags, residuals: Floats) -> Floats:
    """A bound on the expected sum of the residuals that an episode meets, found by iteration."""
    unbounded = np.full(problem.states, np.inf)
    if problem.gamma == 1 and graph.endless(problem, allowed).any():
        return unbounded
    spare = min(residuals.max(), 1e-5 * finest(problem))  # For these sweeps' own residual.
    gathering = problem.paying((residuals[:, None] + spare) * allowed)
    if suits_iteration(problem):
        sums, residual = iterate(gathering, allowed, spare / 4)
        if residual <= spare:
            return sums
    hurried = problem.paying(np.full(allowed.shape, -1.0))
    order = best_first(hurried, allowed, any_action(allowed), -unbounded)
    sums = residuals.copy()
    residual = sweep(gathering, allowed, order, sums, Tolerance(spare / 4), patience(problem) // 4)
    return sums if residual <= spare else unbounded
