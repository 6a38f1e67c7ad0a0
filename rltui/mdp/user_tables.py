"""Tables that a user gives: a policy that never changes, and first values."""

from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.mdp.model import MDP, highest, uniform


@dataclass(frozen=True, eq=False)
class UserTable:
    name: str
    entries: Floats | Flags  # [state, action], or [state, 0] for state values.
    is_file: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def short_name(self) -> str:
        """Without the folders of its file."""
        return PurePath(self.name).name


class FirstValues(UserTable):
    def state_values(self, mdp: MDP) -> Floats:
        return np.nan_to_num(highest(self.entries * 1.0, mdp.offered()), neginf=0)


class FixedPolicy(UserTable):
    def chances(self, mdp: MDP) -> Floats:
        """Where it says nothing, as on a cell that was a wall until now, it acts at random."""
        offered = mdp.offered()
        weights = self.entries * offered
        total = weights.sum(axis=1, keepdims=True)
        return np.where(total > 0, weights / np.where(total > 0, total, 1), uniform(offered))
