"""Double Q-learning: one table picks a′ and the other values it. Sutton & Barto, section 6.7.

A coin decides which table learns. The agent acts on their mean. Each has its own counters, and
those of the one that learned last are shown.
"""

from typing import NamedTuple

import numpy as np

from rltui.agents.agent import COUNTER, UNDECIDED, Agent, Goal, Learner, Step, Update
from rltui.agents.luck import THINKING, draw
from rltui.agents.parts import best_action, epsilon_greedy, record_update, step_size
from rltui.arrays import Floats, Records
from rltui.compiled import inline
from rltui.mdp.model import MDP


class Memory(NamedTuple):
    tables: Floats  # [which, state, action]
    counters: Records


@inline
def learn(me: Learner, step: Step) -> Update:
    tables, counters = me.memory
    coin, variate = draw(me.key, THINKING, step.number)
    state, action, one, other, next_value = step.state, step.action, coin & 1, 1 - (coin & 1), 0.0
    if not step.ended:
        favourite = best_action(tables[one], step.next, me.choices[step.next], variate)
        next_value = tables[other, step.next, favourite]

    alpha = step_size(me, counters[one, state, action]["n"] + 1)
    n = record_update(counters[one], state, action, alpha)
    old, target = tables[one, state, action], step.reward + me.gamma * next_value
    new = tables[one, state, action] = old + alpha * (target - old)

    me.values[state, action] = (new + tables[other, state, action]) / 2
    me.counters[state, action] = counters[one, state, action]
    return Update(n, alpha, old, next_value, target, new, UNDECIDED)


def new_memory(learner: Learner, mdp: MDP) -> Memory:
    tables = np.stack([learner.values] * 2)
    return Memory(tables, np.zeros(tables.shape, COUNTER))


def tables_at(me: Learner, number: int) -> tuple[Floats, Floats]:
    one = draw(me.key, THINKING, number)[0] & 1
    return me.memory.tables[one], me.memory.tables[1 - one]


AGENT = Agent(
    label="Double Q",
    about="Two tables check each other, so that luck is not mistaken for a good action.",
    goal=Goal.OPTIMAL,
    target="R + γ Q₂(s′,best₁)",
    rule="Q₁ ← Q₁ + α (target − Q₁)",
    options=("alpha", "epsilon"),
    choose=epsilon_greedy,
    learn=learn,
    new_memory=new_memory,
    tables=tables_at,
)
