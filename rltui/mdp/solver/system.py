"""A policy's linear system, laid out for passes, in which a state's action is cheap to change."""

from typing import NamedTuple

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel
from rltui.mdp.model import offsets
from rltui.mdp.solver.links import Links, prefetch_row
from rltui.mdp.solver.problem import Problem
from rltui.primitives import unsigned

_SHORT = 64  # Moves in a row, on average.


class System(NamedTuple):
    """V = reward + γ moves V, where a state's row of the moves runs from `begin` to `end`.

    Short rows are copied side by side, with the chance of staying put solved for, unless they are
    as good as that already. Their passes are Gauss–Seidel. Long rows are read where they are. They
    average so many values that plain passes do better.
    """

    moves: Links
    begin: Ints
    end: Ints
    reward: Floats
    gamma: float
    is_copy: bool
    is_short: bool
    ones: Floats  # 1 where a state can reach another, and else 0.
    vectors: Floats  # Room to work in.

    @classmethod
    def empty(cls, problem: Problem) -> "System":
        """Every state is worth 0, until it is given an action."""
        states, moves, room = problem.states, problem.moves, np.zeros(problem.states, np.uint32)
        is_short = problem.usual_moves < _SHORT
        is_ready = problem.reward.shape[1] == 1 and not problem.lingers
        if is_copy := is_short and not is_ready:
            _longest_rows(moves.first, problem.reward.shape[1], room)
            moves = Links.empty(0, int(room.sum()))
        begin, vectors = offsets(room)[:-1], np.zeros((7, states + 1))
        reward, ones = np.zeros(states), vectors[6]
        return cls(
            moves, begin, begin.copy(), reward, problem.gamma, is_copy, is_short, ones, vectors
        )

    def take(self, problem: Problem, pairs: Ints) -> bool:
        """Give some states new actions. Returns whether each has a chance of leaving or fading."""
        return _take(self, problem.moves, problem.reward, pairs)


@kernel
def _longest_rows(first: Ints, actions: int, longest: Ints) -> None:
    for state in range(len(longest)):
        most = 0
        for pair in range(unsigned(state * actions), unsigned((state + 1) * actions)):
            most = max(most, unsigned(first[unsigned(pair + 1)] - first[pair]))
        longest[state] = most


@kernel
def _take(system: System, moves: Links, reward: Floats, pairs: Ints) -> bool:
    (sink, actions), rows = reward.shape, system.moves
    for index in range(len(pairs)):
        prefetch_row(moves, pairs, index)
        pair = unsigned(pairs[index])
        state, action = divmod(pair, unsigned(actions))
        begin, end, stay = moves.first[pair], moves.first[pair + 1], 1.0
        moves_on = end - begin > 1 or state != moves.to[begin] != sink
        if system.is_copy:
            place, stays = system.begin[state], False
            for k in range(begin, end):
                rows.to[place], rows.chance[place] = moves.to[k], moves.chance[k]
                place, stays = unsigned(place + 1), stays | (moves.to[k] == state)
            begin, end = system.begin[state], place
            if stays:
                stay = _without_staying(rows, begin, end, state, system.gamma)
        if stay == np.inf:
            return False
        system.begin[state], system.end[state] = begin, end
        system.reward[state], system.ones[state] = stay * reward[state, action], moves_on
    return True


@inline
def _without_staying(rows: Links, begin: int, end: int, state: int, gamma: float) -> float:
    """Returns how many discounted steps a visit lasts."""
    leaves = 0.0
    for k in range(begin, end):
        if rows.to[k] == state:
            rows.chance[k] = 0
        leaves += rows.chance[k]
    stay = 1 / (1 - gamma + gamma * leaves)
    for k in range(begin, end):
        rows.chance[k] *= stay
    return stay
