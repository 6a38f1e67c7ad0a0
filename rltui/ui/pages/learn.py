"""The main page: an agent learns a world, beside the exact answer."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from textual.actions import SkipAction

from rltui.agents import registry
from rltui.agents.agent import Goal
from rltui.compiled.dispatch import is_compiling
from rltui.errors import InputError
from rltui.moment.commands import ChooseAgent, Drive, SetKind, SetReward, SideBySide
from rltui.moment.script import STEPS_ARE_GIVEN
from rltui.playback.messages import FinishEpisode
from rltui.playback.playable import Focus
from rltui.playback.player import FULL_SPEED, Player
from rltui.report.numbers import count
from rltui.session.board import Board
from rltui.session.frames import Frame
from rltui.session.learning import LearnFrame
from rltui.session.runs import SwitchAgent
from rltui.ui import keys
from rltui.ui.dialogs import forms
from rltui.ui.dialogs.basic import Picker
from rltui.ui.dialogs.moves import move_picker
from rltui.ui.layout import assembled
from rltui.ui.lines import Line, line
from rltui.ui.pages.gridded import GriddedPage
from rltui.ui.panels import bars, playing, update
from rltui.ui.panels.learning import learning_panels
from rltui.ui.panels.names import owners
from rltui.ui.panels.remarks import remarks_on
from rltui.ui.panels.settings import run_settings
from rltui.world.compass import direction_of
from rltui.world.world import Cell

_MODES = {
    "drive": "Driving: the arrows choose the action, and enter its outcome too.",
    "edit": "Editing the cell under the cursor. ctrl+s saves.",
}
_GOALS = {
    Goal.POLICY: "evaluates a fixed policy",
    Goal.OPTIMAL: "learns the best policy",
    Goal.EPSILON_GREEDY: "learns the best ε-greedy policy",
}
_PLAYED_A_SECOND, _LONGEST_PLAY_SECONDS = 4, 6


class LearnPage(GriddedPage[LearnFrame]):
    _has_shown_returns = False
    BINDINGS = keys.bindings("learn")

    _play_began: float | None = None  # None once the episode has been shown to its end.

    @property
    def player(self) -> Player[LearnFrame]:
        return self.session.learning

    def shown(self) -> LearnFrame:
        frame, view = self.player.frame, self.context.view
        runs = tuple(map(_without_stale_update, frame.runs))
        if view.hide_answer:
            runs = tuple(run.without_answer() for run in runs)
        if view.playing and runs[0].played is not None:
            runs = tuple(run.playing(self._steps_played(runs)) for run in runs)
        elif self.is_too_fast:  # The path would only flicker.
            runs = tuple(run.without_last_steps() for run in runs)
        return frame._replace(runs=runs, caption="" if view.hide_answer else frame.caption)

    def statuses(self, frame: LearnFrame) -> Sequence[Line]:
        clock = frame.runs[0].clock
        step, episode = int(clock["step"]), int(clock["episode"]) + 1
        variants = [
            f"step {step:,}  episode {episode:,}",
            f"step {step:,}",
            f"step {count(step, 4)}",
        ]
        if truncated_count := int(clock["episode"] - clock["terminated"]):
            variants.insert(0, f"{variants[0]} ({truncated_count:,} truncated)")
        return self.with_play_state(*variants)

    def settings(self, frame: LearnFrame, width: int) -> Line:
        run = frame.runs[0]
        label = run.agent.label[:16]
        agents = {f"screen.agent('{name}')": registry.find(name).label for name in ("td", "q")}
        if label in agents.values():
            rows = [agents | {"screen.choose_agent": more} for more in ("more", "…", "…")]
        else:
            rows = [agents | {"screen.choose_agent": label}, {"screen.choose_agent": label}]
        left = [bars.choices(self.palette, each, label) for each in rows]
        return bars.settings_bar(self.palette, width, left, run_settings(run.setup))

    def body(self, frame: LearnFrame, width: int, height: int) -> list[Line]:
        runs, palette, below = frame.runs, self.palette, []
        if self.is_bare():
            is_playing = runs[0].board.is_playing
            said = (
                [line(playing.progress(runs[0])), []]
                if is_playing
                else update.equation(runs[0], palette, width)
            )
            below = self.under_zoom(said, self.statuses(frame)[1], width)
        boards = [run.board for run in runs]
        layout = self.arranged(boards, width, height - len(below), runs[0].setup.given is not None)
        title = boards[0].world.title + " (edited)" * frame.script.is_edited
        parts = self.grids(boards, owners(runs) if runs[1:] else [title], layout.grids, self.cursor)
        panels, shows_returns = learning_panels(
            frame, self.context.view, self.pointed is not None, layout, palette
        )
        if shows_returns and not (self._has_shown_returns or self.context.view.hide_answer):
            self._has_shown_returns = True
            self.player.look(self.focus_of_view())
        return assembled(parts + panels, height - len(below)) + below

    def focus_of_view(self) -> Focus:
        return super().focus_of_view()._replace(shows_returns=self._has_shown_returns)

    def place(self) -> str:
        view = self.context.view
        return (
            view.mode
            if view.mode in _MODES
            else "exact"
            if view.grid == "exact" and not view.hide_answer
            else "learn"
        )

    def warning(self, frame: LearnFrame) -> str:
        return str(frame.troubles[0]) if frame.troubles else "; ".join(frame.runs[0].notes)

    def remarks(self, frame: LearnFrame, width: int) -> Sequence[str]:
        if self.player.rate == FULL_SPEED and is_compiling():
            return ["Compiling, first time only. The run speeds up in a few seconds."]
        if (printed := self.context.printout.last_line) and not self.context.is_for_class:
            return [f"Printed: {printed}"]
        if self.context.view.mode == "drive" and not frame.runs[0].board.world.is_map:
            return ["Driving: enter chooses the next action and, if you like, where it leads."]
        if self.context.view.mode in _MODES:
            return [_MODES[self.context.view.mode]]
        return remarks_on(frame, width)

    def board(self) -> Board:
        return self.shown().runs[0].board

    def inspected(self) -> int:
        return self.player.frame.runs[0].inspected.state

    def redraw(self) -> None:
        super().redraw()
        runs = self.player.frame.runs
        if self._play_began is not None and self.context.view.playing:
            if runs[0].played is not None and self._steps_played(runs) >= _longest_played(runs):
                self._play_began = None
            self.context.redraw_later()

    def _steps_played(self, runs: Sequence[Frame]) -> int:
        longest = _longest_played(runs)
        if self._play_began is None:
            return longest
        rate = max(_PLAYED_A_SECOND, longest / _LONGEST_PLAY_SECONDS)
        return int((time.monotonic() - self._play_began) * rate)

    # Agents and runs

    def action_finish_episode(self) -> None:
        self.pause()
        self.player.send(FinishEpisode())

    def action_play(self) -> None:
        if self.board().world.is_estimate:
            raise InputError("these steps were given without a world, so there is none to play in")
        attempt = self.context.view.playing + 1
        self.pause()
        self.context.change_view(playing=attempt, mode="watch", cursor=None, corner=None)
        self._play_began = time.monotonic() if self.session.access.limits.timed else None

    def action_toggle_detail(self) -> None:
        before = self.lines(*self.size)
        self.context.change_view(detail=not self.context.view.detail)
        if before == self.lines(*self.size):
            self.context.say("This screen has no more detail to show.")

    def action_agent(self, name: str) -> None:
        self.player.send(ChooseAgent(name))

    def action_switch_agent(self) -> None:
        self.player.send(SwitchAgent())

    def action_choose_agent(self) -> None:
        script = self.session.script
        agents = {name: registry.find(name) for name in registry.MODULES}
        agents |= [script.own] if script.own else []
        choices = {name: (agent.label, _GOALS[agent.goal]) for name, agent in agents.items()}
        details = [agent.about for agent in agents.values()]
        picker = Picker("Agents: each keeps its own run", choices, script.agent, details)
        self.context.ask(picker, self.action_agent)

    def action_side_by_side(self) -> None:
        if self.session.script.rival is not None:
            self.player.send(SideBySide())
        else:
            form = forms.rival_form(self.session.script)
            self.context.ask(form, lambda values: self.player.send(SideBySide(values)))

    def action_next_action(self) -> None:
        self.context.change_view(action=self.context.view.action + 1)

    # Driving and editing

    def action_toggle_mode(self, mode: str) -> None:
        is_on = self.context.view.mode != mode
        if is_on and self.session.script.shown.setup.given:
            raise InputError(STEPS_ARE_GIVEN)
        if is_on and mode == "edit" and not self.board().world.is_map:
            raise InputError("a table is edited in its file; rltui reloads it whenever you save")
        self.context.change_view(mode=mode if is_on else "watch")
        if is_on and mode == "drive":
            self.context.change_view(cursor=None)
            self.pause()
        elif is_on:
            self.action_move_cursor("stay", 0)

    def action_escape(self) -> None:
        self.context.change_view(mode="watch", action=0, playing=0)
        super().action_escape()

    def action_arrow(self, direction: str) -> None:
        if self.context.view.mode == "drive":
            self.action_drive(direction)
        else:
            super().action_arrow(direction)

    def action_drive(self, direction: str) -> None:
        world = self.board().world
        if self.context.view.mode != "drive":
            raise SkipAction  # The page keys turn a lesson's slides.
        if world.is_map and direction not in world.actions:
            raise InputError(f"this world's actions are {', '.join(world.actions)}")
        if direction in map(direction_of, world.actions):
            self._drive(Drive((world.all_actions[world.find_action(direction)],)))
        else:
            self.action_choose_move()

    def action_choose_move(self) -> None:
        if self.context.view.mode != "drive":
            raise SkipAction
        self.context.ask(move_picker(self.board()), self._drive)

    def _drive(self, move: Drive) -> None:
        self.pause()
        self.change_run(move)

    def action_full_stop(self) -> None:
        if self.context.view.mode == "drive":
            self.action_drive("stay")
        else:
            self.action_paint("floor")

    def action_paint(self, kind: Literal["wall", "floor", "start", "end"]) -> None:
        self.change_run(SetKind(self._cell_to_edit(), kind))

    def action_reward(self) -> None:
        cell, board = self._cell_to_edit(), self.board()
        form = forms.reward_form(
            board.world.tile_at(board.world.state(cell), board.map_index).reward
        )
        self.context.ask(form, lambda answer: self.change_run(SetReward(cell, *answer)))

    def _cell_to_edit(self) -> Cell:
        if self.context.view.mode != "edit" or self.cursor is None:
            raise InputError("Press m to edit the map.")
        return self.cursor


def _without_stale_update(run: Frame) -> Frame:
    """An agent with a model plans again after a change, so its last update no longer holds."""
    if run.sightings is None or run.step not in run.marks[-1:]:
        return run
    return replace(run, board=replace(run.board, updated=None, drawn_on=None))


def _longest_played(runs: Sequence[Frame]) -> int:
    return max(0 if run.played is None else len(run.played) for run in runs)
