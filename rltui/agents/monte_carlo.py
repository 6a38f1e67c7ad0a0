"""First-visit Monte Carlo: V(s) ← V(s) + α [G − V(s)]. Sutton & Barto, section 5.1.

G is the return that followed the state's first visit.
"""

from rltui.agents.agent import NO_UPDATE, Agent, Goal, Learner, Step, Update, Working
from rltui.agents.parts import follow_policy
from rltui.agents.returns import add_reward, move_to_returns, new_episode, this_episode
from rltui.compiled import inline


@inline
def learn(me: Learner, step: Step) -> Update:
    add_reward(me, step, 0)
    if step.ended or step.cut:
        return move_to_returns(me, step, 0, 0.0 if step.ended else me.values[step.next, 0])
    return NO_UPDATE


AGENT = Agent(
    label="Monte Carlo",
    about="Evaluates a fixed policy from whole returns, once each episode is over.",
    goal=Goal.POLICY,
    target="G, the return",
    working=Working.RETURN,
    options=("alpha", "policy"),
    choose=follow_policy,
    learn=learn,
    new_memory=new_episode,
    touched=this_episode,
)
