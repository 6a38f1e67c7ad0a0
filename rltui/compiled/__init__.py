"""Numerical code that is written once, and runs either in the interpreter or compiled by Numba.

`dispatch` chooses between the two for each call. `compiler` obtains machine code, from `cache` or
from a `worker` process. Only `backend` and `intrinsics` import Numba. This module imports nothing
heavy, because `--help` imports the step-size schedules.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

INLINE_HELPERS: list[Callable[..., Any]] = []


def inline(function: Function) -> Function:
    """Mark a function that kernels call. It stays plain Python, and may not allocate arrays."""
    INLINE_HELPERS.append(function)
    return function
