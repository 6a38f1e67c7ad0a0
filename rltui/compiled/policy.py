"""How this process chooses between the interpreter and machine code."""

import importlib.util
import os
from collections.abc import Callable
from dataclasses import dataclass, field


def _get_default_mode() -> str:
    """Numba is not installed where it has no wheel, as on Windows on ARM with Python 3.11."""
    if not importlib.util.find_spec("numba"):
        return "never"
    return os.environ.get("RLTUI_COMPILE") or "auto"


@dataclass
class Policy:
    """The settings that `dispatch` follows. The defaults suit a command or a Python program.

    Attributes:
        mode: "auto", or "always" or "never" to force the use of machine code.
        waits: If false, short calls are interpreted while their machine code is on its way.
        prefetches: Whether the app loads machine code before it is needed.
        on_compiling: Called repeatedly while a call `waits` for the compiler.
    """

    mode: str = field(default_factory=_get_default_mode)
    waits: bool = True
    prefetches: bool = False
    on_compiling: Callable[[], None] = lambda: None


policy = Policy()
