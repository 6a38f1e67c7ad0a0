"""The outcomes of an MDP that is being read, as one list for each state and action."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rltui.arrays import Flags, Floats, Ints
from rltui.mdp.model import net_reward


class Lists(NamedTuple):
    """In order of state, and then of action. Their outcomes are laid end to end."""

    state: Ints  # [list]
    action: Ints  # [list]
    counts: Ints  # [list]
    chance: Floats
    next: Ints
    reward: Floats
    ended: Flags
    noise: Floats | None = None
    pays_by_list: bool = False  # Whether `reward` has just one entry for each list.

    def for_outcomes(self, by_list: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(by_list, self.counts)

    def reduced(self, how: np.ufunc, by_outcome: NDArray[Any], dtype: type = float) -> NDArray[Any]:
        """For each list, such as its sum. An empty list has 0."""
        begins, filled = self.counts.cumsum() - self.counts, self.counts > 0
        if filled.all():
            return how.reduceat(by_outcome, begins, dtype=dtype)
        results: NDArray[Any] = np.zeros(len(self.counts), dtype)
        results[filled] = how.reduceat(by_outcome, begins[filled], dtype=dtype)
        return results

    def outcome_rewards(self) -> Floats:
        return self.for_outcomes(self.reward) if self.pays_by_list else self.reward

    def mean_rewards(self) -> Floats:
        if self.pays_by_list:
            return self.reward
        terms = self.chance * self.reward
        total = self.reduced(np.add, terms)
        means: Floats = net_reward(total, self.reduced(np.add, np.abs(terms, out=terms)))
        return means

    def only(self, chosen: Flags) -> "Lists":
        """Some of the lists."""
        if chosen.all():
            return self
        state, action, counts = self.state[chosen], self.action[chosen], self.counts[chosen]
        lists = self._keeping(self.for_outcomes(chosen))
        reward = self.reward[chosen] if self.pays_by_list else lists.reward
        return lists._replace(state=state, action=action, counts=counts, reward=reward)

    def with_outcomes(self, chosen: Flags) -> "Lists":
        """Every list, with some of its outcomes."""
        return self._keeping(chosen)._replace(counts=self.reduced(np.add, chosen, int))

    def _keeping(self, chosen: Flags) -> "Lists":
        return self._replace(
            chance=self.chance[chosen],
            next=self.next[chosen],
            reward=self.reward if self.pays_by_list else self.reward[chosen],
            ended=self.ended[chosen],
            noise=None if self.noise is None else self.noise[chosen],
        )
