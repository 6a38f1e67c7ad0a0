"""Help: the page's own keys, then the marks, the words and the equations."""

from collections.abc import Iterable, Sequence

from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from rltui.agents import registry
from rltui.ui.dialogs.basic import Dialog
from rltui.ui.glossary import MARKS, TERMS
from rltui.ui.keys import Key
from rltui.ui.palette import Palette


class Help(Dialog[None]):
    hint = "↑↓ scroll · : searches · esc closes"
    AUTO_FOCUS = "#dialog"
    BINDINGS = [Binding("question_mark", "dismiss"), Binding("colon", "search")]

    def __init__(self, keys: Sequence[Key], palette: Palette) -> None:
        super().__init__("Help")
        self._keys, self._palette = [(key.name, key.does) for key in keys], palette

    def contents(self) -> ComposeResult:
        equations = [
            (agent.label, agent.equations) for agent in map(registry.find, registry.MODULES)
        ]
        keys = Table.grid(padding=(0, 1), expand=True)
        across = 2 if self.app.size.width >= 80 else 1
        for _ in range(across):
            keys.add_column(style=self._palette.accent, width=6)
            keys.add_column(ratio=1)
        down = -(-len(self._keys) // across)
        for first in range(down):
            keys.add_row(*(Text(text) for key in self._keys[first::down] for text in key))
        sections: dict[str, RenderableType] = {
            "Keys": keys,
            "On the grid": self._table(each[:2] for each in MARKS),
            "Words": self._table(each[:2] for each in TERMS),
            "Equations": self._table([*equations, ("Mean", "μ ← μ + α (X − μ)")]),
        }
        for title, body in sections.items():
            yield Static(Group(Text(title, "bold"), body, Text()))

    def action_search(self) -> None:
        self.dismiss()
        self.app.call_later(self.app.action_command_palette)

    def _table(self, entries: Iterable[tuple[str, str]]) -> Table:
        names = Column(style=self._palette.accent, width=14)
        table = Table.grid(names, Column(ratio=1), padding=(0, 1), expand=True)
        for name, meaning in entries:
            table.add_row(Text(name), Text(meaning))
        return table
