"""SARSA: Q(s,a) ← Q(s,a) + α [R + γ Q(s′,a′) − Q(s,a)]. Sutton & Barto, section 6.4.

a′ is chosen before the update, and is then really taken.
"""

from typing import NamedTuple

import numpy as np

from rltui.agents.agent import UNDECIDED, Agent, Goal, Learner, Step, Update
from rltui.agents.parts import epsilon_greedy, move_towards
from rltui.arrays import Ints
from rltui.compiled import inline
from rltui.primitives import signed


class Memory(NamedTuple):
    next_action: Ints


@inline
def choose(me: Learner, state: int, number: int, first: bool) -> int:
    promised: int = me.memory.next_action[0]
    if first or promised >= me.choices[state]:  # The cell may have been made an end meanwhile.
        return epsilon_greedy(me, state, number, first)
    return promised


@inline
def learn(me: Learner, step: Step) -> Update:
    next_value, chosen = 0.0, UNDECIDED
    if not step.ended:
        next_action = step.next_action
        if next_action == UNDECIDED:
            next_action = epsilon_greedy(me, step.next, step.number + 1, False)
        me.memory.next_action[0] = chosen = signed(next_action)
        next_value = me.values[step.next, next_action]
    update = move_towards(me, step.state, step.action, step.reward, next_value)
    return Update(*update[:-1], chosen)


AGENT = Agent(
    label="SARSA",
    about="Learns the values of the ε-greedy policy that it follows, blunders included.",
    goal=Goal.EPSILON_GREEDY,
    target="R + γ Q(s′,a′)",
    options=("alpha", "epsilon"),
    choose=choose,
    learn=learn,
    new_memory=lambda learner, mdp: Memory(np.zeros(1, np.int64)),
)
