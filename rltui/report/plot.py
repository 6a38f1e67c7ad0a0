"""Line plots in braille dots, two across and four down in each character."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from rich.segment import Segment
from rich.style import Style

from rltui.arrays import Flags, Floats
from rltui.report.axes import XAxis, YAxis, x_labels, y_axis

# Which columns of dots a line uses. The gaps are a character wide, so that ASCII keeps them.
SOLID, DASHED, DOTTED = (1,), (1, 1, 1, 1, 0, 0), (1, 0, 0, 0)

_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
_BRAILLE, _BLANK = 0x2800, ord(" ")
_TALL = 11  # From this height, the x axis has a line of its own.


@dataclass(frozen=True)
class Series:
    x: Floats
    y: Floats
    style: Style
    pattern: tuple[int, ...] = SOLID
    tag: str = ""  # Written where the line ends, so that colour is not all that tells lines apart.
    band: Floats | None = None  # Shaded so far above and below the line.


@dataclass(frozen=True)
class Plot:
    """Values against a count. A line that goes out of range leaves the picture."""

    series: Sequence[Series]  # The last is drawn on top.
    faint: Style
    x_name: str = ""
    log_x: bool = False
    log_y: bool = False
    x_reach: float = 0  # The x axis goes at least this far.
    y_range: tuple[float, float] | None = None  # By default, all the values.
    marks: Sequence[int] = ()  # Upright lines.
    hints: Sequence[str] = ()  # For a plot that is still empty. The first that fits is shown.

    @property
    def x_title(self) -> str:
        return f"{self.x_name}, log scale" if self.x_name and self.log_x else self.x_name

    def draw(self, width: int, height: int) -> list[list[Segment]]:
        is_title_below = bool(self.x_name) and height >= (5 if self.log_x else _TALL)
        rows = height - (height >= 3) - (height >= _TALL) - is_title_below
        if rows < 2:
            return [[Segment(" " * width)] for _ in range(height)]
        y = y_axis(*self._y_range(), rows, self.log_y)
        left = max(3, *map(len, y.labels))
        room = width - left - 1
        beside = f" {self.x_title}" if self.x_name and not is_title_below else ""
        columns = max(room - max(len(beside), self._room_for_tags(rows)), room // 2)
        if columns < 2:
            return [[Segment(" " * width)] for _ in range(height)]
        last = max([self.x_reach, *(each.x[-1] for each in self.series if len(each.x))])
        x = XAxis.reaching(last, self.log_x)

        styles = [self.faint, *(series.style for series in self.series)]
        picture = self._picture(x, y, columns, room).lines(styles)
        lines = [
            [Segment(name.rjust(left) + ("┤" if name else "│"), self.faint), *line]
            for name, line in zip(y.labels, picture, strict=True)
        ]
        names, ticks = x_labels(x, columns)
        # On one line there is no corner, since it would look like a minus sign before the 0.
        below = [" " + names + (beside if columns + len(beside) <= room else "")]
        if height >= _TALL:
            rule = "".join("┬" if column in ticks else "─" for column in range(columns))
            below = ["└" + rule, " " + names]
        if is_title_below:
            below.append(" " + self.x_title.center(columns)[:room])
        lines += ([Segment((" " * left + text).ljust(width), self.faint)] for text in below)
        return lines[:height]

    def _y_range(self) -> tuple[float, float]:
        y = np.array(self.y_range or np.concatenate([[], *(each.y for each in self.series)]))
        y = y[np.isfinite(y)]
        if self.log_y:
            y = y[y > 0] if (y >= 0).any() else y
        return (float(y.min()), float(y.max())) if len(y) else (0.1 * self.log_y, 1)

    def _room_for_tags(self, rows: int) -> int:
        sizes = [len(each.tag) + 1 for each in self.series if each.tag]
        return max(sizes, default=0) * -(-len(sizes) // rows)

    def _picture(self, x: XAxis, y: YAxis, columns: int, room: int) -> "_Picture":
        picture, across = _Picture(len(y.labels), room), np.linspace(0, 1, 2 * columns)

        def levels(series: Series, values: Floats) -> Floats:
            return _resampled(x.share_of(series.x), y.row_of(values), across)

        for owner, series in enumerate(self.series, 1):
            if series.band is not None:
                top, bottom = (levels(series, series.y + side * series.band) for side in (1, -1))
                picture.shade(top, bottom, owner)
        ends = []
        for owner, series in enumerate(self.series, 1):
            level = levels(series, series.y)
            picture.trace(level, series.pattern, owner)
            if series.tag and len(known := np.flatnonzero(~np.isnan(level))):
                ends.append((float(level[known[-1]]), int(known[-1]) // 2, series.tag, owner))
        for share in x.share_of(np.array(self.marks, float)):
            picture.mark(min(int(share * columns), columns - 1))
        picture.tag(ends)
        if self.log_y:
            picture.note("↕ log scale")
        if hint := next((each for each in self.hints if len(each) + 4 <= room), ""):
            picture.write(len(y.labels) // 2, (room - len(hint) + 1) // 2, hint)
        return picture


class _Picture:
    """Characters, each with the number of the series that owns it, or 0. Levels are in rows."""

    def __init__(self, rows: int, columns: int) -> None:
        self._codes = np.full((rows, columns), _BLANK, "<u4")
        self._owners = np.zeros((rows, columns), int)

    def shade(self, top: Floats, bottom: Floats, owner: int) -> None:
        """A band thinner than a row is left out, since it would look wider than it is."""
        down, top, bottom = np.arange(len(self._codes))[:, None], top[::2], bottom[::2]
        shaded = np.nonzero((top <= down) & (down <= bottom) & (bottom - top >= 1))
        self._codes[shaded], self._owners[shaded] = ord("░"), owner

    def trace(self, level: Floats, pattern: tuple[int, ...], owner: int) -> None:
        rows = len(self._codes)
        lit = _joined(4 * level + 1.5, 4 * rows)
        if pattern != SOLID:
            lit &= np.array(pattern, bool)[np.arange(len(level)) % len(pattern)]
        bits = np.einsum("rycx,yx->rc", lit.reshape(rows, 4, -1, 2), _DOT_BITS)
        drawn = np.nonzero(bits)
        # A character has one colour, so another line's dots would pass for this one's.
        self._codes[drawn], self._owners[drawn] = _BRAILLE | bits[drawn], owner

    def mark(self, column: int) -> None:
        self._codes[self._codes[:, column] == _BLANK, column] = ord("┊")

    def tag(self, ends: list[tuple[float, int, str, int]]) -> None:
        """Each tag goes beside the end of its line, or as near as it can in the same order."""
        if not ends:
            return
        # Lines that end level keep their own order, whatever rounding did to their last digits.
        rows, ends = len(self._codes), sorted(ends, key=lambda end: (round(end[0], 6), *end[1:]))
        abreast, row = -(-len(ends) // rows), -1
        groups = [ends[first : first + abreast] for first in range(0, len(ends), abreast)]
        for index, group in enumerate(groups):
            row = min(max(round(group[0][0]), row + 1), rows - len(groups) + index)
            column = max(end for _, end, _, _ in ends) + 2
            for _, _, text, owner in group:
                self.write(row, column, text, owner)
                column += len(text) + 1

    def note(self, text: str) -> None:
        """At the right, in the highest row that has room."""
        is_free = (self._codes[:, -len(text) - 1 :] == _BLANK).all(axis=1)
        start = self._codes.shape[1] - len(text) - 1
        self.write(int(is_free.argmax()), start if is_free.any() else 1, f" {text}")

    def write(self, row: int, column: int, text: str, owner: int = 0) -> None:
        """All of it, or none."""
        if 0 <= column <= self._codes.shape[1] - len(text):
            span = row, slice(column, column + len(text))
            self._codes[span], self._owners[span] = list(map(ord, text)), owner

    def lines(self, styles: Sequence[Style]) -> list[list[Segment]]:
        rows, columns = self._codes.shape
        text, owners = self._codes.tobytes().decode("utf-32-le"), self._owners.ravel()
        is_first = np.ones(len(text), bool)
        is_first[1:], is_first[::columns] = owners[1:] != owners[:-1], True
        lines: list[list[Segment]] = [[] for _ in range(rows)]
        for start, stop in pairwise([*np.flatnonzero(is_first).tolist(), len(text)]):
            lines[start // columns].append(Segment(text[start:stop], styles[owners[start]]))
        return lines


def _resampled(x: Floats, level: Floats, across: Floats) -> Floats:
    """The line's level in each column of dots, or NaN where it has not begun or has ended."""
    known = ~np.isnan(level)
    if not known.any():
        return np.full(len(across), np.nan)
    x, half = x[known], 0.501 * across[1]
    inside = (x[0] - half <= across) & (across <= x[-1] + half)
    return np.where(inside, np.interp(across, x, level[known]), np.nan)


def _joined(dot: Floats, height: int) -> Flags:
    """Dots that leave no gap between one column's and the next."""
    dot = np.round(dot + 0.01)  # Or rounding errors would shake a line that runs midway.
    before = np.concatenate([dot[:1], dot[:-1]])
    before = np.where(np.isnan(before), dot, before + np.sign(dot - before))
    down = np.arange(height)[:, None]
    lit: Flags = (np.minimum(dot, before) <= down) & (down <= np.maximum(dot, before))
    return lit
