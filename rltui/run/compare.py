"""Learning curves averaged over many seeds. Run i of every setup has the setup's seed plus i."""

import functools
import itertools
import math
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rltui import checks
from rltui.agents.options import Options
from rltui.arrays import Floats, Ints, Records
from rltui.errors import InputError, Place, at, printable
from rltui.pace import Pace
from rltui.run.averages import Estimate, PooledMean, RunningMean
from rltui.run.setup import Setup
from rltui.run.surveys import SLICE_SECONDS, Surveys
from rltui.run.task import Task
from rltui.run.training import Length
from rltui.world.header import value_at

MOST_RUNS, MOST_SETUPS = 1_000_000, 64
MOST_POINTS = {"episodes": 1000, "steps": 200}
_BATCHES = 32  # Fixed, so that sums are taken in the same order on any number of threads.
_POINTS_A_JOB = 2**14  # Short runs go to a thread many batches at a time.


@dataclass(frozen=True)
class Averages:
    """The curves have a point for each of `x`. Returns are plain sums of rewards."""

    options: Options
    left_out: frozenset[str]  # Rare options that no curve uses or varies.
    agent_label: str
    label: str  # Unique among the curves of one comparison.
    varied: dict[str, Any]  # The world's settings, where they differ from curve to curve.
    title: str  # The world's.
    runs: int
    unit: str  # What `x` counts: "steps" or "episodes".
    x: Ints
    error: Estimate
    returns: Estimate  # Of the episodes that ended since the point before.
    lengths: Estimate
    mean_return: Estimate  # Over all of a run's episodes.
    mean_length: Estimate
    terminated: int  # How many episodes of all the runs reached a terminal state,
    truncated: int  # and how many were cut off.

    @property
    def settings(self) -> dict[str, Any]:
        described = self.options.described().items()
        return {name: value for name, value in described if name not in self.left_out} | self.varied


def build_labels(curves: Sequence[Averages]) -> list[str]:
    """Return a unique label for each curve: its agent, and the settings in which curves differ.

    Curves whose settings print alike, such as those of two policy arrays, are numbered.
    """
    settings = [curve.settings for curve in curves]
    varied_names = [
        name for name, value in settings[0].items() if any(row[name] != value for row in settings)
    ]
    labels = []
    for curve, values in zip(curves, settings, strict=True):
        differences = (
            f"{name} {_format_setting(values[name])}"
            for name in varied_names
            if name not in curve.options.not_in_labels
        )
        labels.append(printable(", ".join([curve.agent_label, *differences])))
    counts = Counter(labels)
    return [
        label if counts[label] == 1 else f"{label} #{labels[: index + 1].count(label)}"
        for index, label in enumerate(labels)
    ]


def _format_setting(value: object) -> str:
    """Round floats, so that `np.linspace`'s 0.30000000000000004 prints as 0.3."""
    return str(float(f"{value:.12g}") if isinstance(value, float) else value)


class Experiment(NamedTuple):
    setups: list[Setup]
    runs: int
    length: Length
    threads: int | None = None

    @classmethod
    def of(
        cls,
        bases: Sequence[Setup],
        choices: Mapping[str, Sequence[Any]],
        *,
        runs: object,
        steps: object = None,
        episodes: object = None,
        threads: object = None,
        change: Callable[[Setup, dict[str, Any]], Setup] = Setup.changed,
        flags: bool = False,
    ) -> "Experiment":
        """Check what a user asked for. Each base gets a setup for every way to take one value
        from each list of choices, which `change` applies."""
        length = Length.of(steps, episodes, flags)
        if length.amount < 1:
            raise InputError(f"{length.unit} must be 1 or more, or there is no curve to draw")
        with at(Place("--runs") if flags else None):
            count = checks.whole("runs", runs, 1, MOST_RUNS)
        with at(Place("--threads") if flags else None):
            cores = checks.whole("threads", threads, 1, 1024) if threads not in (None, "") else None
        if not all(choices.values()):
            raise InputError("give at least one value for each option")
        check_curve_count(len(bases) * math.prod(map(len, choices.values())))
        picks = [
            dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values())
        ]
        return cls([change(base, pick) for base in bases for pick in picks], count, length, cores)


def check_curve_count(curves: int) -> None:
    if curves > MOST_SETUPS:
        raise InputError(f"that makes more than {MOST_SETUPS} curves, the limit; give fewer values")


