"""Stochastic approximation: one mean, estimated under several step sizes."""

from collections.abc import Sequence

from msgspec.structs import replace

from rltui.mean.playable import Estimate, MeanFrame, MeanState, NextSource
from rltui.mean.sources import SOURCES
from rltui.playback.player import Player
from rltui.report.numbers import count
from rltui.ui import keys
from rltui.ui.dialogs import forms
from rltui.ui.lines import Line, first_that_fits, line
from rltui.ui.pages.stepped import SteppedPage
from rltui.ui.panels import bars, means


class MeanPage(SteppedPage[MeanFrame]):
    BINDINGS = keys.bindings("mean")

    @property
    def player(self) -> Player[MeanFrame]:
        return self.session.averaging

    def shown(self) -> MeanFrame:
        frame = self.player.frame
        return frame.without_answer() if self.context.view.hide_answer else frame

    def statuses(self, frame: MeanFrame) -> Sequence[Line]:
        n = frame.history[-1].n
        return self.with_play_state(f"sample {n:,}", count(n, 4))

    def settings(self, frame: MeanFrame, width: int) -> Line:
        sources = {f"screen.source('{name}')": name for name in SOURCES} | {
            "screen.options": "typed"
        }
        chosen = bars.choices(self.palette, sources, frame.source.label)
        titles = " Estimating a mean from samples:", " Samples:"
        return first_that_fits(
            width, *(line((each, self.palette.faint)) + chosen for each in titles)
        )

    def body(self, frame: MeanFrame, width: int, height: int) -> list[Line]:
        chosen = self.context.view.step_size % len(frame.schedules)
        return means.mean_page(frame, chosen, self.palette, width, height)

    def remarks(self, frame: MeanFrame, width: int) -> Sequence[str]:
        if frame.history[-1].n == frame.source.length:
            return ["That was the last sample."]
        if width < 74:
            return ["The two conditions are sufficient, but not necessary."]
        return ["Σα = ∞ and Σα² < ∞ are sufficient for μ to converge, but not necessary."]

    def action_source(self, name: str) -> None:
        self.pause()
        self.player.send(Estimate(replace(self.player.frame.state, source=name, step=0)))

    def leave_world(self) -> None:
        super().leave_world()
        self.context.change_view(page="learn")  # No world is shown here.

    def action_next_source(self) -> None:
        self.pause()
        self.player.send(NextSource())

    def action_options(self, first: str = "") -> None:
        def begin(state: MeanState) -> None:
            self.pause()
            self.player.send(Estimate(state))

        self.context.ask(forms.mean_form(self.player.frame.state), begin)

    def action_choose(self, offset: int) -> None:
        chosen = (self.context.view.step_size + offset) % len(self.player.frame.schedules)
        self.context.change_view(step_size=chosen)
