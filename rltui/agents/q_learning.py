"""Q-learning: Q(s,a) ← Q(s,a) + α [R + γ max Q(s′,·) − Q(s,a)]. Sutton & Barto, section 6.5."""

from rltui.agents.agent import Agent, Goal, Learner, Step, Update
from rltui.agents.parts import best_next_value, epsilon_greedy, move_towards
from rltui.compiled import inline


@inline
def learn(me: Learner, step: Step) -> Update:
    return move_towards(me, step.state, step.action, step.reward, best_next_value(me, step))


AGENT = Agent(
    label="Q-learning",
    about="Learns the best policy's action values, however it explores.",
    goal=Goal.OPTIMAL,
    target="R + γ max Q(s′,·)",
    options=("alpha", "epsilon"),
    choose=epsilon_greedy,
    learn=learn,
)
