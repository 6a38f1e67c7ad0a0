"""What can be done with lessons, on any page: choose one, turn its slides, answer, add a slide."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from rltui.errors import InputError
from rltui.lesson import bundled
from rltui.moment.commands import Change
from rltui.session.opening import InLesson
from rltui.session.requests import AddSlide, Open, TurnSlide
from rltui.ui.context import Context
from rltui.ui.dialogs.basic import Confirm, Field, Form, Picker
from rltui.ui.textual_internals import QuietlyFailingApp

if TYPE_CHECKING:
    from rltui.exercise.questions import Answer


class LessonActions(QuietlyFailingApp[None]):
    context: Context

    @property
    def place(self) -> InLesson | None:
        return self.context.session.learning.frame.place

    def action_next_slide(self) -> None:
        waiting = self.context.session.learning.waiting
        if self.place or any(isinstance(order, Open) for order in waiting):
            self.action_turn(1)
        else:
            self.open_slide(Open("lesson", bundled.FIRST))

    def action_turn(self, slides: int) -> None:
        if self.place or self.context.session.learning.waiting:
            self.open_slide(TurnSlide(slides))

    def action_choose_lesson(self) -> None:
        session = self.context.session
        lessons = {
            Open("lesson", name): (name, about) for name, about in session.access.lessons().items()
        }
        for world in session.learning.frame.worlds:
            if world.place and world.opened_by not in lessons:
                lessons[world.opened_by] = (
                    Path(world.place.lesson.name).name,
                    world.place.lesson.title,
                )
        now = session.learning.frame.worlds[0].opened_by
        self.context.ask(Picker("Lessons: n and N turn the slides", lessons, now), self.open_slide)

    def action_add_slide(self) -> None:
        def read(typed: dict[str, str]) -> AddSlide:
            return AddSlide(disk.path(typed["file"]), moment, typed["caption"])

        def add(order: AddSlide) -> None:
            self._last_lesson = order.path
            self.context.session.learning.send(order)

        disk, moment = self.context.session.access.files(), self.context.moment()
        path = (
            getattr(self, "_last_lesson", self.place and self.place.lesson.path) or "my-lesson.txt"
        )
        fields = [
            Field("caption", "Caption", "", "What the slide says under the picture."),
            Field(
                "file",
                "Lesson",
                str(path),
                "The slide goes at its end. A new name makes a new lesson.",
            ),
        ]
        self.context.ask(Form("Add this screen to a lesson", fields, read), add)

    def action_answer(self) -> None:
        if (place := self.place) and place.slide.question:
            from rltui.ui.dialogs.questions import answer_dialog

            dialog = answer_dialog(place.slide, self.context.session.script.shown.setup.world)
            self.context.ask(dialog, lambda answer: self.run_worker(self._mark(place, answer)))

    async def _mark(self, place: InLesson, answer: "Answer") -> None:
        """Settings that were tried are shown too. Any other answer uncovers the exact one."""
        from rltui.exercise.questions import mark

        history, question, context = (
            place.slide.moment.script.shown,
            place.slide.question,
            self.context,
        )
        assert question
        map_index = history.setup.world.map_at(history.step)
        try:
            verdict = await asyncio.to_thread(mark, question, history.setup, map_index, answer)
        except InputError as error:
            context.say(InputError(error.problem))
            return
        if self.place and self.place.bookmark == place.bookmark:
            context.verdict = verdict
            if not isinstance(answer, str):
                context.session.learning.send(Change(dict(answer)))
            context.change_view(
                hide_answer=context.view.hide_answer
                and not (verdict.is_right or isinstance(answer, str))
            )

    def open_slide(self, order: Open | TurnSlide) -> None:
        """Send `order`. A slide opens as it was written, so first confirm the loss of map edits."""
        session = self.context.session
        world = session.learning.frame.worlds[0]
        resets_slide = world.place and (isinstance(order, TurnSlide) or order == world.opened_by)
        if resets_slide and session.access.disk and session.unsaved(self.context.view)[world.draft]:
            question = "This slide's map was edited. Leave the slide, and lose your edits?"
            self.context.ask(Confirm("Unsaved edits", question), lambda _: session.open(order))
        else:
            session.open(order)
