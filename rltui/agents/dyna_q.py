"""Dyna-Q: Q-learning, then more of it on remembered steps. Sutton & Barto, section 8.2.

Outcomes are replayed as often as they were seen, so it is right on slippery worlds too.
"""

from typing import NamedTuple

import numpy as np

from rltui.agents import q_learning
from rltui.agents.agent import UNDECIDED, Agent, Goal, Learner, Step, Update
from rltui.agents.counts import PAIRS, Model, adapted, new_model, recall, remember
from rltui.agents.luck import THINKING, draw, uniform_index
from rltui.agents.parts import epsilon_greedy
from rltui.arrays import Ints
from rltui.compiled import inline
from rltui.primitives import unsigned

_SHOWN = 256


class Memory(NamedTuple):
    model: Model
    replayed: Ints  # The states of the last step's planning updates, for the screen.


@inline
def learn(me: Learner, step: Step) -> Update:
    model, actions = me.memory.model, me.values.shape[1]
    update = q_learning.learn(me, step)
    remember(model, step.state * actions + step.action, step)
    for turn in range(me.tuning.planning):
        for_pair, for_outcome = draw(me.key, THINKING, step.number * me.tuning.planning + turn)
        pair = model.tried[uniform_index(model.used[PAIRS], for_pair)]
        seen = recall(model, pair, for_outcome)
        state, action = divmod(pair, unsigned(actions))
        reward, after, ended = seen["reward"], seen["next"], seen["ended"]
        q_learning.learn(me, Step(0, state, action, reward, after, False, ended, False, UNDECIDED))
        me.memory.replayed[turn % _SHOWN] = state
    return update


AGENT = Agent(
    label="Dyna-Q",
    about="Q-learning that also replays remembered steps after each real one.",
    goal=Goal.OPTIMAL,
    target=q_learning.AGENT.target,
    options=("alpha", "epsilon", "planning"),
    choose=epsilon_greedy,
    learn=learn,
    new_memory=lambda learner, mdp: Memory(new_model(mdp), np.full(_SHOWN, -1)),
    adapt=lambda me, change: me.memory._replace(model=adapted(me.memory.model, change)),
    model=lambda me: me.memory.model,
    touched=lambda me: dict.fromkeys(me.memory.replayed[: me.tuning.planning].tolist(), 1.0),
)
