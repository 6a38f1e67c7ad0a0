"""Model-based learning: count what happens, then plan as if the counts were the truth.

    Q(s,a) = Σ P̂(s′|s,a) [R̂ + γ max Q(s′,·)]

It acts on a plan that is mended after each step, by passing changes backwards within a budget.
What it reports is the exact solution of its model.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rltui.agents.agent import UNDECIDED, Agent, Change, Goal, Learner, Step, Update, Working
from rltui.agents.counts import Model, adapted, estimated_mdp, expected_target, new_model, remember
from rltui.agents.parts import best_value, epsilon_greedy, record_update
from rltui.arrays import Flags, Floats, Ints
from rltui.compiled import inline
from rltui.errors import InputError
from rltui.mdp.exact import solve
from rltui.mdp.model import MDP

# Backups not spent are saved up, so that a discovery can be followed through at once.
BACKUPS_A_STEP, MOST_SAVED = 6, 100_000
_HEAD, _LENGTH, _SAVED = range(3)


class Memory(NamedTuple):
    model: Model
    queue: Ints  # A ring of the states whose value has moved.
    queued: Flags
    marks: Ints


@inline
def learn(me: Learner, step: Step) -> Update:
    model, queue, queued, marks = me.memory
    pair = step.state * me.values.shape[1] + step.action
    remember(model, pair, step)
    old, weight = me.values[step.state, step.action], 1 / model.tries[pair]
    n = record_update(me.counters, step.state, step.action, weight)
    target = update_pair(me, pair)

    marks[_SAVED] = min(marks[_SAVED] + BACKUPS_A_STEP, MOST_SAVED)
    while marks[_LENGTH] and marks[_SAVED] > 0:
        state = queue[marks[_HEAD]]
        marks[_HEAD], marks[_LENGTH] = (marks[_HEAD] + 1) % len(queue), marks[_LENGTH] - 1
        queued[state], index = False, model.by_next[state]
        while index:
            update_pair(me, np.int64(model.sightings[index]["pair"]))
            index = model.sightings[index]["same_next"]
            marks[_SAVED] -= 1
    return Update(n, weight, old, math.nan, target, me.values[step.state, step.action], UNDECIDED)


@inline
def update_pair(me: Learner, pair: Any) -> float:
    model, queue, queued, marks = me.memory
    state, action = divmod(pair, me.values.shape[1])
    before = best_value(me.values, state, me.choices[state])
    q = me.values[state, action] = expected_target(me, model, pair)
    moved = abs(best_value(me.values, state, me.choices[state]) - before) > 1e-7 * abs(before)
    if moved and not queued[state]:
        queue[(marks[_HEAD] + marks[_LENGTH]) % len(queue)] = state
        queued[state], marks[_LENGTH] = True, marks[_LENGTH] + 1
    return q


def plan(me: Learner) -> Floats:
    """Solve the model exactly. At γ = 1 a young model may have no finite answer yet."""
    try:
        q = solve(estimated_mdp(me.memory.model, me)).q
    except InputError:
        return me.values
    return np.where(np.isfinite(q), q, me.values)


def new_memory(learner: Learner, mdp: MDP) -> Memory:
    queue, queued = np.zeros(mdp.states, np.int64), np.zeros(mdp.states, bool)
    return Memory(new_model(mdp), queue, queued, np.array([0, 0, MOST_SAVED]))


def replan(me: Learner, change: Change) -> Memory:
    memory: Memory = me.memory._replace(model=adapted(me.memory.model, change))
    if change.announced:
        me.values[:] = plan(me._replace(memory=memory))
    return memory


AGENT = Agent(
    label="Model-based",
    about="Counts what happens into a model P̂, and plans on that.",
    goal=Goal.OPTIMAL,
    target="Σ P̂ (R̂ + γ max Q)",
    rule="Q ← target, then replan",
    working=Working.COUNTS,
    options=("epsilon",),
    choose=epsilon_greedy,
    learn=learn,
    new_memory=new_memory,
    adapt=replan,
    conclude=plan,
    model=lambda me: me.memory.model,
)
