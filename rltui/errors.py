"""The one error that users are meant to see, and the means to word it."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

# Control characters, line separators, direction overrides and the stand-ins for undecodable bytes.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


class Place(NamedTuple):
    """A file or an option, with as much of a position as is known. Both count from 1."""

    source: str
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part is not None)


class InputError(ValueError):
    """Something a user gave us is wrong. The message says what, and how to mend it."""

    def __init__(self, problem: str, place: Place | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.place = place

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.problem}" if self.place else self.problem)


@contextmanager
def at(place: Place | Callable[[], Place] | None) -> Iterator[None]:
    """Give a place to any `InputError` that has none. A function is called only if need be."""
    try:
        yield
    except InputError as error:
        error.place = error.place or (place() if callable(place) else place)
        raise


def printable(text: str) -> str:
    """Make a user's text safe for one line of a terminal."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("\ufffd", re.sub(r"\r?\n|\t", " ", text))


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return f"'{text[:40]}…'" if len(text) > 40 else f"'{text}'"


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a misspelt name: it suggests the nearest one, or lists them all."""
    by_folded = {candidate.casefold(): candidate for candidate in islice(known, 20_000)}
    nearest = difflib.get_close_matches(str(name)[:80].casefold(), by_folded, n=1)
    if nearest:
        return InputError(f"unknown {what} {quoted(name)}; did you mean '{by_folded[nearest[0]]}'?")
    listed = ", ".join(islice(by_folded.values(), 30)) + ", …" * (len(by_folded) > 30)
    return InputError(f"unknown {what} {quoted(name)}; choose from {listed}")


def given_twice(values: Iterable[object], place: Place) -> InputError:
    return InputError(f"it is given as {' and '.join(map(quoted, values))}; keep one", place)


@contextmanager
def expecting(form: str) -> Iterator[None]:
    """For Python objects of any shape: say what was expected, whatever goes wrong with them."""
    try:
        yield
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError, LookupError) as error:
        raise InputError(f"{form} ({error})") from error
