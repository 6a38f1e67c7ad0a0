"""Small screens that ask one thing: yes or no, one from a list, or a few typed values."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple, TypeVar

from rich.table import Column, Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Label, OptionList, Static

from rltui.errors import InputError, printable
from rltui.ui.too_small import TooSmall

T = TypeVar("T")


class Dialog(ModalScreen[T]):
    """Its callback is only called with an answer: escape gives None, which `Context.ask` drops."""

    hint = "esc closes"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss"), Binding("q", "app.quit")]

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="dialog") as box:
            box.border_title, box.border_subtitle = Text(printable(self._heading)), self.hint
            yield from self.contents()
        yield TooSmall()

    def contents(self) -> ComposeResult:
        yield from ()


class Notice(Dialog[None]):
    BINDINGS = [Binding("enter", "dismiss")]

    def __init__(self, heading: str, *paragraphs: str) -> None:
        super().__init__(heading)
        self._text = Text("\n\n".join(map(printable, paragraphs)))

    def contents(self) -> ComposeResult:
        yield Static(self._text)


class Confirm(Dialog[bool]):
    hint = "y yes · n no"
    BINDINGS = [Binding("y", "dismiss(True)"), Binding("n", "dismiss")]

    def __init__(self, heading: str, question: str) -> None:
        super().__init__(heading)
        self._question = question

    def contents(self) -> ComposeResult:
        yield Static(Text(printable(self._question)))


class Picker(Dialog[T]):
    hint = "↑↓ or type a name · enter chooses · esc closes"
    AUTO_FOCUS = "OptionList"

    def __init__(
        self,
        heading: str,
        choices: dict[T, tuple[str, str]],
        current: T | None = None,
        details: Sequence[str] = (),
    ) -> None:
        """`choices` gives a label and a description for each answer. If there are `details`, the
        highlighted answer's is shown under the list."""
        super().__init__(heading)
        self._details = details
        self._choices, self._current, self._typed = choices, current, ""

    def contents(self) -> ComposeResult:
        widest = min(max(len(label) for label, _ in self._choices.values()), 24)
        options = OptionList()
        for label, about in self._choices.values():
            labels = Column(width=widest + 2, overflow="fold")
            entry = Table.grid(labels, Column(ratio=1), expand=True)
            entry.add_row(Text(printable(label), "bold"), Text(printable(about)))
            options.add_option(entry)
        names = list(self._choices)
        options.highlighted = names.index(self._current) if self._current in names else 0
        yield options
        if self._details:
            yield Static(id="advice")

    def on_mount(self) -> None:
        for change in ("highlighted", "show_vertical_scrollbar"):
            self.watch(self.query_one(OptionList), change, self._count)

    def _count(self) -> None:
        """A scroll bar alone is easily missed."""
        options = self.query_one(OptionList)
        place = f" ({(options.highlighted or 0) + 1} of {options.option_count})"
        title = printable(self._heading) + place * options.show_vertical_scrollbar
        self.query_one("#dialog").border_title = Text(title)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if self._details:
            detail = printable(self._details[event.option_index])
            self.query_one("#advice", Static).update(Text(detail))

    def on_key(self, event: events.Key) -> None:
        """Typing the start of a name goes to it."""
        if not event.is_printable or not event.character:
            self._typed = ""
            return
        for typed in (self._typed + event.character.lower(), event.character.lower()):
            for index, (name, (label, _)) in enumerate(self._choices.items()):
                names = (label, name) if isinstance(name, str) else (label,)
                if any(each.lower().startswith(typed) for each in names):
                    self._typed, self.query_one(OptionList).highlighted = typed, index
                    event.stop()
                    return

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:  # The second click of a double one comes too late.
            self.dismiss(list(self._choices)[event.option_index])


class Field(NamedTuple):
    key: str
    label: str
    value: str
    advice: str
    if_empty: str = ""  # What it then means, shown faintly in its place.


class Form(Dialog[T]):
    AUTO_FOCUS = "Input"
    BINDINGS = [
        Binding("down", "app.focus_next", priority=True),
        Binding("up", "app.focus_previous", priority=True),
    ]

    def __init__(
        self, heading: str, fields: Sequence[Field], read: Callable[[dict[str, str]], T]
    ) -> None:
        """At each keystroke `read` is given every field's text, and may raise `InputError`."""
        super().__init__(heading)
        self._fields, self._read = {field.key: field for field in fields}, read
        self._first = ""
        self.hint = ("↑↓ move · " if len(fields) > 1 else "") + "enter applies · esc closes"

    def beginning_at(self, key: str) -> "Form[T]":
        self._first = key
        return self

    def contents(self) -> ComposeResult:
        for field in self._fields.values():
            with Horizontal(classes="field"):
                yield Label(field.label)
                value = printable(field.value)
                yield Input(value, field.if_empty, name=field.key, compact=True, max_length=4000)
        yield Static(id="advice")

    def on_mount(self) -> None:
        self.query_one("#dialog").can_focus = False
        for box in self.query(Input):
            box.cursor_blink = False  # Nothing is sent to the terminal while nothing happens.
            if box.name == self._first:
                box.focus()

    def on_descendant_focus(self) -> None:
        self._check(insist=False)

    def on_input_changed(self) -> None:
        self._check(insist=False)

    def on_input_submitted(self) -> None:
        if answer := self._check(insist=True):
            self.dismiss(answer[0])

    def _check(self, insist: bool) -> tuple[T] | None:
        typed = {str(box.name): box.value.strip() for box in self.query(Input)}
        is_untouched = all(text == self._fields[key].value for key, text in typed.items())
        field = self._fields.get(str(self.focused and self.focused.name))
        answer, advice, is_wrong = None, field.advice if field else "", False
        try:
            answer = (self._read(typed),)
        except InputError as error:
            if insist or not is_untouched:
                is_in_a_file = error.place and error.place.line
                advice, is_wrong = f"✗ {error if is_in_a_file else printable(error.problem)}", True
        self.query_one("#advice", Static).set_class(is_wrong, "-wrong").update(Text(advice))
        return answer
