"""A finite MDP, stored as lists of outcomes."""

import functools
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rltui.arrays import Flags, Floats, Ints
from rltui.compiled import inline
from rltui.mdp.names import Names, a_few

_MANY_ACTIONS = 32


class Outcomes(NamedTuple):
    """Everything that can happen. States that behave alike, as most cells do, share their lists.

    Action a in state s has list i = row[s] + a, whose outcomes are `first[i]` up to `first[i + 1]`.
    Two may share a next state, since each has its own reward. The types are fixed, so that each
    kernel is compiled only once.
    """

    row: Ints  # uint32
    first: Ints  # uint32
    chance: Floats
    shift: Ints  # int32: the next state's number, less this one's.
    reward: Floats
    ended: Flags
    label: Ints  # int8: for whoever built the MDP to explain the outcome by.


class Listed(NamedTuple):
    """Outcomes written out one by one, in order of pair = state × actions + action."""

    pair: Ints
    chance: Floats
    next: Ints
    reward: Floats
    ended: Flags

    def packed(self, states: int, actions: int) -> Outcomes:
        return Outcomes(
            row=np.arange(0, states * actions, actions, dtype=np.uint32),
            first=offsets(np.bincount(self.pair, minlength=states * actions)),
            chance=self.chance,
            shift=(self.next - self.pair // actions).astype(np.int32),
            reward=self.reward,
            ended=self.ended,
            label=np.zeros(len(self.pair), np.int8),
        )


class Expected(NamedTuple):
    """A table's outcomes as the solver reads them, which come cheaply while it is assembled."""

    outcomes: Outcomes  # They hold for no others.
    next: Ints  # uint32, for each outcome. An ending leads one past the last state.
    reward: Floats  # [state, action]
    is_dense: bool  # Whether every list has every state in order, and ends only where they do.


@dataclass(frozen=True, eq=False, repr=False)
class MDP:
    """States and actions are numbered from 0.

    A state offers its first `choices[state]` actions. A state that offers none is never stood in:
    only outcomes that end the episode lead to it.
    """

    actions: int
    choices: Ints  # int32
    outcomes: Outcomes
    gamma: float
    starts: Ints  # uint32; equally likely
    absorbing: Flags  # States that are never left.
    max_steps: int | None = None  # Its own limit on an episode's length, if it has one.
    # The standard deviation of each outcome's reward, which is then a mean. Empty if all are 0.
    noise: Floats = field(default_factory=lambda: np.zeros(0))
    names: Names | None = None  # A map names its own states and actions.
    expected: Expected | None = None

    def __repr__(self) -> str:
        ends, names = np.flatnonzero(self.choices == 0), self.names
        lines = [f"MDP with gamma {self.gamma:g} and {self.size:,} outcomes"]
        if names:
            listed = {"states": names.states, "actions": names.actions}
            for what, states in {"starts": np.unique(self.starts), "ends": ends}.items():
                listed[what] = tuple(names.states[state] for state in states.tolist())
            lines += [
                f"  {what} ({len(each):,}): {a_few(each, len(each))}"
                for what, each in listed.items()
                if each
            ]
        return "\n".join(lines)

    @property
    def states(self) -> int:
        return len(self.choices)

    def offered(self) -> Flags:
        """[state, action]: whether the action can be taken there."""
        return offered_by(self.choices, self.actions)

    @functools.cached_property
    def size(self) -> int:
        """How many outcomes there are, counting shared ones once for each state."""
        row, first = self.outcomes.row, self.outcomes.first
        return int((first[self.actions :].take(row) - first.take(row)).sum())

    def span_of(self, state: int, action: int) -> slice:
        """Where a pair's outcomes are kept."""
        listed, first = int(self.outcomes.row[state]) + action, self.outcomes.first
        return slice(int(first[listed]), int(first[listed + 1]))

    def outcomes_of(self, state: int, action: int) -> Listed:
        _, _, chance, shift, reward, ended, _ = self.outcomes
        span = self.span_of(state, action)
        pair = np.full(len(chance[span]), state * self.actions + action)
        return Listed(pair, chance[span], shift[span] + state, reward[span], ended[span])

    def written_out(self, pairs: Ints) -> tuple[Listed, Ints]:
        """The outcomes of many pairs, and where each is kept."""
        row, first, chance, shift, reward, ended, _ = self.outcomes
        lists = row[pairs // self.actions] + pairs % self.actions
        counts = (first[lists + 1] - first[lists]).astype(np.int64)
        pair = np.repeat(pairs, counts)
        k = np.repeat(first[lists] - (counts.cumsum() - counts), counts) + np.arange(len(pair))
        return Listed(pair, chance[k], shift[k] + pair // self.actions, reward[k], ended[k]), k

    def chances(
        self, state: int, action: int, most: int, going_on: bool = False
    ) -> dict[int, float]:
        """The likeliest next states first, with their chances. `going_on` leaves endings out."""
        totals = dict[int, float]()
        columns = (column[:10_000].tolist() for column in self.outcomes_of(state, action))
        _, chance, after, _, ended = columns
        for share, next_state, is_end in zip(chance, after, ended, strict=True):
            if not (going_on and is_end):
                totals[next_state] = totals.get(next_state, 0) + share
        return dict(sorted(totals.items(), key=lambda item: -round(item[1], 12))[:most])


@inline
def net_reward(total: Any, size: Any) -> Any:
    """At γ = 1 the sign of a reward matters, so terms of this size that cancel must give 0."""
    return total * (np.abs(total) > 1e-15 * size) + 0.0


def offered_by(choices: Ints, actions: int) -> Flags:
    """[..., action]: whether a state with so many choices offers the action."""
    by_count = np.arange(actions) < np.arange(actions + 1)[:, None]
    return by_count.take(choices, axis=0)


def offsets(counts: Ints) -> Ints:
    """Where each of some lists begins, laid end to end, and where the last one ends."""
    first = np.zeros(counts.size + 1, np.uint32)
    np.cumsum(counts.ravel(), dtype=np.uint32, out=first[1:])
    return first


def any_action(allowed: Flags) -> Flags:
    """`allowed.any(axis=-1)`, which NumPy is slow at on such short rows."""
    if allowed.shape[-1] in (2, 4, 8) and allowed.flags.c_contiguous:  # A row is one number.
        return np.asarray(allowed.view(f"u{allowed.shape[-1]}")[..., 0] != 0)
    if allowed.shape[-1] > _MANY_ACTIONS:
        return np.asarray(allowed.any(axis=-1))
    some: Flags = allowed[..., 0].copy()
    for action in range(1, allowed.shape[-1]):
        some |= allowed[..., action]
    return some


def highest(q: Floats, offered: Flags) -> Floats:
    """The highest offered value along the last axis, or -inf."""
    if q.shape[-1] > _MANY_ACTIONS:
        return np.asarray(np.where(offered, q, -np.inf).max(axis=-1))
    by_action = np.moveaxis(np.where(offered, q, -np.inf), -1, 0)
    top: Floats = functools.reduce(np.maximum, by_action)  # `max` is slow on such short rows.
    return top


def greedy(q: Floats, offered: Flags) -> Flags:
    """The offered actions that share the highest value, rounding aside."""
    top = highest(q, offered)[..., None]
    with np.errstate(invalid="ignore"):
        return offered & (q >= top - 1e-12 * np.abs(top))


def uniform(chosen: Flags) -> Floats:
    """The policy that picks evenly among the chosen actions of each state."""
    policy = chosen.astype(float)
    policy /= np.maximum(policy @ np.ones(chosen.shape[1]), 1)[:, None]  # `sum` is slow on rows.
    return policy
