"""The runs of one world. They follow a script, and can always be made again from it."""

import time
from contextlib import suppress

from rltui.errors import InputError
from rltui.mdp.model import greedy
from rltui.mdp.user_tables import FixedPolicy
from rltui.moment.commands import Change, ChooseAgent, Command, Drive, Written
from rltui.moment.script import Script
from rltui.pace import Pace
from rltui.playback.messages import FinishEpisode, GoTo, Move, Order, Progress, Reset, Said, Undo
from rltui.playback.playable import SLICE_SECONDS, Focus, Playable, Work
from rltui.run.history import Event, EventList, History
from rltui.run.journal import FOREVER
from rltui.run.replay import LARGE, Replay
from rltui.run.run import Run
from rltui.run.sampling import FREE_CHOICE
from rltui.run.setup import Setup
from rltui.session.frames import Frame, frame_of
from rltui.session.requests import Posed, PoseStep

LEARNED_POLICY = "q"  # As a policy: the greedy one of Q-learning as it stands.
_ROUND_VALUES = {
    "gamma": (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1),
    "step_reward": (-10, -5, -2, -1, -0.5, -0.3, -0.2, -0.1, -0.04, -0.02, -0.01, 0, 0.01, 0.1, 1),
}
_LEAD = 2000  # A long rewind leaves a checkpoint this many steps short, for the next step back.


class SwitchAgent(Order, frozen=True):
    """Between TD(0) and Q-learning."""


class Nudge(Order, frozen=True):
    """Move a setting to the next round value."""

    setting: str
    up: bool


class Runs(Playable[tuple[Frame, ...]]):
    """There is a frame for the agent that is shown, and one for its rival if it has one."""

    def __init__(self, script: Script) -> None:
        super().__init__()
        self._replays: dict[str, Replay] = {}
        self._lanes: list[Replay] = []
        self._rival_setups: dict[Setup, Setup] = {}
        self.script, self._is_on_its_way = script, True
        self._take_up(script)

    @property
    def step(self) -> int:
        return min(lane.step for lane in self._lanes)

    @property
    def shown(self) -> Replay:
        return self._lanes[0]

    def get_visible_runs(self) -> list[Run]:
        return [lane.run for lane in self._lanes]

    def frame(self, focus: Focus) -> tuple[Frame, ...]:
        return tuple(frame_of(lane, focus) for lane in self._lanes)

    def prepare(self) -> Work:
        yield from self.follow(self.script)

    def carry_out(self, order: Order) -> Work:
        match order:
            case Move(steps) if steps < 0 and self.script.log[-1:] == (Reset(),):
                yield from self.carry_out(Undo())
            case Move(1) | FinishEpisode() if self.step >= self.shown.run.task.last_step:
                yield Said("That was the last of the given steps. r goes back to the first.")
            case Move():
                yield from super().carry_out(order)
            case Drive(actions, outcome) if not self.shown.run.task.given:
                action = self.shown.run.task.world.find_action(actions[0])
                self.shown.validate_move(action, outcome or 0)
                yield from self.follow(self.script.after(order))
            case FinishEpisode():
                yield from self._finish_episode()
            case PoseStep():
                yield from self._pose_step()
            case SwitchAgent():
                yield from self.carry_out(ChooseAgent("q" if self.script.agent == "td" else "td"))
            case Nudge():
                yield from self._nudge(order)
            case Change(values) if values.get("policy") == LEARNED_POLICY:
                yield from self._change_to_learned_policy(order)
            case Reset():
                before, script = self.script.shown, self.script.after(order)
                if script.shown != before:
                    yield Said(f"Reset. b or U brings back step {before.step:,}.")
                    yield from self.follow(script)
            case _:
                assert isinstance(order, Command)
                yield from self.follow(self.script.after(order))

    def follow(self, script: Script) -> Work:
        """Until the runs get there, or are stopped, the script says where they are going."""
        self._take_up(script)
        self._is_on_its_way = True
        try:
            yield from self.seek(script.shown.step)
        finally:
            self._is_on_its_way = False
            self._note_step()

    def seek(self, step: int) -> Work:
        if step < self.step:
            self.approach(step)
            if self.step < step - 10 * _LEAD:
                yield from super().seek(step - _LEAD)
                for lane in self._lanes:
                    lane.checkpoints.add(lane.run, lane.position)
        yield from super().seek(step)

    def approach(self, step: int) -> None:
        for lane in self._lanes:
            lane.approach(step)

    def advance(self, step: int) -> bool:
        return self._waited_for_curves() or super().advance(step)

    def forward(self, step: int, episode: int = FOREVER) -> None:
        try:
            self.shown.forward(step, episode)
            for rival in self._lanes[1:]:
                rival.forward(min(step, self.shown.step))
        finally:
            if not self._is_on_its_way:
                self._note_step()

    def background_work(self, focus: Focus) -> bool:
        lanes = self._lanes
        for lane in lanes:
            task = lane.run.task
            if task.reference_so_far is None:
                with suppress(InputError):  # The frame shows it.
                    _ = task.reference
                return True
        if any([lane.curve.measure_one(not focus.shows_returns) for lane in lanes]):  # noqa: C419
            return True
        return focus.shows_returns and lanes[0].curve.evaluate_one()

    def put_away(self) -> "Runs | None":
        """Itself, with less memory, or None if it is so large that it had better be made again."""
        for replay in {*self._replays.values(), *self._lanes}:
            replay.checkpoints.clear()
        return self if self.shown.run.task.mdp.states < LARGE else None

    def _note_step(self) -> None:
        self.script = self.script.after(GoTo(self.step))

    def _take_up(self, script: Script) -> None:
        """If this raises an error, the script stays as it was."""
        if script.rival != self.script.rival:
            self._rival_setups = {}
        wanted = [(self._replays.get(script.agent), script.shown)]
        if script.rival is not None:
            wanted.append((self._lanes[1] if self._lanes[1:] else None, self._rival(script)))
        # A user's agent can be edited, and may then be in another state at a driven move.
        validates_moves = not script.shown.first.agent.sources
        lanes = [
            replay
            if replay and replay.history.first == history.first
            else Replay(history, validates_moves and index == 0)
            for index, (replay, history) in enumerate(wanted)
        ]
        if lanes != self._lanes:
            self.pace = Pace(SLICE_SECONDS)
        if self._lanes and self.shown is not lanes[0]:
            self.shown.checkpoints.set_aside()
        self.script, self._lanes, self._replays[script.agent] = script, lanes, lanes[0]
        for lane, (_, history) in zip(lanes, wanted, strict=True):
            lane.follow(history)

    def _rival(self, script: Script) -> History:
        """Equal setups must come out equal, or the rival would start again at every command."""
        shown, known = script.shown, self._rival_setups
        every = dict.fromkeys([shown.first, *(event.setup for event in shown.events)])
        self._rival_setups = own = {
            each: known.get(each) or script.rival_of(each) for each in every
        }
        events = EventList(_for_rival(event, own[event.setup]) for event in shown.events)
        return History(own[shown.first], events, shown.step)

    def _finish_episode(self) -> Work:
        episode = self.shown.run.episode + 1
        while self.shown.run.episode < episode or self.step < self.shown.step:
            if self.step >= self.shown.run.task.last_step:
                return
            if not self._waited_for_curves():
                with self.pace.slice(lambda: self.step) as size:
                    self.forward(self.step + size, episode)
            yield Progress("finishing the episode")

    def _pose_step(self) -> Work:
        """The step is taken to see what happens, and taken back before anyone sees."""
        from rltui.exercise import posing

        lane, step = self.shown, self.step
        before = posing.Before.of(lane.run)
        lane.checkpoints.add(lane.run, lane.position)
        lane.forward(step + 1)
        exercise = posing.of_step(before, lane.run)
        lane.approach(step)
        yield Posed("learn", exercise)

    def _nudge(self, nudge: Nudge) -> Work:
        now = self.script.shown.setup.world.adjustable().get(nudge.setting)
        if now is None:
            raise InputError("a table has no step reward; its rewards are in its rows")
        further = [
            each
            for each in _ROUND_VALUES[nudge.setting]
            if each != now and (each > now) == nudge.up
        ]
        if further:
            yield from self.carry_out(Change({nudge.setting: further[0 if nudge.up else -1]}))
        # A small world is solved in less time than this, and so its answer never flickers.
        deadline = time.monotonic() + 0.025
        while self.shown.run.task.reference_so_far is None and time.monotonic() < deadline:
            yield Progress("solving")
            time.sleep(0.001)

    def _change_to_learned_policy(self, change: Change) -> Work:
        history, script = self.script.histories.get("q"), self.script
        if not history or not history.step:
            raise InputError("Q-learning has taken no step yet; run it first")
        try:
            yield from self.follow(script.after(ChooseAgent("q")))
            run = self.shown.run
            found = FixedPolicy(
                f"Q at step {run.step:,}", greedy(run.table(), run.task.mdp.offered())
            )
        finally:
            self._take_up(script)
        values = {**change.values, "policy": Written.of(found, run.task.world)}
        yield from self.follow(script.after(Change(values)))

    def _waited_for_curves(self) -> bool:
        """Curves are measured on another thread. Waiting a slice at a time leaves room for keys."""
        is_backed_up = any(lane.curve.is_backed_up for lane in self._lanes)
        if is_backed_up:
            time.sleep(SLICE_SECONDS)
        return is_backed_up


def _for_rival(event: Event, setup: Setup) -> Event:
    """Where it slips differently, the chosen outcome means nothing."""
    is_alike = setup.world.settings.slip == event.setup.world.settings.slip
    return event._replace(setup=setup, outcome=event.outcome if is_alike else FREE_CHOICE)
