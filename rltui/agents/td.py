"""TD(0): V(s) ← V(s) + α [R + γ V(s′) − V(s)]. Sutton & Barto, section 6.1."""

from rltui.agents.agent import Agent, Goal, Learner, Step, Update
from rltui.agents.parts import follow_policy, move_towards
from rltui.compiled import inline


@inline
def learn(me: Learner, step: Step) -> Update:
    next_value = 0.0 if step.ended else me.values[step.next, 0]
    return move_towards(me, step.state, 0, step.reward, next_value)


AGENT = Agent(
    label="TD(0)",
    about="Evaluates a fixed policy from each step's reward and the next state's value.",
    goal=Goal.POLICY,
    target="R + γ V(s′)",
    options=("alpha", "policy"),
    choose=follow_policy,
    learn=learn,
)
