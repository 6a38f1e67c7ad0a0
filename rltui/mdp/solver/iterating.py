"""Inexact policy iteration, for problems whose policies are quick to evaluate.

Where any state soon leads to any other, or all lie along a narrow band, sweeps gain little from
their order, and crawl as γ nears 1. But a few policies are enough, and each need be evaluated only
as closely as it is likely to last.
"""

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.mdp.model import any_action
from rltui.mdp.solver import direct, graph, krylov
from rltui.mdp.solver.advantage import advantages
from rltui.mdp.solver.backup import back_up, rounding
from rltui.mdp.solver.precision import finest, precision
from rltui.mdp.solver.problem import Problem
from rltui.mdp.solver.pruning import UNNOTICED, first_search, improve
from rltui.mdp.solver.system import System
from rltui.mdp.solver.wide import Wide

_MOST_ROUNDS = 40
_SHORT_ROW = 8  # Moves.
_FEW = 0.03  # Once a smaller share of states switch, most pairs can be pruned.
_ROUGHEST = 0.03  # The most of its residual that an evaluation may leave.


def suits_iteration(problem: Problem) -> bool:
    """Where factors fill in, or a policy is solved outright and no order of sweeps is exact."""
    if problem.fills_in or problem.gamma == 1:
        return problem.fills_in
    is_outright = problem.is_narrow if problem.has_chance else problem.is_well_connected
    # From a few rewards, news would creep outwards a step a round, and leave tiny values.
    return is_outright and 2 * int(np.count_nonzero(problem.reward)) > problem.states


def iterate(problem: Problem, allowed: Flags, least_move: float) -> tuple[Floats, float]:
    """The values and their residual, which is ∞ if they do not soon settle.

    Their errors are of one size everywhere, and would decide between actions that are worth 0, or
    nearly. So states that are worth 0 are held there, and tiny values are left to sweeps.
    """
    values, residual = _settled(problem, allowed, least_move)
    if residual == np.inf:
        return values, residual
    is_tiny = np.abs(values) < min(1e4 * residual, finest(problem))
    if not values[is_tiny].any():
        return values, residual
    unpaid = allowed & (problem.reward == 0) & is_tiny[:, None]
    if not values[any_action(unpaid)].any():  # Rewards happen to cancel.
        return values, residual
    is_zero = any_action(graph.sustainable(problem, unpaid))
    if (any_action(unpaid) & ~is_zero).any():
        return values, np.inf
    values, residual = _settled(problem, allowed & ~is_zero[:, None], least_move)
    _, _, backed_up = back_up(problem, values, allowed & is_zero[:, None])
    return values, np.inf if backed_up.any() else residual


def _settled(problem: Problem, allowed: Flags, least_move: float) -> tuple[Floats, float]:
    values, system = np.zeros(problem.states + 1), System.empty(problem)
    search, tables = first_search(problem, allowed), (problem.moves, problem.reward, problem.gamma)
    has_choices = graph.has_choices(allowed)
    switched, share = search.policy, _ROUGHEST if has_choices else 0.0
    change, size, doubt, faded = np.inf, problem.scale, 0.0, 0.0
    rounds = 0.0
    while rounds < _MOST_ROUNDS:
        before, last_change, last_doubt = values.copy(), change, doubt
        if not system.take(problem, switched):
            break
        if problem.fills_in:
            if problem.may_end or not faded:
                faded = krylov.fading(system)
            enough = min(max(least_move / 1.5, UNNOTICED * size / 3), change / 300)
            if not krylov.bicgstab(system, values, faded, share, enough):
                break
        elif not (direct.within_band if problem.has_chance else direct.along_paths)(system, values):
            break
        size, doubt = float(np.abs(values).max()), rounding(problem, values)
        rise = _most_rise(problem, before, values) + doubt + last_doubt
        are_few = len(switched) < _FEW * len(search.policy)
        # With no chance, each better cycle that is found draws in most states afresh.
        rounds += 1 if are_few or problem.has_chance else 0.2
        prunes = has_choices and (are_few or problem.usual_moves > _SHORT_ROW)
        change, count, is_settled = improve(*tables, values, rise, least_move, search, prunes)
        is_rounding = max(change, last_change) <= 2 * UNNOTICED * size
        if is_settled or is_rounding or (not count and change > last_change / 2):
            if doubt <= max(
                least_move, precision(problem, values[:-1]).min() * (1 - problem.gamma) / 2
            ):
                return values[:-1], change + doubt
            upper = search.upper.reshape(allowed.shape)
            return values[:-1], _residual(problem, values[:-1], upper, change + 2 * doubt)
        switched, share = search.switched[:count], min(_ROUGHEST, count / len(search.policy))
    return values[:-1], np.inf


def _most_rise(problem: Problem, before: Floats, values: Floats) -> float:
    """The most that any Q can have risen by. The sink's value counts only if something ends."""
    rises = values - before
    return problem.gamma * float(rises.max() if problem.may_end else rises[:-1].max())


def _residual(problem: Problem, values: Floats, upper: Floats, margin: float) -> float:
    """Measured from the differences between values, which lose far less to rounding.

    Pairs that fall short of their state's value by over the margin cannot be its best.
    """
    pairs = np.flatnonzero(upper >= values[:, None] - margin)
    advantage, slack = advantages(problem, Wide.of(values), pairs)
    begins = np.flatnonzero(np.diff(pairs // upper.shape[1], prepend=-1))
    surely = np.maximum.reduceat(advantage - slack, begins)
    return float(max((advantage + slack).max(initial=0), -surely.min(initial=0)))
