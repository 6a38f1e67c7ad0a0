"""The usual source of steps: the agent chooses an action, and the world draws its outcome."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rltui.agents.agent import UNDECIDED, Learner, Step
from rltui.agents.luck import MOVING, PAYING, STARTING, VARIATES, draw, normal, pick, uniform_index
from rltui.arrays import Flags, Floats, Ints
from rltui.compiled import inline
from rltui.mdp.model import Outcomes
from rltui.primitives import likely, unlikely, unsigned
from rltui.run.journal import Drawn, Now

FREE_CHOICE = -1  # In place of an action, or an outcome, that the user forces.

Choose = Callable[[Learner, int, int, bool], int]


class Environment(NamedTuple):
    outcomes: Outcomes
    thresholds: Ints  # The outcomes' chances, as thresholds.
    heads: Ints  # From `heads_of`.
    noise: Floats  # Empty if no reward is random.
    absorbing: Flags
    starts: Ints
    max_steps: int
    max_absorbed: int
    routine_steps: int  # `max_steps`, or 0 if rewards are random: routine steps draw no noise.

    def certain_of(self, span: slice, outcome: int) -> "Environment":
        """With one of a pair's outcomes sure to happen."""
        thresholds = self.thresholds.copy()
        thresholds[span] = VARIATES
        thresholds[span][:outcome] = 0
        return self._replace(thresholds=thresholds, heads=heads_of(thresholds, self.outcomes.first))


def heads_of(thresholds: Ints, first: Ints) -> Ints:
    """The first two thresholds of each list of outcomes, which are all that most lists need.

    Every step waits on them, and here they can be read without first reading where a list begins.
    """
    heads, counts = np.full((len(first) - 1, 2), VARIATES, np.uint32), np.diff(first)
    for place in range(2):
        has_more = counts > place + 1
        heads[has_more, place] = thresholds[first[:-1][has_more] + place]
    return heads.ravel()


@inline
def outcome_of(world: Environment, state: int, action: int, variate: int) -> int:
    listed = unsigned(world.outcomes.row[state] + action)
    begin, end = world.outcomes.first[listed], world.outcomes.first[listed + 1]
    if unlikely(end > begin + 3):
        return pick(world.thresholds, begin, end, variate)
    one, two = world.heads[2 * listed], world.heads[2 * listed + 1]
    return unsigned(begin + (variate >= one) + (variate >= two))


@inline
def is_out_of_time(world: Environment, length: int, absorbed: int) -> bool:
    return (length >= world.max_steps) | (absorbed >= world.max_absorbed)


@inline
def sample_step(choose: Choose, world: Environment, me: Learner, now: Now, forced: int) -> Drawn:
    number, first, state = now.step, now.length == 0, now.state
    action = unsigned(choose(me, state, number, first) if likely(forced == FREE_CHOICE) else forced)
    outcomes, (variate, _) = world.outcomes, draw(me.key, MOVING, number)
    outcome = outcome_of(world, state, action, variate)
    reward, after = outcomes.reward[outcome], unsigned(state + outcomes.shift[outcome])
    ended, is_absorbed, cut = outcomes.ended[outcome], world.absorbing[state], False
    last_routine = number - now.length + world.routine_steps - 1
    is_routine = not (ended | is_absorbed) and number < min(now.first_wanted, last_routine)
    if not likely(is_routine):
        cut = not ended and is_out_of_time(world, now.length + 1, now.absorbed + is_absorbed)
        if len(world.noise):
            reward += world.noise[outcome] * normal(me.key, PAYING, number)
    step = Step(number, state, action, reward, after, first, ended, cut, UNDECIDED)
    return Drawn(step, outcomes.label[outcome], is_absorbed, is_routine)


@inline
def sample_start(world: Environment, key: int, number: int) -> int:
    """Where an episode begins, after so many steps."""
    return start_among(world.starts, key, number)


@inline
def start_among(starts: Ints, key: int, number: int) -> int:
    if len(starts) == 1:
        return unsigned(starts[0])
    variate, _ = draw(key, STARTING, number)
    return unsigned(starts[unsigned(uniform_index(len(starts), variate))])
