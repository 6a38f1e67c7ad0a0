"""n-step TD: V(s) ← V(s) + α [R₁ + γ R₂ + … + γⁿ V(s′) − V(s)]. Sutton & Barto, section 7.1.

s is the state n steps before s′. When an episode is over, those still waiting use fewer rewards.
"""

from typing import NamedTuple

import numpy as np

from rltui.agents.agent import NO_UPDATE, Agent, Backup, Goal, Learner, Step, Update, Working
from rltui.agents.options import MOST_N
from rltui.agents.parts import follow_policy, move_to
from rltui.arrays import Ints, Records
from rltui.compiled import inline

# A step and, once its state has been updated, the numbers of that update.
_VISIT = np.dtype(
    [
        ("state", "i8"),
        *((name, "f8") for name in ("reward", "earned", "discount", "rest", "alpha", "old", "new")),
    ]
)
_SHOWN, _WAITING, _END = range(3)  # The last step updated the visits from _SHOWN up to _WAITING.


class Memory(NamedTuple):
    ring: Records  # As long as the largest n, since n may change during a run.
    marks: Ints


@inline
def learn(me: Learner, step: Step) -> Update:
    ring, marks = me.memory
    if step.first:
        marks[_WAITING] = marks[_END]
    newest = ring[marks[_END] % MOST_N]
    newest["state"], newest["reward"] = step.state, step.reward
    marks[_SHOWN], marks[_END] = marks[_WAITING], marks[_END] + 1

    shown, may_wait = NO_UPDATE, 0 if step.ended or step.cut else me.tuning.n - 1
    while marks[_END] - marks[_WAITING] > may_wait:
        earned, discount = 0.0, 1.0
        for index in range(marks[_WAITING], marks[_END]):
            earned += discount * ring[index % MOST_N]["reward"]
            discount *= me.gamma
        visit, rest = ring[marks[_WAITING] % MOST_N], 0.0 if step.ended else me.values[step.next, 0]
        update = move_to(me, visit["state"], 0, earned + discount * rest, rest)

        visit["earned"], visit["discount"], visit["rest"] = earned, discount, rest
        visit["alpha"], visit["old"], visit["new"] = update.alpha, update.old, update.new
        shown = shown if shown.n else update
        marks[_WAITING] += 1
    return shown


def backups(me: Learner) -> list[Backup]:
    ring, marks = me.memory
    visits = ring[np.arange(marks[_SHOWN], marks[_END]) % MOST_N]
    return [
        Backup(state, visits["reward"][index:], *numbers)
        for index, (state, _, *numbers) in enumerate(
            visits[: marks[_WAITING] - marks[_SHOWN]].tolist()
        )
    ]


def last_states(me: Learner) -> dict[int, float]:
    ring, marks = me.memory
    return dict.fromkeys(
        ring["state"][np.arange(marks[_SHOWN], marks[_END]) % MOST_N].tolist(), 1.0
    )


AGENT = Agent(
    label="n-step TD",
    about="Evaluates a fixed policy from the next n rewards and the value after them.",
    goal=Goal.POLICY,
    target="R₁ + … + γⁿ V(s′)",
    working=Working.STEPS,
    options=("alpha", "policy", "n"),
    choose=follow_policy,
    learn=learn,
    new_memory=lambda learner, mdp: Memory(np.zeros(MOST_N, _VISIT), np.zeros(3, np.int64)),
    touched=last_states,
    backups=backups,
)
