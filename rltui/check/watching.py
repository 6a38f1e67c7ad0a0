"""Notice when a submission is saved."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from time import sleep

_SECONDS = 0.3


def saves(paths: Callable[[], Iterable[Path]]) -> Iterator[None]:
    """Yields at once, and then after each change. A file is left until it has looked the same
    twice, since it may be half written."""
    marked = seen = _stamps(paths())
    yield
    while True:
        sleep(_SECONDS)
        before, seen = seen, _stamps(paths())
        if seen == before != marked:
            marked = seen
            yield


def _stamps(paths: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps
