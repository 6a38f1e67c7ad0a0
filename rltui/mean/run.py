"""Stochastic approximation at its simplest: μ ← μ + α (X − μ), under several step sizes at once."""

import bisect
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rltui.agents.schedule import Schedule, rate
from rltui.arrays import Floats, Records
from rltui.compiled.dispatch import kernel_with_estimate
from rltui.mean.sources import Source
from rltui.spacing import next_round_number

DEFAULT_ALPHAS = ("1/n", "0.1", "1/n^2", "1/sqrt(n)")
ESTIMATOR = np.dtype([(name, "f8") for name in ("mean", "old", "alpha", "sum", "squares")])
_BLOCK = 2**14


class Estimates(NamedTuple):
    n: int
    sample: float  # The latest; NaN before the first.
    total: float
    estimators: Records

    @property
    def sample_average(self) -> float:
        return self.total / self.n if self.n else np.nan


class MeanRun:
    """Every schedule sees the same samples. What is kept for plotting also serves to rewind."""

    def __init__(self, source: Source, schedules: Sequence[Schedule], seed: int = 0) -> None:
        self.source, self.schedules, self._seed = source, tuple(schedules), seed
        self.now = Estimates(0, np.nan, 0.0, np.zeros(len(schedules), ESTIMATOR))
        self._kept = [self.now]
        self._block = functools.lru_cache(1)(self._draw_block)

    def history(self) -> list[Estimates]:
        return [*self._kept[: self._kept_before(self.now.n)], self.now]

    def approach(self, n: int) -> None:
        """Skip to the nearest known estimates that are not past `n`."""
        nearest = self._kept[self._kept_before(n + 1) - 1]
        if n < self.now.n or self.now.n < nearest.n:
            self.now = nearest

    def go_to(self, n: int) -> None:
        n = min(n, self.source.length)
        self.approach(n)
        _absorb.expect_work(_estimate_seconds(n - self.now.n, len(self.schedules)))
        while self.now.n < n:
            done, due = self.now.n, next_round_number(self._kept[-1].n, 128)
            block, offset = divmod(done, _BLOCK)
            samples = self._block(block)[offset : offset + min(n, due) - done]
            estimators = self.now.estimators.copy()
            total = _absorb(samples, done, self.now.total, np.array(self.schedules), estimators)
            self.now = Estimates(done + len(samples), float(samples[-1]), total, estimators)
            if self.now.n == due:
                self._kept.append(self.now)

    def _kept_before(self, n: int) -> int:
        return bisect.bisect_left(self._kept, n, key=lambda kept: kept.n)

    def _draw_block(self, block: int) -> Floats:
        numbers = np.arange(block * _BLOCK, min((block + 1) * _BLOCK, self.source.length)) + 1.0
        return self.source.draw(np.random.default_rng([self._seed, block]), numbers)


def _estimate_seconds(sample_count: int, schedule_count: int) -> float:
    """Return the interpreter's time in `_absorb`."""
    return 5e-6 * sample_count * schedule_count


@kernel_with_estimate(lambda samples, *rest: _estimate_seconds(len(samples), len(rest[-1])))
def _absorb(
    samples: Floats, done: int, total: float, schedules: Floats, estimators: Records
) -> float:
    for index, sample in enumerate(samples):
        total += sample
        for which, each in enumerate(estimators):
            row, n = schedules[which], done + index + 1  # Each sample counts as an episode.
            schedule = Schedule(row[0], row[1], row[2], row[3] > 0, row[4], row[5], row[6])
            alpha = each["alpha"] = rate(schedule, n, n)
            each["old"] = each["mean"]
            each["mean"] += alpha * (sample - each["mean"])
            each["sum"] += alpha
            each["squares"] += alpha * alpha
    return total
