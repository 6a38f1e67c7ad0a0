"""A fixed policy's linear system, (I − γ P) V = R.

The longer episodes last, the nearer to singular that is. So nothing here forms 1 − γ p for a p near
1: each state's chance of leaving is summed from its parts.
"""

from functools import cached_property
from typing import Any

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.mdp.refusals import TooLongError
from rltui.mdp.solver import krylov
from rltui.mdp.solver.advantage import advantages
from rltui.mdp.solver.elimination import SUPERLU, Elimination, Transitions
from rltui.mdp.solver.problem import Problem
from rltui.mdp.solver.wide import Wide, add

LEAN = 2  # In slacks: enough that every advantage is sure to have the opposite sign.
_LONGEST_FOR_LU = 1e12  # Expected steps. Past this, LU has no digits left to refine.
_LARGEST = 1e270
_MOST_REFINEMENTS, _MOST_UNFACTORED = 100, 20


class Chain:
    """What follows from taking these pairs, one to a state. Every other state is an end."""

    def __init__(self, problem: Problem, pairs: Ints, stops: Ints | None = None) -> None:
        """Arriving in one of the `stops` ends an episode too."""
        self._problem, self._pairs = problem, pairs
        self._states = pairs // problem.reward.shape[1]
        self._stops, self._is_factored = stops, stops is not None or not _fills_in(problem, pairs)
        # What a step loses to rounding must stay negligible over the longest expected episode.
        self.grain = 1e-25 * min(problem.scale, 1) / float(self.totals(np.ones(len(pairs))).max())

    def totals(self, rewards: Floats) -> Floats:
        """For each of the pairs, the expected sum of these rewards from there on."""
        totals: Floats = self._solve(rewards, np.empty(0))[:, 0]
        return totals

    def values(self) -> Floats:
        """Found afresh, so that 0 is exact, and refined once more for the last digit."""
        values = self.evaluate()
        return self._corrected(values, advantages(self._problem, values, self._pairs)[0]).rounded()

    def evaluate(self, guess: Wide | None = None, lean: int = 0) -> Wide:
        """The values, by iterative refinement, if each step paid `lean` times its slack more.

        Each of the pairs is left with an advantage within half its slack of what that calls for.
        """
        values = (guess or Wide.zeros(self._problem.states, self._problem.scale)).finer(self.grain)
        for refinements in range(_MOST_REFINEMENTS):
            self._is_factored |= refinements > _MOST_UNFACTORED
            advantage, slack = advantages(self._problem, values, self._pairs)
            residual = advantage + lean * slack
            if (np.abs(residual) <= slack / 2).all():
                return values
            # Correcting mere rounding where values are far apart would swamp those that are close.
            residual[np.abs(residual) <= slack / 4] = 0
            values = self._corrected(values, residual)
        raise TooLongError

    def _corrected(self, values: Wide, residual: Floats) -> Wide:
        correction = np.zeros_like(values.limbs)
        correction[self._states] = self._solve(residual, values.units)
        return values.plus(correction)

    def _solve(self, rewards: Floats, units: Floats) -> Floats:
        if not self._is_factored:
            totals = krylov.totals(self._problem, self._pairs, rewards)
            if (
                totals is not None
                and np.abs(totals).max() <= _LONGEST_FOR_LU * np.abs(rewards).max()
            ):
                return _limbs(totals, units)
            self._is_factored = True
        limbs = self._factors.solve(rewards, units)
        if not np.abs(limbs).max() < _LARGEST:
            raise TooLongError
        return limbs

    @cached_property
    def _factors(self) -> "_LU | Elimination":
        transitions = _transitions(self._problem, self._pairs, self._stops)
        return _factored(transitions) or Elimination(transitions)


def _fills_in(problem: Problem, pairs: Ints) -> bool:
    """Whether factors would be so full that BiCGSTAB is worth trying first."""
    return problem.fills_in and len(pairs) > 300


def _limbs(values: Floats, units: Floats) -> Floats:
    limbs = np.zeros((len(units) + 1, len(values)))
    add(limbs, units, values)
    return limbs.T


def _transitions(problem: Problem, pairs: Ints, stops: Ints | None) -> Transitions:
    first, to, chance, _ = problem.moves
    place = np.full(problem.states + 1, -1, np.int32)
    place[pairs // problem.reward.shape[1]] = np.arange(len(pairs))
    if stops is not None:
        place[stops] = -1
    counts = (first[pairs + 1] - first[pairs]).astype(int)
    row = np.repeat(np.arange(len(pairs), dtype=np.int32), counts)
    moves = np.arange(len(row)) + (first[pairs + 1] - counts.cumsum())[row]
    column, chance = place[to[moves]], problem.gamma * chance[moves]
    ends = 1 - problem.gamma + np.bincount(row, chance * (column < 0), len(pairs))
    moves_on = (column >= 0) & (column != row)
    return Transitions(row[moves_on], column[moves_on], chance[moves_on], ends)


class _LU:
    def __init__(self, factors: Any) -> None:
        self._factors = factors

    def solve(self, rewards: Floats, units: Floats) -> Floats:
        return _limbs(self._factors.solve(rewards), units)


def _factored(transitions: Transitions) -> _LU | None:
    from scipy.sparse.linalg import splu

    row, _, chance, ends = transitions
    system = transitions.system(ends + np.bincount(row, chance, len(ends)))
    try:
        factors = splu(system, **SUPERLU)
    except RuntimeError:
        return None
    lengths = factors.solve(np.ones(len(ends)))
    return _LU(factors) if ((lengths > 0) & (lengths < _LONGEST_FOR_LU)).all() else None
