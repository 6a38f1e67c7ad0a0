"""Dyna-Q+: Dyna-Q whose replays pay R + κ √τ. Sutton & Barto, section 8.3.

τ is the number of steps since the pair was really tried. An action that was never tried is
imagined to stay put and pay 0.
"""

import math
from typing import NamedTuple

import numpy as np

from rltui.agents import q_learning
from rltui.agents.agent import UNDECIDED, Agent, Goal, Learner, Step, Tuning, Update
from rltui.agents.counts import SIGHTINGS, Model, adapted, new_model, recall, remember, start_afresh
from rltui.agents.luck import IMAGINING, THINKING, draw, uniform_index
from rltui.agents.parts import epsilon_greedy
from rltui.agents.schedule import Schedule
from rltui.arrays import Ints
from rltui.compiled import inline
from rltui.mdp.model import MDP
from rltui.primitives import signed

_SHOWN = 256


class Memory(NamedTuple):
    model: Model
    tried_at: Ints  # For each pair: the number of the last step that took it.
    visited: Ints  # The states, in the order they were first left,
    length: Ints  # and how many there are.
    replayed: Ints  # The states of the last step's planning updates, for the screen.


@inline
def learn(me: Learner, step: Step) -> Update:
    model, tried_at, visited, length, replayed = me.memory
    update, actions = q_learning.learn(me, step), me.values.shape[1]
    pair, known = step.state * actions + step.action, model.used[SIGHTINGS]
    remember(model, pair, step)
    if model.used[SIGHTINGS] > known:  # Old counts would drown the news that the world has changed.
        start_afresh(model, pair)
    tried_at[pair] = step.number
    if not me.visits[step.state]:
        visited[length[0]], length[0] = step.state, length[0] + 1

    for turn in range(me.tuning.planning):
        number = step.number * me.tuning.planning + turn
        for_state, for_action = draw(me.key, THINKING, number)
        state = visited[uniform_index(length[0], for_state)]
        action = uniform_index(me.choices[state], for_action)
        pair, reward, after, ended = state * actions + action, 0.0, state, False
        if model.tries[pair]:
            seen = recall(model, pair, draw(me.key, IMAGINING, number)[0])
            reward, after, ended = seen["reward"], signed(seen["next"]), seen["ended"]
        reward += me.tuning.bonus * math.sqrt(step.number - tried_at[pair])
        q_learning.learn(me, Step(0, state, action, reward, after, False, ended, False, UNDECIDED))
        replayed[turn % _SHOWN] = state
    return update


def new_memory(me: Learner, mdp: MDP) -> Memory:
    tried_at, visited = np.zeros(me.values.size, np.int64), np.zeros(mdp.states, np.int64)
    return Memory(new_model(mdp), tried_at, visited, np.zeros(1, np.int64), np.full(_SHOWN, -1))


def caveat(tuning: Tuning, alpha: Schedule) -> str:
    return "outside the theorem: the bonus keeps Q above Q*" * bool(
        tuning.bonus and tuning.planning
    )


AGENT = Agent(
    label="Dyna-Q+",
    about="Dyna-Q with a bonus for what it has not tried lately, so it finds changes.",
    goal=Goal.OPTIMAL,
    target=q_learning.AGENT.target,
    second_rule="replays pay R + κ √τ",
    options=("alpha", "epsilon", "planning", "bonus"),
    choose=epsilon_greedy,
    learn=learn,
    new_memory=new_memory,
    adapt=lambda me, change: me.memory._replace(model=adapted(me.memory.model, change)),
    model=lambda me: me.memory.model,
    touched=lambda me: dict.fromkeys(me.memory.replayed[: me.tuning.planning].tolist(), 1.0),
    caveat=caveat,
)
