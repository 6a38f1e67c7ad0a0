"""One Bellman backup of every pair: Q(s,a) = R(s,a) + γ Σ P(s′|s,a) V(s′)."""

from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.compiled.dispatch import kernel
from rltui.mdp.solver.links import Links, prefetch_ahead, weighted_sum
from rltui.mdp.solver.problem import Problem
from rltui.primitives import unsigned, wrapped

EPSILON = float(np.finfo(float).eps)  # Two roundings.
_TIE = 1e-12


class Error(NamedTuple):
    """How far out a value may be: by `least` plus a share of itself, but never by over `most`."""

    most: float = 0.0
    share: float = 0.0
    least: float = 0.0


_NO_ERROR = Error()


def back_up(
    problem: Problem,
    values: Floats,
    allowed: Flags,
    error: Error = _NO_ERROR,
    policy: Floats | None = None,
    in_place: bool = False,
) -> tuple[Floats, Flags, Floats]:
    """Returns Q (NaN where not allowed), the tied best actions, and max Q (0 where there is none).

    Actions tie when rounding, or an `error` in the values, could explain their difference.
    With a `policy`, its mean of Q takes the place of the max. `in_place`, each state's backup
    uses the results of the states before it.
    """
    q, best, top = np.empty(allowed.shape), np.empty_like(allowed), np.empty(len(allowed))
    with_sink = np.append(values, 0.0)
    top = with_sink[:-1] if in_place else top
    weights = np.zeros((0, 0)) if policy is None else np.ascontiguousarray(policy, float)
    # A wider lead is no tie, which spares sizing it up. In place, values may outgrow any bound.
    largest = np.inf if in_place else problem.scale + max(values.max(), -values.min())
    tables, most_slack = (problem.moves, problem.reward, allowed), 2 * (_TIE * largest + error.most)
    _fill_q(*tables, problem.gamma, with_sink, error, float(most_slack), weights, q, best, top)
    return q, best, top


def rounding(problem: Problem, values: Floats) -> float:
    """The most that rounding can do to the backup of an action that is nearly the best."""
    return 3 * (problem.most_moves + 2) * EPSILON * float(max(values.max(), -values.min()))


@kernel
def _fill_q(
    moves: Links,
    reward: Floats,
    allowed: Flags,
    gamma: float,
    values: Floats,
    error: Error,
    most_slack: float,
    policy: Floats,
    q: Floats,
    best: Flags,
    top: Floats,
) -> None:
    states, actions = reward.shape
    for state in range(states):
        highest, near = -np.inf, 0
        for action in range(actions):
            pair, is_allowed = state * actions + action, allowed[state, action]
            begin, end = moves.first[wrapped(pair)], moves.first[wrapped(pair + is_allowed)]
            prefetch_ahead(moves, begin)
            worth = reward[state, action] + gamma * weighted_sum(moves, begin, end, values)
            q[state, action] = worth = worth if is_allowed else np.nan
            highest = worth if worth > highest else highest
        for action in range(actions):
            best[state, action] = is_near = q[state, action] >= highest - most_slack
            near += is_near
        if near > 1 and highest > -np.inf:
            chosen, size = 0, 0.0
            while q[state, chosen] != highest:
                chosen += 1
            pair = unsigned(state * actions + chosen)
            for k in range(moves.first[pair], moves.first[pair + 1]):
                size += abs(moves.chance[k] * values[moves.to[k]])
            size = abs(reward[state, chosen]) + gamma * size
            slack = _TIE * size + 2 * min(error.most, error.least + error.share * size)
            for action in range(actions):
                best[state, action] = q[state, action] >= highest - slack
        top[state] = highest if near else 0.0
        if len(policy):
            top[state] = 0.0
            for action in range(actions):
                top[state] += (
                    policy[state, action] * q[state, action] if allowed[state, action] else 0
                )
