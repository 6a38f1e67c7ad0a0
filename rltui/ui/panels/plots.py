"""What the panels that draw pictures share: a box with captions, and figures to read from afar."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rltui.arrays import Floats
from rltui.report.numbers import MINUS, brief, fit
from rltui.report.plot import Plot
from rltui.ui.lines import Line, boxed, first_that_fits, line, rule
from rltui.ui.palette import Palette


def captioned(
    palette: Palette,
    titles: Sequence[Line],
    body: list[Line],
    captions: Sequence[Line],
    width: int,
    height: int,
) -> list[Line]:
    """A box with the first title that fits in its top edge, and the first caption in its bottom."""
    top = rule(palette, width - 2, first_that_fits(width - 4, *titles))
    bottom = rule(palette, width - 2, first_that_fits(width - 4, *captions, []))
    return boxed(palette, top, body, bottom, width, height)


def plot_panel(
    palette: Palette,
    titles: Sequence[Line],
    plot: Plot,
    captions: Sequence[Line],
    width: int,
    height: int,
) -> list[Line]:
    if plot.log_x and not captions:  # The long name of the axis need not take up a row.
        edge = f" {plot.x_title} "
        before = "─" * ((width - len(edge)) // 2)
        after = "─" * (width - 2 - len(edge) - len(before))
        body = replace(plot, x_name="").draw(width - 2, height - 2)
        *box, _ = captioned(palette, titles, body, [], width, height)
        border = palette.border
        return [*box, line((f"╰{before}", border), (edge, palette.faint), (f"{after}╯", border))]
    return captioned(palette, titles, plot.draw(width - 2, height - 2), captions, width, height)


def each_in(texts: Sequence[str], palette: Palette, strong: bool = False) -> list[Line]:
    """Wordings to choose from, as titles or as captions."""
    return [line((text, palette.strong if strong else palette.faint)) for text in texts]


def figure(value: float) -> str:
    """Two or three significant figures, which is all that a glance takes in."""
    size = abs(value)
    if 99.95 <= size < 999_999:
        return f"{value:,.0f}".replace("-", MINUS)
    if 0 < size < 1e-4 or 999_999 <= size < math.inf:
        mantissa, exponent = f"{value:.1e}".split("e")
        return f"{mantissa}e{int(exponent)}".replace("-", MINUS)
    return fit(value, 8, 1 if size >= 9.995 else 2 if size >= 0.1 else 3).removesuffix(".0")


def rounded(value: float, figures: int) -> str:
    """Without trailing zeros: for a chance, a reward or a sample."""
    return brief(float(f"{value:.{figures}g}"), 7)


def x_and_y(points: Sequence[tuple[float, float]]) -> tuple[Floats, Floats]:
    x, y = np.array(points, float).reshape(-1, 2).T
    return x, y
