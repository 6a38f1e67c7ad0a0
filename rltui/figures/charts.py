"""Many states along an axis: a chart of their values, and below it one of their best actions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from rltui import checks
from rltui.arrays import Floats
from rltui.figures.cells import Scale
from rltui.figures.page import NewAxes, Panel, shortened, text_width
from rltui.figures.style import INK, STRONG
from rltui.report.numbers import MINUS
from rltui.report.results import get_estimated_values
from rltui.world.results import Tables

_MOST_DOTS = 5000  # More are drawn as an image, to keep the file small.


def are_numbers(names: Sequence[str]) -> bool:
    return all(map(checks.NUMBER.fullmatch, names))


def chart_panel(title: str, tables: Tables, scale: Scale, blank: bool, panels: int) -> Panel:
    world, shown = tables.world, np.flatnonzero(tables.world.terrain().stood_on)
    names, actions = world.state_keys(shown), world.actions
    has_policy = tables.by_choice is not None and len(actions) > 1
    width, upper, lower = (6.5, 2.6, 1.9) if panels == 1 else (3.3, 1.5, 1.1)
    longest = max(text_width(shortened(name, 16), 9) for name in actions) * has_policy
    left, x = max(0.75, longest + 0.35), _positions(names)
    bottom = 0.45 if are_numbers(names) else 1.3

    def draw(new_axes: NewAxes) -> None:
        axes = top = new_axes(left, 0.1, width, upper)
        top.set_ylabel("value")
        values = get_estimated_values(tables)[shown]
        if blank:
            top.set_yticks([])
        else:
            finite, order = np.where(np.isfinite(values), values, np.nan), x.argsort()
            joined = "-" if are_numbers(names) else ""
            top.plot(x[order], finite[order], ls=joined, lw=1, color=STRONG, **_dots(len(x)))
            top.update_datalim([(x[0], scale.low), (x[0], scale.high)])
            if np.isinf(values).any():
                lost, edge = x[np.isinf(values)], top.get_xaxis_transform()
                top.plot(lost, 0 * lost + 0.02, "v", color=INK, transform=edge, label=f"{MINUS}∞")
                top.legend()
        if has_policy and tables.by_choice:
            axes = new_axes(left, upper + 0.3, width, lower)
            axes.sharex(top)
            top.tick_params(labelbottom=False)
            at, choice = np.nonzero(tables.by_choice.best[shown])
            y = _positions(actions)
            if not blank:
                best = y[world.actions_of(shown[at], choice)]
                axes.plot(x[at], best, ls="", color=INK, **_dots(len(at)))
            axes.set(ylabel="best action", ylim=_limits(y, 0.05 if len(y) > 10 else 0.2))
            _name_ticks(axes.yaxis, actions, int(lower / 0.18))
        axes.set(xlabel="state", xlim=_limits(x, 0.02))
        _name_ticks(axes.xaxis, names, int(width / 0.18))
        axes.tick_params("x", labelrotation=0 if are_numbers(names) else 90)
        for each in (top, axes):
            each.grid(True)
            each.tick_params(labelsize=9)

    return Panel(title, left + width, upper + 0.1 + (lower + 0.2) * has_policy + bottom, draw)


def _positions(names: Sequence[str]) -> Floats:
    if are_numbers(names):
        return np.array(names, float).clip(-checks.LARGEST, checks.LARGEST)
    return np.arange(len(names), dtype=float)


def _limits(positions: Floats, share: float) -> tuple[float, float]:
    margin = share * (float(np.ptp(positions)) or max(abs(float(positions[0])), 1))
    return positions.min() - margin, positions.max() + margin


def _name_ticks(axis: Axis, names: Sequence[str], most: int) -> None:
    if are_numbers(names):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 2.5, 5, 10]))
    else:
        ticks = range(0, len(names), -(-len(names) // most))
        axis.set_ticks(ticks, [shortened(names[tick], 16) for tick in ticks])


def _dots(count: int) -> dict[str, Any]:
    return {
        "marker": "o",
        "ms": 3 if count < 500 else 1,
        "mew": 0,
        "rasterized": count > _MOST_DOTS,
    }
