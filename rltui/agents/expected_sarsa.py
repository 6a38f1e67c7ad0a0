"""Expected SARSA: the target is R + γ Σ π(a′|s′) Q(s′,a′). Sutton & Barto, section 6.6."""

from rltui.agents.agent import Agent, Goal, Learner, Step, Update
from rltui.agents.parts import epsilon_greedy, expected_next_value, move_towards
from rltui.compiled import inline


@inline
def learn(me: Learner, step: Step) -> Update:
    return move_towards(me, step.state, step.action, step.reward, expected_next_value(me, step))


AGENT = Agent(
    label="Expected SARSA",
    about="SARSA with the next action averaged over, not sampled.",
    goal=Goal.EPSILON_GREEDY,
    target="R + γ Σ π Q(s′,·)",
    options=("alpha", "epsilon"),
    choose=epsilon_greedy,
    learn=learn,
)
