"""Policy improvement that backs up a pair only while it has a chance of being the best.

An upper bound is kept on every pair's Q. It is raised by the most that any value has risen.
"""

from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel
from rltui.mdp.model import any_action
from rltui.mdp.solver import graph
from rltui.mdp.solver.links import Links, prefetch_ahead, prefetch_row, weighted_sum
from rltui.mdp.solver.problem import Problem
from rltui.primitives import signed, unsigned, wrapped

UNNOTICED = 2e-15  # A change in a value that is a smaller share of it may be only rounding.


class Search(NamedTuple):
    policy: Ints  # uint32: a pair for each state that has any.
    upper: Floats  # [pair]: Q is at most this. It is −∞ where the action is not allowed.
    switched: Ints  # uint32: room for a list of pairs. `improve` leaves the new ones here.


def first_search(problem: Problem, allowed: Flags) -> Search:
    """From values of 0, whose Q are the rewards. At γ = 1 the first policy must end."""
    upper, live = np.where(allowed, problem.reward, -np.inf), np.flatnonzero(any_action(allowed))
    choice = upper.argmax(axis=1)
    if problem.gamma == 1:
        graph.lead_to_end(problem, allowed, choice)
    policy = (live * allowed.shape[1] + choice[live]).astype(np.uint32)
    return Search(policy, upper.ravel(), np.empty_like(policy))


@kernel
def improve(
    moves: Links,
    reward: Floats,
    gamma: float,
    values: Floats,
    rise: float,
    least_move: float,
    search: Search,
    prunes: bool,
) -> tuple[float, int, bool]:
    """Returns the most that a backup changes, how many states switch, and whether all is settled.

    A short row takes less time to back up than a wrong guess at whether it will be. So while many
    pairs are still rivals, it is quicker not to prune.
    """
    (policy, upper, switched), actions = search, reward.shape[1]
    rewards, change, count, is_settled = reward.ravel(), 0.0, 0, True
    for index in range(len(policy)):
        kept, floor = policy[index], -np.inf
        state = kept // unsigned(actions)
        if prunes:
            prefetch_row(moves, policy, index)
            floor, upper[kept] = _q(moves, rewards, gamma, values, kept), -np.inf
        best, begin = floor, signed(state) * actions
        for pair in range(begin, begin + actions):
            q = upper[wrapped(pair)] + rise
            if not prunes:
                prefetch_ahead(moves, moves.first[wrapped(pair)])
            if q > floor:
                q = _q(moves, rewards, gamma, values, pair)
            upper[wrapped(pair)], best = q, q if q > best else best
        if prunes:
            upper[kept] = floor
        move, unnoticed = abs(best - values[state]), UNNOTICED * abs(best)
        change, is_settled = max(change, move), is_settled & (move <= max(least_move, unnoticed))
        if best - upper[kept] > unnoticed / 2:
            chosen = begin
            while upper[wrapped(chosen)] != best:
                chosen += 1
            policy[index] = switched[wrapped(count)] = chosen
            count += 1
    return change, count, is_settled


@inline
def _q(moves: Links, rewards: Floats, gamma: float, values: Floats, pair: int) -> float:
    begin, end = moves.first[wrapped(pair)], moves.first[wrapped(pair + 1)]
    q: float = rewards[wrapped(pair)] + gamma * weighted_sum(moves, begin, end, values)
    return q
