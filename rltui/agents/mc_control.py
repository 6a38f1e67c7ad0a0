"""On-policy Monte Carlo control: Q(s,a) ← Q(s,a) + α [G − Q(s,a)]. Sutton & Barto, section 5.4.

G is the return that followed the pair's first visit. The policy is ε-greedy.
"""

from rltui.agents.agent import NO_UPDATE, Agent, Goal, Learner, Step, Update, Working
from rltui.agents.parts import epsilon_greedy, expected_next_value
from rltui.agents.returns import add_reward, move_to_returns, new_episode, this_episode
from rltui.compiled import inline


@inline
def learn(me: Learner, step: Step) -> Update:
    add_reward(me, step, step.action)
    if step.ended or step.cut:
        return move_to_returns(me, step, step.action, expected_next_value(me, step))
    return NO_UPDATE


AGENT = Agent(
    label="MC control",
    about="Monte Carlo that learns action values from whole returns, and acts on them.",
    goal=Goal.EPSILON_GREEDY,
    target="G, the return",
    working=Working.RETURN,
    options=("alpha", "epsilon"),
    choose=epsilon_greedy,
    learn=learn,
    new_memory=new_episode,
    touched=this_episode,
)
