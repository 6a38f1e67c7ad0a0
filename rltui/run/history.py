"""What was done to one agent's run: its first setup, and each later change or driven move."""

import bisect
import threading
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from rltui.run.sampling import FREE_CHOICE
from rltui.run.setup import Setup


class Event(NamedTuple):
    """A new setup on reaching a step, or an action forced on leaving it."""

    step: int
    setup: Setup  # The one in force afterwards.
    action: int = FREE_CHOICE
    outcome: int = FREE_CHOICE  # Its place among the action's outcomes.

    @property
    def is_change(self) -> bool:
        return self.action == FREE_CHOICE


class Position(NamedTuple):
    """A point in a run. Several lie at one step if something was changed there."""

    step: int
    events: int  # How many are behind it.


class EventList:
    """An immutable list of events. It shares a buffer with the list that it extends, so that
    appending takes constant time."""

    _lock = threading.Lock()

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._buffer = list(events)
        self._length = len(self._buffer)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Event:
        return self._buffer[range(self._length)[index]]

    def __iter__(self) -> Iterator[Event]:
        return islice(self._buffer, self._length)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, EventList) or self._length != other._length:
            return False
        return self._buffer is other._buffer or list(self) == list(other)

    def replace_tail(self, start: int, events: Iterable[Event]) -> "EventList":
        """Return the first `start` events, followed by `events`."""
        result = EventList()
        with self._lock:
            can_share = 0 < start == len(self._buffer)  # The empty default is never extended.
            result._buffer = self._buffer if can_share else self._buffer[:start]
            result._buffer.extend(events)
            result._length = len(result._buffer)
        return result


class History(NamedTuple):
    first: Setup
    events: EventList = EventList()
    step: int = 0  # Where the run stands. After a rewind, events lie ahead of it.

    @property
    def past_count(self) -> int:
        """The number of events that have happened by `step`."""
        return bisect.bisect_right(
            self.events, self.step, key=lambda event: event.step + (not event.is_change)
        )

    @property
    def has_future_events(self) -> bool:
        return self.past_count < len(self.events)

    @property
    def setup(self) -> Setup:
        return self.setup_after(self.past_count)

    @property
    def latest(self) -> Setup:
        """The setup after every change, even those that lie ahead."""
        return self.setup_after(len(self.events))

    def setup_after(self, events: int) -> Setup:
        return self.events[events - 1].setup if events else self.first

    def changed(self, setup: Setup) -> "History":
        """With a new setup from here on. Whatever lay ahead no longer happens."""
        if setup == self.setup:
            return self
        if self.step == 0:
            return History(setup)
        events = self.events.replace_tail(self.past_count, [Event(self.step, setup)])
        return self._replace(events=events)

    def driven(self, actions: list[int], outcome: int = FREE_CHOICE) -> "History":
        setup = self.setup
        moves = (
            Event(step, setup, action, outcome) for step, action in enumerate(actions, self.step)
        )
        events = self.events.replace_tail(self.past_count, moves)
        return History(self.first, events, self.step + len(actions))

    def last_shared_with(self, other: "History") -> Position | None:
        """The last point up to which two histories with the same first setup give the same run."""
        if self.events == other.events:
            return None
        pairs = enumerate(zip(self.events, other.events, strict=False))
        shortest = min(len(self.events), len(other.events))
        count = next((index for index, (ours, theirs) in pairs if ours != theirs), shortest)
        parting = [events[count] for events in (self.events, other.events) if count < len(events)]
        return Position(min(event.step for event in parting), count)
