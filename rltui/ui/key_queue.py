"""Hand keys to the app one at a time, each after the one before has had its effect.

Textual sends a key to whatever has the focus as it arrives. Keys that arrive together, as they do
over a slow link, would miss the dialog that the first of them opens, or answer one twice.
Keys that arrive while a slide or a saved moment is opening would act on the screen before.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.events import Key


class KeyQueue:
    def __init__(self, app: App[Any], until_ready: Callable[[], Awaitable[bool]]) -> None:
        """`until_ready` returns when the app can take a key, and says whether it had to wait."""
        self._app, self._until_ready = app, until_ready
        self.latest = ""  # The name of the key that arrived last.
        self._waiting: asyncio.Queue[Key] = asyncio.Queue()
        self._released: Key | None = None

    def holds_back(self, key: Key) -> bool:
        """Keep a key that has just arrived. It comes to the app again when its turn has come."""
        if key is self._released:
            return False
        while key.key == "ctrl+c" and not self._waiting.empty():  # As a terminal's own does.
            self._waiting.get_nowait()
            self._waiting.task_done()
        self.latest = key.key
        self._waiting.put_nowait(key)
        return True

    @property
    def is_backed_up(self) -> bool:
        return self._waiting.qsize() > 4

    async def until_empty(self) -> None:
        await self._waiting.join()

    async def release_keys(self) -> None:
        while True:
            self._released = await self._waiting.get()
            if await self._until_ready():
                await self._until_settled()
            self._app.post_message(self._released)
            await self._until_settled()
            self._waiting.task_done()

    async def _until_settled(self) -> None:
        await _caught_up(self._app)
        # A key climbs to the app, whose answer may climb again or move the focus.
        route, climbs = None, 0
        while route != self._route() or climbs < 2:
            route, climbs = self._route(), climbs + 1
            for node in route:
                await _caught_up(node)

    def _route(self) -> list[DOMNode]:
        app = self._app
        return (app.focused or app.screen).ancestors_with_self if app.screen_stack else []


async def _caught_up(node: DOMNode) -> None:
    done = asyncio.get_running_loop().create_future()
    # Textual inspects each callback's signature, which is slow for a built-in method.
    if node.call_later(lambda: done.set_result(None)):
        while node.is_running and not done.done():  # A widget that is removed never answers.
            await asyncio.wait([done], timeout=0.005)
