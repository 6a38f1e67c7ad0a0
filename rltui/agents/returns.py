"""The return G that followed the first visit to each entry, for Monte Carlo methods.

Rewards are summed in legs, from one first visit to the next, so memory depends on the size of the
table and not on the episode's length.
"""

import math
from typing import NamedTuple

import numpy as np

from rltui.agents.agent import NO_UPDATE, UNDECIDED, Learner, Step, Update
from rltui.agents.parts import move_towards
from rltui.arrays import Floats, Ints, Records
from rltui.compiled import inline
from rltui.mdp.model import MDP

# A leg's first reward, the discounted sum of its later ones, and the discount after those.
_LEG = np.dtype(
    [("state", "u4"), ("column", "u4"), ("reward", "f8"), ("later", "f8"), ("discount", "f8")]
)


class Episode(NamedTuple):
    legs: Records
    leg_of: Ints  # For each entry; true only if that leg is in use and names the entry.
    length: Ints
    rest: Floats  # What the last episode's returns took to follow its last step.


def new_episode(me: Learner, mdp: MDP) -> Episode:
    legs, leg_of = np.zeros(me.values.size, _LEG), np.zeros(me.values.shape, np.uint32)
    return Episode(legs, leg_of, np.zeros(1, np.int64), np.zeros(1))


@inline
def add_reward(me: Learner, step: Step, column: int) -> None:
    legs, leg_of, length, _ = me.memory
    if step.first:
        length[0] = 0
    index = leg_of[step.state, column]
    if index < length[0] and legs[index]["state"] == step.state and legs[index]["column"] == column:
        leg = legs[length[0] - 1]
        leg["later"] += leg["discount"] * step.reward
        leg["discount"] *= me.gamma
    else:
        leg_of[step.state, column], leg = length[0], legs[length[0]]
        leg["state"], leg["column"] = step.state, column
        leg["reward"], leg["later"], leg["discount"] = step.reward, 0, 1
        length[0] += 1


@inline
def move_to_returns(me: Learner, step: Step, column: int, rest: float) -> Update:
    """x ← x + α (G − x) for each entry that was visited. `rest` follows the last step."""
    shown, me.memory.rest[0] = NO_UPDATE, rest
    for index in range(me.memory.length[0] - 1, -1, -1):
        leg = me.memory.legs[index]
        next_value = leg["later"] + leg["discount"] * rest
        update = move_towards(me, leg["state"], leg["column"], leg["reward"], next_value)
        rest = update.target
        if leg["state"] == step.state and leg["column"] == column:
            shown = Update(
                update.n, update.alpha, update.old, math.nan, rest, update.new, UNDECIDED
            )
    return shown


def this_episode(me: Learner) -> dict[int, float]:
    return dict.fromkeys(me.memory.legs["state"][: me.memory.length[0]][-4096:].tolist(), 1.0)
