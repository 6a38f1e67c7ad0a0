"""The exact answer that a run is measured against, and how far a table is from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel_with_estimate
from rltui.mdp.model import any_action, greedy


class ErrorTarget(NamedTuple):
    """The entries that count towards the error, with their exact values."""

    entries: Ints  # Flat indices into a table.
    exact: Floats


NO_TARGET = ErrorTarget(np.zeros(0, np.uint32), np.zeros(0))


@dataclass(frozen=True, eq=False)
class Reference:
    table: Floats  # What the agent's table should become; the same shape.
    values: Floats  # [state]
    best: Flags  # [state, action]: the best actions, or those of the policy that is evaluated.
    worse: Flags | None  # [state, action]: wrong choices, for an agent that makes its own.
    reachable: Flags  # [state]
    target: ErrorTarget  # The finite entries that can be reached.
    spread: tuple[float, float, float]  # Of finite values and 0: lowest, median size, highest.
    start_value: float  # The exact expected return of an episode.
    notes: tuple[str, ...]  # Reasons why learning may not get there.


class Score(NamedTuple):
    rms: float
    largest: float
    right: int = 0  # States whose greedy actions are all truly best, out of
    decisions: int = 0  # those that can be reached and have a worse action.


def score(table: Floats, reference: Reference, offered: Flags) -> Score:
    rms, largest = measure_error(table, reference.target)
    if reference.worse is None:
        return Score(rms, largest)
    decisions = np.count_nonzero(any_action(reference.worse))
    wrong = np.count_nonzero(any_action(reference.worse & greedy(table, offered)))
    return Score(rms, largest, int(decisions - wrong), int(decisions))


@inline
def error_of(values: Floats, target: ErrorTarget) -> tuple[float, float]:
    """The root mean square difference, and the largest. NaN if there is nothing to measure."""
    squares = largest = 0.0
    for index in range(len(target.entries)):
        difference = abs(values.flat[target.entries[index]] - target.exact[index])
        squares += difference * difference
        largest = max(largest, difference)
    if len(target.entries) == 0:
        return math.nan, math.nan
    if math.isnan(squares):  # It diverged. As NaN, the run would be left out of a mean.
        return math.inf, math.inf
    return math.sqrt(squares / len(target.entries)), largest


@kernel_with_estimate(lambda values, target: 1e-6 * len(target.entries))
def measure_error(values: Floats, target: ErrorTarget) -> tuple[float, float]:
    return error_of(values, target)