class Comparison:
    """Iterate to do the work and hear what share is done. Then read `results`."""

    def __init__(self, experiment: Experiment) -> None:
        setups, runs, length, threads = experiment
        for world in dict.fromkeys(setup.world for setup in setups):
            world.check_bounded()
        points = min(length.amount, MOST_POINTS[length.unit])
        self._x = np.array([length.amount * point // points for point in range(1, points + 1)])
        stops = np.array([length.stop(amount) for amount in self._x])
        self._setups, self._runs, self._threads = setups, runs, threads or os.cpu_count() or 1
        self._tasks, self._unit = functools.cache(Task), length.unit
        self._surveys = Surveys(stops, self._tasks, runs)
        self.results: list[Averages] = []

    def __iter__(self) -> Iterator[float]:
        """The work pauses while the caller has control, so the caller can ration it."""
        surveys, points = self._surveys, len(self._x)
        batch = min(math.ceil(self._runs / _BATCHES), 64)
        size = batch * max(min(_POINTS_A_JOB // points, self._runs // _BATCHES) // batch, 1)
        shares = [range(run, min(run + size, self._runs)) for run in range(0, self._runs, size)]
        jobs = ((index, runs) for index in range(len(self._setups)) for runs in shares)
        means = [(RunningMean(), PooledMean()) for _ in self._setups]
        episode_counts = np.zeros((len(self._setups), 2), int)  # Terminated, and truncated.
        paces = [Pace(SLICE_SECONDS) for _ in self._setups]
        pending: deque[tuple[int, Future[Records]]] = deque()
        pool = ThreadPoolExecutor(self._threads)
        try:
            while True:
                for index, runs in itertools.islice(jobs, 4 * self._threads - len(pending)):
                    job = pool.submit(surveys.take, self._setups[index], runs, paces[index])
                    pending.append((index, job))
                if not pending:
                    break
                if wait([pending[0][1]], 0.05).done:
                    index, job = pending.popleft()
                    by_run, by_episode = means[index]
                    finals = job.result()[:, -1]
                    terminated = finals["terminated"].sum()
                    episode_counts[index] += terminated, finals["episodes"].sum() - terminated
                    for batches in _in_batches(_measures(job.result()), batch):
                        by_run.add(batches[:, :, :3])
                        if self._unit == "steps":
                            by_episode.add(batches[:, :, 1:3], batches[:, :, 3:])
                with surveys.paused():
                    yield surveys.taken / (points * self._runs * len(self._setups))
        finally:
            surveys.abandon()
            pool.shutdown(wait=False, cancel_futures=True)
        curves = [
            self._averages(setup, *each, counts)
            for setup, each, counts in zip(self._setups, means, episode_counts, strict=True)
        ]
        labels = build_labels(curves)
        self.results = [
            replace(curve, label=label) for curve, label in zip(curves, labels, strict=True)
        ]

    def notes(self) -> list[str]:
        """Reasons why some of these agents may not converge."""
        every = (note for setup in self._setups for note in self._tasks(setup, 0).notes)
        return list(dict.fromkeys(every))

    def _averages(
        self, setup: Setup, by_run: RunningMean, by_episode: PooledMean, episode_counts: Ints
    ) -> Averages:
        mean, se = by_run.estimate()
        if self._unit == "steps":  # A run with fewer episodes in a stretch had longer ones.
            mean[1:, :-1], se[1:, :-1] = (each[:, :-1] for each in by_episode.estimate())
        curves = [Estimate(mean[measure, :-1], se[measure, :-1]) for measure in range(3)]
        totals = [Estimate(float(mean[measure, -1]), float(se[measure, -1])) for measure in (1, 2)]
        return Averages(
            options=setup.options,
            left_out=_left_out(self._setups),
            agent_label=setup.agent.label,
            label=setup.agent.label,
            varied=_varied(setup, self._setups),
            title=setup.world.title,
            runs=self._runs,
            unit=self._unit,
            x=self._x,
            error=curves[0],
            returns=curves[1],
            lengths=curves[2],
            mean_return=totals[0],
            mean_length=totals[1],
            terminated=int(episode_counts[0]),
            truncated=int(episode_counts[1]),
        )


def _measures(readings: Records) -> Floats:
    """[run, measure, point]: error, return, length, and how many episodes ended.
    A last point covers the whole run."""

    def gains(name: str) -> Floats:
        return np.hstack([np.diff(readings[name], prepend=0), readings[name][:, -1:]])

    ended = gains("episodes")
    episodes = np.where(ended > 0, ended, np.nan)
    error = np.hstack([readings["error"], readings["error"][:, -1:]])
    means = gains("earned") / episodes, gains("steps") / episodes
    return np.stack([error, *means, ended], axis=1)


def _in_batches(measures: Floats, size: int) -> list[Floats]:
    """[batch, run, measure, point]: the full batches, and then what is left over."""
    full, rest = np.split(measures, [len(measures) // size * size])
    return [each for each in (full.reshape(-1, size, *full.shape[1:]), rest[None]) if each.size]


def _left_out(every: Sequence[Setup]) -> frozenset[str]:
    unused = set.intersection(*(setup.options_left_out() for setup in every))
    values = [setup.options.values() for setup in every]
    return frozenset(name for name in unused if len({each[name] for each in values}) == 1)


def _varied(setup: Setup, every: Sequence[Setup]) -> dict[str, Any]:
    headers = [each.world.header for each in every]
    own = {
        key: value_at(setup.world.header.values, key)
        for header in headers
        for key in header.overrides
    }
    return {
        ".".join(key): value
        for key, value in own.items()
        if any(value_at(header.values, key) != value for header in headers)
    }
