"""Find the best values that a problem allows, and show that they are, or raise `TooLongError`.

Most problems soon settle, by sweeps or, if their shape suits it, by inexact policy iteration,
and their residual is proof enough. Where those crawl, or where episodes may be so long that a
residual proves nothing, exact policy iteration takes over.

At γ = 1 there must be no free loops, and an end must be within sure reach after every allowed pair.
"""

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.mdp.model import any_action
from rltui.mdp.solver import graph
from rltui.mdp.solver.backup import back_up
from rltui.mdp.solver.bracket import bracketed
from rltui.mdp.solver.guessing import SHORT_SIGHTED, first_guess
from rltui.mdp.solver.iterating import iterate, suits_iteration
from rltui.mdp.solver.ordering import as_numbered, best_first
from rltui.mdp.solver.passes import ANY_SHARE, Tolerance
from rltui.mdp.solver.problem import Problem
from rltui.mdp.solver.residual import is_measurably_precise, is_plainly_precise
from rltui.mdp.solver.sweeps import patience, sweep
from rltui.mdp.solver.switching import switched

_FEWEST_SWEEPS = 30
_TO_AND_FRO = 20  # Sweeps. What has not settled by then is circling, and needs steady steps.
_AMONG_ENDS = 80  # Sweeps. If they are not enough, the ends were not so near after all.
_TOLL = 1e-10  # As a share of the value: well above what counts as a tie.


def aim(problem: Problem) -> float:
    """The error that sweeps aim for. What they reach is for the proof to say."""
    every_digit = _is_worth_polishing(problem) or problem.gamma == 1
    return min(problem.scale, 1) * (1e-30 if every_digit else 1e-7)


def maximise(problem: Problem, allowed: Flags, share: float = 0.0) -> Floats:
    """The best values using only allowed actions; 0 for states that have none.

    With a `share`, sweeps also aim to bring each value within that share of itself.
    """
    if not problem.scale or not allowed.any():
        return np.zeros(problem.states)
    values, residual = _approached(problem, allowed, False, share)
    if residual < np.inf:
        if is_plainly_precise(problem, allowed, values, residual):
            return values
        is_cheap_to_factor = _is_worth_polishing(problem) and not problem.fills_in
        if not is_cheap_to_factor and is_measurably_precise(problem, allowed, values):
            return values
    return bracketed(problem, allowed, _first_policy(problem, allowed, values))[0]


def best_policy(problem: Problem, allowed: Flags, probing: bool = False) -> Ints:
    """A policy that is shown to earn the best values.

    When `probing`, every state can end at once for 0, and a loop that gains raises `NoTotalError`.
    """
    values, _ = _approached(problem, allowed, probing)
    policy = (_greedy if probing else _first_policy)(problem, allowed, values)
    return bracketed(problem, allowed, policy)[1]


def _is_worth_polishing(problem: Problem) -> bool:
    """Whether digits beyond the precision come cheap, so that 1 can be 1.0 and not 0.99999999."""
    return problem.states <= 4096


def _approached(
    problem: Problem, allowed: Flags, probing: bool, share: float = 0.0
) -> tuple[Floats, float]:
    """The values after as much iteration as is worth trying, and their residual."""
    least_move = aim(problem) * ((1 - problem.gamma) / 2 or 1)
    tolerance = Tolerance(least_move, share * (1 - problem.gamma) / 2 or ANY_SHARE)
    if suits_iteration(problem) and not probing:
        values, residual = iterate(problem, allowed, 2 * least_move)  # As sweeps may leave.
        if residual < np.inf:
            return values, residual
    guess, live = first_guess(problem, allowed, probing), any_action(allowed)
    is_hopeless = probing or (problem.gamma == 1 and not graph.has_choices(allowed))
    values, sweeps = guess.values, _FEWEST_SWEEPS if is_hopeless else patience(problem)
    is_safe = guess.is_safe
    if not is_hopeless and (guess.ends_are_near or guess.rewards_are_near):
        problem.drop_arrivals()
        tried = sweeps // 2 if guess.rewards_are_near else min(sweeps // 2, _AMONG_ENDS)
        both_ways = _TO_AND_FRO * (guess.ends_are_near and problem.gamma > SHORT_SIGHTED)
        order = as_numbered(live, problem.width)
        residual = sweep(problem, allowed, order, values, tolerance, tried, both_ways, is_safe)
        if residual < np.inf:
            return values, residual
        sweeps -= tried
    order = best_first(problem, allowed, live, guess.seeds)
    problem.drop_arrivals()
    del guess  # Memory peaks during the sweeps.
    return values, sweep(problem, allowed, order, values, tolerance, sweeps, is_safe=is_safe)


def _first_policy(problem: Problem, allowed: Flags, values: Floats) -> Ints:
    """Where steps are free, values are too level to show the way. A slight toll tilts them."""
    free = allowed & (problem.reward == 0)
    has_choices = graph.has_choices(allowed)
    if problem.gamma > 1 - _TOLL and has_choices and graph.never_ending(problem, free).any():
        problem = problem.paying(problem.reward - _TOLL * np.abs(values)[:, None])
        tilted, _ = _approached(problem, allowed, probing=False)
        is_felt = _TOLL * np.abs(values) > aim(problem)  # Tiny values point the way as they are.
        values = np.where(is_felt, tilted, values)
    return _greedy(problem, allowed, values)


def _greedy(problem: Problem, allowed: Flags, values: Floats) -> Ints:
    """The best actions, as far as they lead to an end. Among ties, the most direct."""
    q, best, _ = back_up(problem, values, allowed)
    policy: Ints = allowed.argmax(axis=1)
    if not graph.has_choices(allowed):
        return policy
    graph.lead_to_end(problem, allowed, policy)
    graph.lead_to_end(problem, best, policy)
    states = np.arange(problem.states)
    gain = np.where(best[states, policy][:, None], 0, q - q[states, policy][:, None])
    return switched(problem, allowed, policy, gain)[0]
