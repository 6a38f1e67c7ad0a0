"""Policy iteration that ends in a proof: the best values lie between a lower and an upper bound.

If none of a policy's actions has a negative advantage over values L, it earns at least L. If no
action at all has a positive advantage over U, no policy earns more than U. Both hold however long
episodes last.

Rounding must leave no doubt of those signs. So L is the policy's value when every step pays a
little less, by more than its rounding error, and U is the best value when every step pays that much
more. Should a gain too fine to have been seen add up to something, U shows it.
"""

from contextlib import suppress

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.mdp.refusals import TooLongError
from rltui.mdp.solver.improving import evaluated, improved
from rltui.mdp.solver.linear import LEAN
from rltui.mdp.solver.plateaus import upper_bound
from rltui.mdp.solver.precision import precision
from rltui.mdp.solver.problem import Problem

# The least gain to seek, and the steepest step to try as level. Finer ones are slower, so each is
# tried only while the bounds are apart.
_DEPTHS = ((1e-24, 1e-10), (1e-24, 1e-20), (1e-50, 1e-46), (1e-120, 1e-116), (1e-270, 1e-266))


def bracketed(problem: Problem, allowed: Flags, policy: Ints) -> tuple[Floats, Ints]:
    """The best values and a policy that earns them, starting from any policy that ends."""
    best = evaluated(problem, allowed, policy)
    for least, level in np.multiply(_DEPTHS, min(problem.scale, 1)).tolist():
        best = best._replace(values=best.values.finer(least / 1e6))
        best = improved(problem, allowed, best, least=least)
        values, lower = best.chain.values(), best.chain.evaluate(best.values, -LEAN).rounded()
        limits = precision(problem, values)
        if (values - lower > limits).any():
            break  # The doubt is in the chances and rewards, which have only a double's digits.
        with suppress(TooLongError):
            if (upper_bound(problem, allowed, best, level) - values <= limits).all():
                return values, best.policy
    raise TooLongError
