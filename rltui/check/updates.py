"""Pair each change of a table entry in a trace with the transitions that should have caused it."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rltui.arrays import Floats
from rltui.check.methods import Method
from rltui.check.records import Entry, Trace, Transition

Row = Sequence[float]


class TableSnapshot(NamedTuple):
    """A table at one time. NaN stands for an entry whose value has not been observed."""

    initial: Floats
    changed_rows: dict[int, Row]

    def get_row(self, state: int) -> Row:
        row: Row = self.changed_rows.get(state) or self.initial[state].tolist()
        return row

    def with_changes(self, changes: dict[Entry, float]) -> "TableSnapshot":
        if not changes:
            return self
        table = TableSnapshot(self.initial, dict(self.changed_rows))
        for (state, action), value in changes.items():
            row = list(table.get_row(state))
            row[action] = value
            table.changed_rows[state] = row
        return table


class Visit(NamedTuple):
    """A transition, with all else that its target can depend on."""

    transition: Transition
    gamma: float
    table: TableSnapshot  # Before the update.
    next_row: Row
    episode: Sequence[Transition] = ()  # For Monte Carlo: the whole episode,
    step: int = 0  # and the index of `transition` in it.


class Update(NamedTuple):
    """The net change of one entry, over one step or, for Monte Carlo, over one episode."""

    entry: Entry
    old: float
    new: float
    visits: list[Visit]
    number: int  # Counts the updates for this state and action in the trace, from 1.
    history: Hashable  # It is equal for updates that must have the same step size.
    ends_episode: bool
    is_optional: bool  # The agent may skip it.
    magnitude: float  # Of the largest operand, for rounding errors in the target.
    resolution: float  # The rounding error in `new`.


class StrayChange(NamedTuple):
    """A change to an entry that no transition accounts for, or to a value that is not finite."""

    transition: Transition
    entry: Entry
    old: float
    new: float
    changes: dict[Entry, float]


class Alignment(NamedTuple):
    updates: list[list[Update]]  # For each trace.
    stray_changes: list[StrayChange]


def align_traces(traces: Sequence[Trace], method: Method, is_delayed: bool = False) -> Alignment:
    """With `is_delayed`, an update is expected one record late, when the next action is known."""
    alignment = Alignment([], [])
    for trace in traces:
        aligner = _Aligner(trace, method, alignment.stray_changes)
        updates = (
            aligner.align_returns() if method.uses_returns else aligner.align_steps(is_delayed)
        )
        alignment.updates.append(list(updates))
    return alignment


class _Aligner:
    def __init__(self, trace: Trace, method: Method, stray_changes: list[StrayChange]) -> None:
        self._trace, self._predicts, self._stray_changes = trace, method.predicts, stray_changes
        self._table = TableSnapshot(trace.initial_table, {})
        self._seen_states: set[int] = set()
        self._update_counts = Counter[Entry]()
        self._max_value = 0.0
        self._precision = _detect_precision(trace)

    def align_steps(self, is_delayed: bool) -> Iterator[Update]:
        history = hash((self._trace.seed, self._trace.gamma))
        pending: list[tuple[Transition, int]] = []
        for index, (transition, changes) in enumerate(self._trace.records):
            due, pending = [*pending, (transition, history)], []
            if is_delayed and not transition.ends_episode:
                pending.append(due.pop())
            history = hash((history, transition))
            entries = [self._get_entry(each) for each, _ in due]
            before = self._apply_changes(transition, changes, entries)

            for entry in dict.fromkeys(entries):
                visits = [
                    Visit(each, self._trace.gamma, before, before.get_row(each.next_state))
                    for each, _ in due
                    if self._get_entry(each) == entry
                ]
                key = due[entries.index(entry)][1], entry, index
                last = visits[-1].transition
                is_optional = last.truncated and (is_delayed or last.next_action is None)
                update = self._build_update(entry, visits, key, transition, is_optional)
                # The next action may be sampled after the other update in the same record.
                if update and not (is_optional and len(due) > 1 and entry == entries[-1]):
                    yield update

    def align_returns(self) -> Iterator[Update]:
        """Truncated episodes are skipped: an agent may drop them, or learn from them in any way."""
        history = hash((self._trace.seed, self._trace.gamma))
        start_values: dict[Entry, float] = {}  # Before each entry's first visit in the episode.
        episode: list[Transition] = []
        indices: dict[Entry, list[int]] = {}
        truncated_entries: list[Entry] = []  # They may be updated as the next episode starts.
        for transition, changes in self._trace.records:
            entry = self._get_entry(transition)
            indices.setdefault(entry, []).append(len(episode))
            episode.append(transition)
            before = self._apply_changes(transition, changes, [*indices, *truncated_entries])
            table = self._table if entry in truncated_entries else before
            start_values.setdefault(entry, table.get_row(entry[0])[entry[1]])
            if transition.terminated:
                before = before.with_changes(start_values)
                key = history, tuple((each.state, each.action) for each in episode)
                for entry in (each for each in indices if each not in truncated_entries):
                    visits = [
                        Visit(
                            episode[index],
                            self._trace.gamma,
                            before,
                            before.get_row(episode[index].next_state),
                            episode,
                            index,
                        )
                        for index in indices[entry]
                    ]
                    if update := self._build_update(entry, visits, (key, entry), transition):
                        yield update
            truncated_entries = list(indices) if transition.truncated else []
            if transition.ends_episode:
                history = hash((history, *episode))
                episode, indices, start_values = [], {}, {}

    def _get_entry(self, transition: Transition) -> Entry:
        return transition.state, 0 if self._predicts else transition.action

    def _apply_changes(
        self, transition: Transition, changes: dict[Entry, float], expected: Sequence[Entry]
    ) -> TableSnapshot:
        """Advance the table. Return it as it was, with the initial values that are now known."""
        new_states = {transition.state, transition.next_state} - self._seen_states
        self._seen_states |= new_states
        enters_terminal = transition.terminated and transition.next_state != transition.state
        terminal_state = transition.next_state if enters_terminal else None
        revealed = {}
        for entry, value in changes.items():
            state, action = entry
            is_finite = math.isfinite(value)
            if entry in expected and is_finite:
                continue
            old = self._table.get_row(state)[action]
            if is_finite and math.isnan(old):
                revealed[entry] = value
            elif is_finite and state in new_states:  # The row is initialized on first use.
                revealed[entry] = value
                revealed |= {each: math.nan for each in expected if each[0] == state}
            elif value != 0 or state != terminal_state:  # A terminal state's row may be set to 0.
                self._stray_changes.append(StrayChange(transition, entry, old, value, changes))
        before = self._table.with_changes(revealed)
        self._table = self._table.with_changes(changes)
        return before

    def _build_update(
        self,
        entry: Entry,
        visits: list[Visit],
        history: Hashable,
        transition: Transition,
        is_optional: bool = False,
    ) -> Update | None:
        """Return None if the update depends on a value that has not been observed."""
        state, action = entry
        pair = state, visits[0].transition.action
        self._update_counts[pair] += 1
        old, new = visits[0].table.get_row(state)[action], self._table.get_row(state)[action]
        if math.isnan(new) and self._update_counts[pair] > 1:  # It was never written.
            old = new = 0.0
        if not math.isfinite(old + new):
            return None
        magnitude = self._max_value = max(self._max_value, abs(old), abs(new))
        for visit in visits:
            if visit.episode:
                operands: Row = [each.reward for each in visit.episode]
            elif visit.transition.terminated:
                operands = [visit.transition.reward]
            else:
                operands = [visit.transition.reward, *visit.next_row]
            if math.isnan(sum(operands)):
                return None
            magnitude = max(magnitude, max(operands), -min(operands))
        return Update(
            entry,
            old,
            new,
            visits,
            self._update_counts[pair],
            history,
            transition.ends_episode,
            is_optional,
            magnitude,
            4 * len(visits) * self._precision * self._max_value,
        )


def _detect_precision(trace: Trace) -> float:
    """Return the machine epsilon of the table, which may be float32 behind a float64 copy."""
    values = np.array([value for _, changes in trace.records for value in changes.values()])
    with np.errstate(over="ignore"):
        is_float32 = np.array_equal(values.astype(np.float32), values)
    return 2.0**-23 if is_float32 else 2.0**-52
