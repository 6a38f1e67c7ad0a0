"""What learning takes: a step size that meets two conditions, or the memory for a model."""

from typing import NamedTuple

from rltui.agents.schedule import Schedule, rate
from rltui.report.numbers import count, fit
from rltui.session.frames import Frame
from rltui.ui.lines import Line, first_that_fits, line, spread, wrapped
from rltui.ui.palette import Palette
from rltui.ui.panels.inspector import never_stood_on
from rltui.ui.panels.names import action_name, cell_name
from rltui.ui.panels.plots import captioned, each_in, figure

_EIGHTHS = " ▏▎▍▌▋▊▉"


class Condition(NamedTuple):
    """One of the two on step sizes. Together they are sufficient, but neither is necessary."""

    total: str
    is_met: bool
    runs_off: bool  # Whether the total grows without bound.
    meanings: tuple[str, str]  # Longest first.

    @property
    def sign(self) -> str:
        return "✓" if self.is_met else "✗"

    @property
    def limit(self) -> str:
        return "→ ∞" if self.runs_off else "< ∞"

    @property
    def trend(self) -> str:
        return "runs off" if self.runs_off else "levels off"


def conditions(schedule: Schedule) -> tuple[Condition, Condition]:
    goes_far, settles = schedule.sum_diverges, schedule.squares_converge
    first = ("keeps learning", "learns on") if goes_far else ("may stop short", "may stall")
    second = ("noise dies out", "settles") if settles else ("may stay noisy", "may shake")
    return Condition("Σα", goes_far, goes_far, first), Condition(
        "Σα²", settles, not settles, second
    )


def written(schedule: Schedule) -> str:
    """As on a blackboard."""
    text = str(schedule).replace("sqrt(n)", "√n").replace("sqrt", "√")
    return text.replace("^2", "²") if schedule.p == 2 else text


def step_size_panel(
    frame: Frame, action: int, palette: Palette, width: int, height: int
) -> list[Line]:
    """For one entry of the inspected cell."""
    board, state, room = frame.board, frame.inspected.state, width - 2
    choices, entry = int(board.mdp.choices[state]), cell_name(board, state)
    action = 0 if frame.agent.predicts or action >= choices else action
    if choices and not frame.agent.predicts:
        name = action_name(board, state, action)
        entry = f"{entry} {name}" if board.world.is_map else f"{name} at {entry}"
    titles = each_in([f"Step size α of {entry}", f"α of {entry}"], palette, strong=True)
    if not choices:
        body = [each.line for each in never_stood_on(board, state, palette, room)]
        return captioned(palette, titles, body, [], width, height)

    schedule, counter = frame.options.alpha, frame.inspected.counters[action]
    both = conditions(schedule)
    body = _schedule_lines(schedule, int(counter["n"]), counter["alpha"], palette, room, height > 5)
    body += _condition_lines(both, (counter["sum"], counter["squares"]), palette, room)
    why = wrapped("These two are sufficient, but not necessary.", palette.faint, room)
    if frame.has_theorem and len(body) + len(why) <= height - 2:
        body += [[]] * (height - 2 - len(body) - len(why)) + why
    if not frame.has_theorem:
        verdicts = ["no guarantee for this agent", "no guarantee here"]
    elif all(each.is_met for each in both):
        verdicts = ["together, enough to converge", "enough to converge"]
    else:
        verdicts = ["so convergence is not guaranteed", "convergence not guaranteed"]
        verdicts.append("settling not guaranteed")
    return captioned(palette, titles, body, each_in(verdicts, palette), width, height)


