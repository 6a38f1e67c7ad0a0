"""Cut long work into slices of about equal time, so that keys and Ctrl-C are noticed between."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Pace:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._size = 1

    @contextmanager
    def slice(self, position: Callable[[], int]) -> Iterator[int]:
        """Gives how far to go in this slice, and learns from how far `position` went."""
        began, before = time.perf_counter(), position()
        yield self._size
        took, gone = max(time.perf_counter() - began, 1e-9), position() - before
        if gone >= self._size or took > self._seconds:
            self._size = max(1, min(int(gone * self._seconds / took), 8 * self._size))
