"""Learn without a screen, in slices, handing over each slice's steps and episodes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rltui import checks
from rltui.arrays import Records
from rltui.errors import InputError, Place, at
from rltui.pace import Pace
from rltui.run.journal import FOREVER, unrolled
from rltui.run.run import Run
from rltui.run.setup import Setup

DEFAULT_STEPS = 100_000
_RING = 2**14


class Length(NamedTuple):
    """How long to learn for."""

    amount: int = DEFAULT_STEPS
    unit: str = "steps"

    @classmethod
    def of(cls, steps: object, episodes: object, flags: bool = False) -> "Length":
        if steps is not None and episodes is not None:
            raise InputError("give a number of steps or of episodes, not both")
        unit, amount = ("steps", steps) if episodes is None else ("episodes", episodes)
        with at(Place(f"--{unit}") if flags else None):
            return cls() if amount is None else cls(checks.whole(unit, amount), unit)

    @classmethod
    def for_setup(
        cls, setup: Setup, steps: object, episodes: object, flags: bool = False
    ) -> "Length":
        """Given steps are all taken, unless fewer are asked for."""
        length, given = cls.of(steps, episodes, flags), setup.given
        if not given:
            return length
        most = (
            given.length
            if length.unit == "steps"
            else int(given.episodes[-1]) * given.passes - given.is_unfinished
        )
        return length._replace(
            amount=most if steps is episodes is None else min(length.amount, most)
        )

    def stop(self, amount: int) -> tuple[int, int]:
        return (amount, FOREVER) if self.unit == "steps" else (FOREVER, amount)


class Slice(NamedTuple):
    first_step: int  # Both count from 1.
    steps: Records
    first_episode: int
    episodes: Records


class Training:
    def __init__(
        self,
        setup: Setup,
        length: Length,
        keep_steps: bool = False,
        keep_episodes: bool = False,
    ) -> None:
        if not setup.world.is_estimate:
            setup.world.check_bounded()
        self._most_steps = _RING if keep_steps else FOREVER
        self._length, self._keeps_episodes = length, keep_episodes
        steps, episodes = _RING if keep_steps else 1, _RING if keep_episodes else 1
        self.run = Run(setup, steps_kept=steps, episodes_kept=episodes, has_trail=False)

    @property
    def done(self) -> int:
        return self.run.step if self._length.unit == "steps" else self.run.episode

    def __iter__(self) -> Iterator[Slice]:
        return self.slices(self.run.advance)

    def slices(self, advance: Callable[[int, int], None]) -> Iterator[Slice]:
        """`advance` takes the run to a step or an episode, as `Run.advance` does."""
        run, pace = self.run, Pace(0.05)
        while self.done < self._length.amount:
            step, episode = run.step, run.episode
            last_step, last_episode = self._length.stop(self._length.amount)
            run.expect_work(last_step, last_episode)
            last_step = min(last_step, step + self._most_steps)
            if self._keeps_episodes:
                last_episode = min(last_episode, episode + _RING)
            with pace.slice(lambda: run.step) as size:
                advance(min(last_step, step + size), last_episode)
            steps = unrolled(run.state.journal.steps, step, run.step).copy()
            episodes = unrolled(run.state.journal.episodes, episode, run.episode).copy()
            yield Slice(step + 1, steps, episode + 1, episodes)
