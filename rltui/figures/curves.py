"""The figure for `compare`: learning curves, each in a band of one standard error."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from rltui import checks
from rltui.arrays import Floats, Ints
from rltui.figures import lines
from rltui.figures.page import NewAxes, Page, Panel, page
from rltui.figures.style import line_style
from rltui.report import comparisons
from rltui.run.compare import Averages

_MEASURES = {"error": "error", "return": "returns", "steps": "lengths"}  # By their names in JSON.
_Y_LABELS = {"error": "RMS error", "returns": "return", "lengths": "steps"}
_MOST_POINTS = 100  # More would jitter so much that dashes could not be told apart.


def curves_figure(results: Sequence[Averages], measures: Sequence[str] = ()) -> Page:
    """Without `measures`, it has those that tell something."""
    chosen = [_MEASURES[checks.one_of("measure", name, _MEASURES)] for name in measures]
    chosen = list(dict.fromkeys(chosen)) or _telling(results)
    first, (width, height) = results[0], (5.8, 3.6) if len(chosen) == 1 else (3.45, 2.9)
    group = math.ceil(len(first.x) / _MOST_POINTS)
    notes = ["Bands are ± one standard error."] * (first.runs > 1)
    if group > 1 and chosen != ["error"]:
        stretch = round(group * first.x[-1] / len(first.x))
        notes.append(f"Returns, steps and their bands are means of {stretch:,} {first.unit}.")
    if truncated := sum(result.truncated for result in results):
        terminated = sum(result.terminated for result in results)
        notes.append(
            f"In all, {terminated:,} episodes terminated and {truncated:,} were truncated."
        )

    def panel(measure: str) -> Panel:
        def draw(new_axes: NewAxes) -> None:
            axes = new_axes(lines.LEFT, 0.1, width, height)
            _draw(axes, results, measure, 1 if measure == "error" else group)

        return Panel(comparisons.MEASURES[measure], lines.LEFT + width, height + lines.BELOW, draw)

    key = lines.key_panel(comparisons.labels(results), len(chosen) * (lines.LEFT + width))
    return page([comparisons.heading(results), " ".join(notes)], list(map(panel, chosen)), key)


def _telling(results: Sequence[Averages]) -> list[str]:
    """In a maze that pays only at its end, for one, every return is the same."""
    measured = comparisons.measured(results)
    means = {name: np.array([getattr(each, name).mean for each in results]) for name in measured}
    moving = [name for name, mean in means.items() if np.ptp(mean[np.isfinite(mean)])]
    return moving or measured or ["returns"]


def _draw(axes: Axes, results: Sequence[Averages], measure: str, group: int) -> None:
    means, opacity = [], min(0.2, 1 / len(results))  # Bands that overlap add up.
    for index, result in enumerate(results):
        x, mean, se = (_grouped(each, group) for each in (result.x, *getattr(result, measure)))
        known, look = np.isfinite(mean), line_style(index, len(results))
        if known.sum() < 3:  # So few points are hardly a line.
            look |= {"marker": look.get("marker", "os^D"[index % 4]), "markevery": None}
        axes.plot(x[known], mean[known], **look)
        low, high = (mean - se)[known], (mean + se)[known]
        axes.fill_between(x[known], low, high, color=look["color"], alpha=opacity, linewidth=0)
        means.append(mean)
    axes.set_xlim(0, results[0].x[-1] * 1.02)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]))
    if not np.isfinite(means).any():
        why = comparisons.why_empty(measure)
        axes.text(0.5, 0.5, why, transform=axes.transAxes, ha="center")
    lines.finish(axes, results[0].unit, _Y_LABELS[measure] + _scale(axes, np.array(means), measure))


def _scale(axes: Axes, means: Floats, measure: str) -> str:
    """The first episodes can be so bad that they flatten the rest. Returns what to say of it."""
    known = means[np.isfinite(means)]
    smallest, largest = np.abs(known).min(initial=np.inf), np.abs(known).max(initial=0)
    are_costs = (known < 0).all() if measure == "returns" else (known > 0).all()
    if largest <= 20 * smallest or not are_costs:
        axes.set_ylim(bottom=None if measure == "returns" else 0)
        return ""
    if measure != "returns":
        axes.set(yscale="log", ylim=(smallest / 1.3, largest * 1.3))
    else:
        axes.set_yscale("symlog", linthresh=smallest / 2)
        ticks = LogLocator(subs=(1, 2, 5) if largest < 300 * smallest else (1,))
        axes.set_yticks(-np.asarray(ticks.tick_values(smallest, largest)))
        axes.set_ylim(-largest * 1.3, -smallest / 1.3)
    return " (log scale)"


def _grouped(points: Floats | Ints, group: int) -> Floats:
    """The mean of each group of points, skipping those at which no episode ended.

    The mean of standard errors is the most that the standard error of the mean can be.
    """
    firsts, known = np.arange(0, len(points), group), np.isfinite(points)
    counts = np.add.reduceat(known * 1.0, firsts)
    means: Floats = np.add.reduceat(np.where(known, points, 0), firsts) / np.where(
        counts, counts, np.nan
    )
    return means
