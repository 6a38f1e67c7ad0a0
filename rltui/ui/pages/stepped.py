"""A page that can be stepped, run and rewound, with the same keys everywhere."""

from typing import TYPE_CHECKING

from rltui import checks
from rltui.playback.messages import GoTo, Move, Reset, Undo
from rltui.playback.playable import F
from rltui.playback.player import FULL_SPEED
from rltui.run.journal import FOREVER
from rltui.session.requests import PoseStep
from rltui.ui.dialogs.basic import Field, Form
from rltui.ui.lines import Line, line
from rltui.ui.pages.page import Page
from rltui.ui.panels import bars

if TYPE_CHECKING:
    from rltui.exercise.update import UpdateExercise

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 3e3, 1e4, 3e4, 1e5, 1e6, FULL_SPEED)
_SECONDS_TO_WATCH = 12


class SteppedPage(Page[F]):
    _speed: float = 10
    _speed_before_full: float = 10
    _resumes = False

    def with_play_state(self, *counters: str) -> list[Line]:
        state = bars.play_state(self.palette, self.player, self._speed)
        return [line(f"{each}  ") + state for each in counters]

    def pause(self) -> None:
        self._resumes = False
        self.play(None)

    def play(self, rate: float | None) -> None:
        """Any key that steps or runs also ends a showing of the learned policy."""
        self.context.change_view(playing=0)
        self.player.play(rate, self._until())

    def take_up(self) -> None:
        """On a slide that says where to stop, getting there takes about ten seconds."""
        self._resumes, self._speed = False, type(self)._speed
        if (until := self._until()) < FOREVER and (place := self.session.learning.frame.place):
            moment = place.slide.moment
            begin = {"mean": moment.mean.step, "plan": moment.plan.step}.get(
                str(self.name), moment.script.shown.step
            )
            self._speed = next(each for each in SPEEDS if each * _SECONDS_TO_WATCH >= until - begin)

    def _until(self) -> int:
        place = self.session.learning.frame.place
        is_its_page = place and place.slide.moment.view.page == self.name
        return place.slide.until or FOREVER if place and is_its_page else FOREVER

    def on_mount(self) -> None:
        self.take_up()

    def action_your_turn(self) -> None:
        self.pause()
        self.player.send(PoseStep(self.context.view.step_size))

    def pose(self, exercise: "UpdateExercise") -> None:
        """The step is taken once it has been marked, behind the dialog."""
        from rltui.ui.dialogs.your_turn import YourTurn

        dialog = YourTurn(exercise, self.context.score, lambda: self.player.send(Move(1)))
        self.context.ask(dialog, lambda _: self.action_your_turn())

    def action_step(self, steps: int) -> None:
        self.pause()
        self.player.send(Move(steps))

    def action_run(self) -> None:
        if not self.player.cancel():
            self.play(None if self.player.rate else self._speed)

    def action_faster(self, notches: int) -> None:
        index = min(max(SPEEDS.index(self._speed) + notches, 0), len(SPEEDS) - 1)
        self._speed = SPEEDS[index]
        if self.player.rate:
            self.player.play(self._speed, self._until())
        else:
            self.context.say(f"Space runs at {bars.speed_name(self._speed)}.")

    def action_full_speed(self) -> None:
        if self._speed != FULL_SPEED:
            self._speed_before_full, self._speed = self._speed, FULL_SPEED
        elif self.player.rate:
            self._speed = self._speed_before_full
        self.play(self._speed)

    def action_go_to(self) -> None:
        field = Field("step", "Step", "", "Any step number, behind or ahead, such as 500 or 1e6.")
        form = Form("Go to", [field], lambda typed: checks.whole("step", typed["step"]))
        self.context.ask(form, self.go_to)

    def action_reset(self) -> None:
        self.pause()
        self.player.cancel()
        self.player.send(Reset())

    def action_undo(self) -> None:
        self.pause()
        self.player.cancel()
        self.player.send(Undo())

    def leave_world(self) -> None:
        self.pause()
        super().leave_world()

    def go_to(self, step: int) -> None:
        self.pause()
        self.player.send(GoTo(step))

    def on_screen_suspend(self) -> None:
        """Nothing runs on unseen behind a dialog or another page."""
        self._resumes = self.player.rate is not None
        self.player.play(None)

    def on_screen_resume(self) -> None:
        if self._resumes:
            self.player.play(self._speed, self._until())
