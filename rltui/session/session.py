"""The players behind the four pages, and the moment that they make up together."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from rltui import checks
from rltui.errors import InputError
from rltui.mdp.user_tables import FirstValues
from rltui.mean.playable import Estimate, MeanFrame
from rltui.moment.commands import Command, Drive
from rltui.moment.moment import Moment, PageName, PlanState, View
from rltui.moment.script import Script
from rltui.moment.validation import normalize_moment
from rltui.playback.messages import FinishEpisode, GoTo, Move, News, Refused
from rltui.playback.playable import F, Playable
from rltui.playback.player import Player
from rltui.run.setup import names_a_table
from rltui.session.access import Access
from rltui.session.averaging import PosedAveraging
from rltui.session.comparing import Compare, Comparing, Results
from rltui.session.learning import Learning
from rltui.session.opening import OpenWorld
from rltui.session.planning import Plan, PlanFrame, Planning
from rltui.session.requests import AddSlide, Export, Open, ReturnTo, Save, TurnSlide
from rltui.world.world import World

# An error in one of these is a failure. Any other order may simply not apply, as `Undo` at step 0.
_REQUIRED_ORDERS = (
    GoTo, Move, FinishEpisode, Compare, Open, ReturnTo, TurnSlide, Save, Export, AddSlide
)  # fmt: skip


class Session:
    """A page's player is made when the page is first shown."""

    def __init__(self, moment: Moment, name: str, access: Access, tell: Callable[[], object]):
        """`tell` is called, from any thread, when any page has a new frame."""
        self.access, self._tell, self._opened = access, tell, moment
        self.players: dict[PageName, Player[Any]] = {}
        self._workspace = Learning(moment, access, name)
        self.learning = self._add("learn", self._workspace)
        self.comparison = moment.compare  # Its form, as it was last filled in.
        self.is_opening = moment.script.shown.step > 0  # Until its last frame and news are taken.
        self._plan: Plan | None = None
        self._compare: Compare | None = None

    @property
    def script(self) -> Script:
        return self.learning.frame.script

    @property
    def averaging(self) -> Player[MeanFrame]:
        return self.players.get("mean") or self._add("mean", PosedAveraging(self._opened.mean))

    @property
    def planning(self) -> Player[PlanFrame]:
        if "plan" not in self.players:
            self._plan = self._plan_for(self._opened.plan)
            self._add("plan", Planning(self._plan))
        return self.players["plan"]

    @property
    def comparing(self) -> Player[Results | None]:
        threads = self.access.limits.threads
        return self.players.get("compare") or self._add("compare", Comparing(threads))

    def keep_up(self, page: PageName) -> None:
        """Have the page that is on screen follow the world and the options of the first."""
        if page == "plan" and (old := self._plan):
            new = self._plan_for(None if self._plans_this_world() else self._plan_state())
            if not new.is_about(old):
                self._plan = new
                self.planning.cancel()
                self.planning.send(new)
        elif page == "compare" and self.comparison:
            order = Compare(self.script.shown.latest, self.script.own, self.comparison)
            if order != self._compare:
                self._compare = order
                self.comparing.cancel()
                self.comparing.send(order)

    def compare(self, typed: dict[str, str]) -> None:
        self.comparison, self._compare = typed, None

    def open(self, order: Open | ReturnTo | TurnSlide) -> None:
        self.learning.play(None)
        self.learning.cancel()
        self.learning.send(order)
        self.is_opening = True

    def take_up(self, moment: Moment) -> None:
        """Put the other pages as a moment has them. The first page has opened it already."""
        self._opened, self.comparison = moment, moment.compare
        for page, player in self.players.items():
            player.play(None)
            if page in ("mean", "plan"):
                player.cancel()
        if "mean" in self.players:
            self.averaging.send(Estimate(moment.mean))
        if "plan" in self.players:
            self._plan = self._plan_for(moment.plan, moment.script)
            self.planning.send(self._plan)

    def take_news(self) -> list[News]:
        self.is_opening &= self.learning.has_orders
        return [news for player in self.players.values() for news in player.take_news()]

    def is_failure(self, refused: Refused) -> bool:
        """Whether requested work failed, or the user's agent raised an exception."""
        if refused.order is None or isinstance(refused.order, _REQUIRED_ORDERS):
            return True
        own, location = self.script.own, refused.error.place
        return bool(own and location and Path(location.source) in own.agent.sources)

    def moment(self, view: View) -> Moment:
        """Commands that are still waiting count as done, so none is lost if the app ends now."""
        waiting, world = self.learning.waiting, self.learning.frame.worlds[0]
        script = world.script
        for order in waiting:
            command = (
                GoTo(max(script.shown.step + order.steps, 0)) if isinstance(order, Move) else order
            )
            if not isinstance(command, Command):  # What it leads to is not known here.
                break
            if isinstance(command, Drive):  # Only the run can tell whether the move is possible.
                continue
            with suppress(InputError):
                script = script.after(command)
        mean = self.averaging.frame.state if "mean" in self.players else self._opened.mean
        plan = self._plan_state()
        moment = Moment(
            script,
            view,
            mean,
            plan,
            self.comparison,
            world.path,
            world.draft,
            world.place.bookmark if world.place else None,
        )
        return normalize_moment(moment)

    def create_exporter(self, view: View, file_format: str) -> Callable[[], str]:
        """Return a function, for an `Export`, that formats the results on `view.page`."""
        from rltui.session import exports

        match view.page:
            case "learn":
                return partial(self._workspace.format_results, file_format, view.hide_answer)
            case "mean":
                return partial(exports.format_mean, self.averaging.frame, file_format)
            case "plan" if (frame := self.planning.frame).round:
                return partial(exports.format_plan, frame, file_format)
            case "compare" if results := self.comparing.frame:
                return partial(
                    exports.format_comparison, results.curves, file_format, view.hide_answer
                )
        raise InputError(f"the {view.page} page has no results to export yet")

    def unsaved(self, view: View) -> dict[str, Moment | None]:
        """For each open world's draft: its moment if it has unsaved edits, and else None."""
        worlds = self.learning.frame.worlds
        moments = self.moment(view), *map(_moment_of, worlds[1:])
        handed = {world.draft: world.handed for world in worlds}
        return {
            str(each.draft): each if _is_unsaved(each.script, handed.get(str(each.draft))) else None
            for each in moments
        }

    def close(self) -> None:
        for player in self.players.values():
            player.close()

    def _add(self, page: PageName, playable: Playable[F]) -> Player[F]:
        player = self.players[page] = Player(playable, self.access.limits, self._tell)
        return player

    def _plan_for(self, state: PlanState | None, script: Script | None = None) -> Plan:
        history = (script or self.script).shown
        world, options, *_ = history.setup
        initial = options.initial if isinstance(options.initial, FirstValues) else None
        # A number in the world's [learn] table applies only to learning, as in `solve`.
        if isinstance(options.initial, float) and options.initial not in (
            0,
            _get_world_initial(world),
        ):
            initial = _create_constant_values(options.initial, world.size)
        return Plan(world, world.map_at(history.step), options.policy, initial, state)

    def _plans_this_world(self) -> bool:
        return self._plan is None or self._plan.world.name == self.script.first.world.name

    def _plan_state(self) -> PlanState:
        """In another world, planning starts again."""
        state = self.planning.frame.state if "plan" in self.players else self._opened.plan
        return state if self._plans_this_world() else replace(state, step=0)


def _get_world_initial(world: World) -> float | None:
    """Return `initial` from the [learn] table of `world`, if it is a number."""
    initial = world.settings.learn.get("initial")
    return None if initial is None or names_a_table(initial) else checks.number("initial", initial)


@lru_cache(1)  # Tables compare by identity, and an unequal `Plan` restarts the page.
def _create_constant_values(value: float, state_count: int) -> FirstValues:
    return FirstValues(str(value), np.full((state_count, 1), value))


def _moment_of(world: OpenWorld) -> Moment:
    return Moment(world.script, path=world.path, draft=world.draft)


def _is_unsaved(script: Script, handed: World | None) -> bool:
    return script.is_edited and not (handed and script.shown.latest.world.has_maps_of(handed))
