"""Prioritised sweeping: plan first where Q is most out of date. Sutton & Barto, section 8.4.

    Q(s,a) ← Σ P̂(s′|s,a) [R̂ + γ max Q(s′,·)]

The updates are expected ones, so it needs no step size and is right on slippery worlds too.
"""

import math
from typing import NamedTuple

import numpy as np

from rltui.agents.agent import UNDECIDED, Agent, Change, Goal, Learner, Step, Update, Working
from rltui.agents.counts import PAIRS, Model, adapted, expected_target, new_model, remember
from rltui.agents.parts import best_value, epsilon_greedy, record_update
from rltui.agents.priorities import Queue, new_queue, pop, push, urgent_queue
from rltui.arrays import Ints
from rltui.compiled import inline
from rltui.mdp.model import MDP
from rltui.primitives import signed

THRESHOLD = 1e-7  # θ, as a share of the entry, so that the size of the rewards does not matter.
_SHOWN = 256


class Memory(NamedTuple):
    model: Model
    queue: Queue  # Of pairs.
    swept: Ints  # How many planning updates the last step made, and then their states.


@inline
def learn(me: Learner, step: Step) -> Update:
    model, queue, swept = me.memory
    pair, old = step.state * me.values.shape[1] + step.action, me.values[step.state, step.action]
    remember(model, pair, step)
    weight = 1 / model.tries[pair]
    n = record_update(me.counters, step.state, step.action, weight)
    new, swept[0] = update_pair(me, pair), 0
    while queue.heap[0] and swept[0] < me.tuning.planning:
        pair = pop(queue)
        update_pair(me, pair)
        swept[1 + swept[0] % _SHOWN] = pair // me.values.shape[1]
        swept[0] += 1
    return Update(n, weight, old, math.nan, new, new, UNDECIDED)


@inline
def update_pair(me: Learner, pair: int) -> float:
    """Then queue each pair that leads to its state, by how far that is from its own target."""
    model, queue, _ = me.memory
    state, action = divmod(pair, me.values.shape[1])
    best = best_value(me.values, state, me.choices[state])
    new = me.values[state, action] = expected_target(me, model, pair)
    if best_value(me.values, state, me.choices[state]) == best:  # No other target has moved.
        return new
    index = model.by_next[state]
    while index:
        before = signed(model.sightings[index]["pair"])
        value = float(me.values.flat[before])
        priority = abs(expected_target(me, model, before) - value)
        if priority > THRESHOLD * abs(value):
            push(queue, before, priority)
        index = model.sightings[index]["same_next"]
    return new


def new_memory(me: Learner, mdp: MDP) -> Memory:
    return Memory(new_model(mdp), new_queue(me.values.size), np.zeros(1 + _SHOWN, np.int64))


def adapt(me: Learner, change: Change) -> Memory:
    """A new γ or new rewards may have moved any target."""
    model, queue, swept = me.memory
    if change.announced:
        queue = urgent_queue(me.values.size, model.tried[: model.used[PAIRS]])
    return Memory(adapted(model, change), queue, swept)


AGENT = Agent(
    label="Sweeping",
    about="Prioritised sweeping: plans on its model first where Q is most out of date.",
    goal=Goal.OPTIMAL,
    target="Σ P̂ (R̂ + γ max Q)",
    rule="Q ← target",
    second_rule="largest |target − Q| first",
    working=Working.COUNTS,
    options=("epsilon", "planning"),
    choose=epsilon_greedy,
    learn=learn,
    new_memory=new_memory,
    adapt=adapt,
    model=lambda me: me.memory.model,
    touched=lambda me: dict.fromkeys(me.memory.swept[1:][: me.memory.swept[0]].tolist(), 1.0),
)
