"""Change a policy's actions without making it go round for ever."""

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.mdp.model import any_action
from rltui.mdp.refusals import NoTotalError
from rltui.mdp.solver import traps
from rltui.mdp.solver.linear import Chain
from rltui.mdp.solver.problem import Problem

_BALANCED = 1e-12  # A loop whose sum is a smaller share of its rewards than this breaks even.


def taken(policy: Ints, allowed: Flags) -> Flags:
    chosen: Flags = allowed & (policy[:, None] == np.arange(allowed.shape[1]))
    return chosen


def switched(problem: Problem, allowed: Flags, policy: Ints, gain: Floats) -> tuple[Ints, bool]:
    """A policy that ends, with the action that gains most wherever one gains at all.

    At γ = 1 a switch may close a loop. If the loop gains, `NoTotalError` is raised, and otherwise
    the switch is passed over. Also returns whether any such loop loses, rather than breaking even.
    """
    gain, any_loses = np.where(allowed, gain, 0), False
    while True:
        new = np.where(any_action(gain > 0), gain.argmax(axis=1), policy)
        if problem.gamma < 1 or np.array_equal(new, policy):
            return new, any_loses
        inside, loop = traps.end_components(problem, taken(new, allowed))
        if not inside.any():
            return new, any_loses
        changed = np.flatnonzero(any_action(inside) & (new != policy))
        closers = changed[np.unique(loop[changed], return_index=True)[1]]
        any_loses |= _loses(problem, inside, loop, closers)
        gain[closers, new[closers]] = 0


def _loses(problem: Problem, inside: Flags, loop: Ints, closers: Ints) -> bool:
    """Sum the rewards of a trip round each loop, from its closer and back."""
    pairs, states = np.flatnonzero(inside), np.flatnonzero(any_action(inside))
    rewards = problem.reward.ravel()[pairs]
    total: Floats
    doubt: Floats | float = 0.0
    if rewards.min() >= 0:  # Only the sign matters, and that needs no solving.
        total = np.bincount(loop[states], rewards)[loop[closers]].astype(float)
    else:
        trips, places = Chain(problem, pairs, stops=closers), np.searchsorted(states, closers)
        total = trips.totals(rewards)[places]
        doubt = _BALANCED * trips.totals(np.abs(rewards))[places]
    if (total > doubt).any():
        gaining = np.isin(loop[states], loop[closers[total > doubt]])
        richest = states[np.where(gaining, rewards, -np.inf).argmax()]
        raise NoTotalError(int(richest), "reward can be gained for ever")
    return bool((total < -doubt).any())
