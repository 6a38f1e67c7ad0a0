"""The search behind `:`. It finds our keys and terms, and none of Textual's own commands."""

from collections.abc import Callable
from functools import partial

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from rltui.ui import keys
from rltui.ui.dialogs.basic import Notice
from rltui.ui.glossary import MARKS, TERMS
from rltui.ui.keys import Key


class KeySearch(Provider):
    async def discover(self) -> Hits:
        for key in self._keys():
            yield DiscoveryHit(key.does, self._pressing(key), help=f"key: {key.name}")

    async def search(self, query: str) -> Hits:
        """Each word of the query must begin a word of the key's."""
        wanted = query.casefold().split()
        for place, key in enumerate(self._keys()):
            if _has_all(f"{key.does} {key.words}", wanted):
                score = 1 - place / 1000  # In the order of the list of keys.
                yield Hit(score, Content(key.does), self._pressing(key), help=f"key: {key.name}")
        for term in (*TERMS, *MARKS):
            if _has_all(f"{term.name} {term.words}", wanted):
                explain = partial(self.app.push_screen, Notice(term.name, term.meaning))
                yield Hit(0.25, Content(f"What it means: {term.name}"), explain, help=term.meaning)

    def _keys(self) -> list[Key]:
        offered = keys.described(str(self.screen.name), getattr(self.app, "role", ""))
        return [key for key in offered if key.action not in ("", "command_palette")]

    def _pressing(self, key: Key) -> Callable[[], object]:
        return partial(
            self.app.run_action, key.action, self.app if key.is_the_apps else self.screen
        )


def _has_all(text: str, wanted: list[str]) -> bool:
    words = text.casefold().replace("/", " ").split()
    return all(any(word.startswith(part) for word in words) for part in wanted)
