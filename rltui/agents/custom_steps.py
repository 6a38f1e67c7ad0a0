"""The compiled side of a user's agent: all of a step that needs no Python.

To their code every state offers every action. Where it has fewer, its own are repeated in turn.
"""

import math
from typing import NamedTuple

import numpy as np

from rltui.agents.agent import UNDECIDED, Learner, Step, Update
from rltui.agents.parts import epsilon_greedy, follow_policy
from rltui.arrays import Records
from rltui.compiled import inline
from rltui.primitives import PythonObject, call_method, signed

# An action as they numbered it, and the step and state that it is for.
CHOICE = np.dtype([("action", "i8"), ("step", "i8"), ("state", "i8")])
_LATEST, _PROMISED = range(2)


class Memory(NamedTuple):
    theirs: PythonObject  # A `custom.Instance`.
    chosen: Records  # The latest choice, and the one that they were told comes next.
    actions: int
    predicts: bool
    chooses: bool
    wants_next_action: bool


def no_choices() -> Records:
    return np.full(2, -1, CHOICE)


@inline
def choose(me: Learner, state: int, number: int, first: bool) -> int:
    promised = me.memory.chosen[_PROMISED]
    is_kept = not first and promised["step"] == number and promised["state"] == state
    action: int = promised["action"] if is_kept else _pick(me, state, number, first)
    _note(me.memory.chosen[_LATEST], action, number, state)
    return action % signed(me.choices[state])


@inline
def learn(me: Learner, step: Step) -> Update:
    memory, choices = me.memory, me.choices[step.state]
    latest, next_action = memory.chosen[_LATEST], UNDECIDED
    was_chosen = latest["step"] == step.number
    action = latest["action"] if was_chosen and choices < memory.actions else signed(step.action)
    if memory.wants_next_action and not step.ended and me.choices[step.next]:
        next_action = signed(step.next_action)
        if next_action == UNDECIDED:
            next_action = _pick(me, step.next, step.number + 1, False)

    usual = step.state, action, step.reward, step.next, step.ended
    rest = next_action, step.first, step.cut, step.number, choices, was_chosen
    old, new = call_method(memory.theirs, "update", (*usual, *rest), (0.0, 0.0))

    if next_action != UNDECIDED:
        _note(memory.chosen[_PROMISED], next_action, step.number + 1, step.next)
    counter = me.counters[step.state, 0 if memory.predicts else signed(step.action)]
    counter["n"] += 1
    return Update(counter["n"], math.nan, old, math.nan, math.nan, new, UNDECIDED)


@inline
def refresh(me: Learner) -> None:
    call_method(me.memory.theirs, "copy_table", (me.values, me.choices), None)


@inline
def _pick(me: Learner, state: int, number: int, first: bool) -> int:
    memory, choices = me.memory, signed(me.choices[state])
    if memory.predicts:
        return signed(follow_policy(me, state, number, first))
    if memory.chooses:
        return call_method(memory.theirs, "choose", (state,), 0)
    if choices == 1:
        return signed(me.visits[state] % memory.actions)
    call_method(memory.theirs, "copy_row", (me.values, state), None)
    action = signed(epsilon_greedy(me, state, number, first))
    # In turn, in case they keep tables that we cannot see.
    repeats = len(range(action, memory.actions, choices))
    return signed(action + choices * (me.counters[state, action]["n"] % repeats))


@inline
def _note(choice: Records, action: int, number: int, state: int) -> None:
    choice["action"], choice["step"], choice["state"] = action, number, state
