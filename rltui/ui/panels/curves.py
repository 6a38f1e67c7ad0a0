"""Is it getting better? The plots of distance from the exact answer, and of return."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.style import Style

from rltui.arrays import Floats
from rltui.report.numbers import count
from rltui.report.plot import DASHED, DOTTED, Plot, Series
from rltui.session.frames import Frame
from rltui.ui.lines import Line, line
from rltui.ui.palette import Palette
from rltui.ui.panels.names import owners
from rltui.ui.panels.plots import each_in, figure, plot_panel, x_and_y

_RECENT = 0.25  # The share of the episodes so far over which returns are averaged.
_ROOM_FOR_GREEDY = 44


class _Returns(NamedTuple):
    steps: Floats
    means: Floats
    episodes: int  # How many the last mean is of.


def error_plot(frames: Sequence[Frame], palette: Palette, width: int, height: int) -> list[Line]:
    lead, series = frames[0], []
    for frame, style, tag in zip(frames, palette.lines, _tags(frames, width), strict=False):
        points = [(sample.step, sample.score.rms) for sample in frame.curve]
        points += [(frame.scored_at, frame.score.rms)] if frame.score else []
        series.append(Series(*x_and_y(points), style, tag=tag))
    plot = replace(falling_plot(series, palette, "steps", max(lead.step, 10)), marks=lead.marks)

    names = [f"Distance from the exact answer (RMS error from {lead.board.goal})"]
    names += ["Distance from the exact answer", "Distance from exact", "Distance"]
    if frames[1:]:
        titles, captions = each_in(names[1:], palette, strong=True), _key(frames, series)
    elif lead.score and not math.isnan(lead.score.rms):
        now = figure(lead.score.rms), series[0].style + Style(bold=True)
        titles = [line((f"{name}: ", palette.strong), now) for name in names]
        captions = each_in(_progress(lead, series[0].y[0]), palette)
    else:
        titles, captions = each_in(names[1:], palette, strong=True), []
        is_coming = not (lead.score or lead.notes or lead.board.hides_answer)
        hint = "Working out the exact answer" if is_coming else "No exact answer to measure against"
        plot = replace(plot, hints=[hint, "Not known"])
    if lead.score and not lead.step:
        hints = "This line will fall as the agent learns.", "This falls as the agent learns."
        plot = replace(plot, hints=[*hints, "Lower is better."])
    return plot_panel(palette, titles, plot, captions, width, height)


def falling_plot(series: Sequence[Series], palette: Palette, x_name: str, reach: int) -> Plot:
    """For errors. The scale is a plain one from 0, until they get too small to see on that."""
    y = np.concatenate([each.y for each in series])
    y = y[np.isfinite(y) & (y > 0)]
    plot = Plot(series, palette.faint, x_name, x_reach=reach)
    if len(y) and y.min() < y.max() / 20:
        return replace(plot, log_y=True)
    return replace(plot, y_range=(0, y.max(initial=0)))


def return_plot(frames: Sequence[Frame], palette: Palette, width: int, height: int) -> list[Line]:
    """Returns are discounted, so that the episodes', the greedy and the best can be compared."""
    lead, returns = frames[0], [_recent_returns(frame) for frame in frames]
    own = [
        Series(each.steps, each.means, style, tag=tag)
        for each, style, tag in zip(returns, palette.lines, _tags(frames, width), strict=False)
    ]
    best = [] if lead.board.hides_answer else _best(frames, palette, width)
    greedy = []
    if best and not frames[1:] and not lead.agent.predicts and width >= _ROOM_FOR_GREEDY:
        points = [(sample.step, sample.greedy_return) for sample in lead.curve]
        greedy = [Series(*_until_now(points, lead), palette.lines[1], DASHED, "greedy")]
        own = [replace(own[0], tag="actual")]

    low, high = _return_range(own, [*best, *greedy], lead.step)
    is_log = high < 0 and low < 30 * high  # Or a wanderer's costs would flatten all else.
    is_empty = not any(each.episodes for each in returns)
    plot = Plot(
        [*best, *greedy, *own],
        palette.faint,
        "steps",
        log_y=is_log,
        x_reach=max(lead.step, 10),
        y_range=(low, high) if is_log else (min(low, 0), max(high, 0)),
        marks=lead.marks,
        hints=["No episode has ended yet.", "No episodes yet"] if is_empty and not best else [],
    )
    titles = each_in(_return_titles(frames, returns[0].episodes), palette, strong=True)
    captions = _key(frames, own) if frames[1:] else _return_captions(own[0], greedy, palette)
    return plot_panel(palette, titles, plot, captions, width, height)


def _progress(frame: Frame, first: float) -> list[str]:
    """Longest first."""
    assert frame.score
    began = f"began at {figure(first)}"
    if frame.scored_at < frame.step:
        return [f"{began} · as of step {count(frame.scored_at)}", began]
    if not frame.score.decisions:
        return [f"{began} · 0 is exact", began] if frame.step else ["0 is exact"]
    share = f"{count(frame.score.right)} of {count(frame.score.decisions)}"
    share += f" {frame.board.world.noun}s"
    rights = [f"best action right in {share}", f"right action in {share}", f"right in {share}"]
    if not frame.step:
        return rights
    both = [f"{began} · {each}" for each in rights[:2]]
    both += [f"was {figure(first)} · {each}" for each in rights[1:]]
    return [*both, began]


