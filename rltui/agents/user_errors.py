"""Turn an exception in a user's own code into a message that shows their line."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from rltui.errors import InputError, Place

USER_EXCEPTIONS = Exception, SystemExit
_MOST_CHARACTERS = 300


class InterfaceError(InputError):
    """A user's class cannot be called, or its table cannot be read, as rltui requires."""


def user_error(path: str, error: BaseException) -> InputError:
    if isinstance(error, InterfaceError):  # rltui raised it, while reading the user's object.
        return type(error)(error.problem, Place(path))
    if isinstance(error, SyntaxError):
        return InputError(f"SyntaxError: {error.msg}", Place(error.filename or path, error.lineno))
    theirs = [each for each in traceback.extract_tb(error.__traceback__) if each.filename == path]
    where, line = (f", in: {theirs[-1].line}", theirs[-1].lineno) if theirs else ("", None)
    what = f"{type(error).__name__}: {error}".removesuffix(": ")
    return InputError(_shortened(what) + _shortened(where), Place(path, line))


def _shortened(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


@contextmanager
def reporting_errors_in(path: str) -> Iterator[None]:
    """Too slow to use at every step."""
    try:
        yield
    except USER_EXCEPTIONS as error:
        raise user_error(path, error) from error
