"""The page that compares agents over many seeds: their curves, and a table that names them."""

from rltui.moment.moment import Measure
from rltui.report import comparisons
from rltui.report.numbers import counted
from rltui.session.comparing import Results
from rltui.ui.lines import Line, fitted, line, wrapped
from rltui.ui.palette import Palette
from rltui.ui.panels.plots import captioned, each_in, plot_panel

_INVITATION = (
    "One run can be lucky or unlucky. This page runs several agents or settings many times each, "
    "and draws their average learning curves together."
)


def comparison_page(
    results: Results | None,
    measure: Measure,
    hides_answer: bool,
    palette: Palette,
    width: int,
    height: int,
) -> list[Line]:
    if results is None:
        return _invitation(palette, width, height)
    experiment, curves = results
    table = _table(results, hides_answer, palette, width)
    plot = comparisons.plot(curves, measure, experiment.length.unit, palette.lines, palette.faint)
    name, runs = comparisons.MEASURES[measure], counted(experiment.runs, "run")
    titles = [f"{name}, mean of {runs}", f"{name.partition(' (')[0]}, mean of {runs}", name]
    captions = []
    if smoothing := comparisons.smoothing(curves, measure, experiment.length.unit):
        captions = [f"smoothed: {smoothing}"]
    elif experiment.runs > 1:
        captions = ["░ is one standard error, where wide enough to see"]
    box = each_in(titles, palette, strong=True), plot, each_in(captions, palette)
    return plot_panel(palette, *box, width, height - len(table)) + table


def _invitation(palette: Palette, width: int, height: int) -> list[Line]:
    room = min(width - 8, 56)
    text = [*wrapped(_INVITATION, palette.text, room), []]
    text.append(line(("Press ", palette.text), ("o", palette.accent)))
    text[-1] += line((" to choose what to compare.", palette.text))
    margin = line(" " * ((width - 2 - room) // 2))
    above: list[Line] = [[]] * ((height - 2 - len(text)) // 2)
    titles = each_in(["Which learns better?"], palette, strong=True)
    return captioned(palette, titles, above + [margin + each for each in text], [], width, height)


def _table(results: Results, hides_answer: bool, palette: Palette, width: int) -> list[Line]:
    """Standard errors give way to the names."""
    names, room = comparisons.names(results.curves), width - 3
    names = [name.replace(", alpha ", ", α ").replace(", epsilon ", ", ε ") for name in names]
    longest = max(map(len, names))
    for with_se, is_brief in [(True, False), (True, True), (False, False), (False, True)]:
        columns = comparisons.summary(results.curves, with_se, is_brief)[hides_answer:]
        sizes = [max(map(len, column)) + 2 for column in columns]
        if longest + sum(sizes) <= room:
            break
    spare = min(max(room - longest - sum(sizes), 0) // len(sizes), 3)
    sizes = [size + spare for size in sizes]
    header, *rows = ("".join(map(str.rjust, cells, sizes)) for cells in zip(*columns, strict=True))
    left = min(longest, room - sum(sizes))
    body = [line((" " * (left + 1) + header, palette.faint))]
    for index, (name, row) in enumerate(zip(names, rows, strict=True)):
        style = palette.lines[index % len(palette.lines)]
        body.append(fitted(line((f" {name}", style)), left + 1) + line((row, palette.text)))
    title = f"Mean{' ± standard error' * (with_se and results.experiment.runs > 1)}"
    titles = each_in(
        [f"{title} over {comparisons.extent(results.experiment)}", title], palette, True
    )
    return captioned(palette, titles, body, [], width, len(body) + 2)
