"""Backups of one block of states: with every action, or with the best that was last found."""

from typing import NamedTuple

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.compiled import inline
from rltui.mdp.solver.links import sparse_sum
from rltui.mdp.solver.renumbering import BLOCK, PADDED, Layout
from rltui.primitives import signed, unsigned, wrapped

ROUNDING = 1e-15
ANY_SHARE = 1e300  # Not ∞, which times a value of 0 would be NaN.


class Tolerance(NamedTuple):
    """A value has settled once a backup moves it by no more than both of these."""

    move: float
    share: float = ANY_SHARE  # Of the value. Tiny values need this to tell their best action.


class Greedy(NamedTuple):
    """For each state: its best pair, and that pair's reward."""

    pair: Ints
    reward: Floats
    step: Floats  # How far the last pass moved the state.

    @classmethod
    def empty(cls, states: int) -> "Greedy":
        return cls(np.empty(states, np.uint32), np.empty(states), np.empty(states))


@inline
def unnoticed(tolerance: Tolerance, value: float) -> float:
    """The largest move of this value that is not worth following up."""
    size = abs(value)
    return max(min(tolerance.move, tolerance.share * size), ROUNDING * size)


@inline
def back_up_block(
    layout: Layout,
    greedy: Greedy,
    values: Floats,
    block: int,
    way: int,
    tolerance: Tolerance,
    is_first: bool,
) -> bool:
    """Go through it forwards or, if `way` is −1, backwards. Returns whether any state moved."""
    reward, actions = layout.reward, layout.reward.shape[1]
    entry, count = _entry(block, way, len(values))
    any_moved = False
    for index in range(count):
        state, pair = wrapped(entry + index * way), (entry + index * way) * actions
        best, chosen = -np.inf, 0
        for action in range(actions):
            q = reward[state, action] + _future(layout, pair + action, values)
            best, chosen = q if q > best else best, action if q > best else chosen
        best = _floored(layout, state, best)
        has_moved = abs(best - values[state]) > unnoticed(tolerance, best)
        values[state] = best if has_moved | is_first else values[state]
        any_moved |= has_moved
        greedy.pair[state], greedy.reward[state] = pair + chosen, reward[state, wrapped(chosen)]
    return any_moved


@inline
def follow_block(layout: Layout, greedy: Greedy, values: Floats, block: int, way: int) -> float:
    """Returns the largest step."""
    (entry, count), largest = _entry(block, way, len(values)), 0.0
    for index in range(count):
        state = wrapped(entry + index * way)
        new = greedy.reward[state] + _future(layout, signed(greedy.pair[state]), values)
        new = _floored(layout, state, new)
        greedy.step[state] = step = new - values[state]
        largest, values[state] = max(largest, abs(step)), new
    return largest


@inline
def extrapolate_block(greedy: Greedy, values: Floats, block: int, steps: float) -> None:
    entry, count = _entry(block, 1, len(values))
    for state in range(unsigned(entry), unsigned(entry + count)):
        if abs(greedy.step[state]) > 1e-12 * abs(values[state]):  # Anything less may be rounding.
            values[state] += steps * greedy.step[state]


@inline
def _floored(layout: Layout, state: int, value: float) -> float:
    """A safe state that was let fall below 0 would only creep back, and never quite arrive."""
    return max(value, layout.floor[state]) if len(layout.floor) else value


@inline
def _future(layout: Layout, pair: int, values: Floats) -> float:
    moves = layout.moves
    if layout.is_padded:  # A length known when compiling leaves no branch.
        return sparse_sum(moves, PADDED * pair, PADDED * pair + PADDED, values)
    return sparse_sum(moves, moves.first[wrapped(pair)], moves.first[wrapped(pair + 1)], values)


@inline
def _entry(block: int, way: int, states: int) -> tuple[int, int]:
    """The state to begin with, and how many the block has."""
    begin = signed(block) * BLOCK
    count = min(BLOCK, states - begin)
    return begin if way > 0 else begin + count - 1, count