def _tags(frames: Sequence[Frame], width: int) -> list[str]:
    """Side by side, each line ends in its agent's number and, given the room, its name."""
    names = owners(frames)
    is_roomy = max(map(len, names)) <= width // 5 and all(map(_is_narrow, names))
    return names if is_roomy else [name[:1] for name in names]


def _is_narrow(text: str) -> bool:
    return cell_len(text) == len(text)


def _key(frames: Sequence[Frame], series: Sequence[Series]) -> list[Line]:
    """Each agent's number and name, and its latest figure. Longest first."""
    full = owners(frames)
    labels = [f"{number} {frame.agent.label}" for number, frame in enumerate(frames, 1)]
    apart = [name.replace(label, label[0]) for name, label in zip(full, labels, strict=True)]
    brief = apart if frames[0].agent is frames[1].agent else labels
    first, second = series
    return [
        line(
            (f"{one}: {_latest(first)}", first.style),
            gap,
            (f"{two}: {_latest(second)}", second.style),
        )
        for one, two in (full, brief, ("1", "2"))
        for gap in ("   ", "  ")
    ]


def _return_titles(frames: Sequence[Frame], episodes: int) -> list[str]:
    name = "Discounted return" if frames[0].board.mdp.gamma < 1 else "Return"
    if frames[1:]:
        last = f"{_RECENT:.0%} of episodes", f"{_RECENT:.0%}"
    elif episodes > 1:
        last = f"{count(episodes)} episodes", count(episodes, 4)
    else:
        which = "the last" if episodes else "an"
        return [f"{name} of {which} episode", f"Return of {which} episode", "Return"]
    return [
        f"{name}, mean of the last {last[0]}",
        f"Return, mean of last {last[0]}",
        f"Return, mean of last {last[1]}",
        f"Return, last {last[1]}",
    ]


def _return_captions(own: Series, greedy: Sequence[Series], palette: Palette) -> list[Line]:
    is_empty = np.isnan(own.y).all()
    earned = "no episode has ended" if is_empty else f"actually earned {_latest(own)}"
    if not greedy:
        return [line((earned, own.style))]
    would = "never ends" if greedy[0].y[-1] == -np.inf else _latest(greedy[0])
    wordings = [
        (earned, f"greedy, with no exploring: {would}"),
        (earned, f"greedy {would}"),
        (f"actual {_latest(own)}", f"greedy {would}"),
    ]
    gap = " · ", palette.faint
    return [line((one, own.style), gap, (two, greedy[0].style)) for one, two in wordings]


def _latest(series: Series) -> str:
    known = series.y[~np.isnan(series.y)]
    return figure(known[-1]) if len(known) else "none yet"


def _best(frames: Sequence[Frame], palette: Palette, width: int) -> list[Series]:
    """The exact return: one line, unless the two agents' differ."""
    name, lines = "exact" if "policy" in frames[0].agent.options else "best", {}
    for number, frame in enumerate(frames, 1):
        points = [(sample.step, sample.exact_return) for sample in frame.curve]
        if points and not math.isnan(points[-1][1]):
            series = Series(
                *_until_now(points, frame), palette.faint, DOTTED, f"{name} for {number}"
            )
            lines[_latest(series)] = series
    if len(lines) == 1:
        [(value, series)] = lines.items()
        return [replace(series, tag=f"{name} {value}" if width >= 36 else name)]
    return list(lines.values()) if width >= 50 else []


def _until_now(points: list[tuple[int, float]], frame: Frame) -> tuple[Floats, Floats]:
    """The last sample stands until there is another."""
    return x_and_y([*points, (frame.step, points[-1][1])])


def _recent_returns(frame: Frame) -> _Returns:
    """At each sample, the mean return of the latest quarter of the episodes so far."""
    totals = [(0, 0, 0.0), *(sample[:3] for sample in frame.curve)]
    totals.append((frame.step, frame.clock["episode"], frame.clock["all_discounted"]))
    steps, episodes, earned = np.array(totals, float).T
    since = np.searchsorted(episodes, (1 - _RECENT) * episodes, side="right") - 1
    counts = episodes - episodes[since]
    with np.errstate(invalid="ignore"):
        return _Returns(steps, (earned - earned[since]) / counts, int(counts[-1]))


def _return_range(
    own: Sequence[Series], others: Sequence[Series], step: int
) -> tuple[float, float]:
    """The first part of a run is left out, since its freak returns would flatten the rest."""
    parts = [each.y[each.x >= step / 3] for each in own]
    parts += [each.y[-1:] if each.pattern == DASHED else each.y for each in others]
    usual, every = np.concatenate(parts), np.concatenate([each.y for each in own])
    usual, every = usual[np.isfinite(usual)], every[np.isfinite(every)]
    if not len(usual):
        return 0, 1
    low, high = float(usual.min()), float(usual.max())
    # A return that settles near 0 has no size of its own to set the scale by.
    swing = min(float(np.abs(every).max(initial=0)), 1)
    return (-swing, swing) if low < 0 < high and high - low < swing / 10 else (low, high)