def model_cost_panel(frame: Frame, palette: Palette, width: int, height: int) -> list[Line]:
    """How many numbers a model takes, against the tables that do without one."""
    mdp, room = frame.board.mdp, width - 2
    n, actions = int((mdp.choices > 0).sum()), mdp.actions
    stored = 3 * (frame.sightings or 0)  # A next state, a reward and a count.
    bars = [
        ("model", f"{actions}n²", actions * n * n, palette.lines[1]),
        ("Q", f"{actions}n", actions * n, palette.lines[0]),
        ("V", "n", n, palette.lines[0]),
    ]
    most, left = actions * n * n, len(bars[0][1]) + 1
    digits = len(count(most, 7))
    longest = room - 7 - left - digits
    body = [
        line(
            (name.ljust(6), palette.text),
            (formula.ljust(left), palette.faint),
            (_bar(size / most * longest), style),
            (f" {count(size, digits)}", palette.strong),
        )
        for name, formula, size, style in bars
    ]
    so_far = [
        line((before, palette.text), (count(stored), palette.strong), (after, palette.text))
        for before, after in [
            ("Keeping only what it saw, it stores ", " so far"),
            ("It really stores ", " so far"),
            ("Stored so far: ", ""),
        ]
    ]
    captions = so_far
    if height > 5:
        body += [[]] * (height > 6) + [first_that_fits(room, *so_far)]
        each = f"n² for each of {actions} actions"
        captions = each_in([f"a model has {each}", each], palette)
    names = "Numbers to store for", "Memory for", "Memory,"
    titles = each_in([f"{name} n = {count(n)} states" for name in names], palette, strong=True)
    titles += each_in([f"n = {count(n)} states"], palette, strong=True)
    return captioned(palette, titles, body, captions, width, height)


def _schedule_lines(
    schedule: Schedule, n: int, alpha: float, palette: Palette, room: int, has_two_rows: bool
) -> list[Line]:
    rule, text = (f"α = {written(schedule)}", palette.text), palette.text
    now, times = (figure(alpha), palette.accent), (count(n, 11), palette.strong)
    if schedule.is_constant:
        rules = [line(rule, (" every time", text)), line(rule)]
    elif n:
        rules = [line(rule, (", now ", text), now), line(("α is now ", text), now)]
    else:
        first = figure(rate(schedule, 1, 1)), palette.accent
        rules = [line(rule, (", at first ", text), first), line(rule)]
        rules.append(line(("α is at first ", text), first))
    updates = f" update{'s' * (n != 1)}"
    counts = [line(("n = ", text), times, (updates + end, text)) for end in (" so far", "")]
    if has_two_rows:
        return [first_that_fits(room, *rules), first_that_fits(room, *counts)]
    counts.append(line(("n = ", text), times))
    joined = [[*one, *line((", ", text)), *two] for one in rules for two in counts]
    return [first_that_fits(room, *joined, counts[0])]


def _condition_lines(
    both: tuple[Condition, Condition], totals: tuple[float, float], palette: Palette, room: int
) -> list[Line]:
    """Each in words, then its sum so far and where that is heading."""
    digits = 4 if room < 36 else 7
    sums = [count(round(each), digits) if each >= 100 else figure(each) for each in totals]
    sums = [
        text if len(text) <= digits else fit(each, digits, 2)
        for text, each in zip(sums, totals, strict=True)
    ]
    digits, lines = max(map(len, sums)), []
    for each, total in zip(both, sums, strict=True):
        says, end = (" so far", f", {each.trend:<10}") if room >= 48 else ("", f" {each.limit}")
        figures = line(
            (f"{each.total:<3}{says} ", palette.faint),
            (total.rjust(digits), palette.strong),
            (end, palette.faint),
        )
        words = f"{each.sign} {each.meanings[room < 29]}"
        style = palette.good if each.is_met else palette.bad
        used = 4 + len(says) + digits + len(end)
        lines.append(spread(line((words, style)), figures, min(room, used + 18)))
    return lines


def _bar(cells: float) -> str:
    """Never empty, since nothing here is free."""
    whole, eighths = divmod(max(round(8 * cells), 1), 8)
    return "█" * whole + _EIGHTHS[eighths].strip()
