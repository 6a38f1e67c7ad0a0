"""Eligibility traces, kept as a short list so that a step never visits the whole table.

Dropping a faint trace leaves the answer as it is: there, every TD error averages zero.
"""

from typing import NamedTuple

import numpy as np

from rltui.agents.agent import Learner, Step, Tuning, Update
from rltui.agents.schedule import Schedule
from rltui.arrays import Ints, Records
from rltui.compiled import inline

FAINTEST = 1e-6
MOST = 1024

_TRACE = np.dtype([("state", "u4"), ("column", "u4"), ("strength", "f8")])


class Traces(NamedTuple):
    entries: Records  # Oldest first.
    length: Ints


def new_traces() -> Traces:
    return Traces(np.zeros(MOST, _TRACE), np.zeros(1, np.int64))


@inline
def share_error(me: Learner, traces: Traces, step: Step, column: int, update: Update) -> None:
    """e ← γ λ e, and x ← x + α δ e, for the entries before the one that was just updated.

    That one has had the share of a trace of 1. Accumulating, it also keeps its earlier trace.
    """
    length = 0 if step.first else traces.length[0]
    td_error, kept, own = update.target - update.old, 0, 1.0
    for index in range(int(length == MOST), length):
        trace = traces.entries[index]
        state, other = trace["state"], trace["column"]
        strength = trace["strength"] * me.gamma * me.tuning.lambda_
        if strength >= FAINTEST and (state != step.state or other != column):
            me.values[state, other] += me.counters[state, other]["alpha"] * td_error * strength
            _keep(traces, kept, state, other, strength)
            kept += 1
        elif strength >= FAINTEST and me.tuning.accumulates:
            me.values[state, other] += update.alpha * td_error * strength
            own += strength
    _keep(traces, kept, step.state, column, own)
    traces.length[0] = kept + 1


@inline
def _keep(traces: Traces, index: int, state: int, column: int, strength: float) -> None:
    trace = traces.entries[index]
    trace["state"], trace["column"], trace["strength"] = state, column, strength


def strengths(me: Learner) -> dict[int, float]:
    entries = me.memory.traces.entries[: me.memory.traces.length[0]]
    return {state: min(strength, 1.0) for state, _, strength in entries.tolist()}


def caveat(tuning: Tuning, alpha: Schedule) -> str:
    return "accumulating traces diverge if α is too large" * tuning.accumulates
