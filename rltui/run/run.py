"""One agent's life in one world. It depends on the setup and the step count, and nothing else."""

import copy
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from rltui.agents.agent import COUNTER, Actor, Change, Learner
from rltui.agents.luck import key_for
from rltui.arrays import Floats, Ints, Records, bytes_in, each_part, in_one_block, zeros_apart
from rltui.run.error import NO_TARGET, ErrorTarget
from rltui.run.given import given_start
from rltui.run.journal import FOREVER, Journal, begin_episode, close_episode
from rltui.run.loop import (
    GIVEN,
    NO_RERUNS,
    READING,
    SAMPLING,
    Loop,
    Reruns,
    estimate_interpreted_seconds,
    estimate_step_count,
    loop_for,
)
from rltui.run.sampling import FREE_CHOICE, start_among
from rltui.run.setup import Setup
from rltui.run.task import NO_POLICY, Task

_MOST_BYTES_RERUN = 2**20


class State(NamedTuple):
    """Everything that a step can change."""

    values: Floats
    counters: Records
    visits: Ints
    memory: Any
    journal: Journal


class Run:
    def __init__(
        self,
        setup: Setup,
        *,
        steps_kept: int = 1,
        episodes_kept: int = 1,
        has_trail: bool = True,
        tasks: Callable[[Setup, int], Task] = Task,
        seed: int | None = None,
    ) -> None:
        """The journal's rings are as long as asked, a power of two. Runs that differ only in
        `seed` can share their `tasks`."""
        self._tasks, self._seed = tasks, seed
        self.task = task = tasks(setup, 0)
        shape = task.mdp.states, 1 if task.agent.predicts else task.mdp.actions
        journal = Journal.blank(steps_kept, episodes_kept, has_trail)
        values, visits = zeros_apart(shape, float), zeros_apart(shape[0], np.int64)
        if setup.options.initial:  # Zeros take no memory until they are written to.
            values += setup.first_values()
        self.state = State(values, zeros_apart(shape, COUNTER), visits, (), journal)
        self.state = self.state._replace(
            memory=task.agent.new_memory(self.learner(), task.possible)
        )
        self._begin_episode()

    @property
    def clock(self) -> Any:
        return self.state.journal.clock[0]

    @property
    def step(self) -> int:
        return int(self.clock["step"])

    @property
    def episode(self) -> int:
        """How many episodes are over."""
        return int(self.clock["episode"])

    def learner(self, acting: bool = False) -> Learner:
        """The agent's view. Only one that is `acting` waits for its policy to be worked out."""
        task, options = self.task, self.task.options
        return Learner(
            *self.state[:4],
            choices=task.mdp.choices,
            policy=task.policy_thresholds if acting else NO_POLICY,
            gamma=task.mdp.gamma,
            alpha=options.alpha,
            epsilon=options.epsilon,
            tuning=task.tuning,
            clock=self.state.journal.clock if options.by_episode else None,
            key=self._key,
        )

    def advance(self, last_step: int = FOREVER, last_episode: int = FOREVER) -> None:
        """Go on until so many steps, or so many episodes, are over in all, or a list runs out."""
        stop = np.array([[min(last_step, self.task.last_step), last_episode]])
        while not len(self._go(stop, NO_TARGET)):
            pass

    def expect_work(self, last_step: int, last_episode: int, run_count: int = 1) -> None:
        """Announce `run_count` runs from here to the stop, so that a large job compiles at once."""
        step_count = estimate_step_count(self.state.journal, last_step, last_episode)
        seconds = estimate_interpreted_seconds(self.learner(), step_count)
        self._get_kernel().expect_work(run_count * seconds)

    def strides(
        self, last_step: int, last_episode: int, steps: int, episodes: int
    ) -> Iterator[tuple[int, int]]:
        """Like `advance`, with a pause after so many steps or episodes, or a change in the world.

        It gives the step and the episode at which each stride began. A stride costs less than a
        call of `advance`, so long as the caller only reads the run in between.
        """
        last_step, task = min(last_step, self.task.last_step), None
        stop = np.zeros((1, 2), np.int64)
        while (step := self.step) < last_step and (episode := self.episode) < last_episode:
            if task is not self.task:
                task, loop = self.task, self._loop(stop, NO_TARGET, NO_RERUNS)
            stop[0, 0] = min(step + steps, last_step, task.until)
            stop[0, 1] = min(episode + episodes, last_episode)
            loop()
            self._follow_world()
            yield step, episode

    def drive(self, action: int, outcome: int = FREE_CHOICE) -> None:
        """Take one step with one of the world's actions and, if it is given, that outcome.

        Where the action is not offered, as for a second agent in another state, another is taken.
        """
        task, state = self.task, int(self.clock["state"])
        choice = int(
            task.world.choices_of(np.array([state]), np.array([action]), task.map_index)[0]
        )
        choice, data = choice % int(task.mdp.choices[state]), task.environment
        if outcome != FREE_CHOICE:
            data = data.certain_of(task.mdp.span_of(state, choice), outcome)
        self._go(np.array([[self.step + 1, FOREVER]]), NO_TARGET, choice, data)

    def survey(self, stops: Ints) -> Records:
        """Take a reading at each of some [step, episode] stops, measured on the working table."""
        readings = self._go(stops, self.task.error_target)
        while len(readings) < len(stops):
            more = self._go(stops[len(readings) :], self.task.error_target)
            readings = np.concatenate([readings, more])
        return readings

    def survey_seeds(self, stops: Ints, seeds: range) -> Records:
        """A survey for each seed, as if by a new run. This one must be new, and `can_rerun`."""
        first = self.state
        self.state, block = in_one_block(first)
        numbers = np.arange(seeds.start, seeds.stop, dtype=np.uint64)
        readings = self._loop(stops, self.task.error_target, Reruns(numbers, block, block.copy()))()
        self.state = first
        return readings

    @property
    def can_rerun(self) -> bool:
        """Whether copying its first state back is all that a new run takes, and is quicker."""
        is_plain = self.task.until == FOREVER and not self.task.agent.sources
        return is_plain and bytes_in(self.state) <= _MOST_BYTES_RERUN

    def switch(self, setup: Setup, announced: bool = True) -> None:
        """Go on in another world, or with other options, knowing what it knows."""
        before = self.task.possible
        self.task = task = self._tasks(setup, setup.world.map_at(self.step))
        memory = task.agent.adapt(self.learner(), Change(before, task.possible, announced))
        self.state = self.state._replace(memory=memory)
        if task.given:  # More passes may follow an episode that was unfinished.
            must_restart = self.step % task.given.rows == 0 and self.step < task.last_step
        else:
            must_restart = not task.mdp.choices[self.clock["state"]]
        if must_restart:
            if self.clock["length"]:
                close_episode(self.state.journal)
            self._begin_episode()

    def working_table(self) -> Floats:
        """The table that the agent acts on. Copy it to keep it."""
        self.task.agent.refresh(self.learner())
        return self.state.values

    def table(self) -> Floats:
        """The best table that follows from what the agent has learned."""
        conclude = self.task.agent.conclude
        return conclude(self.learner()) if conclude else self.working_table()

    def actor(self) -> Actor | None:
        """Copy its arrays to keep them."""
        actor = self.task.agent.actor
        return actor(self.learner()) if actor else None

    def copy_of_state(self) -> State:
        copied: State = each_part(_copied, self.state)
        return copied

    def restore(self, state: State, setup: Setup) -> None:
        self.state = state  # Frees the old one, or a large run would be in memory three times.
        self.state = self.copy_of_state()
        self.task = self._tasks(setup, setup.world.map_at(self.step))

    @property
    def _key(self) -> int:
        return key_for(self.task.options.seed if self._seed is None else self._seed)

    def _go(
        self, stops: Ints, target: ErrorTarget, forced: int = FREE_CHOICE, data: Any = None
    ) -> Records:
        """Readings at the stops that come before the world next changes."""
        task = self.task
        within = np.minimum(stops, [task.until, FOREVER])
        readings: Records = self._loop(within, target, NO_RERUNS, forced, data)()[0]
        if not self._follow_world():
            return readings
        return readings[(stops[:, 0] < task.until) | (readings["episodes"] >= stops[:, 1])]

    def _follow_world(self) -> bool:
        """Go on to the world's next map if it is due, and say whether it was."""
        if is_due := self.step >= self.task.until:
            self.switch(self.task.setup, announced=False)
        return is_due

    def _loop(
        self,
        stops: Ints,
        target: ErrorTarget,
        reruns: Reruns,
        forced: int = FREE_CHOICE,
        data: Any = None,
    ) -> Callable[[], Records]:
        """The loop with its arguments in place. It can be called again once `stops` have moved."""
        task, loop = self.task, self._get_kernel()
        usual = task.given.for_the_loop if task.given else task.environment
        learner, journal = self.learner(acting=True), self.state.journal
        readings = np.zeros((len(reruns.seeds) or 1, len(stops)), READING)

        def go() -> Records:
            loop(data or usual, learner, journal, stops, forced, target, reruns, readings)
            return readings

        return go

    def _get_kernel(self) -> Loop:
        agent, source = self.task.agent, GIVEN if self.task.given else SAMPLING
        return loop_for(agent.choose, agent.learn, agent.refresh, source, bool(agent.sources))

    def _begin_episode(self) -> None:
        """`Source.start` would need the sampling tables, which can wait for the first step."""
        task, key, step = self.task, self._key, self.step
        if task.given:
            state = given_start(task.given.steps, key, step)
        else:
            state = start_among(task.starts, key, step)
        begin_episode(self.state.journal, state)


def _copied(part: Any) -> Any:
    if isinstance(part, np.ndarray):  # As bytes, records are copied four times as fast.
        return part.view(np.uint8).copy().view(part.dtype)
    return copy.deepcopy(part)
