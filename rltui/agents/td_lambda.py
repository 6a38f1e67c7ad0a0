"""TD(λ): each TD(0) error also moves the states that led here. Sutton & Barto, section 12.2."""

from typing import NamedTuple

from rltui.agents import td
from rltui.agents.agent import Agent, Goal, Learner, Step, Update
from rltui.agents.parts import follow_policy
from rltui.agents.traces import Traces, caveat, new_traces, share_error, strengths
from rltui.compiled import inline


class Memory(NamedTuple):
    traces: Traces


@inline
def learn(me: Learner, step: Step) -> Update:
    update = td.learn(me, step)
    share_error(me, me.memory.traces, step, 0, update)
    return update


AGENT = Agent(
    label="TD(λ)",
    about="TD(0) that shares each error with recent states, by their eligibility e.",
    goal=Goal.POLICY,
    target=td.AGENT.target,
    rule="V ← V + α e (target − V)",
    options=("alpha", "policy", "lambda", "traces"),
    choose=follow_policy,
    learn=learn,
    new_memory=lambda learner, mdp: Memory(new_traces()),
    touched=strengths,
    caveat=caveat,
)
