"""The results of `compare`, for the terminal or to paste."""

import sys
from collections.abc import Sequence

import numpy as np
from rich.console import Console
from rich.segment import SegmentLines
from rich.style import Style
from rich.table import Table
from rich.text import Text

from rltui.arrays import Floats
from rltui.errors import printable
from rltui.report import markup
from rltui.report.curve_files import as_csv, as_json
from rltui.report.numbers import brief, counted
from rltui.report.plot import Plot, Series
from rltui.report.sheets import Sheet
from rltui.run.averages import Estimate
from rltui.run.compare import Averages, Experiment, build_labels

MEASURES = {
    "error": "Distance from the exact answer (RMS error)",
    "returns": "Return of an episode",
    "lengths": "Steps in an episode",
}
_TAGS = "123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ#$%"


def formatted(results: Sequence[Averages], form: str) -> str:
    if form in markup.FORMS:
        lines = [heading(results), "Each figure is a mean ± its standard error."]
        return "".join(markup.marked_up(form, lines, [sheet(results)]))
    return {"table": as_text, "json": as_json, "csv": as_csv}[form](results)


def as_text(results: Sequence[Averages]) -> str:
    """Plots and a table, in colour if standard output is a terminal."""
    unit = results[0].unit
    console, faint = Console(file=sys.__stdout__, highlight=False), Style(dim=True)
    styles = [Style(color=name) for name in ("cyan", "yellow", "green", "magenta", "blue", "red")]
    with console.capture() as captured:
        console.print(Text(printable(heading(results)), "bold"))
        for measure in measured(results):
            words = filter(None, [MEASURES[measure], smoothing(results, measure, unit)])
            console.print(Text(f"\n{', '.join(words)}", "bold"))
            drawing = plot(results, measure, unit, styles, faint)
            lines = drawing.draw(min(console.width, 100), 12)
            console.print(SegmentLines(lines, new_lines=True), end="")
        console.print("", _table(results, styles, faint, console.width))
    return captured.get()


def extent(experiment: Experiment) -> str:
    _, runs, length, _ = experiment
    return _extent(runs, length.amount, length.unit)


def heading(results: Sequence[Averages]) -> str:
    first = results[0]
    return f"{first.title}: {_extent(first.runs, int(first.x[-1]), first.unit)}"


def measured(results: Sequence[Averages]) -> list[str]:
    """The measures that have something to show."""
    return [
        measure
        for measure in MEASURES
        if any(np.isfinite(getattr(result, measure).mean).any() for result in results)
    ]


def sheet(results: Sequence[Averages]) -> Sheet:
    columns = [["agent", *labels(results)], *summary(results, with_se=True)]
    return Sheet("", [[cell.strip() for cell in row] for row in zip(*columns, strict=True)], (0,))


