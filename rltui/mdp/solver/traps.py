"""Sets of states that cannot be left. `allowed` is always [state, action].

Both searches here drop the pairs that fail a test, which makes others fail it, and so on. A map can
peel away a column at a time, so between passes over everything, small traps are cut off locally.
"""

import math

import numpy as np

from rltui.arrays import Flags, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel
from rltui.mdp.model import any_action, offsets
from rltui.mdp.solver import graph
from rltui.mdp.solver.links import Links
from rltui.mdp.solver.problem import Problem

_UNSUSPECTED, _SUSPECTED, _CUT_OFF = range(3)


def end_components(problem: Problem, allowed: Flags) -> tuple[Flags, Ints]:
    """The largest sets of states that allowed pairs can stay in, and get all round.

    Returns the pairs that do so, and for each state a number that only its set shares.
    """
    inside, sets = graph.endless(problem, allowed), np.arange(problem.states)
    while inside.any():
        from scipy.sparse.csgraph import connected_components

        moves = np.repeat(inside.ravel(), np.diff(problem.moves.first))
        origin, after = problem.origins()[moves], problem.moves.to[moves]
        first = offsets(np.bincount(origin, minlength=problem.states))
        matrix = Links(first, after, np.ones(len(after))).matrix(problem.states).copy()
        matrix.sum_duplicates()  # SciPy's search never returns if a link is there twice.
        sets = connected_components(matrix, connection="strong")[1]
        straying = np.flatnonzero(moves)[sets[origin] != sets[after]]
        if not len(straying):
            break
        kept = inside.copy()
        kept.ravel()[problem.moves.rows_of(straying)] = False
        inside = _narrowed(problem, inside, kept)
    return inside, sets


def sure_to_end(problem: Problem, allowed: Flags) -> Flags:
    """The allowed pairs after which some policy reaches an end with probability 1."""
    while True:
        hopeless = graph.steps_to_end(problem, allowed)[:-1] == graph.NEVER
        if not (hopeless & any_action(allowed)).any():
            return allowed
        allowed = _narrowed(problem, allowed, allowed & ~hopeless[:, None])


def _narrowed(problem: Problem, before: Flags, kept: Flags) -> Flags:
    """Some of the `kept` pairs: those that lead into a dead end or a small trap are dropped too."""
    kept = graph.sustainable(problem, kept)
    status = (any_action(before & ~kept) & any_action(kept)).astype(np.uint8)
    suspects, trap = np.empty((2, problem.states + 1), np.uint32)
    count = int(np.count_nonzero(status))
    suspects[:count], seen = np.flatnonzero(status), np.zeros(problem.states + 1, np.int64)
    largest = 16 * math.isqrt(problem.states)
    _cut_off(problem.moves, problem.arrivals, kept, status, suspects, count, trap, seen, largest)
    return graph.sustainable(problem, kept)


@kernel
def _cut_off(
    moves: Links,
    arrivals: Links,
    kept: Flags,
    status: Ints,
    suspects: Ints,
    count: int,
    trap: Ints,
    seen: Ints,
    largest: int,
) -> None:
    """Search from each state that has lost an action, until as much is wasted as a pass costs."""
    (sink, actions), search, wasted = kept.shape, 0, 0
    while count and wasted < sink:
        count, search = count - 1, search + 1
        trap[0] = suspects[count]
        if status[trap[0]] == _CUT_OFF:
            continue
        status[trap[0]] = _UNSUSPECTED
        size = _explore(moves, kept, trap, seen, search, largest)
        if size > largest or seen[sink] == search:
            wasted += size
            continue
        for state in trap[:size]:
            status[state] = _CUT_OFF
            for k in range(arrivals.first[state], arrivals.first[state + 1]):
                before, action = divmod(arrivals.to[k], actions)
                if kept[before, action] and seen[before] != search:
                    kept[before, action] = False
                    if status[before] == _UNSUSPECTED:
                        status[before], suspects[count] = _SUSPECTED, before
                        count += 1


@inline
def _explore(moves: Links, kept: Flags, found: Ints, seen: Ints, search: int, most: int) -> int:
    """Add all that `found[0]` leads to, stopping at the sink or past `most`. Returns how many."""
    (sink, actions), done, size = kept.shape, 0, 1
    seen[found[0]] = search
    while done < size <= most and seen[sink] != search:
        for action in range(actions):
            if kept[found[done], action]:
                pair = found[done] * actions + action
                for after in moves.to[moves.first[pair] : moves.first[pair + 1]]:
                    if seen[after] != search:
                        seen[after], found[size] = search, after
                        size += 1
        done += 1
    return size
