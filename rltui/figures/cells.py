"""A grid of cells, for maps and layouts. Cell (row, column) is centred on x = column, y = row."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize, to_rgba
from matplotlib.patches import Rectangle

from rltui.arrays import Flags, Floats
from rltui.figures.page import text_width
from rltui.figures.style import INK, RULE, SHADES
from rltui.report.numbers import MINUS, fit

_MOST_DRAWN_SINGLY = 10_000


class Scale(NamedTuple):
    """How values are shaded and written. The panels of one figure share it."""

    low: float
    high: float
    decimals: int

    @classmethod
    def of(cls, shaded: Floats, written: Floats) -> "Scale":
        shaded, written = shaded[np.isfinite(shaded)], written[np.isfinite(written)]
        low, high = (float(shaded.min()), float(shaded.max())) if len(shaded) else (0, 0)
        largest = np.abs(written).max(initial=0)
        is_whole = np.allclose(written, written.round(), rtol=1e-9, atol=0)
        decimals = 0 if is_whole else 3 if largest < 1.5 else 2
        return cls(low, high, decimals)

    @property
    def norm(self) -> Normalize:
        is_level = self.high - self.low <= 1e-9 * abs(self.high)
        return Normalize(self.low, self.low + max(abs(self.low), 1) if is_level else self.high)

    def written(self, value: float) -> str:
        if np.isnan(value):  # It has no data.
            return "?"
        if np.isinf(value):
            return f"{MINUS * int(value < 0)}∞"
        decimals = min(self.decimals, 0 if abs(value) >= 1000 else 1 if abs(value) >= 100 else 3)
        text = f"{value + 0.0:.{decimals}f}"
        return (
            text.replace("-", MINUS)
            if abs(value) < 1e6 and (float(text) or not value)
            else fit(value, 6, 0)
        )


def frame(axes: Axes, shape: tuple[int, ...]) -> None:
    axes.set(xlim=(-0.5, shape[1] - 0.5), ylim=(shape[0] - 0.5, -0.5))
    axes.tick_params(length=0)


def shade(axes: Axes, values: Floats, scale: Scale, plain: Sequence[tuple[Flags, str]]) -> None:
    """`plain` gives some cells a colour of their own. -inf is hatched, and NaN is white."""
    rows, columns = values.shape
    colours = SHADES(scale.norm(np.where(np.isfinite(values), values, scale.low)))
    for cells, colour in [(np.isnan(values), "white"), (np.isinf(values), "none"), *plain]:
        colours[cells] = to_rgba(colour)
    if np.isinf(values).any():  # It shows through the cells that are clear.
        look: dict[str, Any] = {"fill": False, "hatch": "////", "color": RULE, "linewidth": 0}
        axes.add_patch(Rectangle((-0.5, -0.5), columns, rows, zorder=-1, **look))
    if values.size > _MOST_DRAWN_SINGLY:
        axes.imshow(colours, interpolation="none", aspect="auto")
    else:  # A viewer would blur a small image.
        axes.pcolormesh(np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5, colours)


def rule(axes: Axes, shape: tuple[int, ...], width: float) -> None:
    right, bottom = shape[1] - 0.5, shape[0] - 0.5
    across = [[(-0.5, y), (right, y)] for y in np.arange(0.5, bottom).tolist()]
    down = [[(x, -0.5), (x, bottom)] for x in np.arange(0.5, right).tolist()]
    axes.add_collection(LineCollection(across + down, colors=RULE, linewidths=width))


def outline(axes: Axes, cells: Flags, side: float = 1, width: float = 0.8) -> None:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * side / 2
    squares: Any = np.argwhere(cells)[:, None, ::-1] + corners
    look: dict[str, Any] = {"facecolors": "none", "edgecolors": INK, "linewidths": width}
    axes.add_collection(PolyCollection(squares, clip_on=False, zorder=2, **look))


def write(
    axes: Axes, texts: Iterable[tuple[float, float, str]], room: float, size: float, **look: Any
) -> None:
    """Each is (row, column, text). All get the one size at which the longest fits the room."""
    entries = [entry for entry in texts if entry[2]]
    size = min([size, *(room / text_width(text, 1) for _, _, text in entries)])
    for row, column, text in entries:
        axes.text(
            column,
            row,
            text,
            size=size,
            in_layout=False,
            **{"ha": "center", "va": "center_baseline", **look},
        )
