"""Make an MDP from rows of outcomes, however they were given."""

from typing import NamedTuple

import numpy as np

from rltui import checks
from rltui.arrays import Flags, Floats, Ints
from rltui.errors import InputError, quoted
from rltui.mdp.lists import Lists
from rltui.mdp.model import MDP, Expected, Outcomes, offered_by, offsets
from rltui.mdp.names import NOT_OFFERED, Names

MOST_ENTRIES = 30_000_000  # States, times the most actions that any one offers.


class Rows(NamedTuple):
    """In any order. A state offers the actions that it has rows for, even rows of chance 0."""

    state: Ints
    action: Ints
    chance: Floats
    next: Ints
    reward: Floats
    ended: Flags
    noise: Floats | None = None

    def only(self, chosen: Ints | Flags) -> "Rows":
        return Rows(*(part if part is None else part[chosen] for part in self))  # type: ignore[arg-type]

    def joined(self, other: "Rows") -> "Rows":
        """Both have noise, or neither."""
        parts = zip(self, other, strict=True)
        return Rows(*(None if each[0] is None else np.concatenate(each) for each in parts))  # type: ignore[arg-type]

    def grouped(self) -> Lists:
        key = self.state.astype(np.int64) * (int(self.action.max(initial=0)) + 1) + self.action
        if (key[1:] < key[:-1]).any():
            return self.only(np.argsort(key, kind="stable")).grouped()
        begins = np.flatnonzero(np.diff(key, prepend=-1))
        counts = np.diff(begins, append=len(key))
        return Lists(self.state[begins], self.action[begins], counts, *self[2:])


class ChancesError(InputError):
    def __init__(self, state: int, action: int, total: float, pair: str) -> None:
        super().__init__(
            f"the chances for {pair} must be at least 0 and sum to 1; they sum to {total:.7g}"
        )
        self.state, self.action, self.total = state, action, total


def assemble(
    given: Rows | Lists,
    states: tuple[str, ...],
    actions: tuple[str, ...],
    gamma: float,
    starts: Ints,
) -> MDP:
    lists = _normalised(given.grouped() if isinstance(given, Rows) else given, states, actions)
    choices = np.bincount(lists.state, minlength=len(states))
    most = _checked_width(choices, states)
    offered = offered_by(choices, most)
    offers = np.full(offered.shape, NOT_OFFERED, np.int32)
    counts, rewards = np.zeros(offered.shape, np.uint32), np.zeros(offered.shape)
    offers[offered], counts[offered] = lists.action, lists.counts

    if not max(lists.reward.max(initial=0), -lists.reward.min(initial=0)) <= checks.LARGEST:
        raise InputError(f"every reward must be finite, and at most {checks.LARGEST:g} in size")
    lists = lists._replace(reward=lists.reward + 0.0)
    rewards[offered] = lists.mean_rewards()
    after, ended = lists.next.astype(np.int32, copy=False), lists.ended
    if not choices.all():
        ended = ended | (choices == 0)[after]
    shift = lists.for_outcomes(lists.state.astype(np.int32))
    np.subtract(after, shift, out=shift)
    outcomes = Outcomes(
        row=np.arange(0, offered.size, most, dtype=np.uint32),
        first=offsets(counts),
        chance=lists.chance,
        shift=shift,
        reward=lists.outcome_rewards(),
        ended=ended,
        label=np.zeros(len(shift), np.int8),
    )
    absorbing = choices > 0
    begins = outcomes.first[outcomes.row[absorbing]].astype(int)
    absorbing[absorbing] = ~np.logical_or.reduceat(ended | (shift != 0), begins)
    after = np.where(ended, np.int32(len(states)), after) if ended.any() else after
    return MDP(
        actions=most,
        choices=choices.astype(np.int32),
        outcomes=outcomes,
        gamma=checks.chance("gamma", gamma),
        starts=starts.astype(np.uint32),
        absorbing=absorbing,
        noise=np.zeros(0) if lists.noise is None else np.ascontiguousarray(lists.noise),
        names=Names(states, actions, offers),
        expected=Expected(outcomes, after.view(np.uint32), rewards, _is_dense(lists, len(states))),
    )


def _normalised(lists: Lists, states: tuple[str, ...], actions: tuple[str, ...]) -> Lists:
    """With chances that sum to 1 as nearly as they can, and none of 0."""
    totals, least = lists.reduced(np.add, lists.chance), lists.chance.min(initial=1)
    is_right = np.abs(totals - 1) < 1.001e-6
    if not least >= 0:
        is_right &= lists.reduced(np.minimum, lists.chance) >= 0
    if not is_right.all():
        wrong = is_right.argmin()
        state, action = int(lists.state[wrong]), int(lists.action[wrong])
        pair = f"state {_named(states[state])}, action {_named(actions[action])}"
        raise ChancesError(state, action, float(totals[wrong]), pair)
    divisors = lists.for_outcomes(totals)
    lists = lists._replace(chance=np.divide(lists.chance, divisors, out=divisors))
    return lists if least else lists.with_outcomes(lists.chance > 0)


def _is_dense(lists: Lists, states: int) -> bool:
    if (lists.counts != states).any() or lists.ended.any():
        return False
    return bool((lists.next.reshape(-1, states) == np.arange(states, dtype=np.int32)).all())


def _named(name: str) -> str:
    return name if name.isdigit() else quoted(name)


def _checked_width(choices: Ints, states: tuple[str, ...]) -> int:
    """Tables of values have a column for each action of the state that has the most."""
    most = int(choices.max())
    if len(states) * most > MOST_ENTRIES or most * most > MOST_ENTRIES:
        raise InputError(
            f"state {_named(states[choices.argmax()])} has {most:,} actions, and there are "
            f"{len(states):,} states; that number of actions, times itself or times the states, "
            f"may be at most {MOST_ENTRIES:,}"
        )
    return most
