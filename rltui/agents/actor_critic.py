"""One-step actor-critic. Sutton & Barto, section 13.5, without the factor γᵗ.

The critic is TD(0). Its error δ also moves the actor's preferences H, whose softmax is π:

    H(s,b) ← H(s,b) + α δ [1(b = a) − π(b|s)]

δ has the unit of the rewards and H has none, so no one α suits every world. With the default α, δ
is therefore divided by the scale of the rewards.
"""

import math

import numpy as np

from rltui.agents import td
from rltui.agents.agent import Actor, Agent, Change, Goal, Learner, Step, Tuning, Update
from rltui.agents.luck import CHOOSING, VARIATES, draw
from rltui.agents.parts import best_value
from rltui.agents.schedule import Schedule, rate
from rltui.arrays import Floats, Ints
from rltui.compiled import inline
from rltui.compiled.dispatch import kernel
from rltui.mdp.model import MDP, offered_by

# A few large steps can leave an action no chance of being tried again, and so of recovering.
DEFAULT_ALPHA = Schedule(0.1)
_MAX_SAMPLED_STATES = 1000


@inline
def choose(me: Learner, state: int, number: int, first: bool) -> int:
    left, last = draw(me.key, CHOOSING, number)[0] / VARIATES, me.choices[state] - 1
    action = 0
    while action < last and left >= me.memory.chances[state, action]:
        left -= me.memory.chances[state, action]
        action += 1
    return action


@inline
def learn(me: Learner, step: Step) -> Update:
    preferences, chances, before = me.memory
    update, state = td.learn(me, step), step.state
    td_error = (update.target - update.old) / me.tuning.reward_scale
    for action in range(me.choices[state]):
        before[action] = chances[state, action]
        gradient = (action == step.action) - chances[state, action]
        preferences[state, action] += update.alpha * td_error * gradient
    softmax(me.memory, state, me.choices[state])
    return update


@inline
def softmax(actor: Actor, state: int, choices: int) -> None:
    highest, total = best_value(actor.preferences, state, choices), 0.0  # Or exp could overflow.
    for action in range(choices):
        actor.chances[state, action] = math.exp(actor.preferences[state, action] - highest)
        total += actor.chances[state, action]
    for action in range(choices):
        actor.chances[state, action] /= total


@kernel
def _softmax_everywhere(actor: Actor, choices: Ints) -> None:
    for state in range(len(choices)):
        softmax(actor, state, choices[state])


def compute_reward_scale(mdp: MDP, given_rewards: Floats | None) -> float:
    """Return the typical size of a reward or the largest gain, whichever is greater.

    A rare penalty counts only if there is no other reward: an action that it rules out is no loss.
    Rewards that are of unit size already have the scale 1, which gives the textbook's rule.
    """
    if given_rewards is not None:
        rewards = all_rewards = given_rewards
    else:
        states = np.flatnonzero(mdp.choices)
        states = states[:: len(states) // _MAX_SAMPLED_STATES + 1]
        indices, actions = np.nonzero(offered_by(mdp.choices[states], mdp.actions))
        rewards = mdp.written_out(states[indices] * mdp.actions + actions)[0].reward
        all_rewards = np.append(mdp.outcomes.reward, mdp.noise)
    typical_size = np.median(np.abs(rewards))
    scale = max(typical_size, all_rewards.max()) or -all_rewards.min() or 1
    is_unit_size = 0.5 <= scale <= 2 or (0.5 <= typical_size <= 2 and scale <= 100)
    return 1.0 if is_unit_size else float(f"{scale:.2g}")


def new_actor(me: Learner, mdp: MDP) -> Actor:
    shape = mdp.states, mdp.actions
    actor = Actor(np.zeros(shape), np.zeros(shape), np.zeros(mdp.actions))
    _softmax_everywhere(actor, me.choices)
    return actor


def adapt(me: Learner, change: Change) -> Actor:
    """An edit may have changed which actions a state offers."""
    actor: Actor = me.memory
    actor.chances[:] = 0
    _softmax_everywhere(actor, me.choices)
    return actor


def caveat(tuning: Tuning, alpha: Schedule) -> str:
    is_large = rate(alpha, 1, 1) > 0.5
    note = f"α begins so large that the actor may stick to a poor action; try α = {DEFAULT_ALPHA}"
    return note * is_large


AGENT = Agent(
    label="Actor-critic",
    about="Learns each action's chance π, led by the errors δ of a TD(0) critic.",
    goal=Goal.OPTIMAL,
    target=td.AGENT.target,
    second_rule="H ← H + α δ ∇ ln π",
    options=("alpha",),
    default_alpha=DEFAULT_ALPHA,
    choose=choose,
    learn=learn,
    new_memory=new_actor,
    adapt=adapt,
    actor=lambda me: me.memory,
    caveat=caveat,
)
