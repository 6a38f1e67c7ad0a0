"""What an agent was observed to do, as plain data. A producer writes it, and the judge reads it."""

from typing import NamedTuple

from rltui.arrays import Floats

Entry = tuple[int, int]  # (state, action). A table of state values has the one action 0.


class Transition(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool = False
    truncated: bool = False
    next_action: int | None = None  # The action for `next_state`, if one was chosen.

    @property
    def ends_episode(self) -> bool:
        return self.terminated or self.truncated


class Record(NamedTuple):
    transition: Transition
    changes: dict[Entry, float]  # The new value of each entry changed since the previous record.


class Trace(NamedTuple):
    """The records of one agent, from its construction on."""

    seed: int  # Traces with equal seeds come from instances with equal random numbers.
    gamma: float
    initial_table: Floats  # [state, action]. NaN stands for an entry that a dict does not have yet.
    records: list[Record]
