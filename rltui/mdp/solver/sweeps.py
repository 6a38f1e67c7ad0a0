"""Gauss–Seidel value iteration that revisits only the blocks of states whose successors have moved.

States are renumbered in sweep order, so a sweep reads memory from front to back. Each sweep goes
only a few moves further than the last, so that near states have all but settled before far
ones are worked out from them. Between sweeps, a few passes back up the blocks that are still moving
with only their best actions, which is much cheaper: this is modified policy iteration.
"""

from typing import Any, NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel_with_estimate
from rltui.mdp.solver.backup import rounding
from rltui.mdp.solver.guessing import NONE_SAFE
from rltui.mdp.solver.passes import (
    ANY_SHARE,
    ROUNDING,
    Greedy,
    Tolerance,
    back_up_block,
    extrapolate_block,
    follow_block,
    unnoticed,
)
from rltui.mdp.solver.problem import Problem
from rltui.mdp.solver.renumbering import BLOCK, Layout, renumbered
from rltui.primitives import signed, unsigned

_SETTLED, _STALE, _UNSEEN = 0, 1, 2
_PASSES_A_SWEEP = 6  # So many take about as long,
_LOOKS_A_BACKUP = 256  # and so do so many looks at whether a block is stale.
_REACH = 4  # In moves: how much further each sweep goes.
_LONGEST_LEAP = 200.0  # In steps.
_FOR_FIGURES = 100  # Sweeps. Tiny values that need more are left with fewer figures.
_PLAIN_BACKUPS = 100_000 // BLOCK  # What settles within so many is not worth extrapolating.


class _Course(NamedTuple):
    turn: int  # −1 if each sweep or pass goes the opposite way to the last, and else 1.
    passes: int  # The most between two sweeps.


_BOTH_WAYS = _Course(-1, 4)


