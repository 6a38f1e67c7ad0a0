"""Your turn: the next update, with its result left for the student."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Input, Label, Static

from rltui.errors import InputError
from rltui.exercise.update import UpdateExercise
from rltui.ui.context import Score
from rltui.ui.dialogs.basic import Dialog
from rltui.ui.lines import wrapped


class YourTurn(Dialog[bool]):
    """It answers True for another step."""

    hint = "enter checks · esc stops"
    AUTO_FOCUS = "Input"
    BINDINGS = [
        Binding("down", "app.focus_next", priority=True),
        Binding("up", "app.focus_previous", priority=True),
        Binding("enter,u", "go_on"),
    ]

    def __init__(self, exercise: UpdateExercise, score: Score, when_marked: Callable[[], object]):
        super().__init__(f"Your turn{score}")
        self._exercise, self._score, self._when_marked = exercise, score, when_marked
        self._is_marked = False

    def contents(self) -> ComposeResult:
        exercise = self._exercise
        yield Static(self._text(exercise.facts))
        yield Static(Text("\n".join(exercise.rules), "dim"), id="rules")
        for name in ("Target", "New value")[not exercise.target_working :]:
            with Horizontal(classes="field"):
                yield Label(name)
                yield Input(name=name, compact=True, max_length=60)
        yield Static(id="advice")

    def on_mount(self) -> None:
        self.query_one("#dialog").can_focus = False
        for box in self.query(Input):
            box.cursor_blink = False

    def on_input_submitted(self) -> None:
        boxes, advice = list(self.query(Input)), self.query_one("#advice", Static)
        if empty := [box for box in boxes if not box.value.strip()]:
            empty[0].focus()
            return
        try:
            verdict = self._exercise.mark(boxes[0].value, boxes[-1].value)
        except InputError as error:
            advice.set_class(True, "-wrong").update(Text(str(error)))
            return
        self._score.add(verdict.is_right)
        self._is_marked, dialog = True, self.query_one("#dialog")
        dialog.border_title, dialog.border_subtitle = (
            f"Your turn{self._score}",
            "enter: next · esc stops",
        )
        for box in boxes:
            box.disabled = True
        self.query_one("#rules").display = False
        said, _, working = str(verdict).partition("\n")
        text = self._text([said, *working.split("\n")])
        advice.set_class(not verdict.is_right, "-wrong").update(text)
        self.call_after_refresh(dialog.scroll_end, animate=False)
        self._when_marked()

    def action_go_on(self) -> None:
        if self._is_marked:
            self.dismiss(True)

    def _text(self, paragraphs: Iterable[str]) -> Text:
        """Textual would part a name from its number. The numbers stand out."""
        width = min(max(self.app.size.width * 2 // 5, 32), 60) - 5  # As in app.tcss.
        lines = (each for paragraph in paragraphs for each in wrapped(paragraph, None, width))
        text = Text("\n".join(each[0].text for each in lines))
        text.highlight_regex(r"(?<![\w(,/+])−?[0-9][0-9.]*(?<!\.)(?![\w/]|,[0-9])", "bold")
        return text
