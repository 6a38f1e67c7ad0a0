"""A policy's linear system, solved outright where its shape allows. The proofs check the result.

These are the two shapes on which iteration is at its worst, since nothing is mixed or averaged.
"""

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.compiled.dispatch import kernel
from rltui.mdp.solver.system import System
from rltui.primitives import signed, unsigned, wrapped

_WIDEST_BAND = 100


def along_paths(system: System, values: Floats) -> bool:
    """With no chance and γ < 1, each state's path runs into a cycle or an end."""
    after, waiting, queue = np.zeros((3, len(values)), np.uint32)
    _along_paths(system, values, after, waiting, queue)
    return True


def within_band(system: System, values: Floats) -> bool:
    """By banded LU, if γ < 1. Returns whether every move was short enough."""
    from scipy.linalg import solve_banded

    below, above = _extent(system)
    if below + above > _WIDEST_BAND:
        return False
    band = np.zeros((below + above + 1, len(system.end)))
    _fill_band(system, above, band)
    try:
        values[:-1] = solve_banded((below, above), band, system.reward, True, check_finite=False)
    except np.linalg.LinAlgError:  # γ is within rounding of 1.
        return False
    return bool(np.isfinite(values).all())


@kernel
def _along_paths(system: System, values: Floats, after: Ints, waiting: Ints, queue: Ints) -> None:
    """States that nothing leads to are peeled away until only cycles are left, and valued last."""
    sink, gamma, reward, count = len(system.end), system.gamma, system.reward, 0
    for state in range(sink):
        following = sink
        if system.ones[state]:
            following = system.moves.to[system.begin[state]]
        after[state] = following
        waiting[wrapped(following)] += 1
    waiting[sink] += 1
    for state in range(sink):
        queue[wrapped(count)] = state
        count += waiting[state] == 0
    done = 0
    while done < count:
        following = after[queue[wrapped(done)]]
        waiting[following] = left = waiting[following] - 1
        queue[wrapped(count)], done = following, done + 1
        count += left == 0
    for start in range(sink):
        if waiting[start]:
            state, total, faded, weight, length = start, 0.0, 0.0, 1.0, count
            while waiting[state]:
                total, faded = total + weight * reward[state], faded + weight * (1 - gamma)
                queue[length], waiting[state], weight = state, 0, weight * gamma
                state, length = after[state], length + 1
            values[start] = total / faded
            for index in range(length - 1, count, -1):
                values[queue[index]] = reward[queue[index]] + gamma * values[after[queue[index]]]
    for index in range(count - 1, -1, -1):
        state = queue[wrapped(index)]
        values[wrapped(state)] = reward[wrapped(state)] + gamma * values[after[wrapped(state)]]


@kernel
def _extent(system: System) -> tuple[int, int]:
    """The furthest that a move leads back, and forwards."""
    sink, below, above = len(system.end), 0, 0
    for state in range(sink):
        for k in range(system.begin[state], system.end[state]):
            shift = signed(system.moves.to[k]) - state if system.moves.to[k] != sink else 0
            below, above = max(below, -shift), max(above, shift)
    return below, above


@kernel
def _fill_band(system: System, above: int, band: Floats) -> None:
    """I − γ P, with a row for each diagonal."""
    sink = len(system.end)
    for state in range(sink):
        band[above, state] += 1
        for k in range(system.begin[state], system.end[state]):
            to = system.moves.to[k]
            if to != sink:
                band[unsigned(above + state - to), to] -= system.gamma * system.moves.chance[k]
