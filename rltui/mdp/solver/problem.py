"""An MDP as the solvers see it: expected rewards, and one sparse matrix of chances.

Every ending leads to one extra state, the sink, which is numbered last and worth 0. A fixed policy
is a problem with one action, so one solver finds V*, V^π and the best ε-greedy policy's values.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel
from rltui.mdp.model import MDP, Outcomes, net_reward, offsets, uniform
from rltui.mdp.solver.links import Links
from rltui.primitives import signed, unsigned, wrapped

_GOLDEN = 0.6180339887  # Its multiples fall evenly, and in step with no pattern.


class Mixing(NamedTuple):
    """In state s, an action goes as meant, or becomes a with chance others[table[s], a]."""

    meant: float  # If it is 0, the problem has just one action.
    table: Ints  # int32
    others: Floats

    @classmethod
    def following(cls, policy: Floats) -> "Mixing":
        return cls(0.0, np.arange(len(policy), dtype=np.int32), np.ascontiguousarray(policy, float))

    @classmethod
    def epsilon_greedy(cls, mdp: MDP, epsilon: float) -> "Mixing":
        by_choices = np.arange(mdp.actions if epsilon else 0) < np.arange(mdp.actions + 1)[:, None]
        return cls(1.0 - epsilon, mdp.choices, epsilon * uniform(by_choices))


@dataclass(frozen=True, eq=False)
class Problem:
    moves: Links  # From each pair to its next states.
    reward: Floats  # [state, action]
    offered: Flags  # [state, action]
    gamma: float
    stride: float  # How far a move leads, on average, by the states' numbers.
    may_end: bool = True
    lingers: bool = True  # Whether a pair may be likelier to stay put than to leave.

    @classmethod
    def of(cls, mdp: MDP, mixing: Mixing | None = None) -> "Problem":
        gamma, stride, may_end = float(mdp.gamma), _stride(mdp), bool(mdp.outcomes.ended.any())
        if not mixing and (expected := mdp.expected) and expected.outcomes is mdp.outcomes:
            moves = Links(mdp.outcomes.first, expected.next, mdp.outcomes.chance, expected.is_dense)
            return cls(moves, expected.reward, mdp.offered(), gamma, stride, may_end)
        mixing = mixing or Mixing.epsilon_greedy(mdp, 0)
        reward = np.empty((mdp.states, mdp.actions if mixing.meant else 1))
        # Only the part of this room that is written to takes any memory.
        room = Links.empty(reward.size, mdp.size * (reward.shape[1] if mixing.others.size else 1))
        end_of = np.zeros(mdp.states + 1, np.uint32)
        seen = np.zeros(len(mdp.outcomes.first), np.uint32)
        lingers = _write_out(mdp.outcomes, mixing, room, reward, end_of, seen)
        offered = (np.diff(room.first) > 0).reshape(reward.shape)
        return cls(room.trimmed(), reward, offered, gamma, stride, may_end, lingers)

    @property
    def states(self) -> int:
        return len(self.reward)

    @property
    def has_chance(self) -> bool:
        return self.most_moves > 1

    @property
    def is_well_connected(self) -> bool:
        """Whether each state is likely to lead, in a few steps, to most of the others."""
        return self.gamma > 0 and self.stride > 2 * self.states**0.5

    @property
    def is_narrow(self) -> bool:
        """Whether moves lead only a few places along the list of states, as a queue's do."""
        return self.stride < min(16, self.states**0.5 / 4)

    @property
    def fills_in(self) -> bool:
        """Whether the factors of a policy's linear system would be full."""
        return self.is_well_connected and self.has_chance

    @property
    def width(self) -> int:
        """If the states are the cells of a grid, row by row: how many a row has."""
        sample = _sample(len(self.moves.to))
        to = self.moves.to[sample]
        leaps = np.abs(to - self.moves.rows_of(sample) // self.reward.shape[1])
        leaps = np.sort(leaps[(leaps > 1) & (to != self.states)])
        return int(leaps[len(leaps) // 2]) if len(leaps) else 4

    @cached_property
    def most_moves(self) -> int:
        """The most next states that any pair has."""
        return int(np.diff(self.moves.first).max())

    @cached_property
    def usual_moves(self) -> float:
        """How many next states a pair has, on average."""
        return len(self.moves.to) / max(int(np.count_nonzero(self.offered)), 1)

    @cached_property
    def scale(self) -> float:
        """The size of the largest reward."""
        return float(max(self.reward.max(), -self.reward.min()))

    @cached_property
    def arrivals(self) -> Links:
        """From each state, and from the sink, back to the pairs that can lead there."""
        return self.moves.reversed(self.states + 1)

    def paying(self, reward: Floats) -> "Problem":
        """With other rewards, keeping what has been worked out about the moves."""
        other = replace(self, reward=reward)
        kept = vars(self).keys() & {"most_moves", "arrivals", "endings"}
        vars(other).update({name: vars(self)[name] for name in kept})
        return other

    def drop_arrivals(self) -> None:
        """They are as large as the moves, and quick to find again."""
        vars(self).pop("arrivals", None)

    def origins(self) -> Ints:
        """For each of the moves, the state that it is from."""
        counts = np.diff(self.moves.first[:: self.reward.shape[1]])
        return np.repeat(np.arange(self.states, dtype=np.uint32), counts)

    @cached_property
    def endings(self) -> tuple[Ints, Floats]:
        """The pairs that may end the episode at once, and their chances of doing so."""
        moves = np.flatnonzero(self.moves.to == self.states)
        return self.moves.rows_of(moves), self.moves.chance[moves]

    def with_free_moves(self, to: Ints) -> "Problem":
        """More actions, each of which leads for sure, and for no reward, to `to[state, action]`.

        A negative number means that the state does not offer that one.
        """
        (first, old_to, chance, _), is_offered = self.moves, to >= 0
        counts = np.hstack([np.diff(first).reshape(self.reward.shape), is_offered])
        actions = self.reward.shape[1]
        places = first[actions::actions][np.nonzero(is_offered)[0]].astype(int)
        moves = Links(
            offsets(counts), np.insert(old_to, places, to[is_offered]), np.insert(chance, places, 1)
        )
        reward = np.hstack([self.reward, np.zeros(to.shape)])
        return Problem(
            moves, reward, np.hstack([self.offered, is_offered]), self.gamma, self.stride
        )


def _stride(mdp: MDP) -> float:
    """From a sample of the outcomes. A map, whose cells share their lists, counts as square."""
    _, first, _, shift, _, ended, _ = mdp.outcomes
    if len(first) - 1 != mdp.states * mdp.actions:
        return math.sqrt(mdp.states)
    sample = _sample(len(shift))
    distances = np.abs(shift[sample[~ended[sample]]])
    return float(distances.sum() / max(len(distances), 1))


def _sample(count: int) -> Ints:
    return (np.arange(min(count, 500)) * _GOLDEN % 1 * count).astype(int)


@kernel
def _write_out(
    outcomes: Outcomes, mixing: Mixing, moves: Links, reward: Floats, end_of: Ints, seen: Ints
) -> bool:
    """Outcomes with the same next state become one move. `end_of` finds the latest to each.

    `seen` finds the latest state with the same lists, as most cells have. Returns whether any pair
    lingers.
    """
    (sink, choices), count, lingers = reward.shape, 0, False
    for state in range(sink):
        row, others = outcomes.row[state], mixing.others[mixing.table[state]]
        like, seen[row] = signed(seen[row]) - 1, state + 1
        if like >= 0 and mixing.table[like] == mixing.table[state]:
            count = _repeat(moves, reward, like, state)
            continue
        for choice in range(choices):
            begin, total, size = count, 0.0, 0.0
            is_offered = outcomes.first[row + choice] < outcomes.first[row + choice + 1]
            for other in range(-1, len(others)):  # First, the action that was meant.
                weight = mixing.meant if other < 0 else others[other]
                if weight == 0 or not is_offered:
                    continue
                listed = unsigned(row + (choice if other < 0 else other))
                for k in range(outcomes.first[listed], outcomes.first[listed + 1]):
                    chance = weight * outcomes.chance[k]
                    total += chance * outcomes.reward[k]
                    size += chance * abs(outcomes.reward[k])
                    after = unsigned(sink if outcomes.ended[k] else state + outcomes.shift[k])
                    if end_of[after] > begin:
                        moves.chance[unsigned(end_of[after] - 1)] += chance
                    else:
                        moves.to[unsigned(count)], moves.chance[unsigned(count)] = after, chance
                        count = end_of[after] = count + 1
            moves.first[unsigned(state * choices + choice + 1)] = count
            reward[state, choice] = net_reward(total, size)
            if not lingers and end_of[state] > begin:
                lingers = moves.chance[unsigned(end_of[state] - 1)] > 0.5
    return lingers


@inline
def _repeat(moves: Links, reward: Floats, like: int, state: int) -> int:
    """Give a state the moves of an earlier one, shifted. Returns how many there then are in all."""
    sink, choices = reward.shape
    theirs, ours = like * choices, state * choices
    begin, count = moves.first[wrapped(theirs)], signed(moves.first[wrapped(ours)])
    for choice in range(choices):
        end = moves.first[wrapped(theirs + choice + 1)]
        moves.first[wrapped(ours + choice + 1)] = end + (count - begin)
        reward[state, choice] = reward[wrapped(like), choice]
    for k in range(begin, moves.first[wrapped(theirs + choices)]):
        to = signed(moves.to[k])
        moves.to[wrapped(count)] = to if to == sink else to + state - like
        moves.chance[wrapped(count)] = moves.chance[k]
        count += 1
    return count
