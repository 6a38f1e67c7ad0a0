"""rltui: tabular reinforcement learning, always beside the exact answer. See docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"
__all__ = [
    "MDP", "InputError", "Learned", "Tables", "World", "compare", "from_arrays", "from_gymnasium",
    "from_table", "load", "make_env", "parse", "save", "solve", "train", "vary",
]  # fmt: skip

if TYPE_CHECKING:
    from rltui.api import compare, load, make_env, parse, save, solve, train, vary
    from rltui.errors import InputError
    from rltui.mdp.from_arrays import from_arrays
    from rltui.mdp.from_table import from_table
    from rltui.mdp.model import MDP
    from rltui.mdp.toy_text import from_gymnasium
    from rltui.notebook import Learned, Tables
    from rltui.world.world import World


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `rltui --help` does not wait for NumPy.
    if name in __all__:
        return getattr(importlib.import_module("rltui.api"), name)
    raise AttributeError(f"module 'rltui' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
