"""Planning with the true model, a round at a key press."""

from collections.abc import Sequence

import numpy as np

from rltui.mdp.planning import Method
from rltui.moment.commands import Change, Values
from rltui.playback.player import Player
from rltui.report.numbers import brief, count
from rltui.session.board import Board
from rltui.session.planning import METHODS, ChangeSweeps, PlanFrame, SwitchMethod
from rltui.ui import keys
from rltui.ui.dialogs import forms
from rltui.ui.layout import assembled
from rltui.ui.lines import Line, line
from rltui.ui.pages.gridded import GriddedPage
from rltui.ui.panels import bars
from rltui.ui.panels.backup import backup_panel, largest_error_plot
from rltui.ui.panels.settings import policy_setting, world_settings

_NEGLIGIBLE = 1e-6


class PlanPage(GriddedPage[PlanFrame]):
    BINDINGS = keys.bindings("plan")

    _speed = 2

    @property
    def player(self) -> Player[PlanFrame]:
        return self.session.planning

    def shown(self) -> PlanFrame:
        frame = self.player.frame
        return frame.without_answer() if self.context.view.hide_answer else frame

    def statuses(self, frame: PlanFrame) -> Sequence[Line]:
        name, step = frame.method.round_name, frame.board.step
        return self.with_play_state(f"{name} {step:,}", f"{name} {count(step, 4)}")

    def settings(self, frame: PlanFrame, width: int) -> Line:
        label = frame.method.label
        every = {f"screen.switch_method('{name}')": each.label for name, each in METHODS.items()}
        brief_row = every | {"screen.switch_method('policy-evaluation')": "Evaluation"}
        just_one = {"screen.switch_method": label, "screen.switch_method(None)": "…"}
        left = [
            bars.choices(self.palette, each, label)
            for each in (every, brief_row, just_one)
            if label in each.values()
        ]
        settings = world_settings(frame.board.world)
        if frame.state.method != "value-iteration":
            is_unused = frame.state.method == "policy-iteration" and frame.policy == "optimal"
            settings.append(
                policy_setting(
                    "random" if is_unused else frame.policy, "first " * (frame.chances is None)
                )
            )
        return bars.settings_bar(self.palette, width, left, settings)

    def body(self, frame: PlanFrame, width: int, height: int) -> list[Line]:
        board, palette, below = frame.board, self.palette, []
        if self.is_bare():
            rule = line((f"Q(s,a) = R + γ Σ P V(s′)    {frame.method.rule}", palette.strong))
            below = self.under_zoom([rule], self.statuses(frame)[0], width)
        layout = self.arranged([board], width, height - len(below))
        cursor = self.cursor or (None if below else board.world.cell(frame.inspected))
        parts = self.grids([board], [board.world.title], layout.grids, cursor)
        if layout.text:
            text, plot = layout.as_two()
            parts.append((text, backup_panel(frame, palette, *text[2:])))
            parts.append((plot, largest_error_plot(frame, palette, *plot[2:])))
        return assembled(parts, height - len(below)) + below

    def warning(self, frame: PlanFrame) -> str:
        return f"There is no exact answer: {frame.trouble.problem}" if frame.trouble else ""

    def remarks(self, frame: PlanFrame, width: int) -> Sequence[str]:
        if frame.round is None:
            return [] if frame.trouble else ["Getting ready…"]
        if not frame.is_finished:
            source = "the newest values" if frame.state.in_place else "the last one's values"
            about = frame.method.about.format(noun=frame.board.world.noun, source=source)
            is_estimate = frame.board.world.is_estimate
            return ["This plans on the model that the given steps estimate."] * is_estimate + [
                about
            ]
        if frame.state.tolerance and frame.round.change:
            return [f"Finished: no value changed by more than {brief(frame.round.change, 8)}."]
        # At γ = 1 the textbook methods can come to rest short of V*.
        error = frame.errors[-1][1] if frame.errors else 0.0
        size = np.abs(frame.board.values[np.isfinite(frame.board.values)]).max(initial=1)
        if error > _NEGLIGIBLE * size:
            return [
                f"Stuck {error:.2g} from {frame.board.goal}: another round would change nothing."
            ]
        return ["Finished: another round would change nothing."]

    def board(self) -> Board:
        return self.shown().board

    def inspected(self) -> int:
        return self.player.frame.inspected

    def action_switch_method(self, method: Method | None = None) -> None:
        if method != self.player.frame.state.method:
            self.pause()
            self.player.send(SwitchMethod(method))

    def action_options(self, first: str = "") -> None:
        def apply(answer: tuple[Values, ChangeSweeps]) -> None:
            values, sweeps = answer
            if sweeps != ChangeSweeps(now.in_place, now.tolerance):
                self.player.send(sweeps)
            if values:
                self.change_run(Change(values))

        now = self.player.frame.state
        form = forms.plan_form(self.session.script, self.session.access, now)
        self.context.ask(form.beginning_at(first), apply)
