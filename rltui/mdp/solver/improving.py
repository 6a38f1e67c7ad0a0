"""Policy iteration, with as many digits as the episodes of each policy call for."""

from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.mdp.refusals import TooLongError
from rltui.mdp.solver.advantage import advantages
from rltui.mdp.solver.linear import Chain
from rltui.mdp.solver.problem import Problem
from rltui.mdp.solver.switching import switched, taken
from rltui.mdp.solver.wide import Wide


class Evaluated(NamedTuple):
    policy: Ints
    chain: Chain
    values: Wide


def evaluated(
    problem: Problem, allowed: Flags, policy: Ints, guess: Wide | None = None, lean: int = 0
) -> Evaluated:
    """States with no allowed action keep the value of the guess."""
    chain = Chain(problem, np.flatnonzero(taken(policy, allowed)))
    return Evaluated(policy, chain, chain.evaluate(guess, lean))


def improved(
    problem: Problem, allowed: Flags, start: Evaluated, lean: int = 0, least: float = 0.0
) -> Evaluated:
    """Go on until no action surely gains the least, if each step paid `lean` slacks more."""
    (policy, chain, values), pairs = start, np.flatnonzero(allowed)
    for _ in range(_most_rounds(problem)):
        values = chain.evaluate(values, lean)
        advantage, slack = advantages(problem, values, pairs)
        gain = np.zeros(allowed.shape)
        gain[allowed] = advantage + (lean - 1) * slack
        if gain.max() <= least:
            return Evaluated(policy, chain, values)
        gain -= least / 1e4  # Taking smaller gains along the way stops it creeping at the edge.
        better, any_loop_loses = switched(problem, allowed, policy, gain)
        if not np.array_equal(better, policy):
            following = Chain(problem, np.flatnonzero(taken(better, allowed)))
            finer = values.finer(following.grain)
            # Over longer episodes the slack adds up, and may be all that they were chosen for.
            if finer is values or not lean:
                policy, chain = better, following
        elif lean and any_loop_loses:  # It looks better only while the slack outweighs its loss.
            finer = values.finer(values.grain / 2)
            if finer is values:
                break
        else:
            return Evaluated(policy, chain, values)
        values = finer
    raise TooLongError


def _most_rounds(problem: Problem) -> int:
    """A few dozen are usual. A search that creeps on is given up, sooner where rounds are slow."""
    return min(max(3 * 10**7 // problem.states, 60), 1000)
