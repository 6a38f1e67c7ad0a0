"""SARSA(λ): each SARSA error also moves the pairs that led here. Sutton & Barto, section 12.7."""

from typing import NamedTuple

import numpy as np

from rltui.agents import sarsa
from rltui.agents.agent import Agent, Goal, Learner, Step, Update
from rltui.agents.traces import Traces, caveat, new_traces, share_error, strengths
from rltui.arrays import Ints
from rltui.compiled import inline


class Memory(NamedTuple):
    next_action: Ints
    traces: Traces


@inline
def learn(me: Learner, step: Step) -> Update:
    update = sarsa.learn(me, step)
    share_error(me, me.memory.traces, step, step.action, update)
    return update


AGENT = Agent(
    label="SARSA(λ)",
    about="SARSA that shares each error with recent pairs, by their eligibility e.",
    goal=Goal.EPSILON_GREEDY,
    target=sarsa.AGENT.target,
    rule="Q ← Q + α e (target − Q)",
    options=("alpha", "epsilon", "lambda", "traces"),
    choose=sarsa.choose,
    learn=learn,
    new_memory=lambda learner, mdp: Memory(np.zeros(1, np.int64), new_traces()),
    touched=strengths,
    caveat=caveat,
)
