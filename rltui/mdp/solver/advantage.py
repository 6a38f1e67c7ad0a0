"""How much better an action is than its state's value, and how sure that figure is.

    A(s,a) = R(s,a) − (1 − γ) V(s) + γ Σ P(s′|s,a) [V(s′) − V(s)]

This is Q(s,a) − V(s), summed so that rounding is in proportion to the differences between values,
and not to the values themselves. Where an agent can linger, those differences are tiny.
"""

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.compiled.dispatch import kernel
from rltui.mdp.solver.backup import EPSILON
from rltui.mdp.solver.links import Links
from rltui.mdp.solver.problem import Problem
from rltui.mdp.solver.wide import Wide, difference


def advantages(problem: Problem, values: Wide, pairs: Ints) -> tuple[Floats, Floats]:
    """Each pair's advantage, and its slack: twice as much as rounding can have changed that."""
    advantage, slack = np.empty((2, len(pairs)))
    _advantages(problem.moves, problem.reward, problem.gamma, values.limbs, pairs, advantage, slack)
    return advantage, slack + values.grain


@kernel
def _advantages(
    moves: Links,
    reward: Floats,
    gamma: float,
    limbs: Floats,
    pairs: Ints,
    advantage: Floats,
    slack: Floats,
) -> None:
    sink, actions = reward.shape
    for index in range(len(pairs)):
        pair = pairs[index]
        state, action = pair // actions, pair % actions
        fading = (1 - gamma) * difference(limbs, state, sink)
        total, size = reward[state, action] - fading, abs(reward[state, action]) + abs(fading)
        roundings = 8
        for k in range(moves.first[pair], moves.first[pair + 1]):
            term = gamma * moves.chance[k] * difference(limbs, moves.to[k], state)
            total, size, roundings = total + term, size + abs(term), roundings + 1
        advantage[index], slack[index] = total, roundings * EPSILON * size
