"""The axes of a plot: ranges that end on round numbers, and the labels along them."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rltui.arrays import Floats
from rltui.report.numbers import MINUS

_MOST_DECADES = 12
_SMALLEST, _LARGEST = 1e-290, 1e290  # Arithmetic on the ends of an axis must not overflow.
_OVERHANG = 0.35  # A tick is at the middle of its row, so there are dots this far beyond it.


class YAxis(NamedTuple):
    """Rows count from 0 at the top, and every tick falls on the middle of one."""

    top: float  # In decades, on a log scale.
    per_row: float
    log_sign: int  # 0 on a linear scale. At −1, a log scale for numbers that are all negative.
    labels: tuple[str, ...]  # One for each row; most are empty.

    def row_of(self, y: Floats) -> Floats:
        """What is out of range lands just outside the plot."""
        y = np.clip(y, -_LARGEST, _LARGEST)
        if sign := self.log_sign:
            y = sign * np.log10(np.maximum(sign * y, _SMALLEST))
        # But what is too near 0 for a log scale has settled, and runs along the floor.
        lowest = len(self.labels) - (1 - _OVERHANG) * (sign > 0)
        below_top: Floats = np.clip(self.top - y, -self.per_row, lowest * self.per_row)
        return below_top / self.per_row


class XAxis(NamedTuple):
    """For a count, such as of steps. It starts at 0 or, on a log scale, at 1."""

    end: float
    is_log: bool

    @classmethod
    def reaching(cls, last: float, is_log: bool) -> "XAxis":
        """It ends on a round number, so that a growing curve seldom has to move."""
        stops = (1, 3) if is_log else (1, 1.5, 2, 3, 4, 5, 6, 8)
        ends = _round_numbers(max(last, 10 if is_log else 4), stops)
        return cls(next(ends), is_log)

    def share_of(self, x: Floats) -> Floats:
        return np.log10(np.maximum(x, 1)) / math.log10(self.end) if self.is_log else x / self.end


@functools.lru_cache(256)
def y_axis(low: float, high: float, rows: int, is_log: bool) -> YAxis:
    """The closest fit that has two ticks or more."""
    low, high = (min(max(each, -_LARGEST), _LARGEST) for each in (low, high))
    sign = (-1 if high < 0 else 1) if is_log else 0
    if sign:
        low, high = (sign * math.log10(max(sign * each, _SMALLEST)) for each in (low, high))
        low = min(max(low, high - _MOST_DECADES), high - 0.1)
    elif high - low <= max(1e-3 * abs(high), _SMALLEST):  # The line is flat.
        low, high = (min(low, 0), max(high, 0)) if abs(high) > _SMALLEST else (0, 1)

    closest = 1 if rows < 5 else 2 if rows < 12 else 3
    furthest = rows if is_log else min(rows, closest + 3)
    fits = (_fit(low, high, rows, gap, is_log) for gap in range(closest, furthest))
    per_row, gap, top = min(filter(None, fits), default=(high - low, 1, 0))
    labels = []
    for index in range(top, top - rows, -1):
        value = index * per_row
        if sign and index % gap == 0:
            labels.append(label(sign * 10.0 ** round(sign * value)))
        elif sign and gap * per_row < 1.5 and gap >= 4 and 2 * (index % gap) == gap:
            labels.append(label(sign * 3 * 10.0 ** math.floor(sign * value)))  # Half a decade.
        else:
            labels.append("" if index % gap else label(value))
    return YAxis(top * per_row, per_row, sign, tuple(labels))


@functools.lru_cache(256)
def x_labels(axis: XAxis, columns: int) -> tuple[str, tuple[int, ...]]:
    """Evenly spaced labels that keep well apart, and the columns of their ticks."""
    for ticks in _x_ticks(axis):
        places = [round(each) for each in axis.share_of(np.array(ticks)) * (columns - 1)]
        text = ""
        for tick, place in zip(ticks, places, strict=True):
            name = label(tick)
            start = min(max(place - len(name) // 2, 0), columns - len(name))
            if text and start < len(text) + 2 + columns // 20:
                break
            text = text.ljust(start) + name
        else:
            return text.ljust(columns), tuple(places)
    return label(axis.end).rjust(columns)[:columns], (columns - 1,)


def label(value: float) -> str:
    """A round number, written briefly: 0.25, 300, 20k, 1.5M, 1e−6."""
    size = abs(value)
    if size == 0:
        return "0"
    if 1e3 <= size < 1e12:
        thousands = int(math.log10(size) + 1e-9) // 3
        text = f"{value / 1000**thousands:.5g}{' kMGT'[thousands]}"
    elif 0.000999 < size < 1e3:
        text = f"{value:.5g}"
    else:
        mantissa, exponent = f"{value:.4e}".split("e")
        text = f"{float(mantissa):g}e{int(exponent)}"
    return text.replace("-", MINUS)


def _fit(
    low: float, high: float, rows: int, gap: int, is_log: bool
) -> tuple[float, int, int] | None:
    """With a tick every `gap` rows: the height of a row, the gap, and the top in such heights."""
    least = (high - low) * gap / (rows - 1 + 2 * _OVERHANG)
    stops = (1, 2, 3, 4, 6, 8) if is_log else (1, 2, 2.5, 4, 5)
    for step in itertools.islice(_round_numbers(max(least, 1) if is_log else least, stops), 6):
        per_row = step / gap
        lowest_top = math.ceil(high / per_row - _OVERHANG)
        highest_top = math.floor(low / per_row + _OVERHANG) + rows - 1
        tops = range(lowest_top, highest_top + 1)
        # Spare rows go where they do not cross zero, which is often a bound.
        for top in reversed(tops) if low >= 0 and not is_log else tops:
            if top // gap - (top - rows) // gap >= 2:
                return float(f"{per_row:.12g}"), gap, top
    return None


def _x_ticks(axis: XAxis) -> Iterator[list[float]]:
    """Ways to tick an axis, the densest first."""
    if axis.is_log:
        decades = int(math.log10(axis.end) + 1e-9)
        for stride in range(1, decades + 1):
            yield [10.0**power for power in range(0, decades + 1, stride)]
        return
    for step in itertools.islice(_round_numbers(max(axis.end / 10, 1), (1, 2, 2.5, 5)), 5):
        if step % 1 == 0 and axis.end % step == 0:
            yield [index * step for index in range(round(axis.end / step) + 1)]
    yield [0, axis.end]


def _round_numbers(least: float, stops: tuple[float, ...]) -> Iterator[float]:
    """Each stop times each power of ten, from `least` upwards."""
    for power in itertools.count(math.floor(math.log10(least))):
        for stop in stops:
            if (number := float(f"{stop}e{power}")) >= least * (1 - 1e-9):
                yield number
