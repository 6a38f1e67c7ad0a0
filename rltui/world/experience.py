"""What is given to an agent: steps in place of ones that it takes, and initial values."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.mdp.model import MDP, Listed
from rltui.mdp.user_tables import FirstValues


@dataclass(frozen=True, eq=False, kw_only=True)
class CombinedFirstValues(FirstValues):
    """Initial values from a file that has V beside Q. For a policy's values, V is not max Q."""

    state_entries: Floats  # [state, 0]

    def state_values(self, mdp: MDP) -> Floats:
        return self.state_entries[:, 0].copy()


class GivenSteps(NamedTuple):
    """An array for each part of a step. The types are fixed, for the compiled loop."""

    state: Ints  # uint32
    action: Ints  # uint32: as the state numbers its own actions.
    reward: Floats
    next: Ints  # uint32: the state itself, if the list only says `end`.
    first: Flags
    ended: Flags
    cut: Flags
    next_action: Ints  # int64: UNDECIDED where the list does not say.
    label: Ints  # int8
    goes_on_after: int = -1  # The number of a last step that is not cut off after all.


@dataclass(frozen=True, eq=False)
class Experience:
    name: str
    text: str
    steps: GivenSteps
    has_actions: bool
    passes: int = 1
    notes: tuple[str, ...] = ()  # Where it disagrees with the world.
    is_file: bool = False
    is_unfinished: bool = False  # It is a trace that stops in the middle of an episode.

    @cached_property
    def for_the_loop(self) -> GivenSteps:
        return self.steps._replace(goes_on_after=self.length - 1 if self.is_unfinished else -1)

    @property
    def short_name(self) -> str:
        return PurePath(self.name).name

    @property
    def rows(self) -> int:
        return len(self.steps.state)

    @property
    def length(self) -> int:
        return self.rows * self.passes

    @cached_property
    def episodes(self) -> Ints:
        """The episode of each row, from 1."""
        return self.steps.first.cumsum()

    def outcomes_seen(self, like: MDP) -> MDP:
        """An MDP of another's shape with just the outcomes in the list, for a model to be sized by.

        Its rewards count as random, so that a model keeps each outcome's mean.
        """
        pair, steps = (
            self.steps.state.astype(np.int64) * like.actions + self.steps.action,
            self.steps,
        )
        _, rows = np.unique((pair * like.states + steps.next) * 2 + steps.ended, return_index=True)
        ones, after = np.ones(len(rows)), steps.next[rows].astype(np.int64)
        listed = Listed(pair[rows], ones, after, ones * np.nan, steps.ended[rows])
        outcomes = listed.packed(like.states, like.actions)
        return replace(like, outcomes=outcomes, noise=ones)
