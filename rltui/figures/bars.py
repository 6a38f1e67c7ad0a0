"""The values of a few named states, and of their actions, as bars."""

from collections.abc import Sequence

import numpy as np

from rltui.arrays import Flags, Floats
from rltui.figures.cells import Scale
from rltui.figures.page import NewAxes, Panel, shortened, text_width
from rltui.figures.style import INK, STRONG, WEAK
from rltui.mdp.model import greedy
from rltui.report import states
from rltui.report.ranges import best_in
from rltui.report.results import get_estimated_values
from rltui.report.sheets import UNTRIED
from rltui.world.results import Solved, Tables

MOST_BARS = 40
_PITCH, _WIDTH = 0.3, 2.6


def value_bars(title: str, tables: Tables, scale: Scale) -> Panel:
    """Each state's best actions follow its name."""
    world, has_choice = tables.world, tables.world.terrain().has_choice
    names = list(map(world.state_name, range(world.size)))
    if tables.by_choice and len(world.actions) > 1:
        for state in np.flatnonzero(has_choice).tolist():
            names[state] += f": {shortened(best_in(tables, state) or '?', 32)}"
    return _bars(title, names, get_estimated_values(tables), scale)


def action_bars(title: str, tables: Tables) -> Panel:
    assert tables.by_choice
    state, choice, actions = states.pairs(tables)
    names = [
        f"{tables.world.state_name(at)}, {shortened(action)}"
        for at, action in zip(state.tolist(), actions, strict=True)
    ]
    table, _, untried = tables.by_choice
    has_data = tables.map_model.mdp.offered()
    if untried is not None:
        has_data &= ~untried
    q = np.where(has_data, table, np.nan)[state, choice]
    # After a sweep, and in policy iteration, the policy need not take the highest Q.
    best = tables.by_choice.best if isinstance(tables, Solved) else greedy(table, has_data)
    return _bars(title, names, q, Scale.of(q, q), best[state, choice])


def _bars(
    title: str, names: Sequence[str], values: Floats, scale: Scale, best: Flags | None = None
) -> Panel:
    left, height = max(text_width(name, 11) for name in names) + 0.1, _PITCH * len(names)
    lengths = np.where(np.isfinite(values), values, 0)
    low, high = min(scale.low, lengths.min(), 0), max(scale.high, lengths.max(), 0)

    def draw(new_axes: NewAxes) -> None:
        axes, rows = new_axes(left, 0.05, _WIDTH, height), range(len(names))
        fills = STRONG if best is None else [STRONG if each else WEAK for each in best]
        axes.barh(rows, lengths, 0.66, color=fills, edgecolor=STRONG, linewidth=0.6)
        axes.axvline(0, color=INK, linewidth=0.8)
        margin = 0.02 * (high - low or 1)
        axes.set(xlim=(low - margin, high + margin), ylim=(len(names) - 0.5, -0.5), xticks=[])
        axes.set_yticks(rows, names)
        # In bold too, since a bar of 0 has no shade to see.
        for row in [] if best is None else np.flatnonzero(best).tolist():
            axes.get_yticklabels()[row].set_fontweight("bold")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        texts = [UNTRIED if np.isnan(value) else scale.written(value) for value in values.tolist()]
        right = 1.03 + max(text_width(text, 10) for text in texts) / _WIDTH
        for row, text in enumerate(texts):
            axes.text(
                right,
                row,
                text,
                transform=axes.get_yaxis_transform(),
                ha="right",
                va="center_baseline",
            )

    return Panel(title, left + _WIDTH + 0.7, height + 0.1, draw)
