"""A problem laid out for sweeping: its states numbered in sweep order, and γ in its chances.

Each action's chance p of staying put is solved for: V = r + γ p V + rest gives
V = (r + rest) / (1 − γ p).
"""

from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.compiled.dispatch import kernel
from rltui.mdp.model import offsets
from rltui.mdp.solver.links import Links
from rltui.mdp.solver.problem import Problem
from rltui.primitives import prefetch, unsigned, wrapped

BLOCK = 16  # States. Keeping track of each alone would cost as much as backing it up.
PADDED = 3  # Moves in a row, as with sideways slip.
_AHEAD = 8


class Layout(NamedTuple):
    """The blocks whose backups read block i are `watchers[watched[i]:watched[i + 1]]`."""

    moves: Links
    reward: Floats  # An action that is not allowed pays −∞.
    floor: Floats  # 0 for each safe state, and else −∞. Empty if there are none.
    is_padded: bool
    watched: Ints
    watchers: Ints


def renumbered(problem: Problem, allowed: Flags, order: Ints, is_safe: Flags) -> Layout:
    position = np.zeros(problem.states + 1, np.uint32)
    position[order] = np.arange(len(order), dtype=np.uint32)
    reward = np.empty((len(order), allowed.shape[1]))
    is_even = np.count_nonzero(allowed) > 0.6 * reward.size
    # Short rows are padded to one length, since a missed branch costs more than the padding.
    padded = PADDED if 1 < problem.most_moves <= PADDED and is_even else 0
    moves = Links.empty(reward.size, padded * reward.size or len(problem.moves.to))
    tables = problem.moves, problem.reward, allowed, problem.gamma
    _renumber(*tables, order, position, padded, moves, reward)
    first = np.append(moves.first[: -1 : BLOCK * allowed.shape[1]], moves.first[-1])
    floor = np.where(is_safe[order] if is_safe.any() else [], 0.0, -np.inf)
    return Layout(moves.trimmed(), reward, floor, bool(padded), *_watchers(first, moves.to))


def _watchers(first: Ints, to: Ints) -> tuple[Ints, Ints]:
    counts, watchers = np.zeros(len(first) - 1, np.uint32), np.empty(0, np.uint32)
    _find_watchers(first, to, counts, watchers, np.zeros_like(counts))
    begins = offsets(counts)
    watchers = np.empty(begins[-1], np.uint32)
    _find_watchers(first, to, begins[:-1].copy(), watchers, np.zeros_like(counts))
    return begins, watchers


@kernel
def _find_watchers(first: Ints, to: Ints, ends: Ints, watchers: Ints, last: Ints) -> None:
    """Add each watcher once at the end of a block's list. With no room for them, just count."""
    for watcher in range(len(ends)):
        for k in range(first[watcher], first[watcher + 1]):
            watched = unsigned(to[k] // BLOCK)
            if last[watched] <= watcher:
                if len(watchers):
                    watchers[ends[watched]] = watcher
                last[watched], ends[watched] = watcher + 1, ends[watched] + 1


@kernel
def _renumber(
    moves: Links,
    reward: Floats,
    allowed: Flags,
    gamma: float,
    order: Ints,
    position: Ints,
    padded: int,
    new_moves: Links,
    new_reward: Floats,
) -> None:
    sink, actions = reward.shape
    count = 0
    for row in range(len(order)):
        state = order[row]
        if row + 2 * _AHEAD < len(order):  # This order may leap all over memory.
            later, soon = order[row + 2 * _AHEAD] * actions, order[row + _AHEAD] * actions
            prefetch(moves.first, later)
            prefetch(reward, later)
            prefetch(allowed, later)
            for k in range(moves.first[soon], moves.first[soon] + 16, 8):
                prefetch(moves.to, k)
                prefetch(moves.chance, k)
        for action in range(actions):
            paid, begin = -np.inf, count
            if allowed[state, action]:
                pair, leaves, stays = state * actions + action, 0.0, False
                for k in range(moves.first[wrapped(pair)], moves.first[wrapped(pair + 1)]):
                    after, chance = moves.to[k], moves.chance[k]
                    new_moves.to[wrapped(count)] = position[after]
                    new_moves.chance[wrapped(count)] = gamma * chance
                    leaves, stays = leaves + chance * (after != state), stays | (after == state)
                    count += (after != state) & (after != sink)
                paid = reward[state, action]
                if stays:
                    divisor = 1 - gamma + gamma * leaves
                    # At γ = 1, to stay for ever is no way out.
                    paid = paid / divisor if divisor > 0 else -np.inf
                    for k in range(begin, count):
                        new_moves.chance[wrapped(k)] /= divisor
            while count < begin + padded:
                new_moves.to[wrapped(count)], new_moves.chance[wrapped(count)] = row, 0.0
                count += 1
            new_reward[row, action] = paid
            new_moves.first[wrapped(row * actions + action + 1)] = count
