"""What figures of curves share: their axes and their key."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from rltui.figures.page import NewAxes, Panel, shortened, text_width
from rltui.figures.style import line_style
from rltui.report.numbers import MINUS

LEFT, BELOW = 0.7, 0.55  # Room for the labels of the axes.


def finish(axes: Axes, x_label: str, y_label: str) -> None:
    """Matplotlib would write the labels of a log axis as mathematics, which is turned off."""
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid()
    axes.tick_params(labelsize=9)
    for axis, (low, high) in [(axes.xaxis, axes.get_xlim()), (axes.yaxis, axes.get_ylim())]:
        axis.set_major_formatter(FuncFormatter(_tick))
        axis.set_minor_formatter(NullFormatter())
        if axis.get_scale() == "log" and high < 300 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))


def key_panel(labels: Sequence[str], width: float, others: Sequence[Line2D] = ()) -> Panel:
    """A line in each style with its label, in as many columns as fit."""
    texts = [textwrap.fill(shortened(label, 160), 80) for label in labels]
    pitch = (
        max(text_width(text, 9) for text in [*texts, *(str(o.get_label()) for o in others)]) + 0.8
    )
    entries = len(labels) + len(others)
    rows = math.ceil(entries / max(int(width / pitch), 1))

    def draw(new_axes: NewAxes) -> None:
        axes = new_axes(LEFT, 0, width - LEFT, 0.22 * rows)
        axes.set_axis_off()
        looks: list[Any] = [line_style(index, len(labels)) for index in range(len(labels))]
        handles = [*(Line2D([], [], **look) for look in looks), *others]
        names = [*texts, *(str(each.get_label()) for each in others)]
        columns = math.ceil(entries / rows)
        axes.legend(handles, names, loc="upper left", ncols=columns, fontsize=9, handlelength=4)

    return Panel("", width, 0.22 * rows, draw)


def _tick(value: float, position: int) -> str:
    size, suffix = (1e6, "M") if 1e6 <= abs(value) < 1e10 else (1, "")
    return f"{value / size + 0.0:,.6g}{suffix}".replace("-", MINUS)
