"""What an MDP's states and actions are called, and which actions each state offers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from rltui.arrays import Ints
from rltui.errors import printable

NOT_OFFERED = -1


@dataclass(frozen=True, eq=False)
class Names:
    """The solver and the agents number a state's actions from 0, whichever ones it offers. That
    number is called a choice here, and an action is a place in `actions`."""

    states: tuple[str, ...]
    actions: tuple[str, ...]
    offers: Ints  # [state, choice]: the action. They rise, and then come NOT_OFFERED.

    def choices_of(self, states: Ints, actions: Ints) -> Ints:
        """For each state and action, its choice or NOT_OFFERED."""
        pairs, choices = self._pairs
        wanted = np.asarray(states, np.int64) * len(self.actions) + actions
        found = np.minimum(np.searchsorted(pairs, wanted), len(pairs) - 1)
        return np.where(pairs[found] == wanted, choices[found], NOT_OFFERED)

    def are_like(self, other: "Names") -> bool:
        is_named_alike = (self.states, self.actions) == (other.states, other.actions)
        return is_named_alike and np.array_equal(self.offers, other.offers)

    @cached_property
    def _pairs(self) -> tuple[Ints, Ints]:
        states, choices = np.nonzero(self.offers != NOT_OFFERED)
        return states * len(self.actions) + self.offers[states, choices], choices


def numbered(count: int) -> tuple[str, ...]:
    return tuple(map(repr, range(count)))  # It is quicker than `str`.


def a_few(names: Iterable[str], count: int, most: int = 8) -> str:
    """The first of so many names, for a sentence."""
    shown = ", ".join(printable(name[:40]) for name in islice(names, most))
    return shown if count <= most else f"{shown} and {count - most:,} more"
