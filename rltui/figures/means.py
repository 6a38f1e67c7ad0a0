"""The figure for `mean`: each step size's estimate, sample by sample."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from rltui.figures import lines
from rltui.figures.page import NewAxes, Page, Panel, page
from rltui.figures.style import FAINT, RULE, line_style
from rltui.mean.run import Estimates, MeanRun
from rltui.report.numbers import counted

_WIDTH, _HEIGHT, _MOST_SAMPLES_SHOWN = 6.5, 3.6, 100


def means_figure(run: MeanRun, names: Sequence[str], hide_answer: bool = False) -> Page:
    history, source = _thinned(run.history()[1:]), run.source
    n = np.array([each.n for each in history], float)
    estimates = np.array([each.estimators["mean"] for each in history])
    is_few = run.now.n <= _MOST_SAMPLES_SHOWN
    references = []
    if source.true_mean and not hide_answer:
        references.append(
            Line2D(n, source.true_mean(n), color=RULE, lw=3, alpha=0.6, label="true mean")
        )
    if is_few:
        samples = [each.sample for each in history]
        references.append(Line2D(n, samples, ls="", marker="x", color=FAINT, label="sample"))

    def draw(new_axes: NewAxes) -> None:
        axes = new_axes(lines.LEFT, 0, _WIDTH, _HEIGHT)
        for line in references:
            axes.add_line(line)
        for index, column in enumerate(estimates.T):
            dot: dict[str, Any] = {"marker": "o", "markevery": None} if len(n) == 1 else {}
            axes.plot(
                n, column, zorder=3 - index / len(names), **line_style(index, len(names)) | dot
            )
        if is_few:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        else:
            axes.set_xscale("log")
        lines.finish(axes, "samples" if is_few else "samples (log scale)", "estimate")

    title = f"Estimating a mean from {counted(run.now.n, 'sample')}"
    notes = [f"Source: {source.label}"] if source.true_mean else []
    panel = Panel("", lines.LEFT + _WIDTH, _HEIGHT + lines.BELOW, draw)
    key = lines.key_panel([f"α = {name}" for name in names], panel.width, references)
    return page([title, *notes], [panel], key)


def _thinned(history: list[Estimates]) -> list[Estimates]:
    """Evenly along a log axis. Every point of a long run would blot the dashes out."""
    if len(history) <= _MOST_SAMPLES_SHOWN:
        return history
    wanted = np.geomspace(1, history[-1].n, 150).round()
    return [history[at] for at in np.unique(np.searchsorted([each.n for each in history], wanted))]
