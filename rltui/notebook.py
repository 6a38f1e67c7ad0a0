"""Results as the Python API gives them: they can be plotted, and show well in a notebook."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rltui import figures
from rltui.errors import printable
from rltui.report import comparisons, learned, ranges, results
from rltui.report.markup import marked_up
from rltui.report.numbers import counted
from rltui.report.sheets import Sheet
from rltui.run.compare import Averages
from rltui.world import planned, varied
from rltui.world import results as plain

if TYPE_CHECKING:
    from rltui.figures.page import Page

T = TypeVar("T")
File = str | os.PathLike[str] | None

_MOST_STATES, _MOST_ROWS, _MOST_COLUMNS, _MOST_SHEETS = 20_000, 60, 30, 30
_MAX_REPR_LINE_LENGTH = 200


class Tables(plain.Tables):
    """Values and best actions."""

    def plot(self, path: File = None, *, blank: bool = False) -> "Page":
        """The figure that `-o` draws. With a path, it is also written there."""
        figures.check_installed()
        from rltui.figures.results import tables_figure

        return _written(tables_figure(self, blank), path)

    def __repr__(self) -> str:
        return _repr(self, [*results.summary(self), f"values of shape {self.values.shape}"])

    def _repr_html_(self) -> str:
        if self.world.size > _MOST_STATES:
            return _html([*results.summary(self), "It is too large to list; try .plot()"], [])
        return _html(results.summary(self), results.sheets(self))


class Solved(Tables, plain.Solved):
    pass


class Planned(Tables, planned.Planned):
    pass


class Learned(Tables, learned.Learned):
    pass


class Varied(varied.Varied):
    """The ranges of a setting over which the best policy stays the same."""

    def plot(self, path: File = None, *, blank: bool = False) -> "Page":
        """The figure that `-o` draws. With a path, it is also written there."""
        figures.check_installed()
        from rltui.figures.ranges import ranges_figure

        return _written(ranges_figure(self, blank), path)

    def __repr__(self) -> str:
        return _repr(self, ranges.summary(self))

    def _repr_html_(self) -> str:
        return _html(ranges.summary(self), ranges.sheets(self))


class Curve(Averages):
    """One agent's learning curves."""

    def plot(self, path: File = None, *, measure: str | Sequence[str] = ()) -> "Page":
        return Curves([self]).plot(path, measure=measure)

    def __repr__(self) -> str:
        return _repr(self, [comparisons.heading([self]), self.label])

    def _repr_html_(self) -> str:
        return Curves([self])._repr_html_()


class Curves(list[Curve]):
    def plot(self, path: File = None, *, measure: str | Sequence[str] = ()) -> "Page":
        """The figure that `-o` draws. `measure` is "error", "return" or "steps", or several."""
        figures.check_installed()
        from rltui.figures.curves import curves_figure

        return _written(
            curves_figure(self, [measure] if isinstance(measure, str) else measure), path
        )

    def __repr__(self) -> str:
        if not self:
            return "[]"
        labels = " | ".join(comparisons.labels(self))
        return _repr(self, [comparisons.heading(self), f"{counted(len(self), 'curve')}: {labels}"])

    def _repr_html_(self) -> str:
        return comparisons.formatted(self, "html") if self else ""


def recast(kind: type[T], result: Any, **changes: Any) -> T:
    """The same result, as a class of this module. The packages that make results cannot draw."""
    return kind(**{field.name: getattr(result, field.name) for field in fields(result)} | changes)


def _written(figure: "Page", path: File) -> "Page":
    if path is not None:
        figure.write(figures.checked_path(Path(path)))
    return figure


def _repr(result: object, lines: Iterable[str]) -> str:
    shortened = (
        line if len(line) <= _MAX_REPR_LINE_LENGTH else f"{line[:_MAX_REPR_LINE_LENGTH]}…"
        for line in lines
    )
    return printable(f"<{type(result).__name__} {'; '.join(shortened)}>")


def _html(summary: Iterable[str], sheets: Iterable[Sheet]) -> str:
    shown = [each.cut_to(_MOST_ROWS, _MOST_COLUMNS) for each in islice(sheets, _MOST_SHEETS + 1)]
    rest = "<p>…</p>\n" * (len(shown) > _MOST_SHEETS)
    return "".join(marked_up("html", summary, shown[:_MOST_SHEETS])) + rest
