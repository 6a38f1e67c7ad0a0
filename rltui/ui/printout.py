"""What a user's agent prints while the app has the terminal."""

import io
from collections import deque

_MOST_WRITES, _LONGEST_WRITE = 1000, 2000


class Printout(io.TextIOBase):
    """Stands in for standard output, and keeps only the end of it."""

    def __init__(self) -> None:
        self._writes: deque[str] = deque(maxlen=_MOST_WRITES)

    def write(self, text: str) -> int:
        self._writes.append(text[:_LONGEST_WRITE])
        return len(text)

    @property
    def text(self) -> str:
        return "".join(self._writes)

    @property
    def last_line(self) -> str:
        return self.text.rstrip().rpartition("\n")[2]
