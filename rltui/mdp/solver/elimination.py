"""The elimination of Grassmann, Taksar and Heyman, for episodes too long for LU.

States are taken out one at a time: what led to a state now leads to where it does. The chance of
leaving a state is summed from its parts, so nothing is ever subtracted, and no digits are lost.
"""

from typing import Any, NamedTuple

import numpy as np

from rltui.arrays import Floats, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel
from rltui.mdp.refusals import TooLongError
from rltui.mdp.solver.links import Links
from rltui.mdp.solver.wide import add, carry, difference
from rltui.primitives import signed

_MOST_LINKS, _MOST_WORK = 40_000_000, 10_000_000_000
# The diagonal dominates, so there is no need to pivot, and the fill stays low.
SUPERLU = {
    "permc_spec": "MMD_AT_PLUS_A",
    "diag_pivot_thresh": 0,
    "relax": 1,
    "panel_size": 4,
    "options": {"SymmetricMode": True},
}


class Transitions(NamedTuple):
    """A Markov chain's chances of moving between different states, and each state's of ending."""

    row: Ints
    column: Ints
    chance: Floats
    ends: Floats

    def system(self, diagonal: Floats) -> Any:
        """The diagonal less the chances, as SuperLU takes it."""
        from scipy.sparse import csc_array

        states = np.arange(len(diagonal), dtype=np.int32)
        places = np.append(self.row, states), np.append(self.column, states)
        return csc_array((np.append(-self.chance, diagonal), places), (len(states),) * 2)


class _Factors(NamedTuple):
    """Row i is what happens from state i until it first reaches a later state, or the end."""

    earlier: Links  # The chance of passing through each earlier state.
    later: Links  # Where it then is. The heaviest link comes first.
    leaves: Floats  # The chance of getting there without first coming back.


class Elimination:
    def __init__(self, transitions: Transitions) -> None:
        from scipy.sparse import csr_array

        row, column, chance, ends = transitions
        size, self._place = len(ends), _sparing_places(transitions)
        row = np.append(self._place[row], self._place)
        column = np.append(self._place[column], np.full(size, size))  # The end comes last.
        chain = Links.of(csr_array((np.append(chance, ends), (row, column))))
        room = min((size + 1) * min(size + 1, 1000), _MOST_LINKS)  # Unwritten, it takes no memory.
        self._factors = _Factors(Links.empty(size, room), Links.empty(size, room), np.empty(size))
        chances, heap = np.zeros(size + 1), np.empty(size + 2, np.uint32)
        if not _eliminate(chain, self._factors, chances, heap):
            raise TooLongError

    def solve(self, rewards: Floats, units: Floats) -> Floats:
        """The limbs of each state's value."""
        ordered, limbs = np.empty(len(rewards)), np.zeros((len(rewards) + 1, len(units) + 1))
        ordered[self._place] = rewards
        _substitute(self._factors, ordered, limbs, units)
        return limbs[self._place]


def _sparing_places(transitions: Transitions) -> Ints:
    """Each state's place in an order that makes few new links: SuperLU's minimum degree."""
    from scipy.sparse.linalg import spilu

    pattern = transitions.system(np.full(len(transitions.ends), 2.0))
    places: Ints = spilu(pattern, drop_tol=1, fill_factor=1, **SUPERLU).perm_c
    return places


@kernel
def _eliminate(chain: Links, factors: _Factors, chances: Floats, heap: Ints) -> bool:
    """Returns whether there was room and time. The heap holds the states that have a chance."""
    earlier, later, leaves = factors
    below = above = work = 0
    for state in range(len(leaves)):
        if work > _MOST_WORK or max(below, above) + len(chances) > len(later.to):
            return False
        size = _spread(chain, state, 1.0, chances, heap, 0)
        begin, total = above, 0.0
        while size:
            other, size = _pop(heap, size), size - 1
            chance, chances[other] = chances[other], 0
            if other < state:
                earlier.to[below], earlier.chance[below] = other, chance
                size = _spread(later, other, chance, chances, heap, size)
                below += 1
                work += signed(later.first[other + 1] - later.first[other])
            elif other > state:
                place = above
                if above > begin and chance > later.chance[begin]:
                    later.to[above], later.chance[above] = later.to[begin], later.chance[begin]
                    place = begin
                later.to[place], later.chance[place] = other, chance
                above, total = above + 1, total + chance
        if total == 0:
            return False
        for k in range(begin, above):
            later.chance[k] /= total
        earlier.first[state + 1], later.first[state + 1], leaves[state] = below, above, total
    return True


@inline
def _spread(links: Links, row: int, share: float, chances: Floats, heap: Ints, size: int) -> int:
    for k in range(links.first[row], links.first[row + 1]):
        to, more = links.to[k], share * links.chance[k]
        if chances[to] == 0 and more > 0:
            place = size = size + 1
            while place > 1 and heap[place >> 1] > to:
                heap[place], place = heap[place >> 1], place >> 1
            heap[place] = to
        chances[to] += more
    return size


@inline
def _pop(heap: Ints, size: int) -> int:
    lowest: int = heap[1]
    last, place = heap[size], 1
    while 2 * place < size:
        child = 2 * place + (heap[2 * place + 1] < heap[2 * place])
        if heap[child] >= last:
            break
        heap[place], place = heap[child], child
    heap[place] = last
    return lowest


@kernel
def _substitute(factors: _Factors, rewards: Floats, limbs: Floats, units: Floats) -> None:
    earlier, later, leaves = factors
    for state in range(len(leaves)):
        total = rewards[state]
        for k in range(earlier.first[state], earlier.first[state + 1]):
            total += earlier.chance[k] * rewards[earlier.to[k]]
        rewards[state] = total / leaves[state]
    for state in range(len(leaves) - 1, -1, -1):
        # A value is found as a step from the likeliest next one, so that close ones stay apart.
        likeliest, step = later.to[later.first[state]], rewards[state]
        for k in range(later.first[state] + 1, later.first[state + 1]):
            step += later.chance[k] * difference(limbs, later.to[k], likeliest)
        for limb in range(limbs.shape[1]):
            limbs[state, limb] = limbs[likeliest, limb]
        add(limbs[state], units, step)
        carry(limbs[state], units)
