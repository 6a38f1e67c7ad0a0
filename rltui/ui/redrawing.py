"""When to draw. However many keys and frames come meanwhile, the screen is drawn once."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from textual.app import App

from rltui.ui.key_queue import KeyQueue

_KEY_FRAME_SECONDS = 1 / 120
_SLOWEST_FRAME_SECONDS = 0.2
_TIME_FOR_A_DRAW = 2.5  # As a multiple of what it takes. Textual needs another half to paint it.
_ANSWER_SECONDS = 0.04
_BUSY_FRAME_SECONDS = 0.1  # While keys are waiting, they come before drawing.


class Redrawer:
    def __init__(self, app: App[Any], keys: KeyQueue, draw: Callable[[], None]) -> None:
        self._app, self._keys, self._draw = app, keys, draw
        self.is_due, self._is_due_later, self._drawn_at = False, False, 0.0
        self._is_resting, self._took = False, 0.0

    def soon(self) -> None:
        if not self.is_due:
            self.is_due = True
            gap = _BUSY_FRAME_SECONDS if self._keys.is_backed_up else _KEY_FRAME_SECONDS
            self._after(self._drawn_at + gap - time.monotonic(), self._now)

    def when_rested(self) -> None:
        """For the frames of a run. Where drawing is slow, it must leave time for keys."""
        gap = min(_TIME_FOR_A_DRAW * self._took, _SLOWEST_FRAME_SECONDS)
        rest = self._drawn_at + gap - time.monotonic()
        if rest <= 0 or self._is_due_later:
            self.soon()
        elif not self._is_resting:
            self._is_resting = True
            self._after(rest, self._rested)

    def later(self) -> None:
        """For when a frame is on its way and is worth a short wait, or something is moving."""
        if not self._is_due_later:
            self._is_due_later = True
            self._after(_ANSWER_SECONDS, self._no_later)

    def _rested(self) -> None:
        self._is_resting = False
        self.when_rested()

    def _no_later(self) -> None:
        self._is_due_later = False
        self.soon()

    def _now(self) -> None:
        self.is_due, self._drawn_at = False, time.monotonic()
        self._draw()
        self._took = time.monotonic() - self._drawn_at

    def _after(self, seconds: float, act: Callable[[], None]) -> None:
        """Textual's `set_timer` never fires if the time has passed before it first looks."""
        if seconds > 0:
            asyncio.get_running_loop().call_later(seconds, self._app.call_later, act)
        else:
            self._app.call_later(act)
