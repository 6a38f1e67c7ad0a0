"""Where episodes can get to in an MDP, and where they can get stuck."""

from rltui.arrays import Flags, Ints
from rltui.mdp.model import MDP, uniform
from rltui.mdp.solver import graph
from rltui.mdp.solver.graph import reachable as reachable
from rltui.mdp.solver.problem import Mixing, Problem
from rltui.mdp.solver.undiscounted import has_endless_free_loop


def stuck_starts(mdp: MDP) -> Ints:
    """The starts from which neither an end nor an absorbing state can be reached."""
    distance = graph.steps_to_end(Problem.of(mdp), mdp.offered(), mdp.absorbing)
    stuck: Ints = mdp.starts[distance[mdp.starts] == graph.NEVER]
    return stuck


def has_free_loop(mdp: MDP, allowed: Flags, at_random: bool) -> bool:
    """Whether allowed actions, chosen freely or `at_random`, can go on for ever for no reward."""
    if at_random:
        problem = Problem.of(mdp, Mixing.following(uniform(allowed)))
        return has_endless_free_loop(problem, problem.offered)
    return has_endless_free_loop(Problem.of(mdp), allowed)
