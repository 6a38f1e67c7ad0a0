"""A cached property for slow work that two threads may ask for at once."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from rltui.errors import InputError

T = TypeVar("T")


class once(Generic[T]):  # noqa: N801
    """Like `functools.cached_property`, but a second caller waits for the first one's result.

    A refusal is remembered too.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, instance: object, owner: type) -> T:
        known = vars(instance)
        with known.setdefault(f"{self._name} lock", threading.Lock()):
            if failure := known.get(f"{self._name} failure"):
                raise failure
            if self._name not in known:
                try:
                    known[self._name] = self._compute(instance)
                except InputError as error:
                    known[f"{self._name} failure"] = error
                    raise
        result: T = known[self._name]
        return result


def outcome_so_far(instance: object, name: str) -> Any:
    """A `once` property's result or refusal, or None if that would mean waiting."""
    return vars(instance).get(name) or vars(instance).get(f"{name} failure")
