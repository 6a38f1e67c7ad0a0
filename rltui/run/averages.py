"""Means and standard errors over runs, gathered a batch at a time."""

import functools
import operator
from typing import Any, NamedTuple

import numpy as np

from rltui.arrays import Floats


class Estimate(NamedTuple):
    mean: Any
    se: Any  # The standard error over runs; NaN with only one.


class RunningMean:
    """A running mean and spread that skips NaN (the pairwise update of Chan, Golub and LeVeque)."""

    def __init__(self) -> None:
        self._count: Any = 0
        self._mean: Any = 0.0
        self._squares: Any = 0.0

    @np.errstate(invalid="ignore", over="ignore")  # A run may have diverged.
    def add(self, batches: Floats) -> None:
        """[batch, run, ...]"""
        counts = np.sum(~np.isnan(batches), axis=1)
        means = np.nansum(batches, axis=1) / np.maximum(counts, 1)
        squares = np.nansum((batches - means[:, None]) ** 2, axis=1)
        before = self._count + np.cumsum(counts, axis=0) - counts
        shares, shifts = counts / np.maximum(before + counts, 1), np.empty_like(means)
        for mean, share, shift in zip(means, shares, shifts, strict=True):
            shift[...] = mean - self._mean
            self._mean += shift * share
        self._squares = _added_in_turn(self._squares, squares + shifts**2 * before * shares)
        self._count = before[-1] + counts[-1]

    def estimate(self) -> Estimate:
        count = np.where(self._count > 1, self._count, np.nan)
        se = np.sqrt(self._squares / (count - 1) / count)
        return Estimate(np.where(self._count > 0, self._mean, np.nan), se)


class PooledMean:
    """A mean over all the episodes of all runs. Runs are independent, and their episodes are not,
    so the standard error is that of a ratio of two means over runs."""

    def __init__(self) -> None:
        self._runs = 0
        self._sums: Any = 0.0

    def add(self, means: Floats, counts: Floats) -> None:
        """[batch, run, ...]: each run's mean, and how many episodes it is over."""
        totals, counts = np.broadcast_arrays(np.where(counts > 0, means, 0) * counts, counts)
        terms = totals, counts, totals**2, totals * counts, counts**2, counts > 0
        self._sums = _added_in_turn(self._sums, np.sum(terms, axis=2).swapaxes(0, 1))
        self._runs += means.shape[0] * means.shape[1]

    def estimate(self) -> Estimate:
        total, count, squares, products, count_squares, with_episodes = self._sums
        count = np.where(count > 0, count, np.nan)
        mean, correction = total / count, self._runs / max(self._runs - 1, 1)
        spread = np.maximum(squares - 2 * mean * products + mean**2 * count_squares, 0)
        se = np.sqrt(spread * correction) / count
        return Estimate(mean, np.where(with_episodes > 1, se, np.nan))


def _added_in_turn(total: Any, terms: Floats) -> Any:
    """One by one, so that the rounding is the same however the batches were grouped."""
    return functools.reduce(operator.add, terms, total)
