"""Checks on single values, shared by world settings and learning options.

Each takes a value as TOML gives it or as a user types it, and returns it clean.
"""

import math
import re
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

from rltui.errors import InputError, quoted, unknown

LARGEST = 1e100  # Leaves room to sum and square rewards without overflow.
DECIMAL = r"(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
NUMBER = re.compile(rf"[-+]?{DECIMAL}")


def number(name: str, value: object, low: float = -LARGEST, high: float = LARGEST) -> float:
    """A finite number in a range. Text may hold a fraction, such as 2/3."""
    amount: Any = _from_text(name, value) if isinstance(value, str) else value
    if getattr(amount, "shape", None) == ():  # A NumPy scalar, or an array with no axes.
        amount = amount.item()
    if isinstance(amount, bool) or not issubclass(type(amount), Real):
        raise InputError(f"{name} must be a number, not {quoted(value)}")
    if amount != amount or amount in (math.inf, -math.inf):
        raise InputError(f"{name} must be a finite number, not {quoted(value)}")
    if amount < low or high < amount:
        raise InputError(f"{name} must be from {low:g} to {high:g}, not {quoted(value)}")
    return float(amount) + 0.0  # Adding zero turns -0 into 0.


def chance(name: str, value: object) -> float:
    return number(name, value, 0, 1)


def whole(name: str, value: object, low: int = 0, high: int = 10**18) -> int:
    """A whole number in a range. 1e6, 1_000_000 and 1,000,000 all count."""
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,3}([,_][0-9]{3}){1,6}|[0-9]{1,30}", value):
        value = int(re.sub("[,_]", "", value))
    exact = isinstance(value, Integral) and not isinstance(value, bool)
    amount = int(str(value)) if exact else number(name, value)
    if amount != int(amount) or not low <= amount <= high:
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {quoted(value)}"
        )
    return int(amount)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise unknown(name, value, choices)
    return value


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f'{name} must be text in quotes, such as {name} = "{value}"')
    return value


def _from_text(name: str, value: str) -> float:
    parts = [part.strip() for part in value.replace("−", "-").split("/")]
    if len(parts) <= 2 and all(NUMBER.fullmatch(part) for part in parts):
        divisor = float(parts[1]) if len(parts) == 2 else 1
        return float(parts[0]) / divisor if divisor else math.nan
    if re.search("[0-9],[0-9]", value):
        raise InputError(f"{name} has a decimal comma; write {quoted(value.replace(',', '.'))}")
    raise InputError(f"{name} must be a finite number, not {quoted(value)}")
