"""The figure for `solve --vary`: the best policy in each range of the setting."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from rltui.arrays import Flags
from rltui.figures import cells, maps
from rltui.figures.page import NewAxes, Page, Panel, page, shortened, text_width
from rltui.figures.results import rules
from rltui.figures.style import WEAK
from rltui.report.numbers import MINUS
from rltui.report.ranges import best_in, bound, changed_states, span, summary, where
from rltui.world.varied import Range, Varied

_MOST_STATES = 30


def ranges_figure(varied: Varied, blank: bool = False) -> Page:
    world = varied.world
    shown = varied.ranges[: maps.most_panels(world)]
    notes = [rules(world, without=varied.setting)]
    notes += [f"No exact answer {_signed(where(each))}" for each in varied.unsolved]
    if len(shown) < len(varied.ranges):
        notes.append(f"Only the first {len(shown)} of {len(varied.ranges):,} ranges are shown")
    if len(shown) > 1 and not blank:
        notes.append("What has changed from the range before is shaded")
    changes = np.zeros((len(shown), world.size), bool)
    for row, (before, after) in enumerate(pairwise(shown), 1):
        changes[row, changed_states(before, after)] = not blank

    side = maps.cell_side(world.shape, len(shown))
    if world.is_map and side >= maps.SMALLEST_WITH_ARROWS:
        panels = [
            maps.map_panel(
                _signed(span(each)),
                each.tables,
                maps.Contents(best=None if blank else each.best, marked=changed),
                side,
            )
            for each, changed in zip(shown, changes, strict=True)
        ]
    else:
        states = np.flatnonzero(world.terrain().has_choice)
        if len(states) > _MOST_STATES:
            notes.append(f"Only {_MOST_STATES} of the {len(states):,} states are shown")
            changing_first = np.argsort(-changes[:, states].sum(axis=0), kind="stable")
            states = np.sort(states[changing_first[:_MOST_STATES]])
        panels = [_table_panel(varied, shown, states.tolist(), changes[:, states].T, blank)]
    return page([next(summary(varied)), *filter(None, notes)], panels)


def _table_panel(
    varied: Varied, shown: Sequence[Range], states: list[int], changes: Flags, blank: bool
) -> Panel:
    """A row for each state, and a column for each range. Narrow ranges get as much room as any."""
    names = list(map(varied.world.state_name, states))
    left = max((text_width(name, 10) for name in names), default=0) + 0.1
    pitch, height = 1.2 if len(shown) < 10 else 0.85, 0.32 * len(states)

    def draw(new_axes: NewAxes) -> None:
        axes = new_axes(left, 0.05, pitch * len(shown), height)
        cells.shade(axes, np.full(changes.shape, np.nan), cells.Scale(0, 1, 0), [(changes, WEAK)])
        cells.frame(axes, changes.shape)
        cells.rule(axes, changes.shape, 0.6)
        axes.spines[:].set_visible(True)
        axes.set_yticks(range(len(states)), names)
        edges = [*(each.low for each in shown), shown[-1].high]
        axes.set_xticks(np.arange(len(edges)) - 0.5, [_signed(bound(edge)) for edge in edges])
        axes.tick_params("x", length=4, labelsize=9)
        axes.set_xlabel(f"{shortened(varied.setting, 40)} (not to scale)")
        texts = (
            (row, column, shortened(best_in(each.tables, state), 18))
            for row, state in enumerate(states)
            for column, each in enumerate(shown)
        )
        cells.write(axes, [] if blank else texts, 0.9 * pitch, 10)

    return Panel("", left + pitch * len(shown), height + 0.55, draw)


def _signed(text: str) -> str:
    return text.replace("-", MINUS)
