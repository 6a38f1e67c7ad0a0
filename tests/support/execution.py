"""Force kernels to run in the interpreter or as machine code, and compare their results."""

from contextlib import contextmanager

import numpy as np

from rltui.compiled.policy import policy

INTERPRETED, COMPILED = "never", "always"


@contextmanager
def compile_mode(mode):
    previous_mode, policy.mode = policy.mode, mode
    try:
        yield
    finally:
        policy.mode = previous_mode


def format_exactly(value):
    """Return text that differs if any number in nested tuples of arrays differs in any bit."""
    if isinstance(value, tuple | list):
        return [format_exactly(item) for item in value]
    return repr(value.tolist() if isinstance(value, np.ndarray) else value)


def assert_same_in_both_modes(compute):
    with compile_mode(INTERPRETED):
        interpreted = format_exactly(compute())
    with compile_mode(COMPILED):
        compiled = format_exactly(compute())
    assert interpreted == compiled
