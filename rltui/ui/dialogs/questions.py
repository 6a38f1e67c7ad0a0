"""The dialog in which a slide's question is answered."""

from typing import Any

from rltui.exercise import questions
from rltui.exercise.marking import Typed
from rltui.lesson.slides import Slide
from rltui.ui.dialogs.basic import Dialog, Field, Form, Picker
from rltui.world.compass import symbol
from rltui.world.settings import ADJUSTABLE
from rltui.world.world import World


def answer_dialog(slide: Slide, now: World) -> Dialog[Any]:
    """Its answer is a `questions.Answer`. `now` is the world as the student has changed it."""
    question, setup = slide.question, slide.moment.script.shown.setup
    assert question

    def read_number(typed: dict[str, str]) -> str:
        Typed.of("the answer", typed["answer"])
        return typed["answer"]

    def read_settings(typed: dict[str, str]) -> dict[str, str]:
        setup.with_values(typed)
        return typed

    if isinstance(question, questions.Number):
        field = Field(
            "answer", "Your answer", "", "A number, to two figures or more, or a fraction."
        )
        return Form("Answer", [field], read_number).add_class("-aside")
    if isinstance(question, questions.Settings):
        fields = [
            Field(name, ADJUSTABLE[name][0], f"{value:.12g}", ADJUSTABLE[name][1])
            for name, value in now.adjustable().items()
            if name in question.change or not question.change
        ]
        form = Form("Try these settings", fields, read_settings)
        form.hint = "↑↓ move · enter applies" if fields[1:] else form.hint  # The box is narrow.
        return form.add_class("-aside")
    is_move = isinstance(question, questions.Action) and now.is_map
    names = questions.choices_for(question, setup.world)
    letters = "abcdefghijklmnopqrst"
    choices = {
        name: (letters[at], name)
        if isinstance(question, questions.Choice)
        else (name, symbol(name) * is_move)
        for at, name in enumerate(names)
    }
    picker = Picker("Answer", choices)
    picker.hint = "↑↓ then enter · esc closes"
    return picker.add_class("-aside")
