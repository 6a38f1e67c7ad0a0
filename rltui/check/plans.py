"""Seeded random transitions to grade an agent on. They do not depend on the agent's table."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rltui.check.records import Transition

_LONG_RUN_STEPS = 1050
_SHORT_RUN_PAIRS = 36
_MAX_TOUR_STATES = 64
_REWARD_OFFSETS = (0, -15, 0, 15, 0)  # They make all the values negative, or all positive.
_PROBE_PROBABILITY = 0.4


class PlannedStep(NamedTuple):
    transition: Transition
    # With 0 or 1, the reward is replaced by the one that makes the reference error zero, for the
    # lowest or highest permitted target. The entry must then stay as it is, at any step size.
    probe: int | None = None
    # If it is set, the reward is replaced by one that brings the entry near this value.
    goal: float | None = None


class Plan(NamedTuple):
    """The steps for one new instance."""

    seed: int
    gamma: float
    steps: list[PlannedStep]


class PlanOptions(NamedTuple):
    state_count: int
    action_count: int
    gamma: float
    has_exits: bool
    terminal_states: Sequence[int]  # If it is empty, each run has a random terminal state.
    allows_truncation: bool
    has_unknown_entries: bool = False  # An entry's value is not known until it is updated.
    reward_unit: float = 1  # A reward that is large enough to outweigh the initial values.


def generate_plans(options: PlanOptions) -> Iterator[Plan]:
    """Yield pairs of short runs, which find most mistakes, and then the long runs."""
    # γ = 0 or 1 hides some mistakes, and a single γ hides a hard-coded one.
    generic_gamma = options.gamma if 0.5 <= options.gamma <= 0.99 else 0.9
    gammas = (generic_gamma, options.gamma, generic_gamma, 0.7 if generic_gamma != 0.7 else 0.8)
    unit = options.reward_unit
    scales = (1, unit, 1, 1e-3, unit, max(unit, 1e4))
    for seed in range(_SHORT_RUN_PAIRS):
        scale = scales[seed % len(scales)]
        offset = _REWARD_OFFSETS[seed % len(_REWARD_OFFSETS)]
        sampler = _StepSampler(options, seed, 2 + seed % 2, scale, offset)
        gamma = gammas[seed // 2 % len(gammas)]
        yield from (Plan(seed, gamma, steps) for steps in sampler.sample_pair())

    for seed, (gamma, goal) in enumerate([(generic_gamma, -100 * unit), (gammas[-1], 100 * unit)]):
        for reward in (0.0, goal):
            sampler = _StepSampler(options, seed, 1, unit, 0)
            yield Plan(0, gamma, sampler.sample_level_run(goal, reward))
    sampler = _StepSampler(options, _SHORT_RUN_PAIRS, 2, unit, -15)
    yield Plan(0, generic_gamma, sampler.sample_steps(100))
    sampler = _StepSampler(options, _SHORT_RUN_PAIRS + 1, 5, max(1, unit / 10), 0)
    yield Plan(0, generic_gamma, sampler.sample_steps(_LONG_RUN_STEPS))
    sampler = _StepSampler(options, _SHORT_RUN_PAIRS + 3, _MAX_TOUR_STATES, unit, 0)
    yield Plan(0, generic_gamma, sampler.sample_tour())
    # One entry is updated often, to see the limit of its step size.
    sampler = _StepSampler(options._replace(action_count=1), _SHORT_RUN_PAIRS + 2, 1, unit, 0)
    yield Plan(0, generic_gamma, [sampler.sample_terminal_step(0) for _ in range(110)])


def generate_calibration_plan(options: PlanOptions, reward: float) -> Plan:
    """Return a few one-step episodes with `reward`, to measure the step size by."""
    transition = (
        _StepSampler(options, 0, 1, 1, 0).sample_terminal_step(1 % options.action_count).transition
    )
    return Plan(0, options.gamma, [PlannedStep(transition._replace(reward=reward))] * 3)


def generate_zero_reward_plan(options: PlanOptions) -> Plan:
    """Return a run that leaves the table at zero if, and only if, it starts at zero."""
    steps = _StepSampler(options, 0, 4, 1, 0).sample_steps(20)
    return Plan(0, 0.9, [PlannedStep(each.transition._replace(reward=0.0)) for each in steps])


class _StepSampler:
    """Samples transitions among `state_count` states, so that each entry is visited repeatedly."""

    def __init__(
        self, options: PlanOptions, seed: int, state_count: int, scale: float, offset: float
    ) -> None:
        self._options, self._scale, self._offset = options, scale, offset
        self._rng = rng = random.Random(seed)
        terminal_states = options.terminal_states or [rng.randrange(options.state_count)]
        self._terminal_state = rng.choice(terminal_states)
        others = sorted(set(range(options.state_count)).difference(terminal_states))
        # The first and last states expose `if next_state:` and off-by-one errors.
        boundary = {rng.choice((others[0], others[-1]))}
        self._states = sorted(boundary.union(rng.sample(others, min(state_count, len(others)))))
        while len(self._states) > state_count:
            self._states.remove(rng.choice(sorted(set(self._states) - boundary)))

    def sample_pair(self) -> tuple[list[PlannedStep], list[PlannedStep]]:
        """Return two runs that are equal until the outcome of one step in the last episode.

        A step size may depend on the history but not on that outcome, so it is equal in both.
        """
        rng = self._rng
        prefix = self._sample_warm_up() + self.sample_steps(rng.randrange(8))
        episode = self._sample_episode(allows_truncation=False)[-3:]
        index = rng.randrange(len(episode))
        transition = episode[index].transition
        episode[index] = PlannedStep(transition)
        difference = rng.choice((-1000, -30, -7, 7, 30, 1000)) * self._scale
        variant = transition._replace(reward=transition.reward + difference)
        suffix = episode[index + 1 :]
        if suffix and rng.random() < 0.4:
            next_state = self._sample_final_state(variant.state)
            variant = variant._replace(next_state=next_state, terminated=True, next_action=None)
            suffix = []
        return prefix + episode, [*prefix, *episode[:index], PlannedStep(variant), *suffix]

    def sample_level_run(self, goal: float, reward: float) -> list[PlannedStep]:
        """Bring a state's values near `goal`, where the target is the same for any policy."""
        steps = [
            self.sample_terminal_step(action)._replace(goal=goal)
            for action in range(self._options.action_count)
            for _ in range(3)
        ]
        state = self._states[0]
        transition = Transition(state, 0, reward, state, next_action=0)
        steps += [PlannedStep(transition, probe) for probe in (0, 1, None)]
        return [*steps, self.sample_terminal_step(0)]

    def sample_tour(self) -> list[PlannedStep]:
        """Return one long episode that visits every state, and repeats all but two of the visits.

        Monte Carlo's first and last updates then each depend on one return.
        """
        rng = self._rng
        pairs = [(state, rng.randrange(self._options.action_count)) for state in self._states]
        repeated = pairs[1:-1]
        path = [*pairs[:-1], *rng.sample(repeated, len(repeated)), pairs[-1]]
        steps = [
            PlannedStep(
                Transition(*pair, self._sample_reward(), next_state, next_action=next_action),
                probe=index % 2 if index >= len(pairs) else None,
            )
            for index, (pair, (next_state, next_action)) in enumerate(pairwise(path))
        ]
        return [*steps, self._make_terminal_step(*path[-1], self._sample_reward())]

    def sample_steps(self, min_count: int) -> list[PlannedStep]:
        steps: list[PlannedStep] = []
        while len(steps) < min_count:
            steps += self._sample_episode(self._options.allows_truncation)
        return steps

    def sample_terminal_step(self, action: int) -> PlannedStep:
        return self._make_terminal_step(self._states[0], action, self._sample_reward())

    def _sample_warm_up(self) -> list[PlannedStep]:
        """Return one-step episodes that give a state's actions equal or nearly equal values."""
        rng = self._rng
        if self._options.has_unknown_entries:
            states = self._states
        elif rng.random() < 0.4:
            return []
        else:
            states = [rng.choice(self._states)]
        reward, spread = self._sample_reward(), rng.choice((0, self._scale))
        return [
            self._make_terminal_step(state, action, reward + spread * rng.randrange(2))
            for state in states
            for action in range(self._options.action_count)
        ]

    def _sample_episode(self, allows_truncation: bool) -> list[PlannedStep]:
        rng, action_count = self._rng, self._options.action_count
        length = rng.randint(15, 40) if rng.random() < 0.04 else rng.randint(1, 6)
        state, action = rng.choice(self._states), rng.randrange(action_count)
        steps = []
        for remaining in reversed(range(length)):
            reward = self._sample_reward()
            truncated = not remaining and allows_truncation and rng.random() < 0.3
            next_state, next_action = rng.choice(self._states), rng.randrange(action_count)
            if remaining or truncated:
                transition = Transition(
                    state, action, reward, next_state, False, truncated, next_action
                )
            else:
                transition = self._make_terminal_step(state, action, reward).transition
            probe = rng.randrange(2) if rng.random() < _PROBE_PROBABILITY else None
            steps.append(PlannedStep(transition, probe))
            state, action = next_state, next_action
        return steps

    def _make_terminal_step(self, state: int, action: int, reward: float) -> PlannedStep:
        return PlannedStep(Transition(state, action, reward, self._sample_final_state(state), True))

    def _sample_final_state(self, state: int) -> int:
        is_exit = self._options.has_exits and self._rng.random() < 0.7
        return state if is_exit else self._terminal_state

    def _sample_reward(self) -> float:
        rng = self._rng
        if rng.random() < 0.3:
            return float(rng.choice((0, 0, 0, 1, -1)) * self._scale)
        return float((self._offset + rng.randint(-9, 9)) * self._scale)
