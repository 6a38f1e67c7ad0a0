"""Agents and settings compared over many seeds."""

from collections.abc import Sequence

from rltui.errors import printable
from rltui.moment.moment import Measure
from rltui.playback.player import Player
from rltui.report import comparisons
from rltui.session.comparing import Results
from rltui.ui import keys
from rltui.ui.dialogs import forms
from rltui.ui.lines import Line, clickable, line
from rltui.ui.pages.page import Page
from rltui.ui.panels import bars
from rltui.ui.panels.comparison import comparison_page
from rltui.ui.panels.settings import world_settings

_MEASURES: dict[Measure, str] = {"error": "error", "returns": "return", "lengths": "length"}


class ComparePage(Page[Results | None]):
    BINDINGS = keys.bindings("compare")

    @property
    def player(self) -> Player[Results | None]:
        return self.session.comparing

    def statuses(self, results: Results | None) -> Sequence[Line]:
        return [line(comparisons.extent(results.experiment) if results else ""), []]

    def settings(self, results: Results | None, width: int) -> Line:
        world, palette = self.session.script.shown.latest.world, self.palette
        measures = {f"screen.measure('{each}')": _MEASURES[each] for each in self._measures()}
        chosen = bars.choices(palette, measures, _MEASURES[self._measure()])
        title = clickable(f" {printable(world.title)[:20]}", palette.accent, "screen.choose_world")
        settings = [
            each._replace(action="screen.options('gamma')") for each in world_settings(world)
        ]
        return bars.settings_bar(palette, width, [[title, *chosen], [title]], settings)

    def body(self, results: Results | None, width: int, height: int) -> list[Line]:
        hides = self.context.view.hide_answer
        return comparison_page(results, self._measure(), hides, self.palette, width, height)

    def remarks(self, results: Results | None, width: int) -> Sequence[str]:
        if results:
            return ["Each curve is a mean over many runs, each with its own luck."]
        return ["Press o to choose what to compare."] * self.is_active

    def action_options(self, first: str = "") -> None:
        form = forms.compare_form(self.session.script, self.session.comparison or {})
        self.context.ask(form.beginning_at(first), self.session.compare)

    def action_measure(self, name: Measure) -> None:
        self.context.change_view(measure=name)

    def action_next_measure(self) -> None:
        names = self._measures()
        self.action_measure(names[(names.index(self._measure()) + 1) % len(names)])

    def _measures(self) -> list[Measure]:
        return [each for each in _MEASURES if each != "error" or not self.context.view.hide_answer]

    def _measure(self) -> Measure:
        chosen = self.context.view.measure
        return chosen if chosen in self._measures() else "returns"
