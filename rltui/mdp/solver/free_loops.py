"""At γ = 1, take out the loops that pay nothing.

Among states that can all reach each other for free, it costs nothing to go to the best way out, or
to stay for ever. So they share one value. Left in, such a loop would keep any overestimate, and
finding the way out by chance can take longer than floating point can count.
"""

from dataclasses import dataclass, replace

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.mdp.model import any_action
from rltui.mdp.solver import traps
from rltui.mdp.solver.links import Links
from rltui.mdp.solver.problem import Problem


@dataclass(frozen=True, eq=False)
class Unlooped:
    """Each loop's states become a binary tree, entered at its root.

    Two more actions lead to a state's children, or end for 0 where it has none.
    """

    problem: Problem
    root: Ints  # For each state: whose value it has.
    inside: Flags  # The original pairs that stay within a loop.
    children: Ints  # [state, 2]: a state, the sink, or -1 for none. With no loops, [state, 0].

    def allowing(self, ways_out: Flags, idles: Flags) -> Flags:
        """Some of the original pairs, every branch of the trees, and ending where a state idles."""
        is_end = self.children == len(self.root)
        return np.hstack([ways_out, (self.children >= 0) & (~is_end | idles[:, None])])

    def leaving_states(self, policy: Ints) -> Flags:
        """The states whose original action a policy really takes, having come down their tree."""
        actions, leaves = self.inside.shape[1], np.zeros(len(self.root), bool)
        states = np.flatnonzero(self.root == np.arange(len(self.root)))
        while len(states):
            acts = policy[states] < actions
            leaves[states[acts]] = True
            states = self.children[states[~acts], policy[states[~acts]] - actions]
            states = states[states < len(self.root)]
        return leaves


def without_free_loops(problem: Problem) -> Unlooped:
    inside, loop = traps.end_components(problem, problem.offered & (problem.reward == 0))
    sink, root = problem.states, np.arange(problem.states + 1, dtype=np.uint32)
    members = np.flatnonzero(any_action(inside))
    if not len(members):
        return Unlooped(problem, root[:-1], inside, np.zeros((sink, 0), int))

    members = members[np.argsort(loop[members], kind="stable")]
    begin, end = (np.searchsorted(loop[members], loop[members], side) for side in ("left", "right"))
    root[members] = members[begin]
    below = 2 * np.arange(len(members))[:, None] - begin[:, None] + [1, 2]
    children = np.full((sink, 2), -1)
    children[members] = np.where(below < end[:, None], members.take(below, mode="clip"), sink)
    exits = loop[any_action(problem.offered & ~inside)]
    children[members[~np.isin(loop[members], exits)]] = sink, -1  # Nothing to choose between.

    # A way out that leads back into its own loop can simply be tried again.
    origin, entered = problem.origins(), root[problem.moves.to]
    moves = Links(
        problem.moves.first,
        np.where(entered == root[origin], origin, entered),
        problem.moves.chance,
    )
    opened = replace(problem, moves=moves, offered=problem.offered & ~inside)
    return Unlooped(opened.with_free_moves(children), root[:-1], inside, children)
