"""The planning page's panels: one cell's Bellman backup written out, and the error so far."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rich.style import Style

from rltui.report.numbers import brief, fit, operand
from rltui.report.plot import Series
from rltui.session.planning import PlanFrame
from rltui.ui.lines import Line, first_that_fits, length, line, wrapped
from rltui.ui.palette import Palette
from rltui.ui.panels.curves import falling_plot
from rltui.ui.panels.inspector import never_stood_on
from rltui.ui.panels.names import action_name, cell_name, in_a_sentence
from rltui.ui.panels.plots import captioned, each_in, figure, plot_panel, rounded, x_and_y


class _Term(NamedTuple):
    chance: float
    value: float
    name: str
    is_end: bool


def backup_panel(frame: PlanFrame, palette: Palette, width: int, height: int) -> list[Line]:
    board, state, room = frame.board, frame.inspected, width - 2
    name, captions = in_a_sentence("state", cell_name(board, state)), []
    titles = each_in([f"Bellman backup of {name}", f"Backup of {name}"], palette, strong=True)
    if not board.mdp.choices[state]:
        body = [each.line for each in never_stood_on(board, state, palette, room)]
    elif frame.round is None or (_is_sweep(frame) and not board.step):
        text = "The values start as given." if board.values.any() else "Every value starts at 0."
        text += f" Press s for a sweep, which gives each {board.world.noun} the "
        text += (
            "value of its best action."
            if frame.chances is None
            else "mean value of the policy's actions."
        )
        body = wrapped(text if frame.round else "Getting ready…", palette.text, room)
    else:
        body = _Backup(frame, palette, room).lines(height - 2)
    if board.reference and not board.hides_answer and board.mdp.choices[state]:
        captions = each_in(
            [f"exact answer {board.goal} = {fit(board.reference.values[state], 7)}"], palette
        )
    return captioned(palette, titles, body, captions, width, height)


def largest_error_plot(frame: PlanFrame, palette: Palette, width: int, height: int) -> list[Line]:
    points = () if frame.board.hides_answer else frame.errors
    errors, unit = Series(*x_and_y(points), palette.lines[0]), f"{frame.method.round_name}s"
    plot = falling_plot([errors], palette, unit, frame.board.step)
    names = ["Largest distance from the exact answer", "Largest distance from exact"]
    names.append("Largest error")
    if not points or math.isnan(errors.y[-1]):
        hints = (
            ["The exact answer is hidden.", "Hidden"]
            if frame.board.hides_answer and not frame.board.world.is_estimate
            else []
        )
        plot = replace(plot, hints=hints or ["No exact answer to measure against", "Not known"])
        return plot_panel(palette, each_in(names, palette, strong=True), plot, [], width, height)
    now = figure(errors.y[-1]), errors.style + Style(bold=True)
    titles = [line((f"{name}: ", palette.strong), now) for name in names]
    began = f"began at {figure(errors.y[0])} · " * bool(frame.board.step)
    captions = each_in([f"{began}0 is exact", began[:-3]][: 1 + bool(began)], palette)
    return plot_panel(palette, titles, plot, captions, width, height)


def _is_sweep(frame: PlanFrame) -> bool:
    return frame.method.round_name == "sweep"


class _Backup:
    """Each Q is written as a plain sum, a term a line, so that there is no bracket to break."""

    def __init__(self, frame: PlanFrame, palette: Palette, room: int) -> None:
        assert frame.round
        self._frame, self._round, self._palette, self._room = frame, frame.round, palette, room
        board, state = frame.board, frame.inspected
        self._q = frame.round.q[state, : board.mdp.choices[state]]
        self._actions: list[int] = np.flatnonzero(frame.round.action_mask[state]).tolist()
        self._is_best = frame.round.best[state, : len(self._q)]
        if frame.chances is not None:  # Those to write out first are the policy's.
            is_hidden = board.hides_answer and board.follows_optimal
            self._is_best = (frame.chances[: len(self._q)] > 0) & (not is_hidden)
        self._names = [action_name(board, state, action) for action in range(len(self._q))]

    def lines(self, height: int) -> list[Line]:
        """Every action in full if there is room; else the best one, and the others' values."""
        actions = self._actions
        best = max(actions, key=self._is_best.item)
        rule, result = self._rule(), self._result()
        if 2 * len(actions) + len(result) <= height:
            blocks = [self._in_full(action, height) for action in actions]
            spaced = [each for block in blocks for each in [*block, []]]
            packed = [each for block in blocks for each in block]
            for body in ([*rule, [], *spaced], [rule[0], [], *spaced], [rule[0], *packed], packed):
                if len(body) + len(result) <= height:
                    return body + result
        others = self._in_brief([each for each in actions if each != best])
        most = max(height - len(result) - 5, 1)
        others[most:] = [line(("and more actions", self._palette.faint))] * (len(others) > most)
        others = others if len(others) + len(result) + 2 <= height else []
        body = self._in_full(best, height - len(others) - len(result) - 1) + others + result
        return rule[: len(body) < height] + body

    def _rule(self) -> list[Line]:
        gamma = "γ × " * (self._frame.board.mdp.gamma != 1)
        names = [("reward", "chance"), ("R", "chance"), ("R", "P")]
        rules = [f"Q = {reward} + Σ {gamma}{chance} × V(next)" for reward, chance in names]
        source = "the last sweep" if _is_sweep(self._frame) else "this policy"
        source = "the newest values" if self._round.in_place else source
        first = first_that_fits(self._room, *each_in(rules, self._palette))
        return [first, line((f"with V from {source}", self._palette.faint))]

    def _result(self) -> list[Line]:
        state, text = self._frame.inspected, self._palette.text
        new = fit(self._round.values[state], 7), self._palette.accent
        if _is_sweep(self._frame):
            was = f", was {fit(self._round.source[state], 7)}", self._palette.faint
            openings = (
                "New V = best Q = " if self._frame.chances is None else "New V = Σ π Q = ",
                "New V = ",
            )
            return [
                first_that_fits(self._room, *(line((each, text), new, was) for each in openings))
            ]
        is_kept = not (self._round.policy[state, : len(self._q)] & ~self._is_best).any()
        best = self._names[int(self._is_best.argmax())], self._palette.accent
        then = line(("The policy stays as it is", text))
        if not is_kept:
            then = line(("The policy improves to ", text), best)
        return [line(("V of this policy = ", text), new), then]

    def _value(self, action: int) -> tuple[str, Style]:
        name = self._names[action]
        style = self._palette.accent if self._is_best[action] else self._palette.strong
        return f"{name}{':' * name[-1].isdigit()} {fit(self._q[action], 7)}", style

    def _in_brief(self, actions: list[int]) -> list[Line]:
        lines: list[Line] = []
        for action in actions:
            part = line(self._value(action))
            if lines and length(lines[-1]) + 2 + length(part) <= self._room:
                lines[-1] += [*line("  "), *part]
            else:
                lines.append(part)
        return lines

    def _in_full(self, action: int, most_terms: int) -> list[Line]:
        board, state, palette = self._frame.board, self._frame.inspected, self._palette
        outcomes = board.mdp.outcomes_of(state, action)
        reward = rounded(math.fsum(outcomes.chance * outcomes.reward), 4)
        start = line(self._value(action), (f" = {reward}", palette.text))
        noun = " mean reward" if np.ptp(outcomes.reward) else " reward"
        # A sweep's highest Q need not be the arrow, which is greedy for the new values.
        best = "  ◂ max" if _is_sweep(self._frame) else "  ◂ best"
        best *= bool(self._is_best[action] and not self._is_best[self._actions].all())
        if (chances := self._frame.chances) is not None:
            best = f"  ◂ π {rounded(chances[action], 2)}" * bool(self._is_best[action])
        endings = [(noun, best), (" reward", best), (" reward", best[3:]), ("", best), ("", "")]
        heads = (start + line((one, palette.faint), (two, palette.accent)) for one, two in endings)
        head = first_that_fits(self._room, *heads)
        if self._names[action] == "exit":
            return [head, line(("  and the episode ends", palette.faint))]

        totals = Counter[tuple[int, bool]]()
        columns = (
            each[:10_000].tolist() for each in (outcomes.chance, outcomes.next, outcomes.ended)
        )
        for chance, after, is_end in zip(*columns, strict=True):
            totals[after, is_end] += chance
        shown = len(totals) if len(totals) <= most_terms else most_terms - 1
        terms = [
            _Term(
                chance,
                0 if is_end else self._round.value_used(state, after),
                cell_name(board, after),
                is_end,
            )
            for (after, is_end), chance in totals.most_common(shown)
        ]
        rest = line(
            (f"  + {len(totals) - shown:,}{' more' * bool(shown)} next states", palette.faint)
        )
        return [head, *self._sum(terms), *[rest] * (shown < len(totals))]

    def _sum(self, terms: list[_Term]) -> list[Line]:
        """The terms in columns, as airy as there is room for."""
        gamma = self._frame.board.mdp.gamma
        discount = f"{brief(gamma)} × " * (gamma != 1)
        chances = [rounded(term.chance, 3) for term in terms]
        values = [operand(fit(term.value)) for term in terms]
        left, right = (max(map(len, each), default=0) for each in (chances, values))
        airy = [
            f"  + {discount}{chance:<{left}} × {value:<{right}}"
            for chance, value in zip(chances, values, strict=True)
        ]
        tight = [" +" + text[3:].replace(" × ", "×") for text in airy]
        for texts, link in [(airy, "  in "), (airy, " "), (tight, " in "), (tight, " ")]:
            places = [f"{' end ' if term.is_end else link}{term.name}" for term in terms]
            lines = [
                line((text, self._palette.text), (place, self._palette.faint))
                for text, place in zip(texts, places, strict=True)
            ]
            if all(length(each) <= self._room for each in lines):
                return lines
        return [
            line(
                ("+" + text[3:].replace(" ", ""), self._palette.text),
                (f" {term.name}", self._palette.faint),
            )
            for text, term in zip(airy, terms, strict=True)
        ]
