"""The page on estimating a mean: the estimate, the sums of its step sizes, and its update."""

from dataclasses import replace

import numpy as np
from rich.style import Style

from rltui.mean.playable import MeanFrame
from rltui.report.numbers import brief, fit, operand
from rltui.report.plot import DOTTED, Plot, Series
from rltui.ui.lines import Line, beside, fitted, heading, length, line
from rltui.ui.palette import Palette
from rltui.ui.panels.plots import captioned, each_in, figure, plot_panel, rounded
from rltui.ui.panels.step_size import conditions, written

_MOST_POINTS = 400
_LEAST_PLOT = 8  # Rows that the plots keep before the table gets its trimmings.


class _Curves:
    """A frame's history as arrays, thinned to what a plot can show."""

    def __init__(self, frame: MeanFrame, palette: Palette) -> None:
        self.frame, self.palette = frame, palette
        history = frame.history[1:]
        # A stride that is a power of two keeps the same points from one frame to the next.
        stride = 1 << (len(history) // _MOST_POINTS).bit_length()
        kept = history[:32] + history[32:-1][::stride] + history[32:][-1:]
        self.n = np.array([each.n for each in kept], float)
        records = b"".join(each.estimators.tobytes() for each in kept)  # Far faster than stacking.
        kind = frame.history[0].estimators.dtype
        self.estimators = np.frombuffer(records, kind).reshape(-1, len(frame.schedules))
        self.reach = max(frame.history[-1].n, 10)

        averages = np.array([each.sample_average for each in kept])
        self.goal = Series(self.n, averages, palette.faint, DOTTED, "average")
        if true_mean := frame.source.true_mean:
            n = np.array([1.0, self.reach])
            self.goal = Series(n, true_mean(n), palette.faint, DOTTED, "true mean")

        # One range for all step sizes, which leaves out a slow one's first climb from 0.
        later = self.estimators["mean"][self.n >= min(30, self.reach / 10)]
        y = np.concatenate([self.goal.y, averages, later.ravel()])
        y = y[np.isfinite(y)]
        self.y_range = (y.min(), y.max()) if len(y) else None

    def estimate(self, index: int, width: int, height: int, is_marked: bool = False) -> list[Line]:
        style, means = _style(self.palette, index), self.estimators["mean"]
        goal = self.goal if width >= 44 else replace(self.goal, tag=self.goal.tag.split()[0])
        plot = Plot(
            [goal, Series(self.n, means[:, index], style, tag="μ")],
            self.palette.faint,
            "samples",
            # This shows the first swings and the long calm together, if there is to be one.
            log_x=not _drifts(self.frame) and self.frame.source.length > 100,
            x_reach=self.reach,
            y_range=self.y_range,
        )
        name = f"{'▸ ' * is_marked}α = {written(self.frame.schedules[index])}"
        rule = name, style + Style(bold=True)
        openings = ["Estimate μ of the mean, with ", "Estimate μ, with ", ""]
        titles = [line((text, self.palette.strong), rule) for text in openings]
        return plot_panel(self.palette, titles, plot, [], width, height)

    def sums(self, index: int, width: int, height: int) -> list[Line]:
        palette, (first, second) = self.palette, conditions(self.frame.schedules[index])
        series = [
            Series(self.n, self.estimators[name][:, index], style, tag=each.total)
            for name, each, style in [
                ("squares", second, palette.text),
                ("sum", first, _style(palette, index)),
            ]
        ]
        squares, total = (float(each.y.max(initial=0)) for each in series)
        is_log = total > 8 * squares > 0 and second.runs_off  # Or Σα² would seem to level off.
        y_range = None if is_log else (0, max(total, 1))
        plot = Plot(series, palette.faint, "samples", True, is_log, self.reach, y_range)
        if first.runs_off == second.runs_off:
            verb = first.trend.replace("s ", " ")
            names = [f"Σα and Σα² both {verb}", f"Both {verb}"]
        else:
            names = ["Σα runs off, Σα² levels off", "Only Σα runs off"]
        return plot_panel(palette, each_in(names, palette, strong=True), plot, [], width, height)


def mean_page(
    frame: MeanFrame, chosen: int, palette: Palette, width: int, height: int
) -> list[Line]:
    """The chosen step size is plotted or, given the room, all of them."""
    curves, number = _Curves(frame, palette), len(frame.schedules)
    table = _table(frame, chosen, palette, width, height - _LEAST_PLOT)
    tall, narrow = height - len(table), max(width * 3 // 10, min(width * 2 // 5, 32))
    down, wide = -(-number // 2), width - narrow
    if number == 1 or wide < 76 or tall < 9 * down:
        estimates = curves.estimate(chosen, wide, tall)
    else:
        estimates = []
        for row in range(down):
            rows = tall * (row + 1) // down - tall * row // down
            widths = [wide // 2, wide - wide // 2] if 2 * row + 1 < number else [wide]
            plots = (
                curves.estimate(index, columns, rows, index == chosen)
                for index, columns in enumerate(widths, 2 * row)
            )
            estimates += beside(*plots)
    return beside(estimates, curves.sums(chosen, narrow, tall)) + table


def _drifts(frame: MeanFrame) -> bool:
    return frame.source.label == "drifting"


def _style(palette: Palette, index: int) -> Style:
    return palette.lines[index % len(palette.lines)]


def _table(frame: MeanFrame, chosen: int, palette: Palette, width: int, most: int) -> list[Line]:
    """With too few rows, the table's headings move into the top edge."""
    now, room = frame.history[-1], width - 2
    header, *body = _step_sizes(frame, chosen, palette, room)
    facts = f"average of the samples {fit(now.sample_average, 7)}" if now.n else "no samples yet"
    if frame.source.true_mean:
        facts = f"true mean {brief(float(frame.source.true_mean(np.array(now.n * 1.0))))} · {facts}"
    if len(body) + 6 <= most:
        titles, body = (
            each_in(["The two conditions are sufficient, but not necessary"], palette, True),
            [header, *body],
        )
    else:
        titles = [line((header[0].text[1:].rstrip(), palette.faint))]
    if len(body) + 5 <= most:
        title = f"The last update, both ways, with sample X = {rounded(now.sample, 4)}"
        body.append(heading(palette, room, title if now.n else "The update, both ways").line)
    body += _both_forms(frame, chosen, palette, room)
    return captioned(palette, titles, body, each_in([facts], palette), width, len(body) + 2)


def _step_sizes(frame: MeanFrame, chosen: int, palette: Palette, room: int) -> list[Line]:
    now, names = frame.history[-1], [written(each) for each in frame.schedules]
    has_words = room >= 100
    left = min(max(11, *map(len, names)) + 2, room - 44)
    has_verdict = room >= left + 44 + 30 * has_words + 18
    sums = "".join(f"{name:>11}{'':<{2 + 15 * has_words}}" for name in ("Σα → ∞?", "Σα² < ∞?"))
    header = f"{'  step size':<{left}}{'estimate':>9}{'α now':>9}{sums}"
    lines = [line((header + "  converges?" * has_verdict, palette.faint))]
    for index, (schedule, each) in enumerate(zip(frame.schedules, now.estimators, strict=True)):
        weight = Style(bold=index == chosen)
        name = f"{'▸' if index == chosen else ' '} {names[index]}"
        parts = fitted(line((name, _style(palette, index) + weight)), left)
        alpha = figure(each["alpha"]) if now.n else ""
        parts += line((f"{fit(each['mean'], 7):>9}{alpha:>9}", palette.text + weight))
        both = conditions(schedule)
        for condition, total in zip(both, (each["sum"], each["squares"]), strict=True):
            words = f" {condition.sign}" + f" {condition.meanings[0]}" * has_words + "  "
            style = palette.good if condition.is_met else palette.bad
            parts += line((f"{figure(total):>9}", palette.text + weight), (words, style))
        if has_verdict:
            is_sure = all(condition.is_met for condition in both)
            sure = "if mean is fixed" if _drifts(frame) else "guaranteed"
            parts += line((f"  {sure if is_sure else 'not guaranteed'}", palette.text + weight))
        lines.append(parts)
    return lines


def _both_forms(frame: MeanFrame, chosen: int, palette: Palette, room: int) -> list[Line]:
    forms = "μ ← μ + α (X − μ)  ", "μ ← (1 − α) μ + α X"
    now = frame.history[-1]
    if not now.n:
        meanings = "a step towards each sample X", "a blend of the old and the new"
        return [
            line((f"  {form}", palette.text), (f"   {meaning}", palette.faint))
            for form, meaning in zip(forms, meanings, strict=True)
        ]
    each, x = now.estimators[chosen], operand(rounded(now.sample, 4))
    old, new = operand(fit(each["old"], 7)), (fit(each["mean"], 7), palette.accent)
    alpha = rounded(each["alpha"], 4)
    rest = rounded(1 - each["alpha"], 4) if each["alpha"] > 1e-3 else f"{1 - each['alpha']:.7g}"
    sums = [f"{old} + {alpha} × ({x} − {old})", f"{rest} × {old} + {alpha} × {x}"]
    longest = max(map(len, sums))

    def wordings(form: str, numbers: str) -> list[Line]:
        tight = numbers.replace(" ", "")
        texts = [
            (f"  {form}", f" = {numbers:<{longest}} = "),
            (f"  {form}", f" = {tight} = "),
            (form.replace(" ", "").replace("←", " ← "), f" = {tight} = "),
            ("μ ←", f" {tight} = "),
        ]
        return [line((one, palette.faint), (two, palette.text), new) for one, two in texts]

    pairs = list(zip(*map(wordings, forms, sums), strict=True))
    return list(next((pair for pair in pairs if max(map(length, pair)) <= room), pairs[-1]))