class _Plan(NamedTuple):
    """Work is counted in backups of a block. The marks say how much of the budget is left."""

    budget: int
    turn_above: int
    leap_below: int
    figures_above: int  # Below it, the tolerance's share is given up.
    one_way: _Course
    slow: float  # A pass that leaves more of the last one's step than this is creeping.

    @classmethod
    def of(cls, gamma: float, blocks: int, sweeps: int, both_ways: int) -> "_Plan":
        budget, turn_above = sweeps * blocks, (sweeps - both_ways) * blocks
        # A leap too far wears off only as fast as γ lets it, and would mislead policy iteration.
        leap_below = turn_above - _PLAIN_BACKUPS if (1 - gamma) * sweeps > 2 else -2 * budget
        figures_above = budget - min(sweeps // 2, _FOR_FIGURES) * blocks
        # Leaps grow longer as γ nears 1, and each needs more passes to mend what it overshot.
        passes = max(int(0.6 / (1 - gamma)), 5) if gamma < 0.96 else 16
        one_way = _Course(1, passes)
        return cls(budget, turn_above, leap_below, figures_above, one_way, 0.75 * gamma**2)


def patience(problem: Problem) -> int:
    """So many sweeps take about as long as solving by factoring."""
    if problem.is_narrow and problem.stride < 4:
        return 30
    # From unsettled values, the best policy can take many factorings. At γ = 1 few ever settle.
    is_worth_more = problem.gamma < 1 and problem.reward.shape[1] > 1
    return (200 + int(2 * problem.states**0.5)) * (2 if is_worth_more else 1)


def sweep(
    problem: Problem,
    allowed: Flags,
    order: Ints,
    values: Floats,
    tolerance: Tolerance,
    sweeps: int,
    both_ways: int = 0,
    is_safe: Flags = NONE_SAFE,
) -> float:
    """Improve the values of the states in `order`, for about as long as so many full sweeps take.

    The first `both_ways` of those go to and fro, which suits an order that value does not follow.
    States that are safe are kept from falling below 0.
    If they settle, returns their residual: the most that an exact backup could move one. Else ∞.
    """
    layout, ordered = renumbered(problem, allowed, order, is_safe), values[order]
    blocks = len(layout.watched) - 1
    work = Greedy.empty(len(order)), np.full(blocks, _UNSEEN, np.uint8), np.empty(blocks, np.uint32)
    plan = _Plan.of(problem.gamma, blocks, sweeps, both_ways)
    is_settled = _settle(layout, *work, ordered, tolerance, plan)
    values[order] = ordered
    if not is_settled:
        return np.inf
    # The share may have been given up, so only the move counts.
    left = max(tolerance.move, ROUNDING * float(max(ordered.max(), -ordered.min())))
    return 2 * left + rounding(problem, ordered)  # Twice: a first value may alert no one.


def _estimate_seconds(layout: Layout, *arguments: Any) -> float:
    """Return the interpreter's time in `_settle`. Only a stochastic model needs many sweeps."""
    plan, block_count = arguments[-1], len(layout.watched) - 1
    transition_count = len(layout.moves.to)
    is_stochastic = transition_count > layout.reward.size
    sweep_count = min(plan.budget / max(block_count, 1) / 4, 60) if is_stochastic else 10
    return float(2e-6 * sweep_count * transition_count)


@kernel_with_estimate(_estimate_seconds)
def _settle(
    layout: Layout,
    greedy: Greedy,
    status: Ints,
    moving: Ints,
    values: Floats,
    tolerance: Tolerance,
    plan: _Plan,
) -> bool:
    blocks, budget, way = len(status), plan.budget, -1
    stale = horizon = furthest = 0
    leap, before_leap = _LONGEST_LEAP, np.inf
    while stale < blocks:
        if budget < 0:
            return False
        if budget < plan.figures_above:
            tolerance = Tolerance(tolerance.move, ANY_SHARE)
        course = _BOTH_WAYS if budget > plan.turn_above else plan.one_way
        way = -way if course.turn < 0 else 1
        horizon = min(horizon + max(_REACH * (furthest - horizon), 1), blocks)
        begin, stale, count = stale, horizon, 0
        for index in range(begin, horizon):
            block = unsigned(index if way > 0 else begin + horizon - 1 - index)
            if status[block] == _SETTLED:
                continue
            is_first, status[block], budget = status[block] >= _UNSEEN, _SETTLED, budget - 1
            if back_up_block(layout, greedy, values, block, way, tolerance, is_first):
                stale, furthest = _alert(layout, block, status, stale, furthest)
                moving[unsigned(count)] = block
                count += not is_first
        # The blocks that move together are near each other, so their values are of one size.
        least_move = unnoticed(tolerance, values[moving[0] * BLOCK]) if count else 0.0
        passes, last, largest = _follow(
            layout, greedy, moving[:count], values, course, way, least_move
        )
        if largest > before_leap:  # Values that go round a long cycle can be thrown further out.
            leap /= 2
        # Where an agent circles, steps shrink by a steady ratio. If so, leap towards their sum.
        may_leap = budget < plan.leap_below and horizon == blocks and largest > least_move
        leaps = may_leap and plan.slow * last < largest < last
        before_leap = largest if leaps else np.inf
        budget -= count * passes // _PASSES_A_SWEEP + (horizon - begin) // _LOOKS_A_BACKUP
        for block in moving[:count]:
            if leaps:
                extrapolate_block(greedy, values, block, min(largest / (last - largest), leap))
            stale, furthest = _alert(layout, block, status, stale, furthest)
    return True


@inline
def _follow(
    layout: Layout,
    greedy: Greedy,
    moving: Ints,
    values: Floats,
    course: _Course,
    swept: int,
    least_move: float,
) -> tuple[int, float, float]:
    """Returns how many passes were worth making, and the largest steps of the last two."""
    passes, last, largest, enough, way = 0, np.inf, np.inf, least_move, swept
    while largest > enough and passes < course.passes:
        last, largest, passes, way = largest, 0.0, passes + 1, way * course.turn
        for index in range(len(moving)):
            block = moving[unsigned(index if way == swept else len(moving) - 1 - index)]
            largest = max(largest, follow_block(layout, greedy, values, block, way))
        enough = max(enough, largest / 100)  # Past that, it is time to look at the other actions.
    return passes, last, largest


@inline
def _alert(layout: Layout, block: int, status: Ints, low: int, high: int) -> tuple[int, int]:
    """Mark the blocks that read this one as stale, and widen a range to hold them."""
    for k in range(layout.watched[block], layout.watched[unsigned(block + 1)]):
        status[layout.watchers[k]] |= _STALE
        low, high = min(low, signed(layout.watchers[k])), max(high, signed(layout.watchers[k]))
    return low, high
