"""Exact answers, shown to be right to 1e-6 or to 10 figures, or else refused with `TooLongError`.

    V*(s)  = max_a Q*(s,a)         Q*(s,a)  = R(s,a) + γ Σ P(s′|s,a) V*(s′)
    V^π(s) = Σ π(a|s) Q^π(s,a)     Q^π(s,a) = R(s,a) + γ Σ P(s′|s,a) V^π(s′)

A policy is an array of chances, [state, action].
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.compiled.dispatch import SECONDS_PER_ELEMENT, get_budget
from rltui.mdp.model import MDP, any_action
from rltui.mdp.refusals import TooLongError, UnknownAnswerError
from rltui.mdp.solver import graph
from rltui.mdp.solver.backup import Error, back_up
from rltui.mdp.solver.maximise import aim, best_policy, maximise
from rltui.mdp.solver.problem import Mixing, Problem
from rltui.mdp.solver.residual import earns
from rltui.mdp.solver.switching import taken
from rltui.mdp.solver.undiscounted import (
    refuse_endless_gain,
    undiscounted_policy,
    undiscounted_values,
)

_MOST_MIXED = 300_000_000
_SHARE = 5e-6  # Of itself, that a tiny value of V* may be out by, so as to tell its best action.
_SMALLEST = float(np.finfo(float).smallest_normal)


@dataclass(frozen=True, eq=False)
class Solution:
    values: Floats  # [state]
    q: Floats  # [state, action]; NaN where the action is not offered
    best: Flags  # [state, action]; every action that ties for the highest Q


def solve(mdp: MDP) -> Solution:
    """V*, Q* and all the best actions."""
    problem = Problem.of(mdp)
    values, most = _best_values(problem, _SHARE), aim(problem)
    q, best, top = back_up(problem, values, problem.offered, Error(most, _SHARE, _SMALLEST))
    if (least := _error_past_share(problem, values, top)) > _SMALLEST:
        q, best, _ = back_up(problem, values, problem.offered, Error(most, _SHARE, least))
    return Solution(values, q, best)


def evaluate(mdp: MDP, policy: Floats) -> Solution:
    """V^π, Q^π, and the actions that would be best for one step before following π."""
    return _solve_mixed(mdp, Mixing.following(policy))


def solve_epsilon_greedy(mdp: MDP, epsilon: float) -> Solution:
    """The values of the best policy among those that act at random with chance ε."""
    if mdp.size * mdp.actions > _MOST_MIXED:  # Any action may have any other's outcomes.
        raise UnknownAnswerError("with so many actions, the best ε-greedy policy is not worked out")
    return _solve_mixed(mdp, Mixing.epsilon_greedy(mdp, epsilon))


def optimal_policy(mdp: MDP, solution: Solution) -> Floats:
    """One best action for each state, never a tied one that only puts the reward off for ever."""
    problem = Problem.of(mdp)
    if mdp.gamma == 1:
        choice = undiscounted_policy(problem, solution.values)
    else:
        # Ties to within rounding only: a near-tie taken at every step would add up to a real loss.
        _, best, _ = back_up(problem, solution.values, problem.offered)
        choice = best.argmax(axis=1)
        graph.lead_to_end(problem, best, choice)
        if not earns(problem, taken(choice, problem.offered), solution.values):
            choice = best_policy(problem, problem.offered)
    policy: Floats = np.eye(mdp.actions)[choice] * problem.offered
    return policy


def expect_solves(mdp: MDP, solve_count: int) -> None:
    """Announce `solve_count` solves of about the size of `mdp`, so that many use machine code."""
    get_budget("mdp").expect_work(solve_count * mdp.size * SECONDS_PER_ELEMENT)


def check_bounded(mdp: MDP) -> None:
    """Raise `NoTotalError` if reward is found to be gained for ever. Quicker than solving."""
    if mdp.gamma == 1 and ((mdp.outcomes.reward > 0) & ~mdp.outcomes.ended).any():
        problem = Problem.of(mdp)
        with suppress(TooLongError):  # Whoever asks for the values will be told.
            refuse_endless_gain(problem, problem.offered)


def _solve_mixed(mdp: MDP, mixing: Mixing) -> Solution:
    """Chance spreads value slowly here, so tiny values would take long to get their figures."""
    values = _best_values(Problem.of(mdp, mixing))
    problem = Problem.of(mdp)  # Made only now, or both would be held at once.
    q, best, _ = back_up(problem, values, problem.offered, Error(aim(problem), least=np.inf))
    return Solution(values, q, best)


def _best_values(problem: Problem, share: float = 0.0) -> Floats:
    if problem.gamma == 1:
        return undiscounted_values(problem)
    values = maximise(problem, problem.offered, share)
    # Sweeps may only approach 0. Where the best actions never meet a reward, say 0 exactly.
    is_trace = np.abs(values) < 1e-25 * problem.scale
    if problem.reward.min() < 0 and values[is_trace].any():
        _, best, _ = back_up(problem, values, problem.offered)
        unpaid = graph.sustainable(problem, best & (problem.reward == 0) & is_trace[:, None])
        values[any_action(unpaid)] = 0
    return values


def _error_past_share(problem: Problem, values: Floats, backed_up: Floats) -> float:
    """The error that may come from values which a backup moves by more than their share allows."""
    with np.errstate(invalid="ignore"):  # −∞ less −∞.
        moves = np.abs(backed_up - values)
    fading = max(1 - problem.gamma, 1e-7)  # Nearer to 1, rounding alone would be too much.
    return float(moves[moves > 2 * _SHARE * fading * np.abs(values)].max(initial=0)) / fading