def plot(
    results: Sequence[Averages], measure: str, unit: str, styles: Sequence[Style], faint: Style
) -> Plot:
    window, series = _window(results, measure), []
    for index, result in enumerate(results):
        mean, se = getattr(result, measure)
        if window > 1:  # A single point's standard error is not that of the smoothed line.
            mean, se = _moving_mean(mean, window), None
        style = styles[index % len(styles)]
        series.append(Series(result.x * 1.0, mean, style, tag=_TAGS[index], band=se))
    every = np.concatenate([each.y[np.isfinite(each.y)] for each in series])
    if not len(every):
        return Plot(series, faint, unit, hints=[why_empty(measure)])
    low, high = float(every.min()), float(every.max())
    if measure == "returns":  # The first few episodes can be so bad that they flatten the rest.
        later = np.concatenate([each.y[len(each.y) // 10 :] for each in series])
        low = float(later[np.isfinite(later)].min(initial=high))
        is_log = high < 0 and low < 30 * high
    else:
        is_log = bool((every[every > 0] < high / 20).any())
    if is_log:
        return Plot(series, faint, unit, log_y=True, y_range=(low, high) if high < 0 else None)
    return Plot(series, faint, unit, y_range=(min(low, 0), max(high, 0)))


def why_empty(measure: str) -> str:
    return "No exact answer to measure against" if measure == "error" else "No episode ended."


def smoothing(results: Sequence[Averages], measure: str, unit: str) -> str:
    """What `plot` does to this measure, in words, if anything."""
    window, x = _window(results, measure), results[0].x
    return f"moving mean of {round(window * x[-1] / len(x)):,} {unit}" if window > 1 else ""


def summary(results: Sequence[Averages], with_se: bool, is_brief: bool = False) -> list[list[str]]:
    """Columns of error, return and length: a heading, then a figure for each curve.

    If any episode was truncated, a last column gives the percentage that were.
    """
    finals = [Estimate(result.error.mean[-1], result.error.se[-1]) for result in results]
    each = "" if is_brief else " per episode"
    columns = {
        "final error": finals,
        f"return{each}": [result.mean_return for result in results],
        f"steps{each}": [result.mean_length for result in results],
    }
    table = [[heading, *_written(column, with_se)] for heading, column in columns.items()]
    if any(result.truncated for result in results):
        table.append(["truncated", *map(_format_truncated_fraction, results)])
    return table


def _format_truncated_fraction(result: Averages) -> str:
    if not result.truncated:
        return "0%"
    percentage = 100 * result.truncated / (result.terminated + result.truncated)
    return f"{brief(float(f'{percentage:.3g}'))}%"


def names(results: Sequence[Averages]) -> list[str]:
    """Each curve's tag and label."""
    return [f"{tag} {label}" for tag, label in zip(_TAGS, labels(results), strict=False)]


def labels(results: Sequence[Averages]) -> list[str]:
    """Each curve's agent, and the options in which the curves differ."""
    return build_labels(results)


def _extent(runs: int, amount: int, unit: str) -> str:
    return f"{counted(runs, 'run')} of {counted(amount, unit.removesuffix('s'))}"


def _window(results: Sequence[Averages], measure: str) -> int:
    """An odd number of points, about a twentieth of them. The error is smooth as it is."""
    return 1 if measure == "error" else len(results[0].x) // 40 * 2 + 1


def _moving_mean(y: Floats, window: int) -> Floats:
    """Centred on each point, and skipping those at which no episode ended."""
    known, ones = ~np.isnan(y), np.ones(window)
    counts = np.convolve(known, ones, "same")
    return np.convolve(np.where(known, y, 0), ones, "same") / np.where(counts, counts, np.nan)


def _table(results: Sequence[Averages], styles: Sequence[Style], faint: Style, width: int) -> Table:
    """Standard errors are left out where they would make the rows wrap."""
    with_se = (
        max(map(len, names(results))) + 52 + 11 * any(result.truncated for result in results)
        <= width
    )
    columns = summary(results, with_se, is_brief=True)
    table = Table(box=None, header_style=faint, pad_edge=False)
    table.add_column("mean ± standard error" if with_se else "mean", overflow="fold")
    for heading, *_ in columns:
        table.add_column(heading, justify="right", no_wrap=True)
    for index, name in enumerate(names(results)):
        figures = (column[index + 1] for column in columns)
        table.add_row(Text(name, styles[index % len(styles)]), *figures)
    return table


def _written(estimates: Sequence[Estimate], with_se: bool) -> list[str]:
    """Set against the right margin, their ± signs line up."""
    means = ["none" if np.isnan(mean) else brief(float(f"{mean:.4g}"), 7) for mean, _ in estimates]
    errors = [
        f" ± {brief(float(f'{se:.2g}'))}" if with_se and not np.isnan(se) else ""
        for _, se in estimates
    ]
    longest = max(map(len, errors))
    return [mean + error.ljust(longest) for mean, error in zip(means, errors, strict=True)]
