"""Readings of many runs that differ only in their seeds, taken by any number of threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from rltui.arrays import Ints, Records
from rltui.pace import Pace
from rltui.run.loop import READING
from rltui.run.run import Run
from rltui.run.setup import Setup
from rltui.run.task import Task

SLICE_SECONDS = 0.02


class Surveys:
    def __init__(self, stops: Ints, tasks: Callable[[Setup, int], Task], run_count: int) -> None:
        """Each setup will be surveyed `run_count` times in all, at `stops`."""
        self._stops, self._tasks, self._run_count = stops, tasks, run_count
        self.taken = 0  # Readings so far.
        self._is_abandoned, self._may_work = False, threading.Event()
        self._may_work.set()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Each thread stops at the end of its slice."""
        self._may_work.clear()
        yield
        self._may_work.set()

    def abandon(self) -> None:
        self._is_abandoned = True
        self._may_work.set()

    def take(self, setup: Setup, runs: range, pace: Pace) -> Records:
        """[run, stop]. The pace counts readings: a slice is part of a run, or many whole ones."""
        points, done = len(self._stops), 0
        readings = np.zeros(len(runs) * points, READING)
        while done < len(readings) and self._goes_on():
            with pace.slice(lambda: done) as size:  # noqa: B023
                finished, point = divmod(done, points)
                seeds = range(setup.options.seed + runs[finished], setup.options.seed + runs.stop)
                if point == 0:
                    run = Run(setup, has_trail=False, tasks=self._tasks, seed=seeds[0])
                if done == 0:
                    last_step, last_episode = self._stops[-1].tolist()
                    run.expect_work(last_step, last_episode, self._run_count)
                if point == 0 and len(seeds := seeds[: size // points]) > 1 and run.can_rerun:
                    more = run.survey_seeds(self._stops, seeds).ravel()
                elif size == 1:
                    more = self._in_slices(run, *self._stops[point])
                else:
                    more = run.survey(self._stops[point : point + size])
                readings[done : done + len(more)] = more
                done += len(more)
            self.taken += len(more)
        return readings.reshape(len(runs), points)

    def _in_slices(self, run: Run, last_step: int, last_episode: int) -> Records:
        """One reading, which may be minutes away."""
        pace = Pace(SLICE_SECONDS)
        while self._goes_on():
            edge = min(last_step, run.task.until)  # A reading may be due just as the world changes.
            if run.step < edge - 1 and run.episode < last_episode:
                with pace.slice(lambda: run.step) as size:
                    run.advance(min(run.step + size, edge - 1), last_episode)
            else:
                reading = run.survey(np.array([[edge, last_episode]]))
                if run.step == last_step or run.episode >= last_episode:
                    return reading
        return np.zeros(0, READING)

    def _goes_on(self) -> bool:
        return self._may_work.wait() and not self._is_abandoned
