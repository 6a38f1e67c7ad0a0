"""A policy's linear system, solved by BiCGSTAB. Nothing here is trusted: the proofs check it.

Where any state soon leads to any other, factors fill in, but a few passes leave only an error that
all states share. That part fades as slowly as episodes end, so it is deflated: each direction
comes with the shift of all values that cancels its sum.
"""

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel
from rltui.mdp.solver.links import prefetch_ahead, weighted_sum
from rltui.mdp.solver.problem import Problem
from rltui.mdp.solver.system import System
from rltui.primitives import unsigned

_MOST_STEPS = 150  # Of two passes each.


def totals(problem: Problem, pairs: Ints, rewards: Floats) -> Floats | None:
    """The expected sum of these rewards from each pair on, to several figures, if soon found."""
    system, values = System.empty(problem), np.zeros(problem.states + 1)
    paying = problem.paying(np.zeros(problem.reward.shape))
    paying.reward.ravel()[pairs] = rewards
    # Without shifts, a state that never meets a reward stays at exactly 0.
    if system.take(paying, pairs.astype(np.uint32)) and bicgstab(system, values, 0.0, 1e-10, 0.0):
        return np.asarray(values[pairs // problem.reward.shape[1]])
    return None


@kernel
def fading(system: System) -> float:
    """How much a pass takes, in all, off a shift of 1."""
    ones = system.ones
    return _apply(system, ones, 0.0, 0.0, system.vectors[5], system.vectors[3], ones)[0]


@kernel
def bicgstab(system: System, values: Floats, faded: float, share: float, enough: float) -> bool:
    """Improve values, which include the sink's, and return whether that went as asked.

    The largest residual is to fall to this share of what it is, or else to `enough`. `faded` is
    about the system's `fading`, or 0 for no shifts.
    """
    lift = 1 / faded if faded > 0 else 0.0
    vectors, states = system.vectors, unsigned(len(system.end))
    residual, shadow, direction, image = vectors[0], vectors[1], vectors[2], vectors[3]
    second_image, swept, ones = vectors[4], vectors[5], system.ones
    largest = rho = total = 0.0
    _apply(system, values, 0.0, 1.0, swept, residual, ones)
    for state in range(states):
        residual[state] = shadow[state] = direction[state] = each = -residual[state]
        largest, rho, total = max(largest, abs(each)), rho + each * each, total + each * ones[state]
    enough = max(enough, share * largest)
    for _ in range(_MOST_STEPS):
        if largest <= enough or not abs(rho) > 0:
            break
        alpha = rho / _apply(system, direction, lift * total, 0.0, swept, image, shadow)[0]
        largest, left, _ = _step(system, values, residual, alpha, direction, lift * total, image)
        if largest <= enough:
            break
        along, square = _apply(system, residual, lift * left, 0.0, swept, second_image, residual)
        omega = along / square
        largest, _, new = _step(
            system, values, residual, omega, residual, lift * left, second_image
        )
        beta, rho, total = new / rho * alpha / omega, new, 0.0
        for state in range(states):
            direction[state] = residual[state] + beta * (direction[state] - omega * image[state])
            total += direction[state] * ones[state]
    return bool(largest <= enough and np.isfinite(rho))


@inline
def _apply(
    system: System,
    vector: Floats,
    shift: float,
    paid: float,
    swept: Floats,
    image: Floats,
    other: Floats,
) -> tuple[float, float]:
    """What a pass takes off a shifted vector. Returns its products with `other` and itself."""
    along = square = 0.0
    states, ones = unsigned(len(system.end)), system.ones
    for state in range(states):
        swept[state] = vector[state] + shift * ones[state]
    for state in range(states):
        prefetch_ahead(system.moves, system.begin[state])
        future = weighted_sum(system.moves, system.begin[state], system.end[state], swept)
        new = system.gamma * future + paid * system.reward[state]
        image[state] = fall = swept[state] - new
        along, square = along + fall * other[state], square + fall * fall
        if system.is_short:
            swept[state] = new
    return along, square


@inline
def _step(
    system: System,
    values: Floats,
    residual: Floats,
    length: float,
    direction: Floats,
    shift: float,
    image: Floats,
) -> tuple[float, float, float]:
    """Returns the new residual's largest entry, its sum, and its product with the first."""
    shadow, ones = system.vectors[1], system.ones
    largest = total = along = 0.0
    for state in range(unsigned(len(system.end))):
        values[state] += length * (direction[state] + shift * ones[state])
        residual[state] = each = residual[state] - length * image[state]
        largest, total = max(largest, abs(each)), total + each * ones[state]
        along += each * shadow[state]
    return largest, total, along
