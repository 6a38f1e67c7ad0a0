"""How accurate values must be shown to be."""

import numpy as np

from rltui.arrays import Floats
from rltui.mdp.solver.problem import Problem


def finest(problem: Problem) -> float:
    """Half of what is promised, which leaves the other half for a policy to fall short by."""
    return 5e-7 * min(problem.scale, 1)


def precision(problem: Problem, values: Floats) -> Floats:
    """How far out each of these values may be."""
    # Where huge values cancel, the small ones between them cannot have more figures than they do.
    least = max(finest(problem), 1e-13 * min(problem.scale, np.abs(values).max()))
    limits: Floats = np.maximum(least, 2.5e-10 * np.abs(values))
    return limits
